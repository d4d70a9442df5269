#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "scenarios/steering/config.h"
#include "scenarios/steering/connection-pool.h"

#include <ns3/log.h>

#include <numeric>

NS_LOG_COMPONENT_DEFINE("SlicecosimSteering");

namespace slicecosim
{
namespace
{

/// The agent selects the slices of a period's requests. The connections start and end in continuous
/// time, and those open at the end of the period send packets for one step.
class Steering : public Scenario
{
  public:
    using Config = SteeringConfig;

    // Requests take the first stream, so that they are the same at every fidelity.
    Steering(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_random(streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_role(*config.steering, m_kpis),
          m_connections(config.capacities),
          m_all(DeclareKpis("")),
          m_ranKpis(*m_ran, m_kpis),
          m_arrivalRate(
              std::accumulate(config.arrivalRates.begin(), config.arrivalRates.end(), 0.0)),
          m_nextArrival(m_random.Exponential(1 / m_arrivalRate))
    {
        for (const SliceSpec& slice : config.network.slices)
        {
            m_slices.push_back(DeclareKpis(slice.name));
        }
        for (uint32_t cell = 0; cell < config.network.cells.size(); ++cell)
        {
            m_ran->SetPolicy(cell, config.policy);
        }
    }

    void Act(double* action) override
    {
        const auto& failure = m_config.failure;
        const bool failed = m_time >= failure.start && m_time < failure.end;
        if (!std::exchange(m_failed, failed) && failed)
        {
            NS_LOG_INFO("slice " << failure.slice << " fails at " << m_time << " s");
            for (const ConnectionPool::Connection& connection : m_connections.Evict(failure.slice))
            {
                TryAdmit(failure.slice, connection);
            }
        }
        m_role.Act(action, [&](const SteeringRole::Request& request, uint32_t slice) {
            const auto [start, end] = m_intervals.Pop();
            m_connections.AdvanceTo(start);
            const bool admitted = TryAdmit(slice, {end, request.classIndex, request.row});
            m_correctlyAdmitted += admitted && slice == request.classIndex ? 1 : 0;
        });
        m_time += m_config.periodS;
        m_connections.AdvanceTo(m_time);
        m_connections.CollectChanges(
            [&](uint32_t user, const auto& connection) { SetTraffic(user, connection); });
    }

    void Observe(Outcome& outcome) override
    {
        m_ranKpis.Collect();
        StepCounts total;
        for (uint32_t slice = 0; slice < m_slices.size(); ++slice)
        {
            StepCounts& counts = m_slices[slice].counts;
            counts.occupancy = m_connections.CollectOccupancy(slice);
            counts.capacity = m_config.capacities[slice];
            counts.packets = m_ranKpis.Latest(slice);
            total += counts;
            Record(m_slices[slice], std::exchange(counts, {}));
        }
        // A request that overflows is offered twice, but is dropped at most once.
        total.offered = std::exchange(m_offered, 0);
        total.dropped = std::exchange(m_dropped, 0);
        Record(m_all, total);
        outcome.reward = std::exchange(m_correctlyAdmitted, 0) / (m_arrivalRate * m_config.periodS);
        SubmitArrivals();
        m_role.Observe(outcome.observation);
    }

  private:
    struct StepCounts
    {
        double offered = 0;
        double dropped = 0;
        double occupancy = 0;
        double capacity = 0;
        Counters packets;

        void operator+=(const StepCounts& other)
        {
            occupancy += other.occupancy;
            capacity += other.capacity;
            packets += other.packets;
        }
    };

    struct KpiGroup
    {
        Kpi offered;
        Kpi dropRate;
        Kpi utilization;
        std::optional<Kpi> missed =
            {}; ///< only at a fidelity without packets; otherwise RanKpis reports it
        StepCounts counts = {};
    };

    KpiGroup DeclareKpis(const std::string& slice)
    {
        const auto add = [&](const Quantity& quantity) {
            return m_kpis.Add(quantity.WithSuffix(slice));
        };
        const Kpi offered = add({"attempts", "per step", "Connection attempts", kNonNegative});
        const Quantity dropRate{"drop_rate", "",
                                "Fraction of the connection attempts that neither the selected "
                                "slice nor the master slice admitted",
                                kUnitInterval, Objective::Minimize};
        KpiGroup group{offered, m_kpis.AddWeighted(dropRate.WithSuffix(slice), offered),
                       add({"utilization", "", "Open connections as a fraction of the capacity",
                            kUnitInterval, Objective::Maximize})};
        if (!m_ran->CarriesPackets())
        {
            group.missed =
                add({"deadline_miss", "",
                     "Fraction of the offered bits that were lost, at a fidelity without packets",
                     kUnitInterval, Objective::Minimize});
        }
        return group;
    }

    void Record(const KpiGroup& group, const StepCounts& counts)
    {
        m_kpis.Record(group.offered, counts.offered);
        m_kpis.Record(group.dropRate, counts.dropped / std::max(counts.offered, 1.0));
        m_kpis.Record(group.utilization, counts.occupancy / (counts.capacity * m_config.periodS));
        if (group.missed)
        {
            m_kpis.Record(*group.missed, counts.packets.MissedShare());
        }
    }

    bool TryAdmit(uint32_t slice, const ConnectionPool::Connection& connection)
    {
        bool admitted = !(m_failed && slice == m_config.failure.slice) &&
                        m_connections.TryAdmit(slice, connection);
        if (!admitted && m_config.hasMaster)
        {
            admitted =
                m_connections.TryAdmit(static_cast<uint32_t>(m_slices.size() - 1), connection);
            m_slices.back().counts.offered += 1;
            m_slices.back().counts.dropped += admitted ? 0 : 1;
        }
        m_slices[slice].counts.offered += 1;
        m_slices[slice].counts.dropped += admitted ? 0 : 1;
        m_offered += 1;
        m_dropped += admitted ? 0 : 1;
        return admitted;
    }

    void SetTraffic(uint32_t user, const std::optional<ConnectionPool::Connection>& connection)
    {
        for (const Direction direction : kDirections)
        {
            if (!m_config.network.slices[0].carries[direction])
            {
                continue;
            }
            if (!connection || m_config.traffic[connection->classIndex].rateBps[direction] == 0)
            {
                m_ran->StopTraffic(user, direction);
                continue;
            }
            const ClassTraffic& classTraffic = m_config.traffic[connection->classIndex];
            m_ran->Offer(user, direction, *classTraffic.traffic[direction],
                         classTraffic.rateBps[direction], CreateRowRandom(connection->row));
            m_ran->SetDelayBudget(user,
                                  m_config.network.slices[connection->classIndex].delayBudget);
        }
    }

    void SubmitArrivals()
    {
        for (; m_nextArrival < m_time + m_config.periodS;
             m_nextArrival += m_random.Exponential(1 / m_arrivalRate))
        {
            const std::vector<double>& rates = m_config.arrivalRates;
            uint32_t classIndex = 0;
            for (double remaining = m_arrivalRate * m_random.Uniform();
                 classIndex + 1 < rates.size() && (remaining -= rates[classIndex]) > 0;)
            {
                ++classIndex;
            }
            m_role.Submit(classIndex, m_random.Fork(0));
            m_intervals.Push(
                {m_nextArrival, m_nextArrival + m_random.Exponential(m_config.holdingTimeS)});
        }
    }

    const Config& m_config;
    FastRandom m_random;
    ns3::Ptr<Ran> m_ran;
    SteeringRole m_role;
    ConnectionPool m_connections;
    KpiGroup m_all;
    RanKpis m_ranKpis;
    std::vector<KpiGroup> m_slices;
    RingBuffer<std::pair<double, double>> m_intervals; ///< of the submitted requests, in seconds
    double m_arrivalRate;
    double m_nextArrival;
    double m_time = 0;
    bool m_failed = false;
    double m_offered = 0;
    double m_dropped = 0;
    double m_correctlyAdmitted = 0;
};

const Registration<Steering> kRegistration(
    "steering", "A classifier selects the slice of each connection request");

} // namespace
} // namespace slicecosim
