#include "traffic/bursty-traffic.h"

#include <algorithm>
#include <array>
#include <functional>

namespace slicecosim
{
namespace
{

/// Bytes that arrive at one instant.
struct Burst
{
    double time; ///< in nanoseconds from the start; earlier ones are skipped
    double bytes;
};

using BurstGenerator = std::function<Burst()>;

class BurstSource : public PacketSource
{
  public:
    BurstSource(Nanoseconds start, uint32_t packetBytes, BurstGenerator bursts)
        : m_start(start),
          m_time(start),
          m_packetBytes(packetBytes),
          m_bursts(std::move(bursts))
    {
    }

    Arrival Next() override
    {
        while (m_remainingBytes == 0)
        {
            if (const Burst burst = m_bursts(); burst.time >= 0)
            {
                m_time = std::max(m_time, After(m_start, burst.time));
                m_remainingBytes = std::llround(burst.bytes);
            }
        }
        const auto bytes =
            static_cast<uint32_t>(std::min<int64_t>(m_remainingBytes, m_packetBytes));
        m_remainingBytes -= bytes;
        return {m_time, std::max(bytes, kMinPacketBytes)};
    }

  private:
    Nanoseconds m_start;
    Nanoseconds m_time;
    uint32_t m_packetBytes;
    BurstGenerator m_bursts;
    int64_t m_remainingBytes = 0;
};

struct BurstyTraffic : Traffic
{
    using GeneratorFactory =
        std::function<BurstGenerator(Nanoseconds start, double bytesPerNs, FastRandom random)>;

    BurstyTraffic(uint32_t largestPacket, GeneratorFactory factory)
        : packetBytes(largestPacket),
          createGenerator(std::move(factory))
    {
    }

    std::unique_ptr<PacketSource> Start(Nanoseconds start,
                                        double rateBps,
                                        FastRandom random) const override
    {
        return std::make_unique<BurstSource>(start, packetBytes,
                                             createGenerator(start, rateBps / 8 / kSecond, random));
    }

    double OwnRateBps() const override
    {
        return intrinsicRateBps;
    }

    double BurstBytes(double rateBps) const override
    {
        return burstBytes + burstSeconds * rateBps / 8;
    }

    uint32_t packetBytes;
    GeneratorFactory createGenerator;
    double intrinsicRateBps = 0;
    double burstBytes = 0;
    double burstSeconds = 0;
};

/// The third smallest of six uniform draws.
double DrawBeta34(FastRandom& random)
{
    std::array<double, 6> draws{};
    std::generate(draws.begin(), draws.end(), [&] { return random.Uniform(); });
    std::nth_element(draws.begin(), draws.begin() + 2, draws.end());
    return draws[2];
}

} // namespace

std::shared_ptr<Traffic> CreateOnOffTraffic(uint32_t packetBytes, Nanoseconds on, Nanoseconds off)
{
    const auto meanOn = static_cast<double>(on);
    const auto meanOff = static_cast<double>(off);
    const double duty = meanOn / (meanOn + meanOff);
    const auto createGenerator = [=](Nanoseconds, double bytesPerNs, FastRandom random) {
        const double gap = duty * packetBytes / bytesPerNs;
        double time = random.Uniform() < duty ? 0 : random.Exponential(meanOff);
        double onUntil = time + random.Exponential(meanOn);
        time -= gap * random.Uniform();
        return [=]() mutable {
            for (time += gap; time > onUntil && time < static_cast<double>(kNever);)
            {
                const double pause = random.Exponential(meanOff);
                time += pause;
                onUntil += pause + random.Exponential(meanOn);
            }
            return Burst{time, 1.0 * packetBytes};
        };
    };
    return std::make_shared<BurstyTraffic>(packetBytes, createGenerator);
}

std::shared_ptr<Traffic> CreateFileTraffic(uint32_t packetBytes, uint32_t fileBytes)
{
    const auto createGenerator = [=](Nanoseconds, double bytesPerNs, FastRandom random) {
        return [=, time = 0.0]() mutable {
            time += random.Exponential(fileBytes / bytesPerNs);
            return Burst{time, 1.0 * fileBytes};
        };
    };
    auto traffic = std::make_shared<BurstyTraffic>(packetBytes, createGenerator);
    traffic->burstBytes = fileBytes;
    return traffic;
}

std::shared_ptr<Traffic> CreateXrTraffic(uint32_t packetBytes, double framesPerSecond)
{
    constexpr double kSizeDeviation = 0.105;
    constexpr double kSizeLimit = 0.5;
    constexpr double kJitterDeviation = 2 * kMillisecond; // limited to twice this
    const double period = kSecond / framesPerSecond;
    const auto createGenerator = [=](Nanoseconds, double bytesPerNs, FastRandom random) {
        double frame = -period * (1 + random.Uniform());
        return [=]() mutable {
            frame += period;
            const double size = 1 + kSizeDeviation * random.Normal(kSizeLimit / kSizeDeviation);
            return Burst{frame + kJitterDeviation * random.Normal(2),
                         std::max(1.0, size * bytesPerNs * period)};
        };
    };
    auto traffic = std::make_shared<BurstyTraffic>(packetBytes, createGenerator);
    traffic->burstSeconds = (1 + kSizeLimit) / framesPerSecond;
    return traffic;
}

std::shared_ptr<Traffic> CreateBurstTraffic(uint32_t packetBytes,
                                            Nanoseconds period,
                                            Nanoseconds window)
{
    const auto createGenerator = [=](Nanoseconds start, double bytesPerNs, FastRandom random) {
        const double packets = bytesPerNs * static_cast<double>(period) / packetBytes;
        auto windowStart = static_cast<double>(-(start % period) - period);
        return [=]() mutable {
            // A device with less than a packet for each period skips some periods altogether.
            const double skipped =
                packets < 1 ? std::floor(random.Exponential(-1 / std::log1p(-packets))) : 0;
            windowStart += (1 + skipped) * static_cast<double>(period);
            const double count = packets < 1 ? 1 : std::floor(packets + random.Uniform());
            return Burst{windowStart + static_cast<double>(window) * DrawBeta34(random),
                         count * packetBytes};
        };
    };
    auto traffic = std::make_shared<BurstyTraffic>(packetBytes, createGenerator);
    traffic->burstSeconds = ToSeconds(period);
    return traffic;
}

std::shared_ptr<Traffic> CreateReplayTraffic(const InputTable& capture, bool uplink)
{
    const auto packets = std::make_shared<std::vector<Burst>>();
    double bytes = 0;
    for (size_t row = 0; row < capture.GetRowCount(); ++row)
    {
        if ((capture.At(row, 2) != 0) == uplink)
        {
            packets->push_back({capture.At(row, 0) * kSecond, capture.At(row, 1)});
            bytes += capture.At(row, 1);
        }
    }
    if (packets->empty())
    {
        return nullptr;
    }
    // One mean inter-arrival time separates the last packet from the first of the next loop.
    const auto rowCount = static_cast<double>(capture.GetRowCount());
    const double length =
        capture.At(capture.GetRowCount() - 1, 0) * kSecond * rowCount / (rowCount - 1);
    const auto createGenerator = [=](Nanoseconds, double bytesPerNs, FastRandom random) {
        const double timeScale = bytes / length / bytesPerNs;
        double origin = length * random.Uniform();
        auto next = std::partition_point(packets->begin(), packets->end(),
                                         [&](const Burst& packet) { return packet.time < origin; });
        return [=]() mutable {
            if (next == packets->end())
            {
                next = packets->begin();
                origin -= length;
            }
            const Burst packet = *next++;
            return Burst{(packet.time - origin) * timeScale, packet.bytes};
        };
    };
    auto traffic = std::make_shared<BurstyTraffic>(kMaxPacketBytes, createGenerator);
    traffic->intrinsicRateBps = 8 * bytes / length * kSecond;
    traffic->burstBytes = 500'000; // recorded TCP sends an entire window at once
    return traffic;
}

} // namespace slicecosim
