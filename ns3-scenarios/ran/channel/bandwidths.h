#pragma once

#include <array>
#include <cstdint>

namespace slicecosim
{

/// TS 38.101-1 table 5.3.2-1.
struct ChannelBandwidth
{
    uint32_t mhz;
    std::array<uint32_t, 3> prbCounts; ///< by numerology; 0 where the standard has no such channel
};

constexpr std::array<ChannelBandwidth, 13> kChannelBandwidths{{
    {5, {25, 11, 0}},
    {10, {52, 24, 11}},
    {15, {79, 38, 18}},
    {20, {106, 51, 24}},
    {25, {133, 65, 31}},
    {30, {160, 78, 38}},
    {40, {216, 106, 51}},
    {50, {270, 133, 65}},
    {60, {0, 162, 79}},
    {70, {0, 189, 93}},
    {80, {0, 217, 107}},
    {90, {0, 245, 121}},
    {100, {0, 273, 135}},
}};

constexpr uint32_t kMaxPrbs = 275;

} // namespace slicecosim
