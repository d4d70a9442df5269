#pragma once

#include "ran/network-spec.h"

#include <ns3/lte-amc.h>

namespace slicecosim
{

constexpr uint32_t kRlcHeaderBytes = 4;

/// Link adaptation from ns-3's own LTE tables and error model; none of `packet`'s is used.
class LteRates
{
  public:
    static const LteRates& Get();

    /// Returns the highest MCS whose BLER in ns-3 is at most 10%, or the lowest MCS.
    uint8_t SelectMcs(double sinrDb) const;
    double ConvertCqiToSinrDb(uint8_t cqi) const;
    uint16_t GetBlockBytes(Direction direction, uint8_t mcs, uint32_t prbCount) const;
    /// Returns the fewest RBGs of `rbgSize` PRBs that carry `bytes`, at most `limit`.
    uint32_t ComputeRbgCount(
        Direction direction, uint8_t mcs, uint32_t bytes, uint32_t rbgSize, uint32_t limit) const;

  private:
    LteRates();

    ns3::Ptr<ns3::LteAmc> m_amc;
    std::vector<double> m_thresholdsDb;
};

} // namespace slicecosim
