#include "ran/lte/udp-flow.h"

#include <ns3/flow-id-tag.h>
#include <ns3/inet-socket-address.h>
#include <ns3/packet.h>
#include <ns3/udp-socket-factory.h>
#include <ns3/uinteger.h>

namespace slicecosim
{
namespace
{

constexpr uint32_t kIpAndUdpBytes = 28;
constexpr uint16_t kFirstPort = 10'000;

ns3::Ptr<ns3::Socket> CreateUdpSocket(const ns3::Ptr<ns3::Node>& node)
{
    return ns3::Socket::CreateSocket(node, ns3::UdpSocketFactory::GetTypeId());
}

} // namespace

UdpFlow::UdpFlow(const LteStack& stack,
                 const Deployment& deployment,
                 RanStats& stats,
                 uint32_t user,
                 uint32_t slice,
                 uint32_t queueBytes,
                 Direction direction)
    : m_deployment(deployment),
      m_stats(stats),
      m_user(user),
      m_slice(slice),
      m_direction(direction),
      m_queueBytes(queueBytes),
      m_sender(CreateUdpSocket(stack.GetSenderNode(user, direction))),
      m_receiver(
          CreateUdpSocket(stack.GetSenderNode(user, direction == Downlink ? Uplink : Downlink)))
{
    const auto port = static_cast<uint16_t>(kFirstPort + user);
    m_receiver->Bind(ns3::InetSocketAddress(ns3::Ipv4Address::GetAny(), port));
    m_receiver->SetRecvCallback(ns3::MakeCallback(&UdpFlow::Receive, this));
    m_sender->Connect(ns3::InetSocketAddress(stack.GetReceiverAddress(user, direction), port));
    AttachRlc(stack.GetRlc(user, direction));
}

void UdpFlow::SetTraffic(const Traffic* traffic, double rateBps, FastRandom random)
{
    m_event.Cancel();
    if (traffic == nullptr)
    {
        return;
    }
    if (const uint32_t bytes = traffic->FullBufferPacketBytes(); bytes > 0)
    {
        RefillBuffer(bytes);
        return;
    }
    m_source = traffic->Start(NowNs(), rateBps, random);
    m_next = m_source->Next();
    SendDuePackets();
}

void UdpFlow::Send(const Arrival& packet)
{
    m_stats.RecordOffered(m_deployment.GetServingCell(m_user), m_slice, packet);
    const auto payload = ns3::Create<ns3::Packet>(packet.bytes - kIpAndUdpBytes);
    payload->AddByteTag(ns3::FlowIdTag(m_outstanding.End())); // it survives RLC's segmentation
    m_outstanding.Push({packet, false});
    m_sender->Send(payload);
}

void UdpFlow::AttachRlc(const ns3::Ptr<ns3::Object>& rlc)
{
    if (rlc && rlc != m_rlc)
    {
        m_rlc = rlc;
        rlc->SetAttribute("MaxTxBufferSize", ns3::UintegerValue(m_queueBytes));
        rlc->TraceConnectWithoutContext("TxDrop", ns3::MakeCallback(&UdpFlow::HandleRlcDrop, this));
    }
}

void UdpFlow::VisitQueuedPackets(const PacketVisitor& visit) const
{
    for (uint32_t index = m_outstanding.Begin(); index != m_outstanding.End(); ++index)
    {
        if (const OutstandingPacket& outstanding = m_outstanding[index]; !outstanding.dropped)
        {
            visit(m_user, m_direction, outstanding.packet);
        }
    }
}

Nanoseconds UdpFlow::GetOldestArrival() const
{
    return m_outstanding.Empty() ? NowNs() : m_outstanding.Front().packet.time;
}

void UdpFlow::SendDuePackets()
{
    for (; m_next.time <= NowNs(); m_next = m_source->Next())
    {
        Send(m_next);
    }
    if (m_next.time < kNever)
    {
        m_event = ns3::Simulator::Schedule(ns3::NanoSeconds(m_next.time - NowNs()),
                                           &UdpFlow::SendDuePackets, this);
    }
}

/// Keeps half a queue outstanding, which covers the report, grant and HARQ delays at the peak rate.
/// After 100 ms without a send it sends one packet, in case a handover has lost the others.
void UdpFlow::RefillBuffer(uint32_t packetBytes)
{
    const uint32_t window = m_queueBytes / 2 / packetBytes + 1;
    while (m_outstanding.Size() < window ||
           NowNs() - m_outstanding[m_outstanding.End() - 1].packet.time > 100 * kMillisecond)
    {
        Send({NowNs(), packetBytes});
    }
    m_event =
        ns3::Simulator::Schedule(ns3::MilliSeconds(1), &UdpFlow::RefillBuffer, this, packetBytes);
}

/// RLC delivers in order, so whatever was sent before a packet that arrives has been lost.
void UdpFlow::Receive(ns3::Ptr<ns3::Socket> socket)
{
    while (const ns3::Ptr<ns3::Packet> packet = socket->Recv())
    {
        if (const std::optional<uint32_t> sequence = FindSequenceNumber(*packet))
        {
            while (m_outstanding.Begin() != *sequence)
            {
                OutstandingPacket lost = m_outstanding.Pop();
                Drop(lost, PacketOutcome::HarqFailure);
            }
            m_stats.RecordDelivered(m_deployment.GetServingCell(m_user), m_slice, m_user,
                                    m_outstanding.Pop().packet, NowNs(), m_direction);
        }
    }
}

void UdpFlow::HandleRlcDrop(ns3::Ptr<const ns3::Packet> packet)
{
    if (const std::optional<uint32_t> sequence = FindSequenceNumber(*packet))
    {
        Drop(m_outstanding[*sequence], PacketOutcome::QueueFull);
    }
}

std::optional<uint32_t> UdpFlow::FindSequenceNumber(const ns3::Packet& packet) const
{
    ns3::FlowIdTag tag;
    const bool isOutstanding = packet.FindFirstMatchingByteTag(tag) &&
                               tag.GetFlowId() - m_outstanding.Begin() < m_outstanding.Size() &&
                               !m_outstanding[tag.GetFlowId()].dropped;
    return isOutstanding ? std::optional(tag.GetFlowId()) : std::nullopt;
}

void UdpFlow::Drop(OutstandingPacket& outstanding, PacketOutcome reason)
{
    if (!std::exchange(outstanding.dropped, true))
    {
        m_stats.RecordDropped(m_deployment.GetServingCell(m_user), m_slice, m_user,
                              outstanding.packet, m_direction, reason);
    }
}

} // namespace slicecosim
