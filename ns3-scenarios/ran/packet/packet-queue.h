#pragma once

#include "core/ring-buffer.h"
#include "traffic/traffic.h"

#include <algorithm>

namespace slicecosim
{

/// The packets that have a segment in one transport block, by sequence number.
struct PacketSpan
{
    uint32_t first = 0;
    uint32_t count = 0;
};

/// One user's packets, from arrival until every segment is decoded or lost. Like RLC in
/// unacknowledged mode, it segments, delivers in order and does not retransmit.
class PacketQueue
{
  public:
    /// PDCP, RLC and MAC headers.
    static constexpr uint32_t kHeaderBytes = 8;
    /// The RLC and MAC headers of each segment after a packet's first.
    static constexpr uint32_t kSegmentHeaderBytes = 6;

    /// Returns false if the bytes waiting to be sent would exceed `limitBytes`.
    bool Push(const Arrival& packet, uint32_t limitBytes)
    {
        if (m_unsentBytes + packet.bytes + kHeaderBytes > limitBytes)
        {
            return false;
        }
        m_unsentBytes += packet.bytes + kHeaderBytes;
        m_packetBytes += packet.bytes;
        m_entries.Push({packet.time, packet.token, static_cast<uint16_t>(packet.bytes), 0, 0});
        return true;
    }

    /// Fills a transport block.
    PacketSpan DequeueBytes(uint32_t bytes)
    {
        PacketSpan span{m_nextUnsent, 0};
        for (; m_nextUnsent != m_entries.End(); ++span.count)
        {
            Entry& entry = m_entries[m_nextUnsent];
            const uint32_t unsentBytes =
                m_unsentOfNext > 0 ? m_unsentOfNext : entry.bytes + kHeaderBytes;
            if (bytes < unsentBytes)
            {
                if (bytes > kSegmentHeaderBytes)
                {
                    m_unsentOfNext = unsentBytes - bytes + kSegmentHeaderBytes;
                    m_unsentBytes -= bytes - kSegmentHeaderBytes;
                    ++entry.segmentsInFlight;
                    ++span.count;
                }
                break;
            }
            ++entry.segmentsInFlight;
            bytes -= unsentBytes;
            m_unsentBytes -= unsentBytes;
            m_unsentOfNext = 0;
            ++m_nextUnsent;
        }
        return span;
    }

    /// Records whether a block was decoded, and calls `onDeparture(packet, delivered)` for each
    /// completed packet.
    template <typename OnDeparture>
    void Resolve(PacketSpan span, bool decoded, OnDeparture onDeparture)
    {
        for (uint32_t offset = 0; offset < span.count; ++offset)
        {
            Entry& entry = m_entries[span.first + offset];
            --entry.segmentsInFlight;
            entry.lost |= decoded ? 0 : 1;
        }
        while (m_entries.Begin() != m_nextUnsent && m_entries.Front().segmentsInFlight == 0)
        {
            const Entry entry = m_entries.Pop();
            m_packetBytes -= entry.bytes;
            onDeparture(Arrival{entry.arrival, entry.bytes, entry.token}, entry.lost == 0);
        }
    }

    uint32_t GetUnsentBytes() const
    {
        return m_unsentBytes;
    }

    /// Requires GetUnsentBytes() > 0.
    Nanoseconds GetOldestUnsentArrival() const
    {
        return m_entries[m_nextUnsent].arrival;
    }

    /// Returns the IP bytes of the packets that have not departed.
    uint32_t GetPacketBytes() const
    {
        return m_packetBytes;
    }

    uint32_t GetPacketCount() const
    {
        return m_entries.Size();
    }

    /// `index` counts from the oldest packet.
    Arrival GetPacket(uint32_t index) const
    {
        const Entry& entry = m_entries[m_entries.Begin() + index];
        return {entry.arrival, entry.bytes, entry.token};
    }

    uint32_t CountArrivedBefore(Nanoseconds time) const
    {
        if (m_entries.Empty() || m_entries.Front().arrival >= time)
        {
            return 0;
        }
        uint32_t low = 0;
        for (uint32_t high = m_entries.Size(); low < high;)
        {
            const uint32_t middle = (low + high) / 2;
            const bool before = m_entries[m_entries.Begin() + middle].arrival < time;
            (before ? low : high) = before ? middle + 1 : middle;
        }
        return low;
    }

  private:
    struct Entry
    {
        Nanoseconds arrival;
        uint32_t token;
        uint16_t bytes;
        uint16_t segmentsInFlight : 15;
        uint16_t lost : 1;
    };

    RingBuffer<Entry> m_entries;
    uint32_t m_nextUnsent = 0;
    uint32_t m_unsentOfNext = 0; ///< 0 unless the packet has been segmented
    uint32_t m_unsentBytes = 0;
    uint32_t m_packetBytes = 0;
};

} // namespace slicecosim
