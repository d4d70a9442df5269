#pragma once

#include "core/settings.h"

namespace slicecosim
{

/// A tenant's load and service in one step. The first three fields have one unit; the next two are
/// fractions of the PRBs.
struct TenantUsage
{
    double offered = 0;
    double guaranteedLoad = 0; ///< the part of `offered` that the guarantee covers
    double delivered = 0;
    double used = 0;
    double assigned = 0;
    double onTime = 1; ///< the fraction of the resolved packets that met their deadline

    double ComputeSla() const;
    double ComputeUtilization() const;
};

/// The exponents of a tenant's reward.
struct RewardModel
{
    /// Declares the `weight.` keys.
    explicit RewardModel(Settings& settings);

    double ComputeReward(const std::vector<TenantUsage>& tenants, size_t tenantIndex) const;
    double ComputeMeanReward(const std::vector<TenantUsage>& tenants) const;
    /// Returns the highest mean reward of any split of one pooled cell, given `offered` and
    /// `guaranteedLoad` as fractions of it. Overwrites the other fields.
    double ComputeMaxMeanReward(std::vector<TenantUsage>& tenants, double cap) const;

    double sla;
    double others;
    double utilization;
    double served;
    double onTime;
};

} // namespace slicecosim
