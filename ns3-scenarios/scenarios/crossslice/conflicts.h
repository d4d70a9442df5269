#pragma once

#include <vector>

namespace slicecosim
{

/// One tenant in one cell, in fractions of the cell's PRBs.
struct RatioRequest
{
    double guarantee = 0;
    double ratio = 0;
    double requested = 0;
};

/// Moves each `ratio` towards `requested`, in a cell whose guarantees sum to at most 1. Decreases
/// are applied first. Increases up to the guarantee then preempt tenants above their guarantees, in
/// proportion to their excess. The remainder is split in proportion to the guarantees.
void ResolveRatioRequests(std::vector<RatioRequest>& requests);

} // namespace slicecosim
