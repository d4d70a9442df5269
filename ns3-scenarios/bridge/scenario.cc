#include "bridge/scenario.h"

#include <algorithm>

namespace slicecosim
{

void Contract::DeclareLength(Settings& settings, uint32_t defaultSteps, double defaultWarmup)
{
    steps = settings.Count("steps", defaultSteps, {1, 1e8}, "steps",
                           "Length of an episode, warm-up included");
    const double warmupFraction =
        settings.Number("warmup", defaultWarmup, {0, 0.9}, "",
                        "Fraction of an episode's steps that is excluded from metrics as warm-up");
    warmupSteps = std::min(steps - 1, static_cast<uint32_t>(std::lround(warmupFraction * steps)));
}

} // namespace slicecosim
