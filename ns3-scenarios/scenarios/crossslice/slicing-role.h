#pragma once

#include "bridge/scenario.h"
#include "ran/ran.h"
#include "scenarios/crossslice/conflicts.h"
#include "scenarios/crossslice/reward-model.h"

namespace slicecosim
{

/// Each slice of the network is a tenant.
struct SlicingSpec
{
    /// Declares the keys of the actions and the reward.
    explicit SlicingSpec(Settings& settings);

    /// By tenant, cell and feature.
    Space CreateObservationSpace() const;
    /// One element for each tenant and cell, tenant-major.
    Space CreateActionSpace() const;

    double cap;
    std::vector<double> changes; ///< the change of a ratio, by action
    RewardModel rewardModel;
    /// By tenant and cell, in fractions of the cell's PRBs. A tenant with 0 does not use the cell.
    std::vector<std::vector<double>> guarantees;
    bool paperState = false;
};

/// The observations and actions of the tenants' agents, each of which changes its dedicated ratio
/// in each cell.
class SlicingRole : public KpiCollector
{
  public:
    SlicingRole(const SlicingSpec& spec, Ran& ran, Kpis& kpis);

    void Act(const double* action);
    /// Scores the interval since Act, and returns the tenants' mean reward.
    double MeasureUsage(const Usage& usage);
    /// Writes the observation and KPIs of the latest MeasureUsage. Call it at every step.
    void Observe(float* observation);

  private:
    /// A tenant in a cell. `needs` are fractions of the cell's PRBs.
    struct TenantCellState
    {
        double fullRateBps = 0;        ///< its rate with all of the cell's PRBs, as last measured
        std::array<double, 3> needs{}; ///< the latest first
        double reward = 0;
    };

    struct Tenant
    {
        Kpi sla;
        Kpi utilization;
        Kpi reward;
        Kpi load;
        Kpi ratio;
        double guaranteeBps = 0;
        std::vector<uint32_t> slaCounts = std::vector<uint32_t>(1001); ///< in thousandths
    };

    void EndWarmup() override;
    void Summarize(Summary& summary) const override;
    void SetPolicy(uint32_t cell);
    void MeasureTenant(uint32_t tenant, const Usage& usage);
    float* WriteFeatures(uint32_t tenant, uint32_t cell, float* features) const;

    const SlicingSpec& m_spec;
    Ran& m_ran;
    Kpi m_sla;
    Kpi m_utilization;
    Kpi m_served;
    double m_capacityBps = 0;
    std::vector<double> m_cellWeights;
    std::vector<Tenant> m_tenants;
    std::vector<TenantUsage> m_totals; ///< by tenant
    std::vector<double> m_rewards;
    std::vector<std::vector<RatioRequest>> m_ratioRequests; ///< these three by cell and tenant
    std::vector<std::vector<TenantUsage>> m_tenantUsages;
    std::vector<std::vector<TenantCellState>> m_cellStates;
    SlicePolicy m_policy;
};

} // namespace slicecosim
