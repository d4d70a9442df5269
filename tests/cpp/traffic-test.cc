#include "traffic/traffic-settings.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

/// Returns the bytes that arrive at each instant.
std::map<Nanoseconds, double> GenerateBursts(const std::string& kind,
                                             Nanoseconds start,
                                             Nanoseconds length,
                                             uint64_t seed)
{
    Settings settings;
    const auto traffic = DeclareTraffic(settings, "slice", kind, 1000, false).front();
    const auto source = traffic->Start(start, 8e6, FastRandom(1).Fork(seed));
    std::map<Nanoseconds, double> bursts;
    Nanoseconds previous = start;
    for (Arrival packet = source->Next(); packet.time < start + length; packet = source->Next())
    {
        EXPECT_GE(packet.time, std::exchange(previous, packet.time));
        bursts[packet.time] += packet.bytes;
    }
    return bursts;
}

TEST(Traffic, EveryModelOffersItsMeanRateFromTheStart)
{
    for (const char* kind : {"periodic", "poisson", "on_off", "ftp", "xr", "bursts"})
    {
        constexpr int kUsers = 10'000;
        double bytes = 0;
        for (int user = 0; user < kUsers; ++user)
        {
            for (const auto& burst :
                 GenerateBursts(kind, 130 * kMillisecond, 200 * kMillisecond, user))
            {
                bytes += burst.second;
            }
        }
        EXPECT_NEAR(bytes / kUsers, 200'000, 8000) << kind;
    }
}

TEST(Traffic, XrFrameSizeDeviationMatchesTr38838)
{
    const auto frames = GenerateBursts("xr", 0, 100 * kSecond, 0);
    EXPECT_NEAR(frames.size(), 6000, 1);
    double squares = 0;
    for (const auto& [time, bytes] : frames)
    {
        squares += std::pow(bytes / (1e6 / 60) - 1, 2);
    }
    EXPECT_NEAR(std::sqrt(squares / frames.size()), 0.105, 0.005);
}

TEST(Traffic, BurstTimesHaveTheMeanOfBeta34)
{
    double sum = 0;
    const auto bursts = GenerateBursts("bursts", 0, 100 * kSecond, 0);
    for (const auto& [time, bytes] : bursts)
    {
        ASSERT_LT(time % (100 * kMillisecond), 50 * kMillisecond);
        sum += ToMilliseconds(time % (100 * kMillisecond));
    }
    EXPECT_NEAR(sum / bursts.size(), 50 * 3.0 / 7, 1);
}

} // namespace
} // namespace slicecosim
