#pragma once

#include "bridge/space.h"
#include "core/clock.h"
#include "core/kpis.h"
#include "core/random.h"
#include "core/settings.h"

namespace slicecosim
{

/// An array that a scenario writes at every step. It appears in `info`, and is not stored.
struct Measurement
{
    Quantity quantity;
    std::vector<uint64_t> shape;
};

/// A scenario's spaces and timing. A scenario's `Config` derives from it and fills it in from the
/// settings, once for all the replicas of an episode.
struct Contract
{
    /// Declares the keys `steps` and `warmup` (a fraction of `steps`), and sets `steps` and
    /// `warmupSteps`.
    void DeclareLength(Settings& settings, uint32_t defaultSteps, double defaultWarmup);

    Space observations;
    Space actions;
    bool masked = false;      ///< whether Observe writes Outcome::mask
    Nanoseconds stepTime = 0; ///< the simulated time between Act and Observe
    uint32_t steps = 0;
    uint32_t warmupSteps = 0;
    /// Replicas in one process share ns-3's clock and end together. Raise this only if the scenario
    /// never sets Outcome::terminated and takes every random stream from RandomStreams.
    uint32_t maxReplicas = 1;
    /// Named arrays for agents, such as the meaning of each discrete action.
    std::map<std::string, std::vector<double>> constants;
    /// The settings that define the meaning of features or actions. A checkpoint that was trained
    /// with another value of one of them is rejected.
    std::vector<std::string> spaceKeys;
    /// The names of the classes, in a scenario whose agent is a classifier.
    std::vector<std::string> classNames;
    /// The arrays of Outcome::measurements.
    std::vector<Measurement> measurements;
};

/// The output buffers and result of one step.
struct Outcome
{
    float* observation; ///< `observations.Size()` elements, row-major
    int8_t*
        mask; ///< if Contract::masked, `actions.CountChoices()` elements: 1 for each valid choice
    double reward = 0;
    bool terminated = false;
    float* measurements = nullptr; ///< those of the Contract, flattened and concatenated in order
};

/// One replica of one episode. The bridge constructs it, calls Observe, and then repeats: Act, run
/// ns-3 for the contract's step time, Observe.
class Scenario
{
  public:
    virtual ~Scenario() = default;

    /// Applies `action`, whose `actions.Size()` elements lie in the action space. Overwrite them if
    /// a different action is applied.
    virtual void Act(double* action) = 0;
    /// Writes the observation, reward and mask, and records the step's KPIs. A NaN is an error.
    virtual void Observe(Outcome& outcome) = 0;

    /// Override to reset the state that Summarize reads. The bridge resets the KPIs' totals.
    virtual void EndWarmup()
    {
    }

    /// Override to add metrics that are not means of KPIs. Always add the same ones, in the same
    /// order, even before the first step.
    virtual void Summarize(Summary& /*summary*/) const
    {
    }

    Kpis& GetKpis()
    {
        return m_kpis;
    }

    Summary GetSummary() const
    {
        Summary summary;
        summary.metrics.push_back(
            {{"return", "per episode", "Sum of the episode's rewards, warm-up included", kUnbounded,
              Objective::Maximize},
             m_return});
        Summarize(summary);
        m_kpis.Summarize(summary);
        return summary;
    }

    void RecordReward(double reward)
    {
        m_kpis.Record(m_reward, reward);
        m_return += reward;
    }

  protected:
    Kpis m_kpis;

  private:
    Kpi m_reward =
        m_kpis.Add({"reward", "per step", "Reward of the step", kUnbounded, Objective::Maximize});
    double m_return = 0;
};

} // namespace slicecosim
