#include "ran/packet/packet-queue.h"
#include "ran/packet/timing-wheel.h"

#include <gtest/gtest.h>

#include <map>

namespace slicecosim
{
namespace
{

using Outcomes = std::vector<std::pair<Nanoseconds, bool>>;

Outcomes Resolve(PacketQueue& queue, PacketSpan span, bool decoded)
{
    Outcomes outcomes;
    queue.Resolve(span, decoded, [&](const Arrival& packet, bool delivered) {
        outcomes.emplace_back(packet.time, delivered);
    });
    return outcomes;
}

TEST(PacketQueue, DeliversInOrderAndDropsPacketsWithALostSegment)
{
    PacketQueue queue;
    for (const Nanoseconds time : {1, 2, 3})
    {
        ASSERT_TRUE(queue.Push({time, 100 - PacketQueue::kHeaderBytes}, 300));
    }
    EXPECT_FALSE(queue.Push({4, 40}, 300));
    EXPECT_EQ(queue.CountArrivedBefore(3), 2U);
    const PacketSpan first = queue.DequeueBytes(150);
    EXPECT_EQ(Resolve(queue, queue.DequeueBytes(500), true), Outcomes());
    EXPECT_EQ(Resolve(queue, first, false), (Outcomes{{1, false}, {2, false}, {3, true}}));
    EXPECT_EQ(queue.GetPacketCount() + queue.GetUnsentBytes(), 0U);
}

TEST(TimingWheel, MatchesMapUnderRandomOperations)
{
    FastRandom random(1);
    TimingWheel wheel(50);
    std::map<uint32_t, int64_t> expected;
    for (int64_t slot = 0; slot < 20'000; ++slot)
    {
        if (const uint32_t user = random.UniformInteger(5000); user < 50)
        {
            wheel.Remove(user);
            wheel.Add(user, expected[user] = slot + random.UniformInteger(5000));
        }
        wheel.PopDue(slot,
                     [&](uint32_t user) { ASSERT_EQ(expected.extract(user).mapped(), slot); });
        for (const auto& [user, due] : expected)
        {
            ASSERT_GE(due, wheel.FindNextSlot(slot));
        }
    }
}

} // namespace
} // namespace slicecosim
