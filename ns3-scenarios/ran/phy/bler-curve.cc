#include "ran/phy/bler-curve.h"

#include "ran/channel/decibels.h"

#include <algorithm>

namespace slicecosim
{
namespace
{

// Least-squares coefficients; tests/test_radio_tables.py bounds their error.
constexpr std::array<float, 4> kGapToShannonDb{1.17F, 1.54F, 2.00F, 2.10F}; // QPSK to 256QAM
constexpr float kShortBlockShiftDb = -4.36F;
constexpr float kShortBlockWidthDb = 6.10F;
constexpr uint32_t kLongestFittedBlock = 2000;

} // namespace

BlerCurve::BlerCurve(const Mcs& mcs, uint32_t codeBlockBits)
{
    const float shortness =
        1 / std::sqrt(static_cast<float>(std::min(codeBlockBits, kLongestFittedBlock)));
    const float shannonDb = ToDb(std::exp2(static_cast<float>(mcs.GetSpectralEfficiency())) - 1);
    midpointDb =
        shannonDb + kGapToShannonDb.at(mcs.bitsPerSymbol / 2 - 1) + kShortBlockShiftDb * shortness;
    widthDb = kShortBlockWidthDb * shortness;
}

float BlerCurve::ComputeBler(float sinrDb) const
{
    return 1 / (1 + std::exp((sinrDb - midpointDb) / widthDb));
}

float BlerCurve::ComputeRequiredSinrDb(float errorRate) const
{
    return midpointDb + widthDb * std::log(1 / errorRate - 1);
}

} // namespace slicecosim
