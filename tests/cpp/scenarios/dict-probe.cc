#include "bridge/registry.h"

namespace slicecosim
{
namespace
{

/// Has Dict spaces. The optimal action repeats the observed target, with an offset of 0.
class DictProbe : public Scenario
{
  public:
    struct Config : Contract
    {
        explicit Config(Settings& settings)
            : hasDiscreteAction(settings.Flag(
                  "discrete_action", false, "The action is only the choice, as a Discrete space"))
        {
            DeclareLength(settings, 20, 0);
            stepTime = kMillisecond;
            maxReplicas = 64;
            const Space choice = Space::Discrete(3);
            observations = Space::Dict(
                {{"position", Space::Box({2}, 0, 1).WithNames({"x", "y"})}, {"target", choice}});
            actions = hasDiscreteAction
                          ? choice
                          : Space::Dict({{"choice", choice}, {"offset", Space::Box({1}, -1, 1)}});
        }

        bool hasDiscreteAction;
    };

    DictProbe(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_random(streams.Fast())
    {
    }

    void Act(double* action) override
    {
        m_reward = (action[0] == m_target ? 1 : 0) -
                   (m_config.hasDiscreteAction ? 0 : std::abs(action[1]));
    }

    void Observe(Outcome& outcome) override
    {
        outcome.reward = m_reward;
        m_target = m_random.UniformInteger(3);
        outcome.observation[0] = static_cast<float>(m_random.Uniform());
        outcome.observation[1] = static_cast<float>(m_random.Uniform());
        outcome.observation[2] = static_cast<float>(m_target);
    }

  private:
    const Config& m_config;
    FastRandom m_random;
    uint32_t m_target = 0;
    double m_reward = 0;
};

const Registration<DictProbe> kRegistration("dict_probe", "For tests of Dict spaces");

} // namespace
} // namespace slicecosim
