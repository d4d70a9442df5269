#include "traffic/traffic-settings.h"

#include "traffic/bursty-traffic.h"
#include "traffic/steady-traffic.h"

#include <algorithm>

namespace slicecosim
{
namespace
{

constexpr double kMaxQueueKb = 100'000;

class FullBuffer : public Traffic
{
  public:
    explicit FullBuffer(uint32_t packetBytes) : m_packetBytes(packetBytes)
    {
    }

    std::unique_ptr<PacketSource> Start(Nanoseconds, double, FastRandom) const override
    {
        return nullptr;
    }

    /// Any nonzero rate enables it.
    double OwnRateBps() const override
    {
        return 1;
    }

    double BurstBytes(double /*rateBps*/) const override
    {
        return 200'000;
    }

    uint32_t FullBufferPacketBytes() const override
    {
        return m_packetBytes;
    }

  private:
    uint32_t m_packetBytes;
};

TrafficPair DeclareReplay(Settings& settings,
                          const std::string& key,
                          std::array<bool, 2> directions)
{
    settings.Text(key + "_ue", "", "one or more addresses",
                  "Addresses of the UE in the capture; by default inferred");
    const InputTable* capture =
        settings.File(key, "capture", "pcap, pcapng, or a table from Wireshark or tshark",
                      "Capture that each user replays");
    if (capture == nullptr || capture->columnCount != 3)
    {
        throw BadInput(key + ": name the file to replay");
    }
    TrafficPair pair;
    for (const bool uplink : {false, true})
    {
        pair.at(uplink) = CreateReplayTraffic(*capture, uplink);
        if (directions.at(uplink) && !pair.at(uplink))
        {
            throw BadInput(key + ": holds no " + (uplink ? "uplink" : "downlink") + " packet");
        }
    }
    return pair;
}

Nanoseconds DeclareDuration(Settings& settings,
                            const std::string& key,
                            Range range,
                            const std::string& help)
{
    return FromMilliseconds(settings.Number(key, 100, range, "ms", help));
}

std::shared_ptr<Traffic> DeclareOnOff(Settings& settings, const std::string& prefix, uint32_t bytes)
{
    const Nanoseconds on = DeclareDuration(settings, prefix + ".on_ms", {1, 1e6},
                                           "Mean duration of the on periods of on_off traffic");
    return CreateOnOffTraffic(
        bytes, on,
        DeclareDuration(settings, prefix + ".off_ms", {1, 1e6},
                        "Mean duration of the off periods of on_off traffic"));
}

std::shared_ptr<Traffic> DeclareFtp(Settings& settings, const std::string& prefix, uint32_t bytes)
{
    return CreateFileTraffic(bytes, 1000 * settings.Count(prefix + ".file_kb", 500, {1, 20'000},
                                                          "kB", "File size of ftp traffic"));
}

std::shared_ptr<Traffic> DeclareXr(Settings& settings, const std::string& prefix, uint32_t bytes)
{
    return CreateXrTraffic(bytes, settings.Number(prefix + ".frame_rate", 60, {1, 120}, "per s",
                                                  "Frame rate of xr traffic"));
}

std::shared_ptr<Traffic> DeclareDeviceBursts(Settings& settings,
                                             const std::string& prefix,
                                             uint32_t bytes)
{
    const Nanoseconds period =
        DeclareDuration(settings, prefix + ".period_ms", {1, 1e7}, "Period of bursts traffic");
    const double fraction = settings.Number(
        prefix + ".burst_share", 0.5, {0, 1}, "",
        "Fraction of period_ms within which the devices of bursts traffic transmit");
    return CreateBurstTraffic(bytes, period, After(0, fraction * static_cast<double>(period)));
}

template <typename Kind, auto... Arguments>
std::shared_ptr<Traffic> CreateWithoutKeys(Settings& /*settings*/,
                                           const std::string& /*prefix*/,
                                           uint32_t bytes)
{
    return std::make_shared<Kind>(Arguments..., bytes);
}

std::map<std::string, TrafficFactory>& GetFactories()
{
    static std::map<std::string, TrafficFactory> factories{
        {"periodic", CreateWithoutKeys<SteadyTraffic, SteadyTraffic::Spacing::Periodic>},
        {"poisson", CreateWithoutKeys<SteadyTraffic, SteadyTraffic::Spacing::Poisson>},
        {"full_buffer", CreateWithoutKeys<FullBuffer>},
        {"on_off", DeclareOnOff},
        {"ftp", DeclareFtp},
        {"xr", DeclareXr},
        {"bursts", DeclareDeviceBursts}};
    return factories;
}

} // namespace

TrafficRegistration::TrafficRegistration(const char* name, TrafficFactory make)
{
    GetFactories()[name] = std::move(make);
}

TrafficPair DeclareTraffic(Settings& settings,
                           const std::string& prefix,
                           const std::string& defaultKind,
                           uint32_t defaultPacketBytes,
                           bool allowFullBuffer,
                           std::array<bool, 2> directions)
{
    std::vector<std::string> kinds;
    for (const auto& [name, make] : GetFactories())
    {
        if (allowFullBuffer || name != "full_buffer")
        {
            kinds.push_back(name);
        }
    }
    kinds.emplace_back("replay");
    const std::string kind =
        settings.Choice(prefix + ".traffic", defaultKind, kinds,
                        "Traffic model of each user; each model adds its keys");
    if (kind == "replay")
    {
        return DeclareReplay(settings, prefix + ".capture", directions);
    }
    const uint32_t bytes = settings.Count(prefix + ".packet_bytes", defaultPacketBytes,
                                          {32, kMaxPacketBytes}, "bytes", "Size of an IP packet");
    const auto traffic = GetFactories().at(kind)(settings, prefix, bytes);
    return {traffic, traffic};
}

uint32_t DeclareQueue(Settings& settings, const std::string& prefix, double burstBytes)
{
    const std::string key = prefix + ".queue_kb";
    const uint32_t queueKb = settings.Count(key, 0, {0, kMaxQueueKb}, "kB",
                                            "Size of each user's drop-tail queue; 0 for the larger "
                                            "of 100 kB and four bursts of its traffic");
    if (queueKb > 0 && queueKb < 10)
    {
        ThrowInvalidSetting(key, std::to_string(queueKb),
                            "0, or at least 10 to hold the largest packet");
    }
    return queueKb > 0 ? 1000 * queueKb
                       : static_cast<uint32_t>(std::clamp(4 * burstBytes, 1e5, 1000 * kMaxQueueKb));
}

} // namespace slicecosim
