#include "core/random.h"
#include "ran/packet/frame-timing.h"
#include "ran/packet/grant-limiter.h"
#include "ran/phy/link-tables.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

TEST(FrameTiming, DownlinkRetransmissionWaitsForAFeedbackSlot)
{
    RadioSpec radio;
    const std::map<std::string, std::vector<int64_t>> expected{
        {"", {5, 6, 7, 8}}, {"DDDSU", {6, 6, 7, 11}}, {"DDDDDDDSUU", {10, 10, 10, 10}}};
    for (const auto& [pattern, slots] : expected)
    {
        radio.tddPattern = pattern;
        for (size_t slot = 0; slot < slots.size(); ++slot)
        {
            EXPECT_EQ(FrameTiming(radio).FindRetransmissionSlot(Downlink, slot), slots[slot])
                << pattern;
        }
    }
}

TEST(LinkTables, BlockAboveHalfRateFailsWithHalfItsPrbsJammed)
{
    for (const uint32_t table : {1, 2, 3})
    {
        const LinkTables tables(table, 1, 12, 50);
        for (uint32_t mcs = 0; mcs < GetMcsTable(table).size(); ++mcs)
        {
            if (GetMcsTable(table)[mcs].codeRateX1024 > 0.55 * 1024)
            {
                const float effectiveSinr = tables.GetEesmBeta(mcs) * std::log(2.0F);
                EXPECT_GT(tables.ComputeBler(mcs, 50, effectiveSinr), 0.9);
            }
        }
    }
}

TEST(GrantLimiter, KeepsTheLimitAndEachSlicesMinRatioOfTheGrants)
{
    constexpr uint32_t kMaxGrants = 8;
    FastRandom random(1);
    for (uint32_t round = 0; round < 500; ++round)
    {
        const uint32_t guaranteedGrants = random.UniformInteger(kMaxGrants + 1);
        const SlicePolicy policy{
            {0, 100.0 * guaranteedGrants / kMaxGrants, 100}, {0, 0, 100, 5}, {0, 0, 0}};
        GrantLimiter limiter(policy.size());
        std::vector<std::vector<GrantRequest>> requests(policy.size());
        std::vector<SliceAllocation> allocations;
        for (size_t slice = 0; slice < policy.size(); ++slice)
        {
            requests[slice].resize(kMaxGrants + random.UniformInteger(20));
            for (GrantRequest& request : requests[slice])
            {
                request.priority = random.Uniform();
                limiter.slices[slice].candidates.push_back(&request);
            }
            allocations.push_back({2.0 * requests[slice].size(), 1.0 * requests[slice].size()});
        }
        limiter.Select(policy, 100, kMaxGrants, round, allocations, [](uint32_t) { return 2U; });
        EXPECT_EQ(limiter.slices[0].grantCount, guaranteedGrants);
        EXPECT_EQ(limiter.slices[1].grantCount, kMaxGrants - guaranteedGrants);
        EXPECT_EQ(limiter.slices[2].grantCount, 0U);
        EXPECT_EQ(allocations[0].demand, 2 * guaranteedGrants);
    }
}

} // namespace
} // namespace slicecosim
