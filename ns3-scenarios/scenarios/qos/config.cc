#include "scenarios/qos/config.h"

#include "ran/settings/layout.h"
#include "ran/settings/mobility.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "scenarios/qos/presets.h"

namespace slicecosim
{
namespace
{

struct SliceDefaults
{
    uint32_t userCount;
    const char* traffic;
    uint32_t packetBytes;
    double userMbps;
    uint32_t fiveQi;
    double amplitude;
    const char* direction = "downlink";
    double missTarget = NAN; ///< replaces the error rate of `fiveQi`
};

SliceDefaults GetDefaults(std::string name)
{
    std::transform(name.begin(), name.end(), name.begin(),
                   [](unsigned char letter) { return std::tolower(letter); });
    const std::map<std::string, SliceDefaults> defaultsByName{
        {"embb", {30, "xr", 1400, 0.9, 7, 0.8}},
        {"urllc", {5, "poisson", 250, 1, 88, 0.9}},
        {"mmtc", {200, "bursts", 250, 0.005, 9, 0.9, "uplink", 0.01}}};
    return defaultsByName.count(name) > 0 ? defaultsByName.at(name)
                                          : SliceDefaults{10, "poisson", 1000, 1, 7, 0};
}

void DeclareNetwork(Settings& settings, NetworkSpec& network)
{
    const bool link =
        settings.Choice(
            "layout", "cells", {"cells", "link"},
            "Topology: cells with path loss (cells), or one cell at a fixed SINR (link)") == "link";
    network.radio.numerology = 1;
    DeclareRadio(settings, network, link ? "link.numerology" : "radio.numerology");
    if (link)
    {
        const double sinrDb = settings.Number("link.sinr_db", 20, {-20, 60}, "dB",
                                              "Downlink SINR before fading, with layout=link");
        network.fixedSinrDb = {sinrDb,
                               settings.Number("link.uplink_sinr_db", sinrDb, {-20, 60}, "dB",
                                               "Uplink SINR on every PRB before fading, with "
                                               "layout=link; by default link.sinr_db")};
        network.carriers.push_back(DeclareCarrier(settings, "link", 3.5, 20, network));
        network.cells.emplace_back();
    }
    else
    {
        DeclareLayout(settings, network, 1, kDenseUrban);
        DeclareMobility(settings, network);
    }
    DeclareEfficiency(settings, network, 0);
}

std::array<bool, 2> DeclareDirection(Settings& settings,
                                     const std::string& key,
                                     const char* defaultValue)
{
    const std::string choice = settings.Choice(
        key, defaultValue, {"downlink", "uplink", "both"},
        "Direction of the slice's traffic; both offers the same traffic in each direction");
    return {choice != "uplink", choice != "downlink"};
}

void AddSlice(Settings& settings,
              QosConfig& config,
              const std::string& name,
              const LoadCurve::LoadPatternConfig& loadPattern,
              double lag)
{
    NetworkSpec& network = config.network;
    const SliceDefaults defaults = GetDefaults(name);
    const uint32_t userCount =
        settings.Count(name + ".users", defaults.userCount, {0, kMaxUsers}, "",
                       "Number of users of the slice in the whole network");
    const std::array<bool, 2> carries =
        DeclareDirection(settings, name + ".direction", defaults.direction);
    const TrafficPair traffic =
        DeclareTraffic(settings, name, defaults.traffic, defaults.packetBytes, true, carries);
    const Traffic& kind = *traffic[carries[Downlink] ? Downlink : Uplink];
    const double configuredRateBps =
        kind.OwnRateBps() > 0
            ? 0
            : 1e6 * settings.Number(name + ".user_mbps", defaults.userMbps, {0, 1e4}, "Mb/s",
                                    "Mean offered rate of each user of the slice");
    std::array<double, 2> rates{};
    for (const Direction direction : kDirections)
    {
        rates[direction] =
            carries[direction] ? configuredRateBps + traffic[direction]->OwnRateBps() : 0;
    }
    // A capture and a link test have a steady load, unless `swing` is set.
    const LoadCurve load(settings, name, loadPattern,
                         kind.OwnRateBps() > 0 || network.fixedSinrDb ? 0 : defaults.amplitude,
                         lag);
    const SessionSpec sessions(settings, name);
    SliceSpec slice{name, 0, kNever, carries};
    ApplyServiceDefaults(slice);
    DeclareSliceRadio(settings, network, slice);
    DeclareCellWeights(settings, network, slice);
    slice.missTarget = defaults.missTarget;
    Sla sla(settings, defaults.fiveQi, kind.FullBufferPacketBytes() > 0, slice);
    sla.referenceBps = !sla.fullBuffer  ? userCount * sessions.activeFraction *
                                              (rates[Downlink] + rates[Uplink]) * loadPattern.scale
                       : userCount == 0 ? 0
                       : std::isfinite(sla.rateBps) ? sla.rateBps
                                                    : config.ComputeNominalBps(carries);
    slice.queueBytes =
        DeclareQueue(settings, name, kind.BurstBytes(configuredRateBps * load.GetMaxFactor()));
    config.slices.push_back({traffic, rates, load, sessions, sla,
                             static_cast<uint32_t>(network.users.size()), userCount});
    AddSlice(network, slice, userCount);
}

} // namespace

QosConfig::QosConfig(Settings& settings)
{
    DeclareQosPresets(settings);
    DeclareLength(settings, 210, 0.048);
    stepTime =
        DeclareStep(settings, 100, {1, 1000}, "Control period: simulated time between two actions");
    controlDelay = kMillisecond * settings.Count("control_delay_ms", 0, {0, 10'000}, "ms",
                                                 "Time until an action takes effect");
    throughputWeight = settings.Number("throughput_weight", 0, {0, 100}, "",
                                       "Weight of throughput over nominal capacity in the reward, "
                                       "from which sla_cost is subtracted");
    dedicatedWeight = settings.Number("dedicated_weight", 0, {0, 1e6}, "",
                                      "Cost of dedicating all PRBs; above 0, total_cost is that "
                                      "cost plus sla_cost, and the reward has it too");
    DeclareNetwork(settings, network);
    hotSpots.Declare(settings, network);
    for (const CellSpec& cell : network.cells)
    {
        totalCapacityBps += cell.capacityBps;
    }
    const std::vector<std::string> names =
        DeclareNames(settings, "slices", "embb,urllc,mmtc",
                     "Names of the slices; each name is the prefix of that slice's keys");
    const LoadCurve::LoadPatternConfig loadPattern(settings);
    for (const std::string& name : names)
    {
        AddSlice(settings, *this, name, loadPattern,
                 static_cast<double>(slices.size()) / static_cast<double>(names.size()));
    }
    DeclareSliceScheduler(settings, network);
    constants["sla_targets"] = ListMissTargets(network);
    const std::vector<double> weights = ComputeDefaultSlaWeights(network.slices);
    for (size_t index = 0; index < slices.size(); ++index)
    {
        double& weight = slices[index].sla.weight;
        weight = weight > 0 ? weight : weights[index];
    }
    for (const SliceSpec& slice : network.slices)
    {
        constants["directions"].insert(constants["directions"].end(), slice.carries.begin(),
                                       slice.carries.end());
        nominalBps =
            std::max(nominalBps, ComputeNominalBps(slice.carries) / slice.CountDirections());
    }
    constants["nominal_mbps"] = {nominalBps / 1e6};
    for (const CellSpec& cell : network.cells)
    {
        constants["capacity_fractions"].push_back(cell.capacityBps / totalCapacityBps);
    }
    isPerCell =
        settings.Choice("control", "network", {"network", "cell"},
                        "Scope of observations, rewards and discrete or continuous actions: one "
                        "for the network, or a leading axis of cells") == "cell";
    spaceKeys = {"slices", "control"};
    policies = std::make_unique<PolicyActions>(settings, network, *this, isPerCell);
    // A cell's agent needs its neighbours' load, and for weights its UEs.
    measurementSpec.hasCells =
        isPerCell && network.GetBackend().Supports(network, RanFeature::Channels);
    measurementSpec.hasUsers = isPerCell && policies->ControlsUsers();
    measurementSpec.Declare(settings, network, *this);
    if (isPerCell)
    {
        measurements.push_back(
            {{"cell.reward", "per step", "Reward of the cell"}, {network.cells.size()}});
    }

    maxReplicas = CheckSize(network);
}

double QosConfig::ComputeNominalBps(const std::array<bool, 2>& carries) const
{
    double sum = 0;
    for (const Direction direction : kDirections)
    {
        sum += carries[direction] ? totalCapacityBps * network.radio.GetCapacityFraction(direction)
                                  : 0;
    }
    return sum;
}

} // namespace slicecosim
