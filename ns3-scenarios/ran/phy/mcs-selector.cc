#include "ran/phy/mcs-selector.h"

#include "ran/channel/decibels.h"
#include "ran/phy/bler-curve.h"

namespace slicecosim
{
namespace
{

std::vector<float> ComputeThresholdsDb(const std::vector<Mcs>& table, double bler)
{
    constexpr uint32_t kReferenceBlockBits = 1000;
    std::vector<float> thresholds;
    thresholds.reserve(table.size());
    for (const Mcs& mcs : table)
    {
        thresholds.push_back(
            BlerCurve(mcs, kReferenceBlockBits).ComputeRequiredSinrDb(static_cast<float>(bler)));
    }
    return thresholds;
}

/// Counts instead of searching: it vectorizes, and has no branch to mispredict.
uint32_t FindThresholdIndex(const std::vector<float>& thresholds, float sinr)
{
    if (sinr >= thresholds.back())
    {
        return thresholds.size() - 1;
    }
    uint32_t reached = 0;
    for (const float threshold : thresholds)
    {
        reached += threshold <= sinr ? 1 : 0;
    }
    return std::max(reached, 1U) - 1;
}

} // namespace

McsSelector::McsSelector(const NetworkSpec& network, uint32_t slice, Direction direction)
{
    const RadioSpec& radio = network.radio;
    const uint32_t table = network.GetMcsTableNumber(slice);
    const double target = network.slices[slice].targetBler;
    m_mcsThresholdsDb = ComputeThresholdsDb(GetMcsTable(table), target);
    m_cqiThresholdsDb = ComputeThresholdsDb(GetCqiTable(table), target);
    for (const float thresholdDb : m_cqiThresholdsDb)
    {
        m_cqiThresholds.push_back(static_cast<float>(FromDb(thresholdDb)));
    }
    m_outageThreshold = static_cast<float>(
        FromDb(ComputeThresholdsDb(GetCqiTable(table), kDefaultTargetBler).front()));
    m_marginDb = static_cast<float>(radio.marginDb) +
                 ToDb(static_cast<float>(radio.GetLayerCount(direction)));
    const auto targetRatio = static_cast<float>(std::min(1.0, target / kDefaultTargetBler));
    // With L branches, a fade below a small x has a probability proportional to x^L.
    m_fadingBackoffDb = radio.fading ? -ToDb(targetRatio) / static_cast<float>(radio.diversity) : 0;
    m_fullLoadWeight = 1 - targetRatio;
    m_maxPowerBackoffDb = static_cast<float>(radio.maxPowerBackoffDb);
}

float McsSelector::QuantizeToDb(float sinr) const
{
    return m_cqiThresholdsDb[FindThresholdIndex(m_cqiThresholds, sinr)];
}

uint32_t McsSelector::ComputeCqi(float sinr) const
{
    return IsOutOfRange(sinr) ? 0 : 1 + FindThresholdIndex(m_cqiThresholds, sinr);
}

float McsSelector::ComputeCqiSinrDb(uint32_t cqi) const
{
    // CQI steps are about 2 dB, but as little as 1 dB at the top of a table.
    return m_marginDb +
           (cqi == 0 ? ToDb(m_outageThreshold) - 3 : m_cqiThresholdsDb.at(cqi - 1) + 0.5F);
}

uint32_t McsSelector::SelectMcs(float sinrDb) const
{
    return FindThresholdIndex(m_mcsThresholdsDb, sinrDb);
}

uint32_t McsSelector::ComputeUplinkPrbLimit(float headroom, float sinrDb) const
{
    const float backoffDb =
        std::clamp(sinrDb - m_mcsThresholdsDb.front(), 0.0F, m_maxPowerBackoffDb);
    return static_cast<uint32_t>(headroom * FromDb(backoffDb));
}

} // namespace slicecosim
