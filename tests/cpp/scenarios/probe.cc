#include "bridge/registry.h"

#include <iostream>
#include <numeric>
#include <thread>

namespace slicecosim
{
namespace
{

/// Echoes its continuous action in its observation, and injects faults as configured.
class Probe : public Scenario
{
  public:
    struct Config : Contract
    {
        explicit Config(Settings& settings)
            : crashAt(settings.Count("crash_at", 0, {0, 1e6}, "", "The step that aborts")),
              endAt(settings.Count("end_at", 0, {0, 1e6}, "", "The step that terminates")),
              nanRewardAt(
                  settings.Count("nan_reward_at", 0, {0, 1e6}, "", "The step whose reward is NaN")),
              nanObservationAt(settings.Count(
                  "nan_observation_at", 0, {0, 1e6}, "", "The step whose observation has a NaN")),
              sleepMs(settings.Count("sleep_ms", 0, {0, 1e6}, "", "Wall time of a step"))
        {
            DeclareLength(settings, 10, 0);
            stepTime = kMillisecond;
            observations = Space::Box({settings.Count("elements", 2, {2, 1e7}, "", "")}, -9, 1e7);
            actions = Space::Box(std::vector{-1.0F, 0.0F}, std::vector{1.0F, 5.0F});
        }

        uint32_t crashAt;
        uint32_t endAt;
        uint32_t nanRewardAt;
        uint32_t nanObservationAt;
        uint32_t sleepMs;
    };

    Probe(const Config& config, RandomStreams& /*streams*/) : m_config(config)
    {
    }

    void Act(double* action) override
    {
        m_action.assign(action, action + 2);
        std::this_thread::sleep_for(std::chrono::milliseconds(m_config.sleepMs));
        if (++m_step == m_config.crashAt)
        {
            std::cerr << "the probe gives up" << std::endl;
            std::abort();
        }
    }

    void Observe(Outcome& outcome) override
    {
        std::iota(outcome.observation, outcome.observation + m_config.observations.Size(), 0.0F);
        std::copy(m_action.begin(), m_action.end(), outcome.observation);
        outcome.reward = m_step == m_config.nanRewardAt ? NAN : 0;
        if (m_step > 0 && m_step == m_config.nanObservationAt)
        {
            outcome.observation[1] = NAN;
        }
        outcome.terminated = m_step > 0 && m_step == m_config.endAt;
    }

  private:
    const Config& m_config;
    std::vector<double> m_action;
    uint32_t m_step = 0;
};

const Registration<Probe> kRegistration("probe", "For tests of the bridge");

} // namespace
} // namespace slicecosim
