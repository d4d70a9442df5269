#pragma once

#include "traffic/traffic.h"

namespace slicecosim
{

/// Packets of one size, at a random phase and then evenly spaced, or as a Poisson process.
class SteadyTraffic : public Traffic
{
  public:
    enum class Spacing
    {
        Periodic,
        Poisson
    };

    SteadyTraffic(Spacing spacing, uint32_t packetBytes);
    std::unique_ptr<PacketSource> Start(Nanoseconds start,
                                        double rateBps,
                                        FastRandom random) const override;

  private:
    Spacing m_spacing;
    uint32_t m_packetBytes;
};

} // namespace slicecosim
