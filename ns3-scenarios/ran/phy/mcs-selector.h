#pragma once

#include "ran/network-spec.h"

namespace slicecosim
{

/// Maps an SINR to the CQI and the MCS of one slice in one direction, at the slice's target BLER.
class McsSelector
{
  public:
    McsSelector(const NetworkSpec& network, uint32_t slice, Direction direction);

    /// Returns what the receiver and the split of the power among layers lose against an ideal
    /// single-layer decoder. The SINRs below are those of the ideal decoder.
    float GetMarginDb() const
    {
        return m_marginDb;
    }

    /// Returns the depth of a fade at the target BLER, relative to one at the default target.
    float GetFadingBackoffDb() const
    {
        return m_fadingBackoffDb;
    }

    /// Returns the fraction of the way from the measured interference to that of fully loaded
    /// neighbours. A low target must also hold in the slots in which they transmit.
    float GetFullLoadWeight() const
    {
        return m_fullLoadWeight;
    }

    /// Whether the CQI is 0: at the linear `sinr`, CQI 1 would have a BLER above 10%.
    bool IsOutOfRange(float sinr) const
    {
        return sinr < m_outageThreshold;
    }

    /// Returns the lowest SINR in dB with the same CQI as the linear `sinr`, or that of CQI 1.
    float QuantizeToDb(float sinr) const;
    /// Returns the CQI, from 0 to 15, at the linear `sinr`.
    uint32_t ComputeCqi(float sinr) const;
    /// Returns a received SINR at which a UE reports `cqi`.
    float ComputeCqiSinrDb(uint32_t cqi) const;
    /// Returns the highest MCS that meets the target BLER, or the lowest MCS.
    uint32_t SelectMcs(float sinrDb) const;
    /// Returns how many PRBs a UE can spread its power over before it falls below the lowest MCS.
    /// `headroom` is that of its UplinkPower, and `sinrDb` its SINR on that many PRBs.
    uint32_t ComputeUplinkPrbLimit(float headroom, float sinrDb) const;

  private:
    std::vector<float> m_mcsThresholdsDb;
    std::vector<float> m_cqiThresholdsDb;
    std::vector<float> m_cqiThresholds;
    float m_outageThreshold;
    float m_marginDb;
    float m_fadingBackoffDb;
    float m_fullLoadWeight;
    float m_maxPowerBackoffDb;
};

} // namespace slicecosim
