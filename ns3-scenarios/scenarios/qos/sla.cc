#include "scenarios/qos/sla.h"

#include "ran/settings/slices.h"

namespace slicecosim
{

Sla::Sla(Settings& settings, uint32_t default5qi, bool isFullBuffer, SliceSpec& slice)
    : fullBuffer(isFullBuffer)
{
    DeclareSla(settings, slice.name, default5qi, slice);
    missTarget = slice.missTarget;
    slice.missTarget = fullBuffer ? NAN : missTarget;
    const double mbps =
        settings.Number(slice.name + ".sla_mbps", 0, {0, 1e6}, "Mb/s",
                        "Contracted rate: a period at this rate is no sla_violation, and a full "
                        "buffer's sla_cost is its shortfall from it; 0 for none");
    rateBps = mbps > 0 ? 1e6 * mbps : kInfinity;
    weight = settings.Number(
        slice.name + ".sla_weight", 0, {0, 1e9}, "",
        "Weight of the slice in sla_cost; 0 derives it from the 5QIs' priority levels");
}

bool Sla::IsViolated(const Counters& counters, double seconds) const
{
    constexpr double kTolerance = 1e-9;
    const bool belowRate = counters.deliveredBits < rateBps * seconds * (1 - kTolerance);
    return belowRate &&
           (fullBuffer ? std::isfinite(rateBps) : counters.MissedShare() > missTarget + kTolerance);
}

double Sla::ComputeCost(const Counters& counters, double seconds) const
{
    const double referenceBits = referenceBps * seconds;
    const double missedBits =
        fullBuffer ? std::max(0.0, referenceBits - counters.deliveredBits) : counters.missedBits;
    return referenceBits > 0 ? weight * missedBits / referenceBits : 0;
}

std::vector<double> ComputeDefaultSlaWeights(const std::vector<SliceSpec>& slices)
{
    constexpr double kLowestTarget = 1e-9; // sla_reliability=1 would give an infinite weight
    uint32_t topLevel = UINT32_MAX;
    for (const SliceSpec& slice : slices)
    {
        topLevel =
            std::isnan(slice.missTarget) ? topLevel : std::min(topLevel, slice.priorityLevel);
    }
    const auto isTop = [&](const SliceSpec& slice) {
        return slice.priorityLevel == topLevel && !std::isnan(slice.missTarget);
    };
    double inverseLevelSum = 0;
    for (const SliceSpec& slice : slices)
    {
        inverseLevelSum += isTop(slice) ? 0 : 1.0 / slice.priorityLevel;
    }
    std::vector<double> weights(slices.size());
    std::transform(slices.begin(), slices.end(), weights.begin(), [&](const SliceSpec& slice) {
        return 1 / (isTop(slice) ? std::max(slice.missTarget, kLowestTarget)
                                 : slice.priorityLevel * inverseLevelSum);
    });
    return weights;
}

} // namespace slicecosim
