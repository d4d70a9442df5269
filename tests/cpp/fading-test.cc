#include "ran/channel/fading.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

template <typename Measure>
double ComputeMeanOverLinks(uint32_t branchCount, Measure measure)
{
    constexpr int kLinks = 50'000;
    double sum = 0;
    for (int link = 0; link < kLinks; ++link)
    {
        sum += measure(Fading(branchCount, FastRandom(1).Fork(link)));
    }
    return sum / kLinks;
}

TEST(Fading, SingleBranchIsRayleighDistributed)
{
    for (const double level : {0.1, 1.0, 3.0})
    {
        const double below =
            ComputeMeanOverLinks(1, [&](const Fading& link) { return link.GetGain(0) < level; });
        EXPECT_NEAR(below, 1 - std::exp(-level), 0.02);
    }
}

TEST(Fading, DeepFadesOfOneLinkHaveTheRayleighProbability)
{
    constexpr int kSamples = 2'000'000;
    const Fading link(1, FastRandom(1));
    double count = 0;
    for (int sample = 0; sample < kSamples; ++sample)
    {
        count += link.GetGain(0.3719 * sample) < 1e-4;
    }
    EXPECT_NEAR(count / kSamples, 1e-4, 0.25e-4);
}

TEST(Fading, SubbandsAndDistantTimesAreUncorrelated)
{
    for (const auto& lag : {std::pair{0.0, 1U}, {256.0, 0U}, {1024.0, 0U}})
    {
        const double covariance = ComputeMeanOverLinks(1, [&](const Fading& link) {
            return (link.GetGain(0) - 1) * (link.GetGain(lag.first, lag.second) - 1);
        });
        EXPECT_NEAR(covariance, 0, 0.02);
    }
}

TEST(Fading, PowerAutocovarianceMatchesClarkeModel)
{
    for (const double wavelengths : {0.0, 0.1, 0.2, 0.38, 0.61})
    {
        const double covariance = ComputeMeanOverLinks(4, [&](const Fading& link) {
            return (link.GetGain(0) - 1) * (link.GetGain(wavelengths) - 1);
        });
        EXPECT_NEAR(4 * covariance, std::pow(std::cyl_bessel_j(0, 2 * M_PI * wavelengths), 2),
                    0.08);
    }
}

} // namespace
} // namespace slicecosim
