#include "ran/packet/interference-model.h"

namespace slicecosim
{

InterferenceModel::InterferenceModel(const NetworkSpec& network,
                                     const Deployment& deployment,
                                     Direction direction)
    : m_deployment(deployment),
      m_noisePerPrb(deployment.GetNoisePerPrb(direction)),
      m_neighbours(network.cells.size()),
      m_direction(direction),
      m_slotTime(network.radio.GetSlotTime()),
      m_reportSlots(network.radio.cqiPeriod / m_slotTime),
      m_reportDelaySlots(network.radio.cqiDelay / m_slotTime),
      m_usableSlotsPerReport(static_cast<float>(static_cast<double>(m_reportSlots) *
                                                network.radio.GetSlotFraction(direction))),
      m_periods(m_reportDelaySlots / m_reportSlots + 3,
                {-1, std::vector<float>(network.cells.size())})
{
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        m_prbCounts.push_back(network.GetPrbCount(cell));
        for (uint32_t other = 0; other < network.cells.size(); ++other)
        {
            if (other != cell && network.cells[other].carrier == network.cells[cell].carrier)
            {
                m_neighbours[cell].push_back(other);
            }
        }
    }
}

void InterferenceModel::BeginSlot(int64_t slot)
{
    m_slot = slot;
    m_currentReport = std::max<int64_t>(0, slot - m_reportDelaySlots) / m_reportSlots;
    const int64_t number = slot / m_reportSlots;
    Period& period = m_periods[number % m_periods.size()];
    if (period.number != number)
    {
        period.number = number;
        std::fill(period.energy.begin(), period.energy.end(), 0.0F);
    }
    m_energy = &period.energy;
}

ChannelMeasurement InterferenceModel::Measure(uint32_t user) const
{
    const Period& period = m_periods[(m_currentReport + m_periods.size() - 1) % m_periods.size()];
    const float energy =
        period.number == m_currentReport - 1 ? ComputeInterferenceEnergy(user, period.energy) : 0;
    const auto prbCount = static_cast<float>(m_prbCounts[m_deployment.GetServingCell(user)]);

    const float interferencePlusNoise =
        m_noisePerPrb + energy / (m_usableSlotsPerReport * prbCount);
    return {GetMeanSignalPower(user) / interferencePlusNoise,
            interferencePlusNoise / m_noisePerPrb};
}

float InterferenceModel::ComputeSinr(
    uint32_t user, const PrbRange* ranges, uint32_t rangeCount, float powerScale, float beta)
{
    m_segments.clear();
    const float signal = GetMeanSignalPower(user) * powerScale;
    for (const PrbRange* range = ranges; range != ranges + rangeCount; ++range)
    {
        AppendSegments(user, *range,
                       signal * m_deployment.GetFadingGain(user, m_direction, m_slot * m_slotTime,
                                                           range->subband));
    }
    if (m_segments.size() == 1)
    {
        return m_segments.front().sinr;
    }
    // Relative to the worst segment, so that high SINRs do not underflow.
    float worst = INFINITY;
    for (const Segment& segment : m_segments)
    {
        worst = std::min(worst, segment.sinr);
    }
    float sum = 0;
    float prbCount = 0;
    for (const auto& [sinr, count] : m_segments)
    {
        const float exponent = (worst - sinr) / beta;
        sum += exponent == 0 ? count : exponent > -20 ? count * std::exp(exponent) : 0;
        prbCount += count;
    }
    return worst - beta * std::log(sum / prbCount);
}

} // namespace slicecosim
