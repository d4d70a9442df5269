#include "traffic/steady-traffic.h"

namespace slicecosim
{
namespace
{

class SteadySource : public PacketSource
{
  public:
    SteadySource(bool periodic, uint32_t bytes, Nanoseconds start, double gap, FastRandom random)
        : m_periodic(periodic),
          m_bytes(bytes),
          m_start(start),
          m_gap(gap),
          m_random(random),
          m_elapsed(periodic ? -gap * m_random.Uniform() : 0)
    {
    }

    Arrival Next() override
    {
        m_elapsed += m_periodic ? m_gap : m_random.Exponential(m_gap);
        return {After(m_start, m_elapsed), m_bytes};
    }

  private:
    bool m_periodic;
    uint32_t m_bytes;
    Nanoseconds m_start;
    double m_gap;
    FastRandom m_random;
    double m_elapsed;
};

} // namespace

SteadyTraffic::SteadyTraffic(Spacing spacing, uint32_t packetBytes)
    : m_spacing(spacing),
      m_packetBytes(packetBytes)
{
}

std::unique_ptr<PacketSource> SteadyTraffic::Start(Nanoseconds start,
                                                   double rateBps,
                                                   FastRandom random) const
{
    return std::make_unique<SteadySource>(m_spacing == Spacing::Periodic, m_packetBytes, start,
                                          8.0 * m_packetBytes / rateBps * kSecond, random);
}

} // namespace slicecosim
