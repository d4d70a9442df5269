#pragma once

#include "ran/network-spec.h"

namespace slicecosim
{

struct Circle
{
    ns3::Vector centre;
    double radiusM;
};

/// Returns the circle around the area in which the users of `cell` are placed.
Circle GetEnclosingCircle(const CellSpec& cell);

/// Draws uniformly from the cell's hexagon or disc, outside its minimum distance. A sector has the
/// hexagon in front of its antenna, or a third of the disc.
ns3::Vector DrawPosition(const CellSpec& cell, FastRandom& random);

/// Returns the bounding box of the cells that can serve `user`.
ns3::Rectangle ComputeMobilityArea(const NetworkSpec& network, uint32_t user);

} // namespace slicecosim
