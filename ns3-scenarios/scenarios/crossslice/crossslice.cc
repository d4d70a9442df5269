#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "scenarios/crossslice/config.h"

namespace slicecosim
{
namespace
{

/// Each minute, every tenant changes its dedicated ratio in every cell, and then its load changes.
class CrossSlice : public Scenario
{
  public:
    using Config = CrossSliceConfig;

    // The load takes the first stream, so that it is the same at every fidelity.
    CrossSlice(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_loadRandom(streams.Fast()),
          m_packetRandom(streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_role(config.slicing, *m_ran, m_kpis),
          m_ranKpis(*m_ran, m_kpis),
          m_dayModels(config.network.slices.size()),
          m_days(config.network.slices.size()),
          m_cellFactors(config.network.cells.size())
    {
        for (size_t index = 0; index < m_days.size() * m_cellFactors.size(); ++index)
        {
            m_phases.push_back(m_packetRandom.Uniform());
        }
        streams.OnReseed([this](RandomStreams& /*streams*/) {
            for (uint32_t tenant = 0; m_minute % kMinutesPerDay > 0 && tenant < m_days.size();
                 ++tenant)
            {
                m_dayModels[tenant].Redraw(m_days[tenant].back(), m_minute % kMinutesPerDay);
            }
        });
    }

    void Act(double* action) override
    {
        m_role.Act(action);
        for (uint32_t tenant = 0; tenant < m_days.size(); ++tenant)
        {
            OfferLoad(tenant);
        }
        ++m_minute;
    }

    void Observe(Outcome& outcome) override
    {
        m_ranKpis.Collect([&](const Usage& usage) { outcome.reward = m_role.MeasureUsage(usage); });
        m_role.Observe(outcome.observation);
    }

    void Summarize(Summary& summary) const override
    {
        // With packets the capacity is not known in advance.
        summary.metrics.push_back(
            {{"reward_bound", "per step",
              "Reward of the optimal split in each minute; only at a fidelity without packets"},
             m_ran->CarriesPackets() ? NAN : ComputeRewardBound()});
    }

  private:
    void OfferLoad(uint32_t tenant)
    {
        const uint32_t minute = m_minute % kMinutesPerDay;
        if (minute == 0)
        {
            m_dayModels[tenant] =
                m_config.loads->CreateDayModel(tenant, m_minute / kMinutesPerDay, m_loadRandom);
            m_days[tenant].push_back(m_dayModels[tenant].Draw());
        }
        const auto cellCount = static_cast<uint32_t>(m_cellFactors.size());
        double factorSum = 0;
        for (uint32_t cell = 0; cell < cellCount; ++cell)
        {
            factorSum += m_cellFactors[cell] =
                m_config.loads->GetCellFactor(minute, m_phases[tenant * cellCount + cell]);
        }
        const uint32_t usersPerCell = m_config.usersPerTenantAndCell;
        const double rateBps =
            m_days[tenant].back()[minute] * m_config.capacityBps / (factorSum * usersPerCell);
        const FastRandom packets = m_packetRandom.Fork(m_minute);
        for (uint32_t index = 0; index < cellCount * usersPerCell; ++index)
        {
            const uint32_t user = tenant * cellCount * usersPerCell + index;
            m_ran->Offer(user, Downlink, *m_config.traffic,
                         rateBps * m_cellFactors[index / usersPerCell], packets.Fork(user));
        }
    }

    double ComputeRewardBound() const
    {
        const SlicingSpec& spec = m_config.slicing;

        std::vector<TenantUsage> tenants(m_days.size());
        double sum = 0;
        for (uint32_t minute = 0; minute < m_minute; ++minute)
        {
            for (uint32_t tenant = 0; tenant < m_days.size(); ++tenant)
            {
                const double load =
                    m_days[tenant][minute / kMinutesPerDay][minute % kMinutesPerDay];
                tenants[tenant] = {load, std::min(load, spec.guarantees[tenant][0])};
            }
            sum += minute < m_config.warmupSteps
                       ? 0
                       : spec.rewardModel.ComputeMaxMeanReward(tenants, spec.cap);
        }
        return sum / (1.0 * m_minute - m_config.warmupSteps);
    }

    const Config& m_config;
    FastRandom m_loadRandom;
    FastRandom m_packetRandom;
    ns3::Ptr<Ran> m_ran;
    SlicingRole m_role;
    RanKpis m_ranKpis;
    std::vector<DayModel> m_dayModels;          ///< by tenant, of the current day
    std::vector<std::vector<DailyLoad>> m_days; ///< by tenant and day
    std::vector<double> m_cellFactors;
    std::vector<double> m_phases; ///< by tenant and cell
    uint32_t m_minute = 0;
};

const Registration<CrossSlice> kRegistration(
    "crossslice", "One agent per tenant allocates the PRBs of several cells (Ferrús et al., 2020)");

} // namespace
} // namespace slicecosim
