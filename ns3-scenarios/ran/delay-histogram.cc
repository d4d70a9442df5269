#include "ran/delay-histogram.h"

#include <numeric>

namespace slicecosim
{

DelayHistogram& DelayHistogram::operator+=(const DelayHistogram& other)
{
    for (size_t bin = 0; bin < m_counts.size(); ++bin)
    {
        m_counts[bin] += other.m_counts[bin];
    }
    return *this;
}

double DelayHistogram::ComputeQuantileMs(double probability) const
{
    constexpr double kMinTailSamples = 10;
    const double total = std::accumulate(m_counts.begin(), m_counts.end(), 0.0);
    if (total * std::min(probability, 1 - probability) < kMinTailSamples)
    {
        return NAN;
    }
    double rank = probability * total;
    size_t bin = 0;
    for (; rank > static_cast<double>(m_counts[bin]); ++bin)
    {
        rank -= static_cast<double>(m_counts[bin]);
    }
    return GetEdgeMs(bin) +
           (GetEdgeMs(bin + 1) - GetEdgeMs(bin)) * rank / static_cast<double>(m_counts[bin]);
}

std::vector<double> DelayHistogram::GetCounts() const
{
    return {m_counts.begin(), m_counts.end()};
}

std::vector<double> DelayHistogram::GetEdgesMs()
{
    std::vector<double> edges;
    for (size_t bin = 0; bin <= kOctaves * kSteps; ++bin)
    {
        edges.push_back(GetEdgeMs(bin));
    }
    return edges;
}

double DelayHistogram::GetEdgeMs(size_t bin)
{
    const Nanoseconds octaveStart = kMinDelay << (bin / kSteps);
    return ToMilliseconds(octaveStart) * (1 + static_cast<double>(bin % kSteps) / kSteps);
}

} // namespace slicecosim
