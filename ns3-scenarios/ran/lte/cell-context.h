#pragma once

#include "ran/channel/deployment.h"
#include "ran/ran-stats.h"
#include "ran/slice-policy.h"

namespace slicecosim
{

/// The RAN state that an eNB's MAC scheduler uses.
struct CellContext
{
    const NetworkSpec& network;
    const Deployment& deployment;
    const std::array<std::vector<SlicePolicy>, 2>& policies;
    const std::vector<float>& weights;
    RanStats& stats;
    uint32_t cell;
    std::function<uint32_t(uint16_t rnti)> getUser;
    /// Returns the arrival time of the user's oldest packet.
    std::function<Nanoseconds(uint32_t user, Direction direction)> getOldestArrival;
    FastRandom random;
};

} // namespace slicecosim
