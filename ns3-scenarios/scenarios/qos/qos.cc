#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "scenarios/qos/observer.h"

namespace slicecosim
{
namespace
{

constexpr auto& kFeatureNames = SliceObserver::kFeatureNames;

/// Each control period, the agent sets the slices' ratios, and with `action=direct` other controls.
class Qos : public Scenario
{
  public:
    struct Config : QosConfig
    {
        explicit Config(Settings& settings) : QosConfig(settings)
        {
            std::vector<uint64_t> shape{slices.size(), kFeatureNames.size()};
            shape.insert(shape.begin(), isPerCell ? 1 : 0, network.cells.size());
            observations =
                Space::Box(shape, 0, 1).WithNames({kFeatureNames.begin(), kFeatureNames.end()});
        }
    };

    // The load takes the first stream, so that it is the same at every fidelity.
    Qos(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_random(streams.Fast()),
          m_phase(m_random.Uniform()),
          m_ran(MakeRan(config.network, streams)),
          m_start(NowNs()),
          m_hotSpots(config.hotSpots, *m_ran, m_random.Fork(2)),
          m_isActive(config.network.users.size()),
          m_userFactors(config.network.users.size(), NAN),
          m_control{{SlicePolicy(config.slices.size())}, {}, {}, {}, {}},
          m_cost(m_kpis.Add(kCost)),
          m_violation(m_kpis.Add({"sla_violation", "",
                                  "Mean over the slices of the fraction of control periods in "
                                  "which the slice's SLA is violated",
                                  kUnitInterval, Objective::Minimize})),
          m_fairness(m_kpis.Add(
              {"fairness", "",
               "Jain's index of the slices' delivered fractions of their offered traffic",
               kUnitInterval, Objective::Maximize})),
          m_ranKpis(*m_ran, m_kpis)
    {
        for (uint32_t slice = 0; slice < config.slices.size(); ++slice)
        {
            const auto add = [&](const Quantity& quantity) {
                return m_kpis.Add(quantity.WithSuffix(config.network.slices[slice].name));
            };
            m_slices.push_back(
                {add(kCost),
                 add({"sla_violation", "",
                      "Fraction of the control periods in which the slice's SLA is violated",
                      kUnitInterval, Objective::Minimize}),
                 add({"prb_demand", "",
                      "Fraction of the PRBs needed to carry the slice's traffic up to its "
                      "contracted rate",
                      kNonNegative}),
                 add({"dedicated_ratio",
                      "%",
                      "Latest dedicated ratio: PRBs reserved for the slice",
                      {0, 100}}),
                 add({"min_ratio",
                      "%",
                      "Latest min ratio: PRBs guaranteed to the slice on demand",
                      {0, 100}}),
                 add({"max_ratio",
                      "%",
                      "Latest max ratio: upper limit on the slice's PRBs",
                      {0, 100}}),
                 SliceObserver(config, slice, 1)});
            ChangeLoad(slice, kInfinity);
        }
        if (config.dedicatedWeight > 0)
        {
            m_totalCost = m_kpis.Add(
                {"total_cost", "",
                 "sla_cost plus dedicated_weight times the dedicated fraction of the PRBs",
                 kNonNegative, Objective::Minimize});
            m_dedicated = m_kpis.Add({"dedicated_ratio", "%", "Sum of the slices' dedicated ratios",
                                      kNonNegative, Objective::Minimize});
        }
        if (config.measurementSpec.hasCells || config.measurementSpec.hasUsers)
        {
            m_measurements.emplace(config.measurementSpec, *m_ran);
        }
        for (uint32_t cell = 0; config.isPerCell && cell < config.network.cells.size(); ++cell)
        {
            for (uint32_t slice = 0; slice < config.slices.size(); ++slice)
            {
                m_cellObservers.emplace_back(config, slice, GetCapacityFraction(cell));
            }
        }
    }

    void Act(double* action) override
    {
        m_config.policies->Decode(action, m_control);
        if (m_config.controlDelay == 0)
        {
            ApplyControl(m_control);
            return;
        }
        ns3::Simulator::Schedule(ns3::NanoSeconds(m_config.controlDelay), &Qos::ApplyControl, this,
                                 m_control);
    }

    void Observe(Outcome& outcome) override
    {
        double seconds = 0;
        m_ranKpis.Collect([&](const Usage& usage) {
            seconds = usage.seconds;
            float* cellRewards = m_measurements ? m_measurements->Write(usage, outcome.measurements)
                                                : outcome.measurements;
            if (m_config.isPerCell)
            {
                ObserveCells(usage, outcome.observation, cellRewards);
            }
        });
        Counters total;
        double cost = 0;
        double violations = 0;
        double fractionSum = 0;
        double squareSum = 0;
        const auto count = static_cast<double>(m_slices.size());
        for (uint32_t slice = 0; slice < m_slices.size(); ++slice)
        {
            const Counters& counters = m_ranKpis.Latest(slice);
            const SliceObserver::Result result = ObserveSlice(
                slice, seconds,
                m_config.isPerCell ? nullptr : outcome.observation + slice * kFeatureNames.size());
            cost += result.cost;
            violations += result.violation;
            fractionSum += ComputeDeliveredFraction(counters);
            squareSum += ComputeDeliveredFraction(counters) * ComputeDeliveredFraction(counters);
            total += counters;
        }
        m_kpis.Record(m_cost, cost);
        m_kpis.Record(m_violation, violations / count);
        m_kpis.Record(m_fairness,
                      squareSum > 0 ? fractionSum * fractionSum / squareSum / count : 1);
        if (m_totalCost && m_dedicated)
        {
            double dedicated = 0;
            for (const SlicePolicy& policy : m_control.policies)
            {
                dedicated += SumDedicated(policy) / static_cast<double>(m_control.policies.size());
            }
            m_kpis.Record(*m_dedicated, dedicated);
            m_kpis.Record(*m_totalCost, cost += m_config.dedicatedWeight * dedicated / 100);
        }
        outcome.reward = ComputeReward(total.deliveredBits, cost);
    }

  private:
    static inline const Quantity kCost{"sla_cost", "",
                                       "Sum over the slices of the slice's priority weight times "
                                       "its missed traffic over its mean offered traffic",
                                       kNonNegative, Objective::Minimize};

    struct Slice
    {
        Kpi cost;
        Kpi violation;
        Kpi demand;
        Kpi dedicated;
        Kpi min;
        Kpi max;
        SliceObserver observer;
    };

    static double ComputeDeliveredFraction(const Counters& counters)
    {
        return counters.offeredBits > 0
                   ? std::min(1.0, counters.deliveredBits / counters.offeredBits)
                   : 1;
    }

    static double SumDedicated(const SlicePolicy& policy)
    {
        double sum = 0;
        for (const SliceRatios& ratios : policy)
        {
            sum += ratios.dedicated;
        }
        return sum;
    }

    double GetCapacityFraction(uint32_t cell) const
    {
        return m_config.network.cells[cell].capacityBps / m_config.totalCapacityBps;
    }

    double ComputeReward(double deliveredBits, double cost) const
    {
        return m_config.throughputWeight * deliveredBits /
                   (m_config.nominalBps * ToSeconds(m_config.stepTime)) -
               cost;
    }

    void ApplyControl(const RanControl& control)
    {
        control.ApplyTo(*m_ran);
    }

    /// `elapsedSeconds` is the time since the previous call for this slice.
    void ChangeLoad(uint32_t index, double elapsedSeconds)
    {
        const QosSlice& slice = m_config.slices[index];
        const Nanoseconds time = NowNs() - m_start;
        const double factor = slice.load.GetFactor(time, m_phase, m_random.Fork(0).Fork(index));
        const FastRandom packets = m_random.Fork(1).Fork(time);
        const bool hasSessions = slice.sessions.activeFraction < 1;
        const bool variesByUser = hasSessions || m_config.hotSpots.count > 0;
        for (uint32_t user = slice.firstUser; user < slice.firstUser + slice.userCount; ++user)
        {
            m_isActive[user] = !hasSessions || m_random.Fork(3).Fork(time).Fork(user).Uniform() <
                                                   slice.sessions.ComputeActiveProbability(
                                                       m_isActive[user], elapsedSeconds);
            const double userFactor =
                m_isActive[user] ? factor * m_hotSpots.ComputeFactor(user, time) : 0;
            // An unchanged source keeps its phase, and an on-off source its state.
            if (std::exchange(m_userFactors[user], userFactor) == userFactor && variesByUser)
            {
                continue;
            }
            for (const Direction direction : kDirections)
            {
                if (m_config.network.slices[index].carries[direction])
                {
                    // Both directions of a replay start at the same point of the recording.
                    const bool aligned = slice.traffic[direction]->OwnRateBps() > 0;
                    m_ran->Offer(user, direction, *slice.traffic[direction],
                                 userFactor * slice.userRateBps[direction],
                                 packets.Fork(user).Fork(aligned ? Downlink : direction));
                }
            }
        }
        if (const Nanoseconds next = slice.load.GetNextChangeTime(time, variesByUser);
            next != kNever)
        {
            ns3::Simulator::Schedule(ns3::NanoSeconds(next - time), &Qos::ChangeLoad, this, index,
                                     ToSeconds(next - time));
        }
    }

    /// Records the slice's KPIs over the whole network.
    SliceObserver::Result ObserveSlice(uint32_t index, double seconds, float* features)
    {
        SliceRatios mean{0, 0, 0};
        const auto count = static_cast<double>(m_control.policies.size());
        for (const SlicePolicy& policy : m_control.policies)
        {
            mean.dedicated += policy[index].dedicated / count;
            mean.min += policy[index].min / count;
            mean.max += policy[index].max / count;
        }
        Slice& slice = m_slices[index];
        const SliceObserver::Result result =
            slice.observer.Observe(m_ranKpis.Latest(index), seconds, mean.min, features);
        m_kpis.Record(slice.cost, result.cost);
        m_kpis.Record(slice.violation, result.violation);
        m_kpis.Record(slice.demand, result.prbDemand);
        m_kpis.Record(slice.dedicated, mean.dedicated);
        m_kpis.Record(slice.min, mean.min);
        m_kpis.Record(slice.max, mean.max);
        return result;
    }

    /// The network's reward is the mean of the cells', weighted by their capacities.
    void ObserveCells(const Usage& usage, float* features, float* rewards)
    {
        SliceObserver* observer = m_cellObservers.data();
        for (uint32_t cell = 0; cell < m_config.network.cells.size(); ++cell)
        {
            const SlicePolicy& policy =
                m_control.policies[m_control.policies.size() > 1 ? cell : 0];
            double cost = m_config.dedicatedWeight * SumDedicated(policy) / 100;
            double deliveredBits = 0;
            for (uint32_t slice = 0; slice < m_slices.size();
                 ++slice, features += kFeatureNames.size())
            {
                Counters counters = usage.At(cell, slice);
                counters.busySeconds /= m_config.network.slices[slice].CountDirections();
                cost +=
                    observer++->Observe(counters, usage.seconds, policy[slice].min, features).cost;
                deliveredBits += counters.deliveredBits;
            }
            rewards[cell] =
                static_cast<float>(ComputeReward(deliveredBits / GetCapacityFraction(cell), cost));
        }
    }

    const Config& m_config;
    FastRandom m_random;
    double m_phase;
    ns3::Ptr<Ran> m_ran;
    Nanoseconds m_start;
    HotSpots m_hotSpots;
    std::vector<bool> m_isActive;      ///< by user: whether it has a session
    std::vector<double> m_userFactors; ///< by user: the current multiplier of its rate
    RanControl m_control;              ///< of the latest action
    Kpi m_cost;
    Kpi m_violation;
    Kpi m_fairness;
    std::optional<Kpi> m_totalCost;
    std::optional<Kpi> m_dedicated;
    RanKpis m_ranKpis;
    std::vector<Slice> m_slices;
    std::vector<SliceObserver> m_cellObservers; ///< by cell and slice
    std::optional<RanMeasurements> m_measurements;
};

const Registration<Qos> kRegistration(
    "qos", "PRB ratios for slices with rate, delay and reliability SLAs");

} // namespace
} // namespace slicecosim
