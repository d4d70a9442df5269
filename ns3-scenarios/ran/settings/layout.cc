#include "ran/settings/layout.h"

#include "ran/backend.h"
#include "ran/channel/placement.h"
#include "ran/settings/radio.h"

#include <utility>

namespace slicecosim
{
namespace
{

struct ChannelDefaults
{
    const char* name;
    double heightM;
    double minDistanceM;
    double tiltDeg;
};

/// By ChannelModel. The heights and distances are those of TR 38.901 tables 7.2-1 and 7.2-3.
constexpr std::array<ChannelDefaults, 3> kChannelDefaults{
    {{"uma", 25, 35, 12}, {"umi", 10, 10, 12}, {"rma", 35, 35, 6}}};

const ChannelDefaults& DeclareChannelModel(Settings& settings,
                                           const std::string& prefix,
                                           CellSpec& cell)
{
    std::vector<std::string> names(kChannelDefaults.size());
    std::transform(kChannelDefaults.begin(), kChannelDefaults.end(), names.begin(),
                   std::mem_fn(&ChannelDefaults::name));
    const std::string name =
        settings.Choice(prefix + ".channel", names[static_cast<size_t>(cell.channel)], names,
                        "TR 38.901 scenario of this tier: urban macro, urban micro or rural macro");
    const auto index = std::find(names.begin(), names.end(), name) - names.begin();
    cell.channel = static_cast<ChannelModel>(index);
    return kChannelDefaults.at(index);
}

/// Declares the keys that both tiers have, and adds the carrier of `cell` if it is new.
void DeclareTier(Settings& settings,
                 NetworkSpec& network,
                 const TierDefaults& defaults,
                 CellSpec& cell)
{
    const bool isMacro = cell.tier == Tier::Macro;
    const std::string prefix = isMacro ? "macro" : "small";
    const ChannelDefaults& channel = DeclareChannelModel(settings, prefix, cell);
    cell.position.z = settings.Number(prefix + ".height_m", channel.heightM, {2, 150}, "m",
                                      "Height of the antennas of this tier");
    cell.radiusM =
        settings.Number(prefix + ".radius_m", defaults.radiusM, {isMacro ? 0.0 : 1.0, 5000}, "m",
                        std::string("Radius of the disc on which a cell's users are placed") +
                            (isMacro ? "; 0 places them uniformly over the hexagonal grid" : ""));
    const double reachM = cell.radiusM > 0 ? cell.radiusM : cell.spacingM / 2;
    cell.minDistanceM = settings.Number(
        prefix + ".min_distance_m", std::min(channel.minDistanceM, 0.7 * reachM), {0, reachM}, "m",
        "Minimum horizontal distance from a cell of this tier at which its users are placed");
    cell.powerDbm =
        settings.Number(prefix + ".power_dbm", defaults.powerDbm, {0, 80}, "dBm",
                        "Transmit power of each cell of this tier, before the antenna gain");
    AntennaSpec& antenna = cell.antenna;
    if (antenna.azimuthDeg)
    {
        antenna.tiltDeg =
            settings.Number(prefix + ".tilt_deg", channel.tiltDeg, {-30, 60}, "degrees",
                            "Electrical downtilt of a sector's antenna, below the horizon");
        antenna.elementCount =
            settings.Count(prefix + ".antenna_elements", antenna.elementCount, {1, 32}, "",
                           "Number of TR 38.901 elements in a sector's vertical array");
    }
    else
    {
        antenna.omniGainDbi = settings.Number(
            prefix + ".antenna_gain_dbi", antenna.omniGainDbi, {-10, 30}, "dBi",
            "Gain of the omnidirectional antennas of this tier, in both directions");
    }
    if (cell.carrier == network.carriers.size())
    {
        network.carriers.push_back(DeclareCarrier(settings, prefix, defaults.frequencyGhz,
                                                  defaults.bandwidthMhz, network));
    }
}

/// Returns the mean distance from a site to its nearest neighbour, or `defaultValue` without one.
double ComputeMeanSpacing(const Sites& sites, double defaultValue)
{
    double sum = 0;
    for (const ns3::Vector& site : sites)
    {
        double nearest = INFINITY;
        for (const ns3::Vector& other : sites)
        {
            const double distance = ns3::CalculateDistance(site, other);
            nearest = distance > 0 ? std::min(nearest, distance) : nearest;
        }
        sum += nearest;
    }
    return sum > 0 && std::isfinite(sum) ? std::round(sum / static_cast<double>(sites.size()))
                                         : defaultValue;
}

Sites DeclarePositions(Settings& settings, const std::string& key)
{
    const std::vector<double> numbers = settings.Numbers(
        key, "", {-1e5, 1e5}, "m", "x and y of each site of this tier; replaces the cell count");
    if (numbers.size() % 2 != 0)
    {
        throw BadInput(key + ": needs an x and a y for each cell, but has " +
                       std::to_string(numbers.size()) + " numbers");
    }
    CheckLimit(numbers.size() / 2, kMaxCells, "sites in " + key);
    Sites sites;
    for (size_t index = 0; index < numbers.size(); index += 2)
    {
        sites.emplace_back(numbers[index], numbers[index + 1], 0);
    }
    const auto isNearFirst = [&](const ns3::Vector& site) {
        return ns3::CalculateDistance(site, sites.front()) < 5;
    };
    if (sites.size() > 1 && ComputeMeanSpacing(sites, -1) >= 0 &&
        std::all_of(sites.begin(), sites.end(), isNearFirst))
    {
        throw BadInput(key + ": is in metres, and these sites are within 5 m of each other; put "
                             "latitudes and longitudes in a file for macro.sites");
    }
    return sites;
}

/// Applies the height, compass azimuth and power of each row of `table` to its sectors. A row with
/// an azimuth is one sector.
void ApplySiteTable(const InputTable& table, NetworkSpec& network)
{
    const std::vector<CellSpec> cells = std::exchange(network.cells, {});
    const size_t sectorCount = cells.size() / table.GetRowCount();
    for (size_t index = 0; index < cells.size(); ++index)
    {
        CellSpec cell = cells[index];
        const auto getValue = [&](size_t column, double defaultValue) {
            const double value = table.At(index / sectorCount, column);
            return std::isnan(value) ? defaultValue : value;
        };
        cell.position.z = getValue(2, cell.position.z);
        cell.powerDbm = getValue(4, cell.powerDbm);
        const double bearingDeg = getValue(3, NAN);
        if (!std::isnan(bearingDeg))
        {
            cell.antenna.azimuthDeg = 90 - bearingDeg;
        }
        if (std::isnan(bearingDeg) || index % sectorCount == 0)
        {
            network.cells.push_back(cell);
        }
    }
}

/// Returns false if `macro.sites` is empty.
bool DeclareSiteFile(Settings& settings, NetworkSpec& network, const TierDefaults& defaults)
{
    const InputTable* table =
        settings.File("macro.sites", "sites", "a table of positions",
                      "Macro sites in metres or in latitude and longitude, with optional height, "
                      "azimuth and power; replaces the cell count");
    if (table == nullptr)
    {
        return false;
    }
    Sites sites;
    for (size_t row = 0; row < table->GetRowCount(); ++row)
    {
        sites.emplace_back(table->At(row, 0), table->At(row, 1), 0);
        if (!std::isnan(table->At(row, 3)))
        {
            settings.Fix("macro.sectors", "3", "with azimuths in macro.sites");
        }
    }
    settings.Fix("macro.positions", "", "with macro.sites");
    DeclarePositions(settings, "macro.positions");
    AddMacroCells(settings, network, 0, defaults, sites);
    ApplySiteTable(*table, network);
    return true;
}

} // namespace

void AddMacroCells(Settings& settings,
                   NetworkSpec& network,
                   uint32_t cellCount,
                   const TierDefaults& defaults,
                   Sites sites)
{
    const bool isGrid = sites.empty();
    constexpr Range kSpacingRange{50, 1e4};
    CellSpec cell;
    cell.spacingM = settings.Number(
        "macro.spacing_m",
        std::clamp(ComputeMeanSpacing(sites, defaults.spacingM), kSpacingRange.low,
                   kSpacingRange.high),
        kSpacingRange, "m", "Inter-site distance, which sets the size of a macro cell's hexagon");
    const uint32_t sectorCount = settings.Count(
        "macro.sectors", isGrid ? 3 : 1, {1, 3}, "",
        "Cells per macro site: 3 sectors at 30, 150 and 270 degrees, or 1 omnidirectional cell");
    if (sectorCount == 2)
    {
        ThrowInvalidSetting("macro.sectors", "2", "1 or 3");
    }
    if (!isGrid)
    {
        settings.Fix("macro.wraparound", "false", "with macro.positions or macro.sites");
    }
    const bool wrapsAround =
        settings.Flag("macro.wraparound", cellCount >= sectorCount && cellCount > 1,
                      "Repeat the grid over the plane, so that its outer cells have as much "
                      "interference as the centre");
    if (isGrid)
    {
        HexagonalGrid grid = GenerateHexagonalGrid((cellCount + sectorCount - 1) / sectorCount,
                                                   cell.spacingM, wrapsAround);
        sites = std::move(grid.sites);
        network.wrapAround = grid.wrapAround;
    }
    cell.antenna.azimuthDeg = sectorCount > 1 ? std::optional(0.0) : std::nullopt;
    DeclareTier(settings, network, defaults, cell);
    for (size_t index = 0; index < (isGrid ? cellCount : sites.size() * sectorCount); ++index)
    {
        const ns3::Vector& site = sites[index / sectorCount];
        cell.position = {site.x, site.y, cell.position.z};
        if (sectorCount > 1)
        {
            cell.antenna.azimuthDeg = 30 + 120 * static_cast<double>(index % sectorCount);
        }
        network.cells.push_back(cell);
    }
}

Sites GenerateSmallCellSites(const NetworkSpec& network, uint32_t cellsPerMacroCell)
{
    Sites sites;
    for (const CellSpec& macro : network.cells)
    {
        const auto [centre, radiusM] = GetEnclosingCircle(macro);
        for (uint32_t index = 0; index < cellsPerMacroCell; ++index)
        {
            const double angle = 2 * M_PI * index / cellsPerMacroCell;
            sites.emplace_back(centre.x + 0.75 * radiusM * std::cos(angle),
                               centre.y + 0.75 * radiusM * std::sin(angle), 0);
        }
    }
    return sites;
}

void AddSmallCells(Settings& settings,
                   NetworkSpec& network,
                   const Sites& sites,
                   const TierDefaults& defaults,
                   bool hasSeparateCarrier)
{
    CellSpec cell;
    cell.tier = Tier::Small;
    cell.channel = ChannelModel::Umi;
    cell.antenna.omniGainDbi = 5;
    cell.carrier = hasSeparateCarrier ? 1 : 0;
    if (network.association == Association::AnyCell)
    {
        cell.biasDb = settings.Number("small.bias_db", 0, {-30, 30}, "dB",
                                      "Offset added to a small cell's received power in cell "
                                      "selection (cell range expansion)");
    }
    DeclareTier(settings, network, defaults, cell);
    for (const ns3::Vector& site : sites)
    {
        cell.position = {site.x, site.y, cell.position.z};
        network.cells.push_back(cell);
    }
}

void DeclareLayout(Settings& settings,
                   NetworkSpec& network,
                   uint32_t defaultMacroCells,
                   const TierDefaults& macro)
{
    const uint32_t macroCells =
        settings.Count("macro.cells", defaultMacroCells, {1, kMaxCells}, "",
                       "Number of macro cells on a hexagonal grid; each sector counts as a cell");
    if (!DeclareSiteFile(settings, network, macro))
    {
        AddMacroCells(settings, network, macroCells, macro,
                      DeclarePositions(settings, "macro.positions"));
    }

    const uint32_t smallCells = settings.Count(
        "small.cells", 0, {0, 100}, "", "Number of small cells on a ring in each macro cell");
    Sites sites = DeclarePositions(settings, "small.positions");
    sites = sites.empty() ? GenerateSmallCellSites(network, smallCells) : sites;
    if (!sites.empty())
    {
        const bool hasSeparateCarrier =
            settings.Choice("small.carrier", "own", {"own", "shared"},
                            "Carrier of the small cells: a second carrier (own), or that of the "
                            "macro cells (shared)") == "own";
        AddSmallCells(settings, network, sites, {40, 30, macro.frequencyGhz, macro.bandwidthMhz},
                      hasSeparateCarrier);
    }
}

void DeclareEfficiency(Settings& settings, NetworkSpec& network, double defaultEfficiency)
{
    constexpr double kNominalEfficiency = 3.7;
    double efficiency = settings.Number(
        "flow.efficiency", defaultEfficiency, {0, 100}, "b/s/Hz",
        "Spectral efficiency that sets each cell's nominal capacity, which is its capacity at "
        "fidelity=flow; with 0, flow uses each UE's SINR, and the nominal value is " +
            FormatNumber(kNominalEfficiency));
    network.flowUsesLayout = efficiency == 0;
    efficiency = network.flowUsesLayout ? kNominalEfficiency : efficiency;
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        network.cells[cell].capacityBps =
            efficiency * network.GetPrbCount(cell) * network.radio.GetPrbBandwidthHz();
    }
}

} // namespace slicecosim
