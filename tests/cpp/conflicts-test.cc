#include "core/random.h"
#include "scenarios/crossslice/conflicts.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace slicecosim
{
namespace
{

constexpr double kTolerance = 1e-9;

std::vector<RatioRequest> DrawRequests(FastRandom& random)
{
    std::vector<RatioRequest> requests(1 + random.UniformInteger(6));
    double unguaranteed = 1;
    double unassigned = 1;
    for (RatioRequest& request : requests)
    {
        unguaranteed -= request.guarantee = unguaranteed * random.Uniform();
        unassigned -= request.ratio = unassigned * random.Uniform();
        request.requested = std::clamp(request.ratio + random.Uniform() - 0.4, 0.0, 1.0);
    }
    return requests;
}

TEST(Conflicts, TenantBelowItsGuaranteePreemptsTenantAbove)
{
    std::vector<RatioRequest> requests{{0.6, 0.3, 0.4}, {0.4, 0.7, 0.8}};
    ResolveRatioRequests(requests);
    EXPECT_NEAR(requests[0].ratio, 0.4, kTolerance);
    EXPECT_NEAR(requests[1].ratio, 0.6, kTolerance);
}

TEST(Conflicts, RemainderIsSplitByGuarantee)
{
    std::vector<RatioRequest> requests{{0.3, 0.5, 0.6}, {0.2, 0.4, 0.5}};
    ResolveRatioRequests(requests);
    EXPECT_NEAR(requests[0].ratio, 0.56, kTolerance);
    EXPECT_NEAR(requests[1].ratio, 0.44, kTolerance);
}

TEST(Conflicts, ResultRespectsCapacityAndGuaranteesAndIsWorkConserving)
{
    FastRandom random(1);
    for (int trial = 0; trial < 20'000; ++trial)
    {
        const std::vector<RatioRequest> before = DrawRequests(random);
        std::vector<RatioRequest> after = before;
        ResolveRatioRequests(after);
        double requested = 0;
        double assigned = 0;
        for (size_t index = 0; index < before.size(); ++index)
        {
            const RatioRequest& request = before[index];
            ASSERT_LE(after[index].ratio, request.requested + kTolerance);
            ASSERT_GE(after[index].ratio,
                      std::min(request.requested, request.guarantee) - kTolerance);
            requested += request.requested;
            assigned += after[index].ratio;
        }
        ASSERT_NEAR(assigned, std::min(requested, 1.0), kTolerance);
    }
}

TEST(Conflicts, ResultIsIndependentOfTenantOrder)
{
    FastRandom random(2);
    for (int trial = 0; trial < 5000; ++trial)
    {
        std::vector<RatioRequest> forwards = DrawRequests(random);
        std::vector<RatioRequest> backwards(forwards.rbegin(), forwards.rend());
        ResolveRatioRequests(forwards);
        ResolveRatioRequests(backwards);
        ASSERT_NEAR(forwards.front().ratio, backwards.back().ratio, kTolerance);
    }
}

} // namespace
} // namespace slicecosim
