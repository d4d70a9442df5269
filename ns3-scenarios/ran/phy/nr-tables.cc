#include "ran/phy/nr-tables.h"

#include <algorithm>
#include <cmath>

namespace slicecosim
{
namespace
{

/// TS 38.214 table 5.1.3.2-1.
constexpr std::array<uint32_t, 93> kSmallBlockSizes{
    24,   32,   40,   48,   56,   64,   72,   80,   88,   96,   104,  112,  120,  128,  136,  144,
    152,  160,  168,  176,  184,  192,  208,  224,  240,  256,  272,  288,  304,  320,  336,  352,
    368,  384,  408,  432,  456,  480,  504,  528,  552,  576,  608,  640,  672,  704,  736,  768,
    808,  848,  888,  928,  984,  1032, 1064, 1128, 1160, 1192, 1224, 1256, 1288, 1320, 1352, 1416,
    1480, 1544, 1608, 1672, 1736, 1800, 1864, 1928, 2024, 2088, 2152, 2216, 2280, 2408, 2472, 2536,
    2600, 2664, 2728, 2792, 2856, 2976, 3104, 3240, 3368, 3496, 3624, 3752, 3824};

constexpr uint32_t kCrcBits = 24;

uint32_t DivideRoundingUp(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

} // namespace

/// The betas of tables 1 and 2 are NVIDIA Sionna's (Apache-2.0). Table 3 has those of the same MCS
/// in table 1, and the lowest one below that.
const std::vector<Mcs>& GetMcsTable(uint32_t number)
{
    static const std::vector<Mcs> first{
        {2, 120, 1.6F},   {2, 157, 1.61F},  {2, 193, 1.63F},  {2, 251, 1.65F},  {2, 308, 1.67F},
        {2, 379, 1.7F},   {2, 449, 1.73F},  {2, 526, 1.76F},  {2, 602, 1.79F},  {2, 679, 1.82F},
        {4, 340, 3.97F},  {4, 378, 4.27F},  {4, 434, 4.71F},  {4, 490, 5.16F},  {4, 553, 5.66F},
        {4, 616, 6.16F},  {4, 658, 6.5F},   {6, 438, 9.95F},  {6, 466, 10.97F}, {6, 517, 12.92F},
        {6, 567, 14.96F}, {6, 616, 17.06F}, {6, 666, 19.33F}, {6, 719, 21.85F}, {6, 772, 24.51F},
        {6, 822, 27.14F}, {6, 873, 29.94F}, {6, 910, 32.05F}, {6, 948, 34.28F}};
    static const std::vector<Mcs> second{
        {2, 120, 1.6F},     {2, 193, 1.63F},   {2, 308, 1.67F},     {2, 449, 1.73F},
        {2, 602, 1.79F},    {4, 378, 4.27F},   {4, 434, 4.71F},     {4, 490, 5.16F},
        {4, 553, 5.66F},    {4, 616, 6.16F},   {4, 658, 6.5F},      {6, 466, 10.97F},
        {6, 517, 12.92F},   {6, 567, 14.96F},  {6, 616, 17.06F},    {6, 666, 19.33F},
        {6, 719, 21.85F},   {6, 772, 24.51F},  {6, 822, 27.14F},    {6, 873, 29.94F},
        {8, 682.5, 56.48F}, {8, 711, 65.0F},   {8, 754, 78.58F},    {8, 797, 92.48F},
        {8, 841, 106.27F},  {8, 885, 118.74F}, {8, 916.5, 126.36F}, {8, 948, 132.54F}};
    static const std::vector<Mcs> third{
        {2, 30, 1.6F},    {2, 40, 1.6F},    {2, 50, 1.6F},    {2, 64, 1.6F},    {2, 78, 1.6F},
        {2, 99, 1.6F},    {2, 120, 1.6F},   {2, 157, 1.61F},  {2, 193, 1.63F},  {2, 251, 1.65F},
        {2, 308, 1.67F},  {2, 379, 1.7F},   {2, 449, 1.73F},  {2, 526, 1.76F},  {2, 602, 1.79F},
        {4, 340, 3.97F},  {4, 378, 4.27F},  {4, 434, 4.71F},  {4, 490, 5.16F},  {4, 553, 5.66F},
        {4, 616, 6.16F},  {6, 438, 9.95F},  {6, 466, 10.97F}, {6, 517, 12.92F}, {6, 567, 14.96F},
        {6, 616, 17.06F}, {6, 666, 19.33F}, {6, 719, 21.85F}, {6, 772, 24.51F}};
    return number == 1 ? first : number == 2 ? second : third;
}

const std::vector<Mcs>& GetCqiTable(uint32_t number)
{
    static const std::vector<Mcs> first{{2, 78},  {2, 120}, {2, 193}, {2, 308}, {2, 449},
                                        {2, 602}, {4, 378}, {4, 490}, {4, 616}, {6, 466},
                                        {6, 567}, {6, 666}, {6, 772}, {6, 873}, {6, 948}};
    static const std::vector<Mcs> second{{2, 78},  {2, 193}, {2, 449}, {4, 378}, {4, 490},
                                         {4, 616}, {6, 466}, {6, 567}, {6, 666}, {6, 772},
                                         {6, 873}, {8, 711}, {8, 797}, {8, 885}, {8, 948}};
    static const std::vector<Mcs> third{{2, 30},  {2, 50},  {2, 78},  {2, 120}, {2, 193},
                                        {2, 308}, {2, 449}, {2, 602}, {4, 378}, {4, 490},
                                        {4, 616}, {6, 466}, {6, 567}, {6, 666}, {6, 772}};
    return number == 1 ? first : number == 2 ? second : third;
}

uint32_t ComputeTransportBlockSize(const Mcs& mcs,
                                   uint32_t prbCount,
                                   uint32_t elementsPerPrb,
                                   uint32_t layers)
{
    const double informationBits =
        std::min(156U, elementsPerPrb) * prbCount * layers * mcs.GetSpectralEfficiency();
    if (informationBits == 0)
    {
        return 0;
    }
    if (informationBits <= kSmallBlockSizes.back())
    {
        const uint32_t step = 1U << std::max(3, std::ilogb(informationBits) - 6);
        const uint32_t quantized = static_cast<uint32_t>(informationBits) / step * step;
        return *std::lower_bound(kSmallBlockSizes.begin(), kSmallBlockSizes.end(), quantized);
    }
    const uint32_t step = 1U << (std::ilogb(informationBits - kCrcBits) - 5);
    const uint32_t quantized = std::max(
        3840U, step * static_cast<uint32_t>(std::lround((informationBits - kCrcBits) / step)));
    const uint32_t granularity = 8 * CountCodeBlocks(mcs, quantized);
    return granularity * DivideRoundingUp(quantized + kCrcBits, granularity) - kCrcBits;
}

uint32_t CountCodeBlocks(const Mcs& mcs, uint32_t transportBits)
{
    const uint32_t largest = mcs.codeRateX1024 <= 256 ? 3840 : 8448;
    const uint32_t bits = transportBits + (transportBits > kSmallBlockSizes.back() ? kCrcBits : 16);
    return bits <= largest ? 1 : DivideRoundingUp(bits, largest - kCrcBits);
}

} // namespace slicecosim
