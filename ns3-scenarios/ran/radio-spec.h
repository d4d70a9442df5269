#pragma once

#include "core/clock.h"

#include <algorithm>
#include <array>
#include <string>

namespace slicecosim
{

enum Direction : uint8_t
{
    Downlink,
    Uplink
};

inline constexpr std::array<Direction, 2> kDirections{Downlink, Uplink};

constexpr double kDefaultTargetBler = 0.1;

/// How a slot's PRBs are divided among the slices.
enum class SliceScheduling : uint8_t
{
    Ratios,
    Nvs,
    Edf,
    RoundRobin ///< the ratios, but slices of equal priority take turns in getting the spare PRBs
};

/// The radio model of `packet` and `lte`; DeclareRadio documents the fields.
struct RadioSpec
{
    uint32_t numerology = 0;
    std::string tddPattern = "DDDSU"; ///< D, S or U for each slot; empty for FDD
    uint32_t dataSymbols = 12;
    uint32_t specialSymbols = 8;
    uint32_t mcsTable = 1;
    uint32_t layers = 1;
    std::string scheduler = "slicecosim::ProportionalFairScheduler";
    uint32_t maxGrants = 8;
    SliceScheduling sliceScheduling = SliceScheduling::Ratios;

    double indoorFraction = 0.8;
    double highLossFraction = 0.2;
    bool shadowing = true;
    bool fading = true;
    double fadingSpeedKmh = 3;
    uint32_t diversity = 4;
    uint32_t subbands = 1;
    std::array<double, 2> noiseFigureDb{7, 5}; ///< by Direction
    double marginDb = 2.5;

    Nanoseconds cqiPeriod = 10 * kMillisecond;
    Nanoseconds cqiDelay = 4 * kMillisecond;
    uint32_t harqSlots = 5;
    uint32_t harqTransmissions = 4;
    uint32_t processingSlots = 2;
    Nanoseconds decodingTime = kMillisecond / 10;

    uint32_t grantSlots = 4;
    bool reportsBuffers = true; ///< if false, the scheduler reads the UEs' uplink queues
    uint32_t requestPeriodSlots = 1;
    bool deductsGrants = false;
    bool splitsUplinkSlots = true;
    double userPowerDbm = 23;
    double targetPowerDbm = -80;
    double pathLossCompensation = 0.8;
    double maxPowerBackoffDb = 25;

    Nanoseconds GetSlotTime() const
    {
        return kMillisecond >> numerology;
    }

    double GetPrbBandwidthHz() const
    {
        return 180e3 * (1 << numerology);
    }

    uint32_t GetLayerCount(Direction direction) const
    {
        return direction == Downlink ? layers : 1;
    }

    /// Returns the fraction of the slots that `direction` can use.
    double GetSlotFraction(Direction direction) const
    {
        const double uplink = GetPatternFraction('U');
        return tddPattern.empty() ? 1 : direction == Uplink ? uplink : 1 - uplink;
    }

    /// Returns the capacity of `direction` relative to FDD: special slots count by their symbols.
    double GetCapacityFraction(Direction direction) const
    {
        const double special = direction == Downlink ? GetPatternFraction('S') : 0;
        return GetSlotFraction(direction) - special * (1 - 1.0 * specialSymbols / dataSymbols);
    }

    double GetPatternFraction(char slotType) const
    {
        return static_cast<double>(std::count(tddPattern.begin(), tddPattern.end(), slotType)) /
               static_cast<double>(std::max<size_t>(tddPattern.size(), 1));
    }
};

} // namespace slicecosim
