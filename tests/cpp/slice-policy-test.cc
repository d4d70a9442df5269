#include "core/random.h"
#include "ran/slice-policy.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

std::vector<double> ComputeGrants(const SlicePolicy& policy,
                                  std::vector<SliceAllocation> allocations)
{
    AllocateCapacity(policy, 100, allocations);
    std::vector<double> grants;
    for (const SliceAllocation& allocation : allocations)
    {
        grants.push_back(allocation.grant);
    }
    return grants;
}

SlicePolicy DrawPolicy(FastRandom& random, uint32_t sliceCount)
{
    SlicePolicy policy(sliceCount);
    double remaining = 100;
    for (SliceRatios& ratios : policy)
    {
        ratios.min = remaining * random.Uniform() * random.UniformInteger(2);
        ratios.dedicated = ratios.min * random.Uniform();
        ratios.max = ratios.min + (100 - ratios.min) * random.Uniform();
        remaining -= ratios.min;
    }
    return policy;
}

TEST(SlicePolicy, DedicatedPrbsStayIdleWithoutDemand)
{
    EXPECT_EQ(ComputeGrants({{30, 30, 100}, {}}, {{0, 0}, {500, 1}}), (std::vector{0.0, 70.0}));
}

TEST(SlicePolicy, UnusedMinRatioIsAvailableToOtherSlices)
{
    const SlicePolicy policy{{0, 80, 100}, {0, 20, 100}};
    EXPECT_EQ(ComputeGrants(policy, {{10, 1}, {500, 9}}), (std::vector{10.0, 90.0}));
    EXPECT_EQ(ComputeGrants(policy, {{500, 1}, {500, 9}}), (std::vector{80.0, 20.0}));
}

TEST(SlicePolicy, MaxRatioAppliesInAnIdleCell)
{
    EXPECT_EQ(ComputeGrants({{0, 0, 25}, {}}, {{500, 1}, {0, 0}}), (std::vector{25.0, 0.0}));
}

TEST(SlicePolicy, DefaultRatiosAllocateEquallyPerUser)
{
    EXPECT_EQ(ComputeGrants({{}, {}}, {{500, 1}, {500, 3}}), (std::vector{25.0, 75.0}));
}

TEST(SlicePolicy, InvalidRatiosAreRejected)
{
    EXPECT_THROW(ValidatePolicy({{0, 60, 100}, {0, 41, 100}}), std::invalid_argument);
    EXPECT_THROW(ValidatePolicy({{0, 60, 50}}), std::invalid_argument);
    EXPECT_THROW(ValidatePolicy({{NAN, 0, 100}}), std::invalid_argument);
}

TEST(SlicePolicy, IntegerGrantsAreWithinOnePrbOfTheExactGrantAndAverageToIt)
{
    FastRandom random(1);
    for (int trial = 0; trial < 200; ++trial)
    {
        const uint32_t sliceCount = 1 + random.UniformInteger(6);
        const uint32_t prbCount = 11 + random.UniformInteger(200);
        const SlicePolicy policy = DrawPolicy(random, sliceCount);
        std::vector<SliceAllocation> exact;
        for (uint32_t slice = 0; slice < sliceCount; ++slice)
        {
            exact.push_back(
                {1.0 * random.UniformInteger(prbCount), 1.0 + random.UniformInteger(5)});
        }
        AllocateCapacity(policy, prbCount, exact);
        InterSliceScheduler scheduler(sliceCount);
        std::vector<double> sums(sliceCount);
        for (int slot = 0; slot < 100; ++slot)
        {
            std::vector<SliceAllocation> rounded = exact;
            scheduler.Schedule(policy, prbCount, rounded);
            double total = 0;
            for (uint32_t slice = 0; slice < sliceCount; ++slice)
            {
                ASSERT_LT(std::abs(rounded[slice].grant - exact[slice].grant), 1);
                sums[slice] += rounded[slice].grant;
                total += rounded[slice].grant;
            }
            ASSERT_LE(total, prbCount);
        }
        for (uint32_t slice = 0; slice < sliceCount; ++slice)
        {
            const double percent = prbCount / 100.0;
            const double guaranteed = std::min(exact[slice].demand, policy[slice].min * percent);
            ASSERT_GE(exact[slice].grant, guaranteed - 1e-9);
            ASSERT_LE(exact[slice].grant, policy[slice].max * percent + 1e-9);
            ASSERT_NEAR(sums[slice] / 100, exact[slice].grant, 0.02);
        }
    }
}

} // namespace
} // namespace slicecosim
