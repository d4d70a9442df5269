#pragma once

#include "ran/packet/bearer.h"
#include "ran/packet/interference-model.h"
#include "ran/phy/link-tables.h"
#include "ran/phy/mcs-selector.h"

namespace slicecosim
{

/// Selects the MCS and the number of PRBs of one direction's users, from their channel reports.
class LinkAdaptation
{
  public:
    LinkAdaptation(const NetworkSpec& network,
                   Direction direction,
                   const Deployment& deployment,
                   const InterferenceModel& interferenceModel,
                   std::vector<Bearer>& bearers);

    /// Selects the block sizes of a full or a special slot.
    void BeginSlot(bool isSpecial)
    {
        m_slotKind = isSpecial ? 1 : 0;
    }

    const LinkTables& GetTables(uint32_t slice) const
    {
        return *m_slices[slice].tables[m_slotKind];
    }

    /// Brings the Bearer's link fields up to the current channel report.
    void Update(uint32_t user)
    {
        if (m_bearers[user].channelReport != m_interferenceModel.GetCurrentReport())
        {
            ApplyReport(user);
        }
    }

    /// Returns the PRBs that carry `bytes`, at most the Bearer's `maxPrbs`.
    uint32_t ComputePrbCount(uint32_t user, uint32_t bytes) const
    {
        const Bearer& bearer = m_bearers[user];
        const uint32_t prbCount =
            GetTables(bearer.slice).ComputePrbCount(bearer.mcs, bytes, bearer.fullPowerPrbs);
        return prbCount < bearer.fullPowerPrbs || prbCount == bearer.maxPrbs
                   ? prbCount
                   : ComputePowerLimitedPrbCount(user, bytes);
    }

    /// Returns the MCS for the wideband report.
    uint32_t SelectMcs(uint32_t user, uint32_t prbCount) const
    {
        const Bearer& bearer = m_bearers[user];
        return prbCount <= bearer.fullPowerPrbs ? bearer.mcs
                                                : SelectMcs(user, prbCount, bearer.sinrDb);
    }

    /// Returns the MCS for `sinrDb`, less what a UE loses by spreading its power over `prbCount`.
    uint32_t SelectMcs(uint32_t user, uint32_t prbCount, float sinrDb) const;

    /// Returns the fewest PRBs to which the user's share of a contended slot should be reduced.
    uint32_t ComputeMinPrbCount(uint32_t user) const;

    /// As the Bearer's `sinrDb`. Requires more than one sub-band.
    float GetSubbandSinrDb(uint32_t user, uint32_t subband) const
    {
        return m_subbandSinrsDb[user * m_subbandCount + subband];
    }

    float ComputePowerScale(uint32_t user, uint32_t prbCount) const
    {
        return m_direction == Uplink ? m_deployment.GetUplinkPower(user).ComputeScale(prbCount) : 1;
    }

    /// Returns the EESM beta of `block`, scaled from the ideal decoder's SINR to the received one.
    float GetEesmBeta(const TransportBlock& block) const
    {
        return GetTables(m_bearers[block.user].slice).GetEesmBeta(block.mcs) / m_inverseMargin;
    }

    /// Returns the error rate of `block` at its combined SINR.
    float ComputeBler(const TransportBlock& block) const
    {
        return GetTables(m_bearers[block.user].slice)
            .ComputeBler(block.mcs, block.prbCount, block.combinedSinr * m_inverseMargin);
    }

  private:
    struct Slice
    {
        McsSelector selector;
        std::array<const LinkTables*, 2> tables; ///< of a full and of a special slot
    };

    void ApplyReport(uint32_t user);
    uint32_t ComputePowerLimitedPrbCount(uint32_t user, uint32_t bytes) const;

    Direction m_direction;
    const Deployment& m_deployment;
    const InterferenceModel& m_interferenceModel;
    std::vector<Bearer>& m_bearers;
    std::vector<Slice> m_slices;
    float m_inverseMargin; ///< linear
    uint32_t m_slotKind = 0;
    uint32_t m_subbandCount;
    std::vector<float> m_subbandSinrsDb; ///< by user and sub-band
};

} // namespace slicecosim
