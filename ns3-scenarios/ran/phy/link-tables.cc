#include "ran/phy/link-tables.h"

#include "ran/channel/decibels.h"

#include <map>

namespace slicecosim
{

const LinkTables& LinkTables::Get(const NetworkSpec& network,
                                  uint32_t slice,
                                  Direction direction,
                                  uint32_t symbols)
{
    static std::map<std::array<uint32_t, 4>, LinkTables> cache;
    const uint32_t mcsTable = network.GetMcsTableNumber(slice);
    const uint32_t layers = network.radio.GetLayerCount(direction);
    uint32_t maxPrbs = 0;
    for (const CarrierSpec& carrier : network.carriers)
    {
        maxPrbs = std::max(maxPrbs, carrier.prbCount);
    }
    return cache
        .try_emplace({mcsTable, layers, symbols, maxPrbs}, mcsTable, layers, symbols, maxPrbs)
        .first->second;
}

LinkTables::LinkTables(uint32_t mcsTable, uint32_t layers, uint32_t symbols, uint32_t maxPrbs)
{
    const uint32_t elementsPerPrb = kDataElementsPerSymbol * symbols;
    for (const Mcs& mcs : GetMcsTable(mcsTable))
    {
        Row& row = m_rows.emplace_back();
        row.bytesPerPrb =
            static_cast<float>(elementsPerPrb * layers * mcs.GetSpectralEfficiency() / 8);
        row.eesmBeta = mcs.eesmBeta;
        row.bytes.push_back(0);
        for (uint32_t prbCount = 1; prbCount <= maxPrbs; ++prbCount)
        {
            const uint32_t bits = ComputeTransportBlockSize(mcs, prbCount, elementsPerPrb, layers);
            const uint32_t codeBlocks = CountCodeBlocks(mcs, bits);
            row.bytes.push_back(bits / 8);
            const BlerCurve curve(mcs, bits / codeBlocks);
            row.errorModels.push_back(
                {curve, codeBlocks,
                 static_cast<float>(FromDb(curve.ComputeRequiredSinrDb(1e-9F)))});
        }
    }
}

uint32_t LinkTables::ComputePrbCount(uint32_t mcs, uint32_t bytes, uint32_t limit) const
{
    const Row& row = m_rows[mcs];
    if (row.bytes[limit] < bytes)
    {
        return limit;
    }
    uint32_t prbCount =
        std::min(limit, 1 + static_cast<uint32_t>(static_cast<float>(bytes) / row.bytesPerPrb));
    while (row.bytes[prbCount] < bytes)
    {
        ++prbCount;
    }
    while (prbCount > 1 && row.bytes[prbCount - 1] >= bytes)
    {
        --prbCount;
    }
    return prbCount;
}

float LinkTables::ComputeBler(uint32_t mcs, uint32_t prbCount, float sinr) const
{
    const BlockErrorModel& errorModel = m_rows[mcs].errorModels[prbCount - 1];
    if (sinr >= errorModel.errorFreeSinr)
    {
        return 0;
    }
    const float codeBlockBler = errorModel.curve.ComputeBler(ToDb(sinr));
    const auto count = static_cast<float>(errorModel.codeBlocks);
    // 1 - codeBlockBler would round a small rate to 0.
    return count == 1 || codeBlockBler < 1e-3F ? count * codeBlockBler
                                               : 1 - std::pow(1 - codeBlockBler, count);
}

} // namespace slicecosim
