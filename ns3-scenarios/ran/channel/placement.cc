#include "ran/channel/placement.h"

#include <ns3/angles.h>

#include <complex>

namespace slicecosim
{
namespace
{

/// Returns `start` plus `offset`, whose real axis is the cell's boresight.
ns3::Vector AddOffset(const CellSpec& cell, const ns3::Vector& start, std::complex<double> offset)
{
    offset *= std::polar(1.0, ns3::DegreesToRadians(cell.antenna.azimuthDeg.value_or(0)));
    return {start.x + offset.real(), start.y + offset.imag(), kUserHeightM};
}

} // namespace

Circle GetEnclosingCircle(const CellSpec& cell)
{
    if (cell.radiusM > 0)
    {
        return {cell.position, cell.radiusM};
    }
    if (!cell.antenna.azimuthDeg)
    {
        return {cell.position, cell.spacingM / std::sqrt(3.0)};
    }
    return {AddOffset(cell, cell.position, cell.spacingM / 3), cell.spacingM / 3};
}

ns3::Vector DrawPosition(const CellSpec& cell, FastRandom& random)
{
    if (cell.radiusM > 0)
    {
        const double inner = cell.minDistanceM * cell.minDistanceM;
        const double distance =
            std::sqrt(inner + random.Uniform() * (cell.radiusM * cell.radiusM - inner));
        const double width = 2 * M_PI / (cell.antenna.azimuthDeg ? 3 : 1);
        return AddOffset(cell, cell.position,
                         std::polar(distance, width * (random.Uniform() - 0.5)));
    }
    const Circle circle = GetEnclosingCircle(cell);
    while (true)
    {
        // A hexagon consists of three rhombi, each spanned by two corners 120 degrees apart.
        const double angle = 2 * M_PI / 3 * random.UniformInteger(3);
        std::complex<double> offset = std::polar(circle.radiusM * random.Uniform(), angle);
        offset += std::polar(circle.radiusM * random.Uniform(), angle + 2 * M_PI / 3);
        const ns3::Vector position = AddOffset(cell, circle.centre, offset);
        if (std::hypot(position.x - cell.position.x, position.y - cell.position.y) >=
            cell.minDistanceM)
        {
            return position;
        }
    }
}

ns3::Rectangle ComputeMobilityArea(const NetworkSpec& network, uint32_t user)
{
    ns3::Rectangle area(INFINITY, -INFINITY, INFINITY, -INFINITY);
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        if (network.CanServe(cell, user))
        {
            const auto [centre, radiusM] = GetEnclosingCircle(network.cells[cell]);
            area.xMin = std::min(area.xMin, centre.x - radiusM);
            area.xMax = std::max(area.xMax, centre.x + radiusM);
            area.yMin = std::min(area.yMin, centre.y - radiusM);
            area.yMax = std::max(area.yMax, centre.y + radiusM);
        }
    }
    return area;
}

} // namespace slicecosim
