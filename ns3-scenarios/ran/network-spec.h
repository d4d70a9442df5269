#pragma once

#include "core/clock.h"
#include "core/random.h"
#include "ran/channel/traces.h"
#include "ran/channel/wrap-around.h"
#include "ran/radio-spec.h"

#include <ns3/mobility-model.h>
#include <ns3/rectangle.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace slicecosim
{

class RanBackend;

constexpr double kUserHeightM = 1.5;

enum class Tier
{
    Macro,
    Small
};

/// The candidate cells of a user: all, those of its home cell's tier, or its home cell. The
/// strongest candidate serves it.
enum class Association
{
    AnyCell,
    OwnTier,
    OwnCell
};

struct CarrierSpec
{
    double frequencyHz = 3.5e9;
    uint32_t prbCount = 106;
    uint32_t rbgSize = 1; ///< PRBs in a resource block group (RBG), the downlink's allocation unit
};

/// The scenarios of TR 38.901: urban macro, urban micro street canyon and rural macro.
enum class ChannelModel
{
    Uma,
    Umi,
    Rma
};

struct AntennaSpec
{
    std::optional<double> azimuthDeg; ///< counterclockwise from the x axis; none if omnidirectional
    double tiltDeg = 12;
    uint32_t elementCount = 10;
    double omniGainDbi = 0;
};

/// Consecutive cells with the same position and carrier are the sectors of one site.
struct CellSpec
{
    ns3::Vector position;
    Tier tier = Tier::Macro;
    uint32_t carrier = 0;
    double powerDbm = 46;
    double radiusM = 0;     ///< of the disc on which its users are placed; 0 for its hexagon
    double capacityBps = 0; ///< the nominal capacity, for a direction that has every slot
    double biasDb = 0;      ///< added to its received power in cell selection
    double spacingM = 500;  ///< the inter-site distance, which sets the size of its hexagon
    double minDistanceM = 10;
    ChannelModel channel = ChannelModel::Uma;
    AntennaSpec antenna = {};
};

struct SliceSpec
{
    std::string name;
    uint32_t queueBytes = 100'000; ///< for each user and direction
    Nanoseconds delayBudget = kNever;
    /// By Direction. The slice's ratios apply only in the directions that it carries.
    std::array<bool, 2> carries{true, false};
    double missTarget = NAN;    ///< the highest deadline_miss that meets its SLA, if it has one
    uint32_t priorityLevel = 0; ///< of its SLA; as in TS 23.501, the lowest level is served first

    // DeclareSliceRadio documents these fields. Where one is empty, that of the RadioSpec applies.
    double targetBler = kDefaultTargetBler;
    std::optional<uint32_t> mcsTable = {};
    std::optional<std::string> scheduler = {};
    std::optional<double> indoorFraction = {};
    uint32_t priority = 0;
    uint32_t sst = 1;
    std::optional<uint32_t> sd = {};
    uint32_t grantPeriodSlots = 0;
    uint32_t grantBytes = 100;
    std::vector<double> cellWeights = {}; ///< by cell, for AddSlice; empty for equal weights
    std::shared_ptr<const ChannelTrace> channelTrace = {};
    bool followsMobilityTrace = true;

    uint32_t CountDirections() const
    {
        return carries[Downlink] && carries[Uplink] ? 2 : 1;
    }
};

struct UserSpec
{
    uint32_t slice = 0;
    uint32_t cell = 0; ///< the home cell, around which the user is placed
};

struct MobilitySpec
{
    /// Creates a user's mobility model, bounded by `area`. If it is empty, users are stationary.
    std::function<ns3::Ptr<ns3::MobilityModel>(const ns3::Rectangle& area, FastRandom random)> make;
    std::shared_ptr<const MobilityTrace> trace;
    bool hasHandovers = false; ///< users move, or an agent controls the cells' bias or power
    double speedKmh = 0;
    double refreshM = 2;
    double hysteresisDb = 3;
    Nanoseconds timeToTrigger = 160 * kMillisecond;
};

struct NetworkSpec
{
    std::string fidelity = "packet";           ///< the name of the back end
    std::shared_ptr<const RanBackend> backend; ///< set by DeclareRadio
    RadioSpec radio;
    MobilitySpec mobility;
    Association association = Association::AnyCell;
    /// By Direction. Replaces the path loss, so that every PRB has this signal-to-noise ratio.
    std::optional<std::array<double, 2>> fixedSinrDb;
    WrapAround wrapAround;
    /// Whether `flow` derives each user's rate from its SINR instead of the nominal capacity.
    bool flowUsesLayout = false;
    bool tracesPackets = false;
    bool tracesSlots = false;
    std::vector<CarrierSpec> carriers;
    std::vector<CellSpec> cells;
    std::vector<SliceSpec> slices;
    /// A fixed pool, because ns-3 never frees a node. An idle user has negligible cost.
    std::vector<UserSpec> users;

    /// Returns `backend`; if that is null, the back end named `fidelity` with its default settings.
    const RanBackend& GetBackend() const;

    uint32_t GetPrbCount(uint32_t cell) const
    {
        return carriers[cells[cell].carrier].prbCount;
    }

    uint32_t GetRbgSize(uint32_t cell, Direction direction) const
    {
        return direction == Downlink ? carriers[cells[cell].carrier].rbgSize : 1;
    }

    /// Returns the nominal capacity of `cell` in one direction, under the duplex pattern.
    double GetCapacityBps(uint32_t cell, Direction direction) const
    {
        return cells[cell].capacityBps * radio.GetCapacityFraction(direction);
    }

    uint32_t GetMcsTableNumber(uint32_t slice) const
    {
        return slices[slice].mcsTable.value_or(radio.mcsTable);
    }

    bool Carries(Direction direction) const
    {
        return std::any_of(slices.begin(), slices.end(),
                           [&](const SliceSpec& slice) { return slice.carries[direction]; });
    }

    /// Returns each user's track of `mobility.trace`, if it has one. The slices take turns.
    std::vector<std::optional<uint32_t>> AssignTracks() const;

    bool HasChannelTraces() const
    {
        return std::any_of(slices.begin(), slices.end(),
                           [](const SliceSpec& slice) { return slice.channelTrace != nullptr; });
    }

    bool CanServe(uint32_t cell, uint32_t user) const
    {
        const uint32_t homeCell = users[user].cell;
        return association == Association::AnyCell || cell == homeCell ||
               (association == Association::OwnTier && cells[cell].tier == cells[homeCell].tier);
    }
};

} // namespace slicecosim
