#pragma once

#include "ran/network-spec.h"

namespace slicecosim
{

/// The outdoor-to-indoor state of TR 38.901 section 7.4.3.1. It belongs to a UE, whereas ns-3 draws
/// it for each link.
struct Building
{
    /// Draws whether `user` is indoors, and if so its walls, depth and floor.
    static Building Draw(const NetworkSpec& network, uint32_t user, FastRandom& random);

    double ComputeLossDb(double frequencyHz) const;

    bool isIndoor = false;
    bool hasHighLoss = false;
    double depthM = 0;
    double heightM = kUserHeightM;
    double deviationDb = 0;
};

} // namespace slicecosim
