#pragma once

#include "ran/phy/nr-tables.h"

namespace slicecosim
{

/// The error rate of one LDPC code block against SINR: a logistic curve fitted to the PDSCH tables
/// of NVIDIA Sionna (Apache-2.0), for an ideal receiver on an AWGN channel.
struct BlerCurve
{
    BlerCurve(const Mcs& mcs, uint32_t codeBlockBits);

    float ComputeBler(float sinrDb) const;
    /// Returns the SINR at which the BLER is `errorRate`.
    float ComputeRequiredSinrDb(float errorRate) const;

    float midpointDb;
    float widthDb;
};

} // namespace slicecosim
