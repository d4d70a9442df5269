#include "bridge/registry.h"

namespace slicecosim
{
namespace
{

/// Action 0 ends the episode for a reward of 1. Four times action 1 ends it for a reward of 5.
class Corridor : public Scenario
{
  public:
    static constexpr uint32_t kLength = 4;

    struct Config : Contract
    {
        explicit Config(Settings& settings)
        {
            DeclareLength(settings, 10, 0);
            stepTime = kMillisecond;
            observations = Space::Box({1}, 0, 1);
            actions = Space::Discrete(2);
        }
    };

    Corridor(const Config& /*config*/, RandomStreams& /*streams*/)
    {
    }

    void Act(double* action) override
    {
        m_exited = *action == 0;
        m_position += m_exited ? 0 : 1;
    }

    void Observe(Outcome& outcome) override
    {
        *outcome.observation = static_cast<float>(m_position) / kLength;
        outcome.terminated = m_exited || m_position == kLength;
        outcome.reward = m_exited ? 1 : m_position == kLength ? 5 : 0;
    }

  private:
    uint32_t m_position = 0;
    bool m_exited = false;
};

const Registration<Corridor> kRegistration("corridor", "A task with a known optimal policy");

} // namespace
} // namespace slicecosim
