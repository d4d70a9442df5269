#include "scenarios/steering/config.h"

#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"

#include <numeric>
#include <utility>

namespace slicecosim
{
namespace
{

struct ClassDefaults
{
    double arrivalWeight;
    const char* traffic;
    uint32_t packetBytes;
    double mbps;
    double budgetMs;
    double reliability = 0.999;
};

ClassDefaults GetDefaults(const std::string& name)
{
    const std::map<std::string, ClassDefaults> defaultsByName{
        {"embb", {0.5, "poisson", 1400, 0.4, 100}},
        {"mmtc", {0.2, "poisson", 100, 0.005, 300, 0.99}},
        {"urllc", {0.3, "periodic", 250, 0.08, 10}}};
    return defaultsByName.count(name) > 0 ? defaultsByName.at(name)
                                          : ClassDefaults{0.3, "poisson", 1000, 0.1, 100};
}

void DeclareArrivals(Settings& settings,
                     SteeringConfig& config,
                     const std::vector<std::string>& classes)
{
    const double perHour = settings.Number("requests_per_hour", 250'000.0 / 12, {1, 1e7}, "per h",
                                           "Poisson arrival rate of connection requests");
    config.holdingTimeS = settings.Number("holding_s", 30, {0.01, 1e5}, "s",
                                          "Mean of a connection's exponential holding time");
    std::vector<double>& rates = config.arrivalRates;
    for (const std::string& name : classes)
    {
        rates.push_back(settings.Number(name + ".share", GetDefaults(name).arrivalWeight,
                                        {1e-3, 1e3}, "",
                                        "Relative weight of the class in the request arrivals"));
    }
    const double weightSum = std::accumulate(rates.begin(), rates.end(), 0.0);
    for (double& rate : rates)
    {
        rate *= perHour / 3600 / weightSum;
    }
    if (perHour / 3600 * config.periodS > 1e5)
    {
        ThrowInvalidSetting("period_s", FormatNumber(config.periodS),
                            "small enough for at most 100000 requests per step");
    }
}

void AddClass(Settings& settings, SteeringConfig& config, const std::string& name)
{
    const ClassDefaults defaults = GetDefaults(name);
    const double erlangs = config.arrivalRates[config.capacities.size()] * config.holdingTimeS;
    const uint32_t configuredCapacity = settings.Count(
        name + ".capacity", 0, {0, kMaxUsers}, "connections",
        "Maximum connections of the class's slice; 0 for 1.05 times its offered load in erlangs");
    const double capacity = configuredCapacity > 0
                                ? configuredCapacity
                                : std::min(std::ceil(1.05 * erlangs), kMaxUsers + 1.0);
    config.capacities.push_back(static_cast<uint32_t>(capacity));
    const TrafficPair traffic =
        DeclareTraffic(settings, name, defaults.traffic, defaults.packetBytes, false);
    std::array<double, 2> rates{traffic[Downlink]->OwnRateBps(),
                                traffic[Uplink] ? traffic[Uplink]->OwnRateBps() : 0};
    if (rates[Downlink] == 0)
    {
        rates[Downlink] =
            1e6 * settings.Number(name + ".user_mbps", defaults.mbps, {1e-6, 1e3}, "Mb/s",
                                  "Mean offered rate of each connection of the class");
    }
    config.traffic.push_back({traffic, rates});
    const double budgetMs =
        settings.Number(name + ".delay_budget_ms", defaults.budgetMs, {0.1, 1e5}, "ms",
                        "Delay budget of the class's packets, in whichever slice they are carried");
    SliceSpec slice{name, 100'000, FromMilliseconds(budgetMs)};
    slice.missTarget =
        1 - settings.Number(
                name + ".sla_reliability", defaults.reliability, {0, 1}, "",
                "Fraction of the slice's packets that must arrive within their delay budget");
    config.network.slices.push_back(slice);
}

/// Gives each slice fixed PRBs in proportion to its class's traffic, plus headroom for bursts.
void ComputeStaticPolicy(SteeringConfig& config)
{
    constexpr double kHeadroomBps = 3e6;
    double meanRateBps = 0;
    std::vector<double> weights;
    const double arrivals =
        std::accumulate(config.arrivalRates.begin(), config.arrivalRates.end(), 0.0);
    for (size_t classIndex = 0; classIndex < config.traffic.size(); ++classIndex)
    {
        const double rateBps = config.traffic[classIndex].rateBps[Downlink];
        weights.push_back(config.capacities[classIndex] * rateBps + kHeadroomBps);
        meanRateBps += rateBps * config.arrivalRates[classIndex] / arrivals;
    }
    if (config.hasMaster)
    {
        weights.push_back(config.capacities.back() * meanRateBps + kHeadroomBps);
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights)
    {
        const double percent = 100 * weight / sum;
        config.policy.push_back({percent, percent, percent});
    }
}

SteeringConfig::Failure DeclareFailure(Settings& settings, std::vector<std::string> choices)
{
    choices.emplace_back("none");
    const std::string name =
        settings.Choice("failure.slice", "none", choices, "Slice that has a temporary outage");
    if (name == "none")
    {
        return {};
    }
    const double start = 3600 * settings.Number("failure.start_h", 4, {0, 1e6}, "h",
                                                "Start time of the outage of failure.slice");
    const double length = 3600 * settings.Number("failure.length_h", 2, {0, 1e6}, "h",
                                                 "Duration of the outage of failure.slice");
    return {
        static_cast<uint32_t>(std::find(choices.begin(), choices.end(), name) - choices.begin()),
        start, start + length};
}

} // namespace

SteeringConfig::SteeringConfig(Settings& settings)
{
    settings.DeclarePresets({{"paper", "The paper's training settings for the classifiers", {}}});
    DeclareLength(settings, 4320, 0.007);
    periodS = settings.Number("period_s", 10, {0.01, 3600}, "s",
                              "Time whose request arrivals form one step");
    stepTime = DeclareStep(settings, 100, {10, 60'000},
                           "Simulated packet time per step, which represents period_s");
    const uint32_t packets = settings.Count("first_packets", 0, {0, 256}, "",
                                            "Number of a connection's first packets to observe "
                                            "instead of its request; 0 observes the request");
    InputTable rows =
        packets > 0 ? InputTable{1, {}, GetStandardClassNames()} : DeclareRequests(settings);
    DeclareArrivals(settings, *this, rows.names);
    for (const std::string& name : rows.names)
    {
        AddClass(settings, *this, name);
    }
    const uint32_t master = settings.Count("master.capacity", 0, {0, kMaxUsers}, "connections",
                                           "Maximum connections of the master slice, which takes "
                                           "overflow and outage traffic; 0 disables it");
    hasMaster = master > 0;
    if (hasMaster)
    {
        capacities.push_back(master);
        network.slices.push_back({"master"});
    }
    failure = DeclareFailure(settings, rows.names);

    network.radio.numerology = 1;
    DeclareRadio(settings, network);
    TierDefaults macro = kDenseUrban;
    macro.bandwidthMhz = 25;
    DeclareLayout(settings, network, 1, macro);
    DeclareEfficiency(settings, network, 3.7);
    const bool uplink =
        std::any_of(traffic.begin(), traffic.end(), [](const ClassTraffic& classTraffic) {
            return classTraffic.rateBps[Uplink] > 0;
        });
    std::vector<SliceSpec> slices = std::exchange(network.slices, {});
    for (size_t index = 0; index < slices.size(); ++index)
    {
        SliceSpec& slice = slices[index];
        slice.carries[Uplink] = uplink;
        ApplyServiceDefaults(slice);
        DeclareSliceRadio(settings, network, slice);
        DeclareCellWeights(settings, network, slice);
        AddSlice(network, slice, capacities[index]);
    }
    maxReplicas = CheckSize(network);
    ComputeStaticPolicy(*this);

    steering = std::make_unique<SteeringSpec>(
        settings, packets > 0 ? GenerateFirstPackets(traffic, packets, 6000) : std::move(rows),
        periodS * std::accumulate(arrivalRates.begin(), arrivalRates.end(), 0.0));
    steering->dataset.PublishRows(constants, steering->revealsLabels);
    spaceKeys = {"first_packets"};
    constants["channels"] = {packets > 0 ? 3.0 : 1.0};
    observations = steering->CreateObservationSpace();
    actions = steering->CreateActionSpace();
    classNames = steering->dataset.GetClassNames();
}

} // namespace slicecosim
