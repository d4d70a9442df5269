#pragma once

#include "ran/network-spec.h"
#include "ran/phy/bler-curve.h"

namespace slicecosim
{

/// Precomputed TS 38.214 block sizes and BLER curves for the slot loop. Every SINR here is that of
/// an ideal receiver: subtract the margin first.
class LinkTables
{
  public:
    /// Returns the tables of a slice in slots with `symbols` data symbols. All the replicas in the
    /// process share them.
    static const LinkTables& Get(const NetworkSpec& network,
                                 uint32_t slice,
                                 Direction direction,
                                 uint32_t symbols);

    LinkTables(uint32_t mcsTable, uint32_t layers, uint32_t symbols, uint32_t maxPrbs);

    uint32_t GetBlockBytes(uint32_t mcs, uint32_t prbCount) const
    {
        return m_rows[mcs].bytes[prbCount];
    }

    uint32_t GetMaxBlockBytes(uint32_t prbCount) const
    {
        return m_rows.back().bytes[prbCount];
    }

    float GetBytesPerPrb(uint32_t mcs) const
    {
        return m_rows[mcs].bytesPerPrb;
    }

    /// The scale of the exponential mapping from per-PRB SINRs to an effective one.
    float GetEesmBeta(uint32_t mcs) const
    {
        return m_rows[mcs].eesmBeta;
    }

    /// Returns the fewest PRBs that carry `bytes`, at most `limit`.
    uint32_t ComputePrbCount(uint32_t mcs, uint32_t bytes, uint32_t limit) const;
    /// `sinr` is linear.
    float ComputeBler(uint32_t mcs, uint32_t prbCount, float sinr) const;

  private:
    struct BlockErrorModel
    {
        BlerCurve curve;
        uint32_t codeBlocks;
        float errorFreeSinr; ///< linear; from here on, the error rate is below 1e-9
    };

    struct Row
    {
        std::vector<uint32_t> bytes;              ///< by PRBs, from 0
        std::vector<BlockErrorModel> errorModels; ///< by PRBs, from 1
        float bytesPerPrb;
        float eesmBeta;
    };

    std::vector<Row> m_rows;
};

} // namespace slicecosim
