#include "scenarios/multitier/config.h"

#include "ran/settings/layout.h"
#include "ran/settings/mobility.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "scenarios/multitier/admission-role.h"
#include "traffic/traffic-settings.h"

#include <utility>

namespace slicecosim
{
namespace
{

constexpr uint32_t kMacroPool = 0;
constexpr uint32_t kSmallPool = 1;

Service DeclareService(Settings& settings, Service service)
{
    const std::string prefix = service.name + ".";
    service.rate =
        settings.Number(prefix + "rate", service.rate, {0.001, 100}, "C", "Bit rate of one user");
    service.arrivals = settings.Number(prefix + "arrivals", service.arrivals, {0, 20}, "per step",
                                       "Poisson arrival rate of the service's requests");
    service.price = settings.Number(prefix + "price", service.price, {0.001, 1e6}, "",
                                    "Revenue per user and step");
    service.tolerableDelay =
        settings.Count(prefix + "tolerable_delay", service.tolerableDelay, {1, 1e6}, "steps",
                       "Time that a request can wait without a delay cost");
    service.delayCost =
        settings.Number(prefix + "delay_cost", service.delayCost, {0, 1e6}, "per step",
                        "Cost of each request that has waited longer than tolerable_delay");
    return service;
}

/// The macro cell has its own carrier. The small cells share a second one, on a ring inside it.
void DeclareCells(Settings& settings, AdmissionConfig& config)
{
    NetworkSpec& network = config.network;
    const double macroCapacity = settings.Number("macro.capacity", 12, {0.1, 1000}, "C",
                                                 "Nominal capacity of the macro cell");
    network.association = Association::OwnTier;
    AddMacroCells(settings, network, 1, {0, 49, 2.14, 25, 300}); // band n1
    const uint32_t smallCells =
        settings.Count("small.cells", 3, {1, 100}, "", "Number of small cells, B");
    AddSmallCells(settings, network, GenerateSmallCellSites(network, smallCells),
                  {25, 30, 2.65, 10},
                  true); // band n7
    for (CellSpec& cell : network.cells)
    {
        cell.capacityBps = (cell.tier == Tier::Macro ? macroCapacity : 1) * config.unitBps;
    }

    const double overbooking = settings.Number("overbooking", 1, {1, 10}, "",
                                               "Limit on the admitted load, as a multiple of the "
                                               "nominal capacity; 1 disables overbooking");
    config.admission.pools = {{"macro", overbooking * macroCapacity},
                              {"small", overbooking * smallCells}};
}

/// Adds the most users of each service that can be admitted at once, round-robin over its cells.
void AddUsers(AdmissionConfig& config)
{
    NetworkSpec& network = config.network;
    const auto smallCells = static_cast<uint32_t>(network.cells.size() - 1);
    for (uint32_t slice = 0; slice < config.admission.services.size(); ++slice)
    {
        const Service& service = config.admission.services[slice];
        const uint32_t userCount = config.admission.GetMaxUsers(service);
        if (network.users.size() + userCount > kMaxUsers)
        {
            throw BadInput(service.name + ".rate=" + FormatNumber(service.rate) +
                           ": with these capacities the network would need more than " +
                           std::to_string(kMaxUsers) + " users");
        }
        for (uint32_t user = 0; user < userCount; ++user)
        {
            network.users.push_back(
                {slice, service.pool == kMacroPool ? 0 : 1 + user % smallCells});
        }
    }
}

/// Publishes the revenue, load, pool, service and arrival rate of each action except `wait`.
void AddActionConstants(AdmissionConfig& config)
{
    const AdmissionSpec& spec = config.admission;
    auto& constants = config.constants;
    for (uint32_t index = 0; index < spec.services.size(); ++index)
    {
        const Service& service = spec.services[index];
        for (uint32_t size = 1; size <= spec.maxSize; ++size)
        {
            constants["action_revenues"].push_back(size * service.price);
            constants["action_loads"].push_back(size * service.rate);
            constants["action_pools"].push_back(service.pool);
            constants["action_services"].push_back(index);
            constants["action_arrival_rates"].push_back(service.arrivals / spec.maxSize);
        }
    }
    for (const CapacityPool& pool : spec.pools)
    {
        constants["pool_capacities"].push_back(pool.capacity);
    }
    constants["mean_duration"] = {(1 + spec.maxDuration) / 2.0};
}

} // namespace

SettingTexts GetCongestedSettings()
{
    return {{"iot.price", "0.25"},     {"iot.arrivals", "0.5"}, {"urllc.arrivals", "0.2"},
            {"embb.arrivals", "0.25"}, {"max_duration", "160"}, {"steps", "8000"},
            {"warmup", "0.25"}};
}

AdmissionConfig::AdmissionConfig(Settings& settings)
{
    DeclareLength(settings, 5000, 0.04);
    stepTime = DeclareStep(settings, 10, {10, 10'000}, "Simulated time between two decisions");
    rewardIsUtility =
        settings.Choice(
            "reward", "revenue", {"revenue", "utility"},
            "Reward: revenue minus delay cost (revenue), or the paper's utility (utility)") ==
        "utility";
    billsDeliveredTraffic =
        settings.Choice(
            "billing", "delivered", {"delivered", "admitted"},
            "Billing of a running slice: for the fraction of its traffic that is delivered within "
            "its delay budget (delivered), or in full as in the paper (admitted)") == "delivered";
    const std::string observation = settings.Choice(
        "observation", "full", {"full", "running", "measured"},
        "Observation features: occupancy, queues and free capacity (full); those and the measured "
        "PRB use, missed deadlines and channels (measured); or the "
        "paper's counts of running slices (running)");
    queuesAreHidden = observation == "running";
    observesRadio = observation == "measured";
    unitBps = 1e6 * settings.Number(
                        "capacity_mbps", 5, {0.1, 1000}, "Mb/s",
                        "Nominal capacity C of a small cell, the unit of rates and capacities");
    admission.maxSize = settings.Count("max_size", 2, {1, 16}, "users",
                                       "Maximum request size N; sizes are uniform from 1 to N");
    admission.maxDuration =
        settings.Count("max_duration", 30, {1, 10'000}, "steps",
                       "Maximum request duration; durations are uniform from 1 to max_duration");
    admission.queueLimit = settings.Count("queue_limit", 100, {1, 10'000}, "requests",
                                          "Maximum queue length; further requests are blocked");

    const auto addService = [&](const Service& defaults, const std::string& kind,
                                uint32_t packetBytes, uint32_t default5qi) {
        admission.services.push_back(DeclareService(settings, defaults));
        traffic.push_back(
            DeclareTraffic(settings, defaults.name, kind, packetBytes, false).front());
        const double rateBps = admission.services.back().rate * unitBps;
        network.slices.push_back(
            {defaults.name,
             DeclareQueue(settings, defaults.name, traffic.back()->BurstBytes(rateBps))});
        DeclareSla(settings, defaults.name, default5qi, network.slices.back());
    };
    addService({"iot", kMacroPool, 1.0 / 8, 0.2, 1, 75, 1.0 / 32}, "poisson", 200, 79);
    addService({"urllc", kSmallPool, 1.0 / 4, 0.35, 4, 30, 1.0 / 20}, "periodic", 250, 88);
    addService({"embb", kMacroPool, 3.0 / 8, 0.35, 3, 60, 1.0 / 40}, "poisson", 1400, 7);

    network.radio.tddPattern = "";
    DeclareRadio(settings, network);
    for (SliceSpec& slice : std::exchange(network.slices, {}))
    {
        ApplyServiceDefaults(slice);
        DeclareSliceRadio(settings, network, slice);
        network.slices.push_back(slice);
    }
    DeclareCells(settings, *this);
    AddUsers(*this);
    DeclareMobility(settings, network);

    observations = AdmissionRole::CreateObservationSpace(*this);
    actions = AdmissionRole::CreateActionSpace(admission);
    AddActionConstants(*this);
    constants["sla_targets"] = ListMissTargets(network);
    masked = true;
    spaceKeys = {"observation", "max_size"};
    maxReplicas = CheckSize(network);
}

} // namespace slicecosim
