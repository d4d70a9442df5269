#include "ran/ran-stats.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

constexpr Nanoseconds kBudget = 10 * kMillisecond;
constexpr Nanoseconds kEpisodeLength = 400 * kMillisecond;

struct PacketHistory
{
    Arrival packet;
    Nanoseconds departure; ///< kNever if it is never served
    bool dropped;
};

/// The episode's totals when the counters are collected every `period`.
Counters CountEpisode(const std::vector<PacketHistory>& histories, Nanoseconds period)
{
    NetworkSpec network;
    network.cells.emplace_back();
    network.slices.push_back({"a", 0, kBudget});
    network.users.emplace_back();
    RanStats stats(network);
    Counters totals;
    for (Nanoseconds now = period; now <= kEpisodeLength; now += period)
    {
        for (const auto& [packet, departure, dropped] : histories)
        {
            if (departure > now - period && departure <= now)
            {
                dropped ? stats.RecordDropped(0, 0, 0, packet)
                        : stats.RecordDelivered(0, 0, 0, packet, departure);
            }
            else if (packet.time <= now && departure > now)
            {
                stats.RecordQueued(0, 0, 0, packet, now);
            }
        }
        totals += stats.usage.At(0, 0);
        stats.CloseInterval(now);
    }
    return totals;
}

TEST(RanStats, MissCountIsIndependentOfLatePacketOutcomeAndCollectionPeriod)
{
    FastRandom random(1);
    for (int trial = 0; trial < 200; ++trial)
    {
        std::vector<PacketHistory> histories;
        uint32_t expectedMisses = 0;
        for (uint32_t count = 2 + random.UniformInteger(30); count > 0; --count)
        {
            const Nanoseconds arrival = 1 + random.UniformInteger(kEpisodeLength / 2);
            const Nanoseconds delay = histories.empty()
                                          ? kBudget + 1 + random.UniformInteger(15 * kBudget)
                                          : random.UniformInteger(3 * kBudget);
            histories.push_back(
                {{arrival, 40 + random.UniformInteger(1400)}, arrival + delay, false});
            expectedMisses += delay > kBudget ? 1 : 0;
        }
        const Counters late = CountEpisode(histories, kEpisodeLength);
        ASSERT_EQ(late.missedPackets, expectedMisses);
        const PacketHistory original = histories[0];
        for (const PacketHistory& variant : {original,
                                             {original.packet, original.packet.time, true},
                                             {original.packet, original.departure, true},
                                             {original.packet, kNever, false}})
        {
            histories[0] = variant;
            for (const Nanoseconds periodMs : {1, 4, 25, 400})
            {
                const Counters totals = CountEpisode(histories, periodMs * kMillisecond);
                ASSERT_EQ(totals.CountResolvedPackets(), histories.size());
                ASSERT_EQ(totals.missedPackets, late.missedPackets);
                ASSERT_EQ(totals.missedBits, late.missedBits);
            }
        }
    }
}

} // namespace
} // namespace slicecosim
