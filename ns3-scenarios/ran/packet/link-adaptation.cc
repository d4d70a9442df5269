#include "ran/packet/link-adaptation.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

LinkAdaptation::LinkAdaptation(const NetworkSpec& network,
                               Direction direction,
                               const Deployment& deployment,
                               const InterferenceModel& interferenceModel,
                               std::vector<Bearer>& bearers)
    : m_direction(direction),
      m_deployment(deployment),
      m_interferenceModel(interferenceModel),
      m_bearers(bearers),
      m_subbandCount(network.radio.subbands),
      m_subbandSinrsDb(m_subbandCount > 1 ? bearers.size() * m_subbandCount : 0)
{
    const RadioSpec& radio = network.radio;
    const bool hasSpecialSlots = direction == Downlink && radio.GetPatternFraction('S') > 0;
    for (uint32_t slice = 0; slice < network.slices.size(); ++slice)
    {
        m_slices.push_back(
            {McsSelector(network, slice, direction),
             {&LinkTables::Get(network, slice, direction, radio.dataSymbols),
              &LinkTables::Get(network, slice, direction,
                               hasSpecialSlots ? radio.specialSymbols : radio.dataSymbols)}});
    }
    m_inverseMargin = static_cast<float>(FromDb(-m_slices.front().selector.GetMarginDb()));
}

void LinkAdaptation::ApplyReport(uint32_t user)
{
    Bearer& bearer = m_bearers[user];
    const McsSelector& selector = m_slices[bearer.slice].selector;
    bearer.channelReport = m_interferenceModel.GetCurrentReport();
    const ChannelMeasurement measured = m_interferenceModel.Measure(user);
    float backoffDb = selector.GetFadingBackoffDb();
    if (const float weight = selector.GetFullLoadWeight(); weight > 0)
    {
        const float rise = m_interferenceModel.ComputeFullLoadNoiseRise(user) / measured.noiseRise;
        const float burstDb = ToDb(1 + weight * std::max(rise - 1, 0.0F));
        // A burst of interference rarely coincides with the deepest fade.
        backoffDb = std::max(backoffDb, burstDb + backoffDb / 2);
    }
    // Interference is bursty, so most blocks see less than its mean.
    const float offsetDb = bearer.outerLoop.GetOffsetDb(ToDb(measured.noiseRise) + backoffDb);
    const float backoff = backoffDb > 0 ? static_cast<float>(FromDb(-backoffDb)) : 1;
    // The cell measures the uplink itself, and needs no CQI.
    const auto computeKnownDb = [&](float sinr) {
        return (m_direction == Downlink ? selector.QuantizeToDb(sinr * backoff)
                                        : ToDb(sinr * backoff)) -
               offsetDb;
    };
    const float meanSinr = measured.sinr * m_inverseMargin;
    float sinr = meanSinr * m_interferenceModel.GetReportedFading(user, 0);
    if (m_subbandCount > 1)
    {
        float sumDb = 0;
        for (uint32_t subband = 0; subband < m_subbandCount; ++subband)
        {
            sinr = meanSinr * m_interferenceModel.GetReportedFading(user, subband);
            m_subbandSinrsDb[user * m_subbandCount + subband] = computeKnownDb(sinr);
            sumDb += ToDb(sinr);
        }
        sinr = static_cast<float>(FromDb(sumDb / static_cast<float>(m_subbandCount)));
    }
    bearer.sinrDb = computeKnownDb(sinr);
    bearer.mcs = selector.SelectMcs(bearer.sinrDb);
    // Under congestion, queueing would miss more deadlines than a smaller back-off does.
    bearer.congestedMcs = backoffDb > 0 && m_direction == Downlink
                              ? selector.SelectMcs(bearer.sinrDb + backoffDb / 3)
                              : 0;
    bearer.fullPowerPrbs = bearer.maxPrbs = m_interferenceModel.GetPrbCount(user);
    if (m_direction == Uplink)
    {
        const UplinkPower power = m_deployment.GetUplinkPower(user);
        const uint32_t minPrbs =
            GetTables(bearer.slice).ComputePrbCount(bearer.mcs, kMinGrantBytes, bearer.maxPrbs);
        bearer.maxPrbs = std::clamp(selector.ComputeUplinkPrbLimit(power.headroom, bearer.sinrDb),
                                    minPrbs, bearer.maxPrbs);
        bearer.fullPowerPrbs = static_cast<uint32_t>(power.headroom);
        sinr *= power.ComputeScale(minPrbs);
    }
    if (selector.IsOutOfRange(sinr))
    {
        bearer.fullPowerPrbs = bearer.maxPrbs = 0;
    }
}

/// The rate grows less than linearly here, so search in steps of about 1 dB.
uint32_t LinkAdaptation::ComputePowerLimitedPrbCount(uint32_t user, uint32_t bytes) const
{
    const Bearer& bearer = m_bearers[user];
    const auto computeBytes = [&](uint32_t prbCount) {
        return GetTables(bearer.slice).GetBlockBytes(SelectMcs(user, prbCount), prbCount);
    };
    if (computeBytes(bearer.maxPrbs) < bytes)
    {
        return bearer.maxPrbs;
    }
    uint32_t prbCount = bearer.fullPowerPrbs;
    while (computeBytes(prbCount) < bytes)
    {
        prbCount = std::min(prbCount + 1 + prbCount / 4, bearer.maxPrbs);
    }
    return prbCount;
}

uint32_t LinkAdaptation::SelectMcs(uint32_t user, uint32_t prbCount, float sinrDb) const
{
    return m_slices[m_bearers[user].slice].selector.SelectMcs(
        sinrDb + ToDb(ComputePowerScale(user, prbCount)));
}

uint32_t LinkAdaptation::ComputeMinPrbCount(uint32_t user) const
{
    const Bearer& bearer = m_bearers[user];
    return m_direction == Uplink
               ? ComputePrbCount(user, 4 * kMinGrantBytes) // a smaller block is mostly headers
               : GetTables(bearer.slice)
                     .ComputePrbCount(std::max(bearer.mcs, bearer.congestedMcs), bearer.demandBytes,
                                      bearer.maxPrbs);
}

} // namespace slicecosim
