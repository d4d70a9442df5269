#include "ran/channel/antenna.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

double AntennaPattern::ComputeGainDb(const AntennaSpec& antenna, const ns3::Vector& offset) const
{
    if (!antenna.azimuthDeg)
    {
        return antenna.omniGainDbi;
    }
    const double distance = offset.GetLength();
    const double cosZenith = distance > 0 ? offset.z / distance : -1;
    const double phase = M_PI / 2 * (cosZenith + std::sin(ns3::DegreesToRadians(antenna.tiltDeg)));
    const double count = antenna.elementCount;
    const double amplitude =
        std::abs(std::sin(phase)) < 1e-9 ? count : std::sin(count * phase) / std::sin(phase);
    const double azimuth =
        std::atan2(offset.y, offset.x) - ns3::DegreesToRadians(*antenna.azimuthDeg);
    // As in real antennas, the nulls below the main lobe are filled, or nearby UEs would have no
    // coverage.
    const double floor = count * (phase < 0 ? 3e-3 : 1e-7);
    return m_element->GetGainDb(ns3::Angles(azimuth, std::acos(cosZenith))) +
           ToDb(static_cast<float>(std::max(amplitude * amplitude / count, floor)));
}

} // namespace slicecosim
