#pragma once

#include "core/ring-buffer.h"
#include "ran/lte/lte-stack.h"

#include <ns3/socket.h>

namespace slicecosim
{

/// One user's traffic in one direction, as real UDP packets between the server and the UE.
class UdpFlow
{
  public:
    UdpFlow(const LteStack& stack,
            const Deployment& deployment,
            RanStats& stats,
            uint32_t user,
            uint32_t slice,
            uint32_t queueBytes,
            Direction direction);
    UdpFlow(const UdpFlow&) = delete;
    UdpFlow& operator=(const UdpFlow&) = delete;

    void SetTraffic(const Traffic* traffic, double rateBps, FastRandom random);
    void Send(const Arrival& packet);
    /// Sets the RLC buffer size and traces its drops. Each handover creates a new RLC entity.
    void AttachRlc(const ns3::Ptr<ns3::Object>& rlc);
    void VisitQueuedPackets(const PacketVisitor& visit) const;
    Nanoseconds GetOldestArrival() const;

  private:
    struct OutstandingPacket
    {
        Arrival packet;
        bool dropped;
    };

    void SendDuePackets();
    void RefillBuffer(uint32_t packetBytes);
    void Receive(ns3::Ptr<ns3::Socket> socket);
    void HandleRlcDrop(ns3::Ptr<const ns3::Packet> packet);
    /// Returns the sequence number of `packet` if it is neither delivered nor dropped.
    std::optional<uint32_t> FindSequenceNumber(const ns3::Packet& packet) const;
    void Drop(OutstandingPacket& outstanding, PacketOutcome reason);

    const Deployment& m_deployment;
    RanStats& m_stats;
    uint32_t m_user;
    uint32_t m_slice;
    Direction m_direction;
    uint32_t m_queueBytes;
    ns3::Ptr<ns3::Socket> m_sender;
    ns3::Ptr<ns3::Socket> m_receiver;
    ns3::Ptr<ns3::Object> m_rlc;
    std::unique_ptr<PacketSource> m_source;
    Arrival m_next;
    ns3::EventId m_event;
    RingBuffer<OutstandingPacket> m_outstanding;
};

} // namespace slicecosim
