#include "scenarios/qos/user-load.h"

#include "ran/backend.h"
#include "ran/channel/placement.h"

namespace slicecosim
{

void HotSpotSpec::Declare(Settings& settings, const NetworkSpec& network)
{
    count = settings.Count("hotspots.count", 0, {0, 100}, "",
                           "Number of hot spots that circle the network's centre");
    if (count == 0)
    {
        return;
    }
    RequireFeature(network, RanFeature::Channels, "hotspots.count");
    factor = settings.Number("hotspots.factor", 4, {0, 100}, "",
                             "Multiplier of a user's rate at the centre of a hot spot");
    radiusM = settings.Number("hotspots.radius_m", 60, {1, 1e5}, "m",
                              "Standard deviation of a hot spot's Gaussian profile");
    speedKmh = settings.Number("hotspots.speed_kmh", 50, {0, 1000}, "km/h", "Speed of a hot spot");
}

HotSpots::HotSpots(const HotSpotSpec& spec, const Ran& ran, FastRandom random)
    : m_spec(spec),
      m_ran(ran)
{
    const std::vector<CellSpec>& cells = ran.GetNetwork().cells;
    for (const CellSpec& cell : cells)
    {
        m_centre += std::complex(cell.position.x, cell.position.y) / (1.0 * cells.size());
    }
    for (uint32_t index = 0; index < spec.count; ++index)
    {
        const ns3::Vector start = DrawPosition(cells[random.UniformInteger(cells.size())], random);
        m_startOffsets.push_back(std::complex(start.x, start.y) - m_centre);
    }
}

double HotSpots::ComputeFactor(uint32_t user, Nanoseconds time) const
{
    if (m_startOffsets.empty() || !m_ran.HasDeployment())
    {
        return 1;
    }
    const ns3::Vector position = m_ran.GetDeployment().GetPosition(user);
    const std::complex<double> userOffset = std::complex(position.x, position.y) - m_centre;
    double nearest = INFINITY;
    for (const std::complex<double>& start : m_startOffsets)
    {
        const double angle = m_spec.speedKmh / 3.6 * ToSeconds(time) / std::abs(start);
        nearest = std::min(nearest, std::abs(start * std::polar(1.0, angle) - userOffset));
    }
    return 1 + (m_spec.factor - 1) * std::exp(-0.5 * std::pow(nearest / m_spec.radiusM, 2));
}

SessionSpec::SessionSpec(Settings& settings, const std::string& prefix)
    : activeFraction(settings.Number(prefix + ".active_fraction",
                                     1,
                                     {0.001, 1},
                                     "",
                                     "Fraction of the time in which a user of the slice has a "
                                     "session; between sessions it offers no traffic"))
{
    if (activeFraction < 1)
    {
        meanSeconds =
            settings.Number(prefix + ".session_s", 3, {0.01, 1e6}, "s", "Mean length of a session");
    }
}

double SessionSpec::ComputeActiveProbability(bool wasActive, double seconds) const
{
    const double memory = std::exp(-seconds / (meanSeconds * (1 - activeFraction)));
    return activeFraction + ((wasActive ? 1 : 0) - activeFraction) * memory;
}

} // namespace slicecosim
