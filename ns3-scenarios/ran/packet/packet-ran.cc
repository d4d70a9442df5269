#include "ran/packet/packet-ran.h"

#include <ns3/log.h>
#include <ns3/trace-source-accessor.h>

NS_LOG_COMPONENT_DEFINE("SlicecosimPacketRan");

namespace slicecosim
{

ns3::TypeId PacketRan::GetTypeId()
{
    static const ns3::TypeId type =
        ns3::TypeId("slicecosim::PacketRan")
            .SetParent<Ran>()
            .AddTraceSource("Transmission", "A transport block has been sent",
                            ns3::MakeTraceSourceAccessor(&PacketRan::m_transmissionTrace),
                            "void (uint32_t cell, Direction, const Transmission&)");
    return type;
}

PacketRan::PacketRan(const NetworkSpec& network, RandomStreams& streams)
    : Ran(network),
      m_slotTime(network.radio.GetSlotTime()),
      m_slotEvent(ns3::MakeEvent(&PacketRan::RunSlot, this), false)
{
    m_deployment = std::make_unique<Deployment>(network, streams);
    m_deployment->onHandover = [this](uint32_t user, uint32_t from) { HandOver(user, from); };
    NS_LOG_INFO(network.cells.size() << " cells, " << network.users.size() << " users, slots of "
                                     << m_slotTime << " ns");
    const FastRandom random = streams.Fast();
    for (const Direction direction : kDirections)
    {
        if (network.Carries(direction))
        {
            m_processors[direction] = std::make_unique<SlotProcessor>(
                network, direction, *m_deployment, m_userWeights, m_stats, random.Fork(direction));
        }
    }
}

void PacketRan::SetTraffic(
    uint32_t user, Direction direction, const Traffic* traffic, double rateBps, FastRandom random)
{
    ScheduleSlot(m_processors[direction]->SetTraffic(user, traffic, rateBps, random));
}

void PacketRan::InjectPacket(uint32_t user, Direction direction, const Arrival& packet)
{
    ScheduleSlot(m_processors[direction]->InjectPacket(user, packet));
}

void PacketRan::UpdateStats()
{
    for (const auto& processor : m_processors)
    {
        if (processor)
        {
            processor->CountQueued();
        }
    }
}

void PacketRan::VisitQueuedPackets(const PacketVisitor& visit) const
{
    for (const auto& processor : m_processors)
    {
        if (processor)
        {
            processor->VisitQueuedPackets(visit);
        }
    }
}

void PacketRan::MeasureQueues(std::vector<QueueState>& queues) const
{
    for (const auto& processor : m_processors)
    {
        if (processor)
        {
            processor->MeasureQueues(queues);
        }
    }
}

SliceSchedulers& PacketRan::GetSchedulers(uint32_t cell, Direction direction)
{
    return m_processors[direction]->GetSchedulers(cell);
}

void PacketRan::HandOver(uint32_t user, uint32_t from)
{
    ++m_stats.usage.At(m_deployment->GetServingCell(user), m_network.users[user].slice).handovers;
    for (const auto& processor : m_processors)
    {
        if (processor)
        {
            processor->HandOver(user, from);
        }
    }
}

/// A slot runs 1 ns after its start, so an action taken on the boundary always comes first.
void PacketRan::ScheduleSlot(int64_t slot)
{
    if (slot < m_nextSlot)
    {
        m_nextSlot = slot;
        ns3::Simulator::Schedule(ns3::NanoSeconds(slot * m_slotTime + 1 - NowNs()), m_slotEvent);
    }
}

void PacketRan::RunSlot()
{
    const int64_t slot = m_nextSlot;
    if (slot == TimingWheel::kNoSlot || NowNs() != slot * m_slotTime + 1)
    {
        return; // an earlier event has superseded this one
    }
    int64_t next = TimingWheel::kNoSlot;
    for (const Direction direction : kDirections)
    {
        if (const auto& processor = m_processors[direction])
        {
            next = std::min(next,
                            processor->RunSlot(slot, m_policies[direction], m_transmissionTrace));
        }
    }
    m_nextSlot = TimingWheel::kNoSlot;
    ScheduleSlot(next);
}

} // namespace slicecosim
