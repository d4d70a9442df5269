#pragma once

#include "ran/network-spec.h"

namespace slicecosim
{

/// The statistics of one slice in one cell. Packet counts are 0 at a fidelity without packets.
struct Counters
{
    double offeredBits = 0;
    double deliveredBits = 0;
    double missedBits = 0; ///< of the missed packets; without packets, the lost bits
    /// The fraction of the cell's PRBs in use, integrated over time and summed over directions.
    double busySeconds = 0;
    double uplinkSeconds = 0;        ///< the uplink's part of `busySeconds`
    double delayMs = 0;              ///< summed over the delivered packets
    Nanoseconds oldestQueuedAge = 0; ///< at the end of the interval
    uint32_t offeredPackets = 0;
    uint32_t deliveredPackets = 0;

    uint32_t droppedPackets = 0;
    uint32_t queuedPackets = 0; ///< at the end of the interval, those in HARQ included
    uint32_t onTimePackets = 0; ///< delivered within their delay budget
    /// Dropped, delivered late, or queued past their budget. A packet counts in the first interval
    /// in which one of these holds, and in no later one.
    uint32_t missedPackets = 0;
    uint32_t handovers = 0; ///< into the cell

    void AddBusyTime(Direction direction, double seconds)
    {
        busySeconds += seconds;
        uplinkSeconds += direction == Uplink ? seconds : 0;
    }

    /// The packets whose outcome became known in the interval.
    uint32_t CountResolvedPackets() const
    {
        return onTimePackets + missedPackets;
    }

    /// Returns the fraction of the resolved packets that were missed; without packets, the fraction
    /// of the offered bits that were lost.
    double MissedShare() const
    {
        if (CountResolvedPackets() > 0)
        {
            return static_cast<double>(missedPackets) / CountResolvedPackets();
        }
        return offeredBits > 0 ? missedBits / offeredBits : 0;
    }

    Counters& operator+=(const Counters& other)
    {
        offeredBits += other.offeredBits;
        deliveredBits += other.deliveredBits;
        missedBits += other.missedBits;
        busySeconds += other.busySeconds;
        uplinkSeconds += other.uplinkSeconds;
        delayMs += other.delayMs;
        oldestQueuedAge = std::max(oldestQueuedAge, other.oldestQueuedAge);
        offeredPackets += other.offeredPackets;
        deliveredPackets += other.deliveredPackets;

        droppedPackets += other.droppedPackets;
        queuedPackets += other.queuedPackets;
        onTimePackets += other.onTimePackets;
        missedPackets += other.missedPackets;
        handovers += other.handovers;
        return *this;
    }
};

/// The counters of every cell and slice over one interval.
class Usage
{
  public:
    explicit Usage(const NetworkSpec& network)
        : m_sliceCount(network.slices.size()),
          m_counters(network.cells.size() * m_sliceCount)
    {
    }

    /// Returns the counters of `slice` in `cell`. The indices are not checked.
    Counters& At(uint32_t cell, uint32_t slice)
    {
        return m_counters[cell * m_sliceCount + slice];
    }

    const Counters& At(uint32_t cell, uint32_t slice) const
    {
        return m_counters[cell * m_sliceCount + slice];
    }

    Usage& operator+=(const Usage& other)
    {
        seconds += other.seconds;
        for (size_t index = 0; index < m_counters.size(); ++index)
        {
            m_counters[index] += other.m_counters[index];
        }
        return *this;
    }

    void Clear()
    {
        seconds = 0;
        std::fill(m_counters.begin(), m_counters.end(), Counters{});
    }

    double seconds = 0; ///< the length of the interval; 0 before the first step

  private:
    size_t m_sliceCount;
    std::vector<Counters> m_counters;
};

} // namespace slicecosim
