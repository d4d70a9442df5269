#pragma once

#include "ran/packet/cell-mac.h"
#include "ran/packet/timing-wheel.h"
#include "ran/packet/uplink-access.h"
#include "ran/ran.h"

#include <ns3/traced-callback.h>

namespace slicecosim
{

using TransmissionTrace = ns3::TracedCallback<uint32_t, Direction, const Transmission&>;

/// The downlink or the uplink of a packet-level network, from the sources to the receivers.
class SlotProcessor
{
  public:
    SlotProcessor(const NetworkSpec& network,
                  Direction direction,
                  const Deployment& deployment,
                  const std::vector<float>& weights,
                  RanStats& stats,
                  FastRandom random);
    SlotProcessor(const SlotProcessor&) = delete;
    SlotProcessor& operator=(const SlotProcessor&) = delete;

    /// These two return a slot that must run, or kNoSlot.
    int64_t SetTraffic(uint32_t user, const Traffic* traffic, double rateBps, FastRandom random);
    int64_t InjectPacket(uint32_t user, const Arrival& packet);

    /// Returns the next slot that can have work, or kNoSlot.
    int64_t RunSlot(int64_t slot,
                    const std::vector<SlicePolicy>& policies,
                    const TransmissionTrace& trace);
    void HandOver(uint32_t user, uint32_t from);
    void CountQueued();
    void MeasureQueues(std::vector<QueueState>& queues) const;

    SliceSchedulers& GetSchedulers(uint32_t cell)
    {
        return m_cells.at(cell).GetSchedulers();
    }
    void VisitQueuedPackets(const PacketVisitor& visit) const;

  private:
    struct Source
    {
        std::unique_ptr<PacketSource> packets;
        Arrival next;
        uint32_t fullBufferPacketBytes = 0;
    };

    /// A packet that has arrived, but that the scheduler cannot send yet.
    struct PendingPacket
    {
        Arrival packet;
        uint32_t user;
        int64_t slot;
    };

    void ProcessArrivals(int64_t slot);
    void PullArrivals(uint32_t user, Nanoseconds until, int64_t slot);
    int64_t ScheduleNextArrival(uint32_t user);
    void RefillBuffer(uint32_t user, int64_t slot);
    void Enqueue(uint32_t user, const Arrival& packet, uint32_t limitBytes, int64_t slot);
    bool IsUsable() const;
    void RecordTransmission(uint32_t cell, const Transmission& transmission, int64_t slot);
    int64_t GetFirstSlotFrom(Nanoseconds time) const;

    const NetworkSpec& m_network;
    Direction m_direction;
    const Deployment& m_deployment;
    RanStats& m_stats;
    Nanoseconds m_slotTime;
    FrameTiming m_timing;
    uint32_t m_waitSlots;
    double m_secondsPerUsableSlot;
    std::unique_ptr<InterferenceModel> m_interferenceModel;
    std::vector<Bearer> m_bearers;
    LinkAdaptation m_adaptation;
    std::optional<UplinkAccess> m_access; ///< if the cells need buffer status reports
    DecayClock m_clock;
    char m_slotType = 'F'; ///< the current slot's letter in the TDD pattern, or F in FDD
    std::vector<CellMac> m_cells;
    std::vector<Source> m_sources;
    TimingWheel m_arrivalWheel;
    RingBuffer<PendingPacket> m_pending;
};

} // namespace slicecosim
