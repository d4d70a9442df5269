#include "scenarios/crossslice/reward-model.h"

#include <algorithm>
#include <cmath>

namespace slicecosim
{
namespace
{

double ComputeCappedRatio(double numerator, double denominator)
{
    return denominator > 1e-12 ? std::min(1.0, numerator / denominator) : 1;
}

void AssignRatio(TenantUsage& tenant, double ratio)
{
    tenant.delivered = tenant.used = tenant.assigned = ratio;
}

} // namespace

double TenantUsage::ComputeSla() const
{
    return ComputeCappedRatio(delivered, guaranteedLoad);
}

double TenantUsage::ComputeUtilization() const
{
    return ComputeCappedRatio(used, assigned);
}

RewardModel::RewardModel(Settings& settings)
    : sla(settings.Number(
          "weight.sla", 0.3, {0, 10}, "", "Exponent of the tenant's sla in its reward")),
      others(settings.Number("weight.others",
                             0.2,
                             {0, 10},
                             "",
                             "Exponent of the other tenants' mean sla in a tenant's reward")),
      utilization(settings.Number("weight.utilization",
                                  0.5,
                                  {0, 10},
                                  "",
                                  "Exponent of the tenant's utilization in its reward")),
      served(settings.Number("weight.served",
                             0.4,
                             {0, 10},
                             "",
                             "Exponent of the served fraction of the tenant's load in its reward")),
      onTime(settings.Number(
          "weight.on_time", 0, {0, 10}, "", "Exponent of 1 - deadline_miss in a tenant's reward"))
{
}

double RewardModel::ComputeReward(const std::vector<TenantUsage>& tenants, size_t tenantIndex) const
{
    const TenantUsage& tenant = tenants[tenantIndex];
    double sum = -tenant.ComputeSla();
    for (const TenantUsage& other : tenants)
    {
        sum += other.ComputeSla();
    }
    const double othersSla =
        tenants.size() > 1 ? std::max(sum, 0.0) / static_cast<double>(tenants.size() - 1) : 1;
    return std::pow(tenant.ComputeSla(), sla) * std::pow(othersSla, others) *
           std::pow(tenant.ComputeUtilization(), utilization) *
           std::pow(ComputeCappedRatio(tenant.delivered, tenant.offered), served) *
           (onTime > 0 ? std::pow(tenant.onTime, onTime) : 1);
}

double RewardModel::ComputeMeanReward(const std::vector<TenantUsage>& tenants) const
{
    double sum = 0;
    for (size_t index = 0; index < tenants.size(); ++index)
    {
        sum += ComputeReward(tenants, index);
    }
    return sum / static_cast<double>(tenants.size());
}

// An optimal split assigns no more than the demand. The reward is then concave if its exponents sum
// to at most 1, so pairwise transfers with a decreasing step size find its maximum.
double RewardModel::ComputeMaxMeanReward(std::vector<TenantUsage>& tenants, double cap) const
{
    const auto need = [&](const TenantUsage& tenant) { return std::min(tenant.offered, cap); };
    double needs = 0;
    for (const TenantUsage& tenant : tenants)
    {
        needs += need(tenant);
    }
    for (TenantUsage& tenant : tenants)
    {
        AssignRatio(tenant, need(tenant) / std::max(needs, 1.0));
    }
    double best = ComputeMeanReward(tenants);
    for (double amount = 0.05; needs > 1 && amount > 1e-5;)
    {
        const double before = best;
        for (size_t pair = 0; pair < tenants.size() * tenants.size(); ++pair)
        {
            TenantUsage& source = tenants[pair / tenants.size()];
            TenantUsage& target = tenants[pair % tenants.size()];
            const double moved =
                std::min({amount, source.assigned, need(target) - target.assigned});
            const auto move = [&](double ratio) {
                AssignRatio(source, source.assigned - ratio);
                AssignRatio(target, target.assigned + ratio);
            };
            if (&source != &target && moved > 1e-9)
            {
                move(moved);
                const double reward = ComputeMeanReward(tenants);
                reward > best + 1e-9 ? void(best = reward) : move(-moved);
            }
        }
        amount /= best > before ? 1 : 4;
    }
    return best;
}

} // namespace slicecosim
