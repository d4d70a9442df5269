#include "ran/cell-totals.h"

#include "ran/backend.h"

namespace slicecosim
{

CellTotals::CellTotals(const NetworkSpec& network)
    : m_network(network),
      m_totals(network.cells.size() * network.slices.size())
{
}

void CellTotals::Add(const Usage& usage)
{
    constexpr uint64_t kMaxWindows = 128;
    if (usage.seconds == 0)
    {
        return;
    }
    const size_t cellCount = m_network.cells.size();
    if ((m_stepCount++ & (m_stepsPerWindow - 1)) == 0)
    {
        if (m_windows.size() == kMaxWindows * (cellCount + 1))
        {
            MergeWindows();
        }
        m_windows.resize(m_windows.size() + cellCount + 1);
    }
    float* window = &m_windows[m_windows.size() - cellCount - 1];
    window[0] += static_cast<float>(usage.seconds);
    m_seconds += usage.seconds;
    Totals* totals = m_totals.data();
    for (uint32_t cell = 0; cell < cellCount; ++cell)
    {
        for (uint32_t slice = 0; slice < m_network.slices.size(); ++slice, ++totals)
        {
            const Counters& counters = usage.At(cell, slice);
            totals->offeredBits += counters.offeredBits;
            totals->deliveredBits += counters.deliveredBits;
            totals->busySeconds += counters.busySeconds;
            totals->missedPackets += counters.missedPackets;
            totals->resolvedPackets += counters.CountResolvedPackets();
            totals->handovers += counters.handovers;
            window[cell + 1] += static_cast<float>(counters.busySeconds);
        }
    }
}

/// The episode's length is not known here, so windows double whenever they are all in use.
void CellTotals::MergeWindows()
{
    const size_t width = m_network.cells.size() + 1;
    for (size_t index = 0; index < m_windows.size() / 2; ++index)
    {
        const size_t source = index + index / width * width;
        m_windows[index] = m_windows[source] + m_windows[source + width];
    }
    m_windows.resize(m_windows.size() / 2);
    m_stepsPerWindow *= 2;
}

void CellTotals::EndWarmup()
{
    std::fill(m_totals.begin(), m_totals.end(), Totals());
    m_seconds = 0;
}

void CellTotals::Summarize(Summary& summary) const
{
    const auto addColumn = [&](const char* name, auto getValue) {
        std::vector<double>& values = summary.arrays[std::string("cells.") + name];
        for (size_t index = 0; index < m_totals.size(); ++index)
        {
            values.push_back(
                getValue(m_totals[index], m_network.slices[index % m_network.slices.size()]));
        }
    };
    addColumn("offered_mbps",
              [&](const Totals& totals, auto&) { return 1e-6 * totals.offeredBits / m_seconds; });
    addColumn("throughput_mbps",
              [&](const Totals& totals, auto&) { return 1e-6 * totals.deliveredBits / m_seconds; });
    addColumn("prb_use", [&](const Totals& totals, const SliceSpec& slice) {
        return totals.busySeconds / m_seconds / slice.CountDirections();
    });
    if (m_network.GetBackend().CarriesPackets())
    {
        addColumn("deadline_miss", [](const Totals& totals, auto&) {
            return totals.missedPackets / totals.resolvedPackets;
        });
        addColumn("packets_resolved",
                  [](const Totals& totals, auto&) { return totals.resolvedPackets; });
        addColumn("handovers", [](const Totals& totals, auto&) { return totals.handovers; });
    }
    const size_t width = m_network.cells.size() + 1;
    const double directionCount = m_network.Carries(Downlink) && m_network.Carries(Uplink) ? 2 : 1;
    std::vector<double>& prbUse = summary.arrays["cell_prb_use"];
    std::vector<double>& windowSteps = summary.arrays["cell_window_steps"];
    for (size_t first = 0; first < m_windows.size(); first += width)
    {
        windowSteps.push_back(static_cast<double>(
            std::min(m_stepsPerWindow, m_stepCount - first / width * m_stepsPerWindow)));
        for (size_t cell = 1; cell < width; ++cell)
        {
            prbUse.push_back(m_windows[first + cell] / m_windows[first] / directionCount);
        }
    }
}

} // namespace slicecosim
