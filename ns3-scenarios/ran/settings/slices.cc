#include "ran/settings/slices.h"

#include "ran/backend.h"
#include "ran/five-qi.h"
#include "ran/settings/radio.h"

#include <numeric>
#include <set>
#include <strings.h>

namespace slicecosim
{
namespace
{

const FiveQi& Declare5qi(Settings& settings, const std::string& key, uint32_t default5qi)
{
    const uint32_t value = settings.Count(
        key, default5qi, {1, 90}, "",
        "5QI of TS 23.501, which gives the slice's delay budget, error rate and priority");
    if (const FiveQi* row = FindFiveQi(value))
    {
        return *row;
    }
    std::string allowed;
    for (const FiveQi& row : kFiveQis)
    {
        allowed += (allowed.empty() ? "one of " : ", ") + std::to_string(row.value);
    }
    ThrowInvalidSetting(key, std::to_string(value), allowed);
}

/// The default SD is the lowest from 1 that makes the S-NSSAI unique.
void DeclareSnssai(Settings& settings, const NetworkSpec& network, SliceSpec& slice)
{
    slice.sst = settings.Count(
        slice.name + ".sst", slice.sst, {0, 255}, "",
        "Slice/service type of the slice's S-NSSAI: 1 for eMBB, 2 for URLLC, 3 for massive IoT");
    const auto findOwner = [&](uint32_t sd) {
        return std::find_if(
            network.slices.begin(), network.slices.end(),
            [&](const SliceSpec& other) { return other.sst == slice.sst && other.sd == sd; });
    };
    uint32_t sd = slice.sd.value_or(1);
    while (findOwner(sd) != network.slices.end())
    {
        ++sd;
    }
    const std::string key = slice.name + ".sd";
    sd = settings.Count(
        key, sd, {0, 0xFFFFFF}, "",
        "Slice differentiator of the slice's S-NSSAI, in decimal or with the prefix 0x");
    if (const auto owner = findOwner(sd); owner != network.slices.end())
    {
        ThrowInvalidSetting(key, std::to_string(sd),
                            "different from " + owner->name +
                                ".sd, because the two slices have the same sst");
    }
    slice.sd = sd;
}

} // namespace

std::vector<std::string> DeclareNames(Settings& settings,
                                      const std::string& key,
                                      const std::string& defaultValue,
                                      const std::string& help)
{
    const std::string allowed = "1 to 64 different names without a dot, separated by commas";
    const std::string text = settings.Text(key, defaultValue, allowed, help);
    std::vector<std::string> names = ParseList(key, text, allowed);
    const auto isValidName = [](const std::string& name) {
        return std::none_of(name.begin(), name.end(),
                            [](unsigned char letter) { return letter == '.' || letter < ' '; });
    };
    if (names.empty() || names.size() > 64 ||
        !std::all_of(names.begin(), names.end(), isValidName) ||
        std::set(names.begin(), names.end()).size() != names.size())
    {
        ThrowInvalidSetting(key, text, allowed);
    }
    return names;
}

void DeclareSla(Settings& settings,
                const std::string& prefix,
                uint32_t default5qi,
                SliceSpec& slice)
{
    const FiveQi standard = Declare5qi(settings, prefix + ".5qi", default5qi);
    const double delayMs =
        settings.Number(prefix + ".sla_delay_ms", 0, {0, 1e5}, "ms",
                        "Delay budget of the slice's packets in the RAN; 0 uses the 5QI's packet "
                        "delay budget minus its core network part");
    const bool hasDefaultTarget = standard.value == default5qi && !std::isnan(slice.missTarget);
    const double reliability = settings.Number(
        prefix + ".sla_reliability", hasDefaultTarget ? 1 - slice.missTarget : 0, {0, 1}, "",
        "Fraction of the slice's packets that must arrive within the delay budget; "
        "0 derives it from the 5QI's packet error rate");
    slice.delayBudget =
        FromMilliseconds(delayMs > 0 ? delayMs : standard.delayBudgetMs - standard.coreDelayMs);
    slice.missTarget = reliability > 0 ? 1 - reliability : standard.errorRate;
    slice.priorityLevel = standard.priority;
}

void DeclareSliceRadio(Settings& settings, const NetworkSpec& network, SliceSpec& slice)
{
    const RadioSpec& radio = network.radio;
    const std::string prefix = slice.name + ".";
    network.GetBackend().ConstrainSlice(settings, slice.name);
    slice.targetBler = settings.Number(
        prefix + "target_bler", slice.targetBler, {1e-8, 0.5}, "",
        "Block error rate of first transmissions that the slice's link adaptation aims at");
    slice.mcsTable =
        settings.Count(prefix + "mcs_table", slice.mcsTable.value_or(radio.mcsTable), {1, 3}, "",
                       "MCS table of the slice (TS 38.214): 1 is up to 64QAM, 2 is up to 256QAM, 3 "
                       "has low code rates");
    slice.scheduler =
        DeclareScheduler(settings, prefix + "scheduler", slice.scheduler.value_or(radio.scheduler),
                         "Scheduler that allocates the slice's PRBs to its users");
    slice.priority = settings.Count(prefix + "priority", slice.priority, {0, 254}, "",
                                    "Strict priority of the slice for the PRBs beyond the min "
                                    "ratios; the highest is served first");
    slice.indoorFraction = settings.Number(
        prefix + "indoor_fraction", slice.indoorFraction.value_or(radio.indoorFraction), {0, 1}, "",
        "Probability that a UE of the slice is indoors");
    DeclareSnssai(settings, network, slice);
    if (const InputTable* table =
            settings.File(prefix + "channel_trace", "channel", "FILE or FILE:COLUMN",
                          "SNR or CQI over time, which each UE of the slice replays in place of "
                          "the channel model"))
    {
        slice.channelTrace = std::make_shared<ChannelTrace>(*table);
    }
    if (network.mobility.trace)
    {
        slice.followsMobilityTrace =
            settings.Flag(prefix + "follows_trace", true,
                          "Whether UEs of the slice follow the vehicles of mobility.trace");
    }
    if (slice.carries[Uplink] && radio.reportsBuffers)
    {
        slice.grantPeriodSlots = settings.Count(
            prefix + "grant_period_slots", slice.grantPeriodSlots, {0, 5120}, "slots",
            "Period of a configured uplink grant for each UE of the slice, which replaces its "
            "scheduling requests; 0 for none");
        slice.grantBytes =
            settings.Count(prefix + "grant_bytes", slice.grantBytes, {1, 100'000}, "bytes",
                           "Size of the IP packet that a configured grant of the slice holds");
    }
}

void ApplyServiceDefaults(SliceSpec& slice)
{
    const auto isNamed = [&](const char* name) {
        return strcasecmp(slice.name.c_str(), name) == 0;
    };
    if (isNamed("urllc"))
    {
        slice.sst = 2;
        slice.targetBler = 1e-3;
        slice.mcsTable = 3;
        slice.indoorFraction = 0;
    }
    else if (isNamed("mmtc") || isNamed("iot"))
    {
        slice.sst = 3;
    }
}

void DeclareCellWeights(Settings& settings, const NetworkSpec& network, SliceSpec& slice)
{
    const std::string key = slice.name + ".cell_weights";
    std::vector<double>& weights = slice.cellWeights =
        settings.Numbers(key, "", {0, 1e6}, "",
                         "Relative number of the slice's users placed in each cell, macro cells "
                         "first; empty for equal numbers");
    if (!weights.empty() && (weights.size() != network.cells.size() ||
                             *std::max_element(weights.begin(), weights.end()) == 0))
    {
        throw BadInput(key + ": expected a weight for each of the " +
                       std::to_string(network.cells.size()) + " cells, not all of them 0; got " +
                       std::to_string(weights.size()) + " weights");
    }
}

void DeclareSliceScheduler(Settings& settings, NetworkSpec& network)
{
    const std::string name = settings.Choice(
        "slice_scheduler", "ratios", {"ratios", "priority", "nvs", "edf"},
        "Division of a slot among the slices: by their ratios and SLICE.priority (ratios); beyond "
        "the min ratios by 5QI priority (priority); by NVS, with the min ratios as reservations "
        "(nvs); or by the deadlines of all UEs, within the max ratios (edf)");
    if (name == "nvs" || name == "edf")
    {
        // Without slots, NVS gives each slice its reservation, and EDF the shortest budget first.
        if (network.GetBackend().CarriesPackets())
        {
            RequireFeature(network, RanFeature::SliceScheduling, "slice_scheduler=" + name);
        }
        network.radio.sliceScheduling = name == "nvs" ? SliceScheduling::Nvs : SliceScheduling::Edf;
    }
    if (name == "priority" || name == "edf")
    {
        for (SliceSpec& slice : network.slices)
        {
            slice.priority = std::count_if(
                network.slices.begin(), network.slices.end(), [&](const SliceSpec& other) {
                    return name == "edf" ? other.delayBudget > slice.delayBudget
                                         : other.priorityLevel > slice.priorityLevel;
                });
        }
    }
}

std::vector<double> ListMissTargets(const NetworkSpec& network)
{
    std::vector<double> targets(network.slices.size());
    std::transform(
        network.slices.begin(), network.slices.end(), targets.begin(),
        [](const SliceSpec& slice) { return std::isnan(slice.missTarget) ? 1 : slice.missTarget; });
    return targets;
}

void AddSlice(NetworkSpec& network, const SliceSpec& slice, uint32_t userCount)
{
    std::vector<double> cumulative(slice.cellWeights.size());
    std::partial_sum(slice.cellWeights.begin(), slice.cellWeights.end(), cumulative.begin());
    for (uint32_t user = 0; user < userCount; ++user)
    {
        size_t cell = network.users.size() % network.cells.size();
        if (!cumulative.empty())
        {
            const double quantile = cumulative.back() * (user + 0.5) / userCount;
            cell = std::upper_bound(cumulative.begin(), cumulative.end(), quantile) -
                   cumulative.begin();
        }
        network.users.push_back(
            {static_cast<uint32_t>(network.slices.size()), static_cast<uint32_t>(cell)});
    }
    network.slices.push_back(slice);
}

} // namespace slicecosim
