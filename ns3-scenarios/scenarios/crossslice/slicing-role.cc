#include "scenarios/crossslice/slicing-role.h"

namespace slicecosim
{
namespace
{

/// Maps [-1, 1] onto itself logarithmically, so that both 0.001 and 0.1 of a cell are resolved.
double ApplySignedLog(double ratio)
{
    constexpr double kResolution = 0.002;
    return std::copysign(std::log1p(std::abs(ratio) / kResolution) / std::log1p(1 / kResolution),
                         ratio);
}

std::vector<double> DeclareChanges(Settings& settings)
{
    std::vector<double> changes{0};
    for (const double step :
         settings.Numbers("ratio_steps", "0.002,0.006,0.02,0.06,0.15", {1e-4, 1}, "",
                          "Step sizes by which an action raises or lowers a ratio, as fractions of "
                          "a cell's PRBs"))
    {
        changes.insert(changes.end(), {-step, step});
    }
    std::sort(changes.begin(), changes.end());
    return changes;
}

double ComputeFifthPercentile(const std::vector<uint32_t>& counts)
{
    double remaining = 0;
    for (const uint32_t count : counts)
    {
        remaining += 0.05 * count;
    }
    size_t index = 0;
    while (index + 1 < counts.size() && (remaining -= counts[index]) > 0)
    {
        ++index;
    }
    return static_cast<double>(index) / static_cast<double>(counts.size() - 1);
}

} // namespace

SlicingSpec::SlicingSpec(Settings& settings)
    : cap(settings.Number("cap",
                          0.8,
                          {0.01, 1},
                          "",
                          "Maximum fraction of a cell's PRBs that one tenant can be assigned")),
      changes(DeclareChanges(settings)),
      rewardModel(settings)
{
}

Space SlicingSpec::CreateActionSpace() const
{
    std::vector<std::string> names(changes.size());
    std::transform(changes.begin(), changes.end(), names.begin(),
                   [](double change) { return (change > 0 ? "+" : "") + FormatNumber(change); });
    return Space::MultiDiscrete(std::vector(guarantees.size() * guarantees[0].size(),
                                            static_cast<uint32_t>(changes.size())))
        .WithNames(names);
}

SlicingRole::SlicingRole(const SlicingSpec& spec, Ran& ran, Kpis& kpis)
    : KpiCollector(kpis),
      m_spec(spec),
      m_ran(ran),
      m_totals(spec.guarantees.size()),
      m_rewards(m_totals.size()),
      m_policy(m_totals.size())
{
    const NetworkSpec& network = ran.GetNetwork();
    const Quantity sla{"sla", "", "Throughput over the lesser of offered load and guarantee",
                       kUnitInterval, Objective::Maximize};
    const Quantity utilization{"utilization", "", "PRBs used over PRBs assigned", kUnitInterval,
                               Objective::Maximize};
    m_sla = kpis.Add(sla);
    m_utilization = kpis.Add(utilization);
    m_served = kpis.Add({"served", "", "Total throughput over the lesser of load and capacity",
                         kUnitInterval, Objective::Maximize});
    for (const SliceSpec& slice : network.slices)
    {
        const auto add = [&](const Quantity& quantity) {
            return kpis.Add(quantity.WithSuffix(slice.name));
        };
        m_tenants.push_back(
            {add(sla), add(utilization),
             add({"reward", "per step", "A tenant's reward", kUnitInterval, Objective::Maximize}),
             add({"load", "fraction of capacity", "Offered load over nominal capacity",
                  kNonNegative}),
             add({"ratio", "fraction of PRBs",
                  "Dedicated ratio of the tenant, averaged over the cells", kUnitInterval})});
    }
    for (const CellSpec& cell : network.cells)
    {
        m_capacityBps += cell.capacityBps * network.radio.GetCapacityFraction(Downlink);
    }
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        const double capacityBps = network.GetCapacityBps(cell, Downlink);
        m_cellWeights.push_back(capacityBps / m_capacityBps);
        m_cellStates.emplace_back(m_tenants.size(), TenantCellState{capacityBps});
        m_tenantUsages.emplace_back(m_tenants.size());
        auto& requests = m_ratioRequests.emplace_back();
        for (size_t tenant = 0; tenant < m_tenants.size(); ++tenant)
        {
            const double guarantee = spec.guarantees[tenant][cell];
            requests.push_back({guarantee, std::min(guarantee, spec.cap)});
            m_tenants[tenant].guaranteeBps += guarantee * capacityBps;
        }
        SetPolicy(cell);
    }
}

void SlicingRole::Act(const double* action)
{
    const size_t cellCount = m_ratioRequests.size();
    for (uint32_t cell = 0; cell < cellCount; ++cell)
    {
        for (size_t tenant = 0; tenant < m_tenants.size(); ++tenant)
        {
            RatioRequest& request = m_ratioRequests[cell][tenant];
            const double change =
                m_spec.changes[static_cast<size_t>(action[tenant * cellCount + cell])];
            request.requested =
                request.guarantee > 0 ? std::clamp(request.ratio + change, 0.0, m_spec.cap) : 0;
        }
        ResolveRatioRequests(m_ratioRequests[cell]);
        SetPolicy(cell);
    }
}

void SlicingRole::SetPolicy(uint32_t cell)
{
    for (size_t tenant = 0; tenant < m_tenants.size(); ++tenant)
    {
        const double percent = std::min(100.0, 100 * m_ratioRequests[cell][tenant].ratio);
        m_policy[tenant] = {percent, percent, percent};
    }
    m_ran.SetPolicy(cell, m_policy);
}

double SlicingRole::MeasureUsage(const Usage& usage)
{
    double sum = 0;
    for (uint32_t tenant = 0; tenant < m_tenants.size(); ++tenant)
    {
        MeasureTenant(tenant, usage);
    }
    for (uint32_t tenant = 0; tenant < m_tenants.size(); ++tenant)
    {
        for (uint32_t cell = 0; cell < m_cellStates.size(); ++cell)
        {
            m_cellStates[cell][tenant].reward =
                m_spec.rewardModel.ComputeReward(m_tenantUsages[cell], tenant);
        }
        sum += m_rewards[tenant] = m_spec.rewardModel.ComputeReward(m_totals, tenant);
    }
    return usage.seconds > 0 ? sum / static_cast<double>(m_tenants.size()) : 0;
}

void SlicingRole::MeasureTenant(uint32_t tenant, const Usage& usage)
{
    const double perSecond = usage.seconds > 0 ? 1 / usage.seconds : 0;
    TenantUsage& total = m_totals[tenant] = {};
    Counters allCells;
    for (uint32_t cell = 0; cell < m_cellStates.size(); ++cell)
    {
        const Counters& counters = usage.At(cell, tenant);
        const TenantUsage& tenantUsage = m_tenantUsages[cell][tenant] = {
            counters.offeredBits * perSecond,    0,
            counters.deliveredBits * perSecond,  counters.busySeconds * perSecond,
            m_ratioRequests[cell][tenant].ratio, 1 - counters.MissedShare()};
        allCells += counters;
        TenantCellState& state = m_cellStates[cell][tenant];
        if (tenantUsage.delivered > 0 && tenantUsage.used > 0)
        {
            state.fullRateBps = tenantUsage.delivered / tenantUsage.used;
        }
        state.needs = {tenantUsage.offered / state.fullRateBps, state.needs[0], state.needs[1]};
        total.offered += tenantUsage.offered;
        total.delivered += tenantUsage.delivered;
        total.used += tenantUsage.used * m_cellWeights[cell];
        total.assigned += tenantUsage.assigned * m_cellWeights[cell];
    }
    total.onTime = 1 - allCells.MissedShare();
    // The guarantee is network-wide, so it covers the same fraction of the load in each cell.
    total.guaranteedLoad = std::min(total.offered, m_tenants[tenant].guaranteeBps);
    for (auto& tenantUsages : m_tenantUsages)
    {
        tenantUsages[tenant].guaranteedLoad =
            total.guaranteedLoad > 0
                ? tenantUsages[tenant].offered * total.guaranteedLoad / total.offered
                : 0;
    }
    ++m_tenants[tenant].slaCounts[std::lround(1000 * total.ComputeSla())];
}

void SlicingRole::Observe(float* observation)
{
    const auto count = static_cast<double>(m_tenants.size());
    TenantUsage networkUsage;
    double need = 0;
    for (uint32_t index = 0; index < m_tenants.size(); ++index)
    {
        const Tenant& tenant = m_tenants[index];
        const TenantUsage& total = m_totals[index];
        m_kpis.Record(tenant.sla, total.ComputeSla());
        m_kpis.Record(m_sla, total.ComputeSla() / count);
        m_kpis.Record(tenant.utilization, total.ComputeUtilization());
        m_kpis.Record(m_utilization, total.ComputeUtilization() / count);
        m_kpis.Record(tenant.reward, m_rewards[index]);
        m_kpis.Record(tenant.load, total.offered / m_capacityBps);
        m_kpis.Record(tenant.ratio, total.assigned);
        networkUsage.offered += total.offered;
        networkUsage.delivered += total.delivered;
        for (uint32_t cell = 0; cell < m_cellStates.size(); ++cell)
        {
            need += m_cellStates[cell][index].needs[0] * m_cellWeights[cell];
            observation = WriteFeatures(index, cell, observation);
        }
    }
    networkUsage.guaranteedLoad = networkUsage.offered / std::max(need, 1.0);
    m_kpis.Record(m_served, networkUsage.ComputeSla());
}

Space SlicingSpec::CreateObservationSpace() const
{
    using Names = std::vector<std::string>;
    const Names names = paperState
                            ? Names{"used", "ratio",     "unassigned",      "assigned_unused",
                                    "cap",  "guarantee", "others_guarantee"}
                            : Names{"ratio",    "need",           "log_need",
                                    "need_gap", "need_change",    "previous_need_change",
                                    "sla_gap",  "guarantee_gap",  "unassigned",
                                    "cap_gap",  "others_sla_gap", "cell_reward"};
    return Space::Box({guarantees.size(), guarantees[0].size(), names.size()}, -1, 1)
        .WithNames(names);
}

float* SlicingRole::WriteFeatures(uint32_t tenant, uint32_t cell, float* features) const
{
    double assigned = 0;
    double used = 0;
    double guaranteed = 0;
    double othersShortfall = 0;
    for (uint32_t other = 0; other < m_tenants.size(); ++other)
    {
        const TenantUsage& tenantUsage = m_tenantUsages[cell][other];
        assigned += tenantUsage.assigned;
        used += tenantUsage.used;
        guaranteed += m_ratioRequests[cell][other].guarantee;
        const double shortfall =
            tenantUsage.guaranteedLoad / m_cellStates[cell][other].fullRateBps -
            tenantUsage.assigned;
        othersShortfall += other == tenant ? 0 : std::max(0.0, shortfall);
    }
    const auto write = [&](std::initializer_list<double> values) {
        return std::transform(values.begin(), values.end(), features, [](double value) {
            return static_cast<float>(std::clamp(value, -1.0, 1.0));
        });
    };
    const TenantUsage& tenantUsage = m_tenantUsages[cell][tenant];
    const TenantCellState& state = m_cellStates[cell][tenant];
    const double guarantee = m_ratioRequests[cell][tenant].guarantee;
    if (m_spec.paperState)
    {
        return write({tenantUsage.used, tenantUsage.assigned, 1 - assigned, assigned - used,
                      m_spec.cap, guarantee, guaranteed - guarantee});
    }
    const auto& [need, previousNeed, secondPreviousNeed] = state.needs;
    return write(
        {tenantUsage.assigned, need, ApplySignedLog(need),
         ApplySignedLog(need - tenantUsage.assigned), ApplySignedLog(need - previousNeed),
         ApplySignedLog(previousNeed - secondPreviousNeed),
         ApplySignedLog(tenantUsage.guaranteedLoad / state.fullRateBps - tenantUsage.assigned),
         ApplySignedLog(guarantee - tenantUsage.assigned), ApplySignedLog(1 - assigned),
         ApplySignedLog(m_spec.cap - tenantUsage.assigned), ApplySignedLog(othersShortfall),
         state.reward});
}

void SlicingRole::EndWarmup()
{
    for (Tenant& tenant : m_tenants)
    {
        std::fill(tenant.slaCounts.begin(), tenant.slaCounts.end(), 0);
    }
}

void SlicingRole::Summarize(Summary& summary) const
{
    const Quantity quantity{"sla_p5", "", "5th percentile of a tenant's sla over the steps",
                            kUnitInterval, Objective::Maximize};
    double sum = 0;
    for (size_t index = 0; index < m_tenants.size(); ++index)
    {
        const double value = ComputeFifthPercentile(m_tenants[index].slaCounts);
        summary.metrics.push_back(
            {quantity.WithSuffix(m_ran.GetNetwork().slices[index].name), value});
        sum += value;
    }
    summary.metrics.push_back({quantity, sum / static_cast<double>(m_tenants.size())});
}

} // namespace slicecosim
