#pragma once

#include "core/settings.h"
#include "ran/usage.h"

namespace slicecosim
{

/// How `qos` scores one slice against the delay budget and miss target of its SliceSpec.
struct Sla
{
    /// Declares the slice's SLA keys, and sets the budget, target and priority level of `slice`.
    Sla(Settings& settings, uint32_t default5qi, bool isFullBuffer, SliceSpec& slice);

    /// Whether the control period counts towards `sla_violation`.
    bool IsViolated(const Counters& counters, double seconds) const;
    /// The slice's term of `sla_cost` for one control period. It is linear in the missed bits, so
    /// its mean over an episode does not depend on the length of the period.
    double ComputeCost(const Counters& counters, double seconds) const;

    bool fullBuffer; ///< its packets are generated on demand, so only its rate is scored
    double missTarget;
    double rateBps; ///< the contracted rate; infinite if there is none
    double weight;
    double referenceBps = 0; ///< the rate of missed traffic that costs `weight`
};

/// The default weight of each slice. A highest-priority slice at its miss target costs 1, as do all
/// the other slices when they miss every packet; those split their weight by priority level.
std::vector<double> ComputeDefaultSlaWeights(const std::vector<SliceSpec>& slices);

} // namespace slicecosim
