#include "ran/lte/lte-rates.h"

#include "ran/channel/decibels.h"

#include <ns3/lte-mi-error-model.h>
#include <ns3/lte-spectrum-value-helper.h>

namespace slicecosim
{

const LteRates& LteRates::Get()
{
    static const LteRates rates;
    return rates;
}

LteRates::LteRates() : m_amc(ns3::CreateObject<ns3::LteAmc>())
{
    const std::vector<int> prbIndices{0, 1, 2, 3, 4, 5};
    ns3::SpectrumValue sinr(ns3::LteSpectrumValueHelper::GetSpectrumModel(100, prbIndices.size()));
    double sinrDb = -10;
    for (uint8_t mcs = 0; mcs <= 28; ++mcs)
    {
        const uint16_t bytes = GetBlockBytes(Downlink, mcs, prbIndices.size());
        do
        {
            sinrDb += 0.05;
            sinr = FromDb(sinrDb);
        } while (
            ns3::LteMiErrorModel::GetTbDecodificationStats(sinr, prbIndices, bytes, mcs, {}).tbler >
            kDefaultTargetBler);
        m_thresholdsDb.push_back(sinrDb);
    }
}

uint8_t LteRates::SelectMcs(double sinrDb) const
{
    const auto above = std::upper_bound(m_thresholdsDb.begin() + 1, m_thresholdsDb.end(), sinrDb);
    return static_cast<uint8_t>(above - m_thresholdsDb.begin() - 1);
}

double LteRates::ConvertCqiToSinrDb(uint8_t cqi) const
{
    return m_thresholdsDb[m_amc->GetMcsFromCqi(cqi)];
}

uint16_t LteRates::GetBlockBytes(Direction direction, uint8_t mcs, uint32_t prbCount) const
{
    const auto count = static_cast<int>(prbCount);
    return (direction == Downlink ? m_amc->GetDlTbSizeFromMcs(mcs, count)
                                  : m_amc->GetUlTbSizeFromMcs(mcs, count)) /
           8;
}

uint32_t LteRates::ComputeRbgCount(
    Direction direction, uint8_t mcs, uint32_t bytes, uint32_t rbgSize, uint32_t limit) const
{
    uint32_t rbgCount = 1;
    while (rbgCount < limit && GetBlockBytes(direction, mcs, rbgCount * rbgSize) < bytes)
    {
        ++rbgCount;
    }
    return rbgCount;
}

} // namespace slicecosim
