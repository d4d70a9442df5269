#pragma once

#include "ran/backend.h"
#include "ran/delay-histogram.h"
#include "ran/trace-table.h"
#include "ran/usage.h"
#include "traffic/traffic.h"

namespace slicecosim
{

using PacketVisitor =
    std::function<void(uint32_t user, Direction direction, const Arrival& packet)>;

/// The codes of the packet trace's column `outcome`.
enum class PacketOutcome : uint8_t
{
    Delivered,
    Queued,
    QueueFull,
    HarqFailure
};

/// The statistics in which every back end records traffic and packet outcomes.
struct RanStats
{
    struct UserStats
    {
        Nanoseconds budget;
        /// Packets that arrived earlier are already counted as missed, or belong to the warm-up.
        Nanoseconds countFrom = 0;
        // Since the warm-up.

        uint64_t resolvedPackets = 0;
        uint64_t missedPackets = 0;
    };

    /// First transmissions of transport blocks since the warm-up.
    struct BlockCounts
    {
        uint64_t sent = 0;
        uint64_t failed = 0;
    };

    explicit RanStats(const NetworkSpec& network)
        : slotTime(network.radio.GetSlotTime()),
          usage(network),
          tracesPackets(network.tracesPackets)
    {
        if (network.GetBackend().CarriesPackets() || network.flowUsesLayout)
        {
            deliveredBits.resize(network.users.size());
            warmupBits = deliveredBits;
        }
        if (!network.GetBackend().CarriesPackets())
        {
            return;
        }
        delays.resize(network.slices.size());
        blocks.resize(network.slices.size());
        for (const UserSpec& user : network.users)
        {
            users.push_back({network.slices[user.slice].delayBudget});
        }
    }

    /// In the Record functions, `cell` is the serving cell. Record each packet as offered, and
    /// later as delivered at `time` or as dropped.
    void RecordOffered(uint32_t cell, uint32_t slice, const Arrival& packet)
    {
        Counters& counters = usage.At(cell, slice);
        ++counters.offeredPackets;
        counters.offeredBits += 8.0 * packet.bytes;
    }

    /// Records packets of one user that are delivered at `time`, and adds their sums on
    /// destruction.
    class DeliveryBatch
    {
      public:
        DeliveryBatch(RanStats& stats,
                      uint32_t cell,
                      uint32_t slice,
                      uint32_t user,
                      Nanoseconds time,
                      Direction direction)
            : m_stats(stats),
              m_delays(stats.delays[slice]),
              m_cell(cell),
              m_slice(slice),
              m_user(user),
              m_time(time),
              m_direction(direction)
        {
        }

        DeliveryBatch(const DeliveryBatch&) = delete;
        DeliveryBatch& operator=(const DeliveryBatch&) = delete;

        [[gnu::always_inline]] ~DeliveryBatch()
        {
            Counters& counters = m_stats.usage.At(m_cell, m_slice);
            const double bits = 8.0 * static_cast<double>(m_bytes);
            counters.deliveredPackets += m_count;
            counters.onTimePackets += m_onTimeCount;
            counters.deliveredBits += bits;
            counters.delayMs += ToMilliseconds(m_delaySum);
            m_stats.users[m_user].resolvedPackets += m_onTimeCount;
            m_stats.deliveredBits[m_user] += bits;
        }

        [[gnu::always_inline]] void Add(const Arrival& packet)
        {
            if (m_stats.tracesPackets)
            {
                m_stats.TracePacket(m_stats.packetTrace, m_cell, m_slice, m_user, packet,
                                    m_direction, PacketOutcome::Delivered, m_time);
            }
            const Nanoseconds delay = m_time - packet.time;
            const UserStats& user = m_stats.users[m_user];
            if (delay > user.budget)
            {
                m_stats.RecordMissed(m_stats.usage.At(m_cell, m_slice), m_user, packet);
            }
            else
            {
                m_onTimeCount += packet.time >= user.countFrom ? 1 : 0;
            }
            ++m_count;
            m_bytes += packet.bytes;
            m_delaySum += delay;
            m_delays.Add(delay);
            m_stats.NotifyDeparture(packet, m_time);
        }

      private:
        RanStats& m_stats;
        DelayHistogram& m_delays;
        uint32_t m_cell;
        uint32_t m_slice;
        uint32_t m_user;
        Nanoseconds m_time;
        Direction m_direction;
        uint32_t m_count = 0;
        uint32_t m_onTimeCount = 0;
        int64_t m_bytes = 0;
        Nanoseconds m_delaySum = 0;
    };

    void RecordDelivered(uint32_t cell,
                         uint32_t slice,
                         uint32_t user,
                         const Arrival& packet,
                         Nanoseconds time,
                         Direction direction = Downlink)
    {
        DeliveryBatch(*this, cell, slice, user, time, direction).Add(packet);
    }

    void RecordDropped(uint32_t cell,
                       uint32_t slice,
                       uint32_t user,
                       const Arrival& packet,
                       Direction direction = Downlink,
                       PacketOutcome reason = PacketOutcome::QueueFull)
    {
        if (tracesPackets)
        {
            TracePacket(packetTrace, cell, slice, user, packet, direction, reason, NowNs());
        }
        Counters& counters = usage.At(cell, slice);
        ++counters.droppedPackets;
        RecordMissed(counters, user, packet);
        NotifyDeparture(packet, kNever);
    }

    /// Call it in Ran::UpdateStats for each packet that is still queued at `now`.
    void RecordQueued(
        uint32_t cell, uint32_t slice, uint32_t user, const Arrival& packet, Nanoseconds now)
    {
        Counters& counters = usage.At(cell, slice);
        ++counters.queuedPackets;
        counters.oldestQueuedAge = std::max(counters.oldestQueuedAge, now - packet.time);
        if (packet.time < GetOverdueCutoff(user, now))
        {
            RecordMissed(counters, user, packet);
        }
    }

    /// A queued packet that arrived before this time is overdue. The latest slot is excluded,
    /// because the RAN may not have pulled its arrivals yet.
    Nanoseconds GetOverdueCutoff(uint32_t user, Nanoseconds now) const
    {
        return now - std::max(users[user].budget, slotTime);
    }

    /// Call it once every overdue packet has been counted at `now`.
    void CloseInterval(Nanoseconds now)
    {
        for (uint32_t user = 0; user < users.size(); ++user)
        {
            users[user].countFrom = std::max(users[user].countFrom, GetOverdueCutoff(user, now));
        }
        usage.Clear();
    }

    void EndWarmup(Nanoseconds now)
    {
        for (UserStats& user : users)
        {
            user = {user.budget, now};
        }
        warmupEnd = now;
        warmupBits = deliveredBits;
        std::fill(blocks.begin(), blocks.end(), BlockCounts());
        std::fill(delays.begin(), delays.end(), DelayHistogram());
    }

    void RecordMissed(Counters& counters, uint32_t user, const Arrival& packet)
    {
        if (packet.time >= users[user].countFrom)
        {
            ++counters.missedPackets;
            ++users[user].resolvedPackets;
            ++users[user].missedPackets;
            counters.missedBits += 8.0 * packet.bytes;
        }
    }

    /// `time` is that of the departure, or the current time for a queued packet.
    void TracePacket(TraceTable& trace,
                     uint32_t cell,
                     uint32_t slice,
                     uint32_t user,
                     const Arrival& packet,
                     Direction direction,
                     PacketOutcome outcome,
                     Nanoseconds time) const;

    void NotifyDeparture(const Arrival& packet, Nanoseconds time) const
    {
        if (packet.token != 0)
        {
            onDeparture(packet.token, time);
        }
    }

    Nanoseconds slotTime;
    Nanoseconds warmupEnd = NowNs();
    std::vector<UserStats> users; ///< like `delays`, empty at a fidelity without packets
    Usage usage;
    /// By user, with RanFeature::Channels or packets: since the start, and until the warm-up ended.
    std::vector<double> deliveredBits;
    std::vector<double> warmupBits;
    Nanoseconds start = NowNs(); ///< the origin of the traces' times
    bool tracesPackets;
    TraceTable packetTrace{"packets",
                           {"ue", "slice", "cell", "direction", "bytes", "arrival_ms",
                            "departure_ms", "outcome", "missed"}};
    TraceTable slotTrace{"slots",
                         {"time_ms", "cell", "ue", "slice", "direction", "prbs", "mcs", "bytes",
                          "sinr_db", "transmission", "decoded"}};
    std::vector<DelayHistogram> delays;
    std::vector<BlockCounts> blocks; ///< by slice
    /// Called for a packet with a token, with its delivery time, or kNever if it is dropped.
    std::function<void(uint32_t token, Nanoseconds time)> onDeparture;
};

} // namespace slicecosim
