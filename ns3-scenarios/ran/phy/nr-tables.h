#pragma once

#include "ran/channel/bandwidths.h"
#include <vector>

namespace slicecosim
{

/// One of a PRB's 12 subcarriers carries reference signals.
constexpr uint32_t kDataElementsPerSymbol = 11;

struct Mcs
{
    uint32_t bitsPerSymbol;
    double codeRateX1024;
    float eesmBeta = 0; ///< the scale of the exponential effective SINR mapping; 0 in CQI tables

    double GetSpectralEfficiency() const
    {
        return bitsPerSymbol * codeRateX1024 / 1024;
    }
};

/// TS 38.214 table 5.1.3.1-1 (up to 64QAM), -2 (256QAM) or -3 (low code rates), by its number.
const std::vector<Mcs>& GetMcsTable(uint32_t number);
/// The corresponding TS 38.214 table 5.2.2.1-2, -3 or -4, from CQI 1.
const std::vector<Mcs>& GetCqiTable(uint32_t number);

/// TS 38.214 section 5.1.3.2, in bits.
uint32_t ComputeTransportBlockSize(const Mcs& mcs,
                                   uint32_t prbCount,
                                   uint32_t elementsPerPrb,
                                   uint32_t layers);

/// TS 38.212 sections 5.2.2 and 7.2.2.
uint32_t CountCodeBlocks(const Mcs& mcs, uint32_t transportBits);

} // namespace slicecosim
