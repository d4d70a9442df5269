// slicecosim scenario=qos plugin=examples/traffic urllc.traffic=pareto urllc.shape=1.8
#include "traffic/traffic-settings.h"

using namespace slicecosim;

namespace
{

/// Heavy-tailed (Pareto) inter-arrival times.
class ParetoSource : public PacketSource
{
  public:
    ParetoSource(Arrival start, double shortestGap, double shape, FastRandom random)
        : m_packet(start),
          m_shortestGap(shortestGap),
          m_shape(shape),
          m_random(random)
    {
    }

    Arrival Next() override
    {
        const double gap = m_shortestGap * std::pow(m_random.Uniform(), -1 / m_shape);
        m_packet.time = After(m_packet.time, gap);
        return m_packet;
    }

  private:
    Arrival m_packet;
    double m_shortestGap;
    double m_shape;
    FastRandom m_random;
};

class ParetoTraffic : public Traffic
{
  public:
    ParetoTraffic(uint32_t packetBytes, double shape) : m_packetBytes(packetBytes), m_shape(shape)
    {
    }

    std::unique_ptr<PacketSource> Start(Nanoseconds start,
                                        double rateBps,
                                        FastRandom random) const override
    {
        const double meanGap = 8.0 * m_packetBytes / rateBps * kSecond;
        return std::make_unique<ParetoSource>(Arrival{start, m_packetBytes},
                                              meanGap * (m_shape - 1) / m_shape, m_shape, random);
    }

  private:
    uint32_t m_packetBytes;
    double m_shape;
};

const TrafficRegistration kRegistration(
    "pareto", [](Settings& settings, const std::string& prefix, uint32_t packetBytes) {
        const double shape = settings.Number(
            prefix + ".shape", 2.5, {1.1, 10}, "",
            "Shape of the Pareto distribution of inter-arrival times; lower is burstier");
        return std::make_shared<ParetoTraffic>(packetBytes, shape);
    });

} // namespace
