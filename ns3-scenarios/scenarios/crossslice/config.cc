#include "scenarios/crossslice/config.h"

#include "ran/backend.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "traffic/traffic-settings.h"

namespace slicecosim
{
namespace
{

Settings& DeclarePresets(Settings& settings)
{
    settings.DeclarePresets(
        {{"paper",
          "The paper's configuration: ratio steps of 0.1, its state and reward, and a DQN for each "
          "tenant",
          {{"ratio_steps", "0.1"}, {"weight.served", "0"}, {"observation", "paper"}}},
         {"delay",
          "Poisson traffic with a delay budget of 30 ms, and a reward for meeting it",
          {{"tenant.traffic", "poisson"},
           {"tenant.5qi", "79"},
           {"weight.on_time", "1"},
           {"cells", "3"},
           {"load.scale", "0.75"}}}});
    return settings;
}

void DeclareCells(Settings& settings, NetworkSpec& network)
{
    const uint32_t cellCount =
        settings.Count("cells", 5, {1, kMaxCells}, "",
                       "Number of cells on a hexagonal grid; each sector counts as a cell");
    network.radio.numerology = 1;
    network.radio.mcsTable = 2;
    network.radio.layers = 2;
    network.association = Association::OwnCell;
    DeclareRadio(settings, network);
    AddMacroCells(settings, network, cellCount, {0, 44, 3.5, 25, 200});
    DeclareEfficiency(settings, network,
                      network.GetBackend().SupportsSpatialMultiplexing() ? 1.7 : 1.3);
}

std::vector<double> DeclareGuarantees(Settings& settings, const std::vector<std::string>& names)
{
    std::vector<double> guarantees;
    double sum = 0;
    for (const std::string& name : names)
    {
        const double defaultValue = names.size() == 2 ? (guarantees.empty() ? 0.6 : 0.4)
                                                      : 1.0 / static_cast<double>(names.size());
        sum += guarantees.emplace_back(
            settings.Number(name + ".guarantee", defaultValue, {0.001, 1}, "",
                            "Fraction of the nominal capacity that is guaranteed to the tenant; "
                            "also its initial ratio"));
    }
    if (sum > 1 + 1e-9)
    {
        throw BadInput(names.back() + ".guarantee: the tenants' guarantees sum to " +
                       FormatNumber(std::round(sum * 1e4) / 1e4) + ", and may sum to at most 1");
    }
    return guarantees;
}

} // namespace

CrossSliceConfig::CrossSliceConfig(Settings& settings) : slicing(DeclarePresets(settings))
{
    DeclareLength(settings, kMinutesPerDay, 0.0695); // the paper excludes the first 100 minutes
    stepTime = DeclareStep(settings, 100, {100, 60'000},
                           "Simulated time per step, which represents one minute of load");
    slicing.paperState = settings.Choice("observation", "needs", {"needs", "paper"},
                                         "Observation features: PRB demand and its trend (needs), "
                                         "or the paper's state (paper)") == "paper";
    std::vector<std::string> names(
        settings.Count("tenants", 2, {1, 64}, "", "Number of tenants, named mno1, mno2, ..."));
    for (size_t index = 0; index < names.size(); ++index)
    {
        names[index] = "mno" + std::to_string(index + 1);
    }
    const std::vector<double> guarantees = DeclareGuarantees(settings, names);
    DeclareCells(settings, network);
    usersPerTenantAndCell = settings.Count(
        "users", 4, {1, 100}, "",
        "Number of users per tenant and cell, over which the tenant's load is split");
    traffic = DeclareTraffic(settings, "tenant", "periodic", 1400, false).front();
    // A long queue would carry one minute's overload far into the next one's window.
    settings.Imply({{"tenant.queue_kb", "50"}});
    SliceSpec slice{"", DeclareQueue(settings, "tenant", 0)};
    DeclareSla(settings, "tenant", 7, slice);
    const auto cellCount = static_cast<uint32_t>(network.cells.size());
    for (uint32_t tenant = 0; tenant < names.size(); ++tenant)
    {
        SliceSpec tenantSlice = slice;
        tenantSlice.name = names[tenant];
        DeclareSliceRadio(settings, network, tenantSlice);
        network.slices.push_back(tenantSlice);
        slicing.guarantees.emplace_back(cellCount, guarantees[tenant]);
        for (uint32_t user = 0; user < cellCount * usersPerTenantAndCell; ++user)
        {
            network.users.push_back({tenant, user / usersPerTenantAndCell});
        }
    }
    maxReplicas = CheckSize(network);
    capacityBps = cellCount * network.GetCapacityBps(0, Downlink);
    loads = std::make_unique<TenantLoads>(settings, names, guarantees, capacityBps);
    observations = slicing.CreateObservationSpace();
    actions = slicing.CreateActionSpace();
    constants["changes"] = slicing.changes;
    constants["sla_targets"] = ListMissTargets(network);
    spaceKeys = {"observation", "ratio_steps"};
}

} // namespace slicecosim
