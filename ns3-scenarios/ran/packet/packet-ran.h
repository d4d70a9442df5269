#pragma once

#include "ran/packet/slot-processor.h"
#include "ran/ran.h"

namespace slicecosim
{

/// Every packet, slot and PRB of an NR MAC over an abstracted PHY. One ns-3 event runs a slot of
/// all the cells, and slots in which nothing can happen are skipped.
class PacketRan : public Ran
{
  public:
    static ns3::TypeId GetTypeId();

    PacketRan(const NetworkSpec& network, RandomStreams& streams);

    void MeasureQueues(std::vector<QueueState>& queues) const override;

  private:
    SliceSchedulers& GetSchedulers(uint32_t cell, Direction direction) override;
    void SetTraffic(uint32_t user,
                    Direction direction,
                    const Traffic* traffic,
                    double rateBps,
                    FastRandom random) override;
    void InjectPacket(uint32_t user, Direction direction, const Arrival& packet) override;
    void UpdateStats() override;
    void VisitQueuedPackets(const PacketVisitor& visit) const override;
    void HandOver(uint32_t user, uint32_t from);
    void RunSlot();
    void ScheduleSlot(int64_t slot);

    Nanoseconds m_slotTime;
    std::array<std::unique_ptr<SlotProcessor>, 2>
        m_processors; ///< by Direction; null if no slice uses it
    ns3::Ptr<ns3::EventImpl> m_slotEvent;
    int64_t m_nextSlot = TimingWheel::kNoSlot;
    TransmissionTrace m_transmissionTrace;
};

} // namespace slicecosim
