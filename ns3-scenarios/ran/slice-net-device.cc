#include "ran/slice-net-device.h"

#include <ns3/boolean.h>
#include <ns3/error-model.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4.h>
#include <ns3/queue.h>
#include <ns3/simple-channel.h>
#include <ns3/simple-net-device.h>
#include <ns3/trace-helper.h>

namespace slicecosim
{

/// ns-3's simple device keeps the addresses and callbacks; the Ran replaces its queue and channel.
class SliceLinks::Device : public ns3::SimpleNetDevice
{
  public:
    Device(SliceLinks& links, uint32_t user, Direction direction)
        : m_links(links),
          m_user(user),
          m_direction(direction)
    {
    }

    bool SendFrom(ns3::Ptr<ns3::Packet> packet,
                  const ns3::Address& /*source*/,
                  const ns3::Address& /*destination*/,
                  uint16_t protocol) override
    {
        if (packet->GetSize() > std::min<uint32_t>(GetMtu(), kMaxPacketBytes))
        {
            return false;
        }
        Record(packet);
        const uint32_t token = m_links.m_lastToken = m_links.m_lastToken % UINT32_MAX + 1;
        m_links.m_inFlight[token] = {packet->Copy(), protocol, peer};
        m_links.m_ran->Send(m_user, m_direction, std::max(packet->GetSize(), kMinPacketBytes),
                            token);
        return true;
    }

    void DeliverPacket(const ns3::Ptr<ns3::Packet>& packet, uint16_t protocol)
    {
        Record(packet);
        Receive(packet, protocol, ns3::Mac48Address::ConvertFrom(GetAddress()),
                ns3::Mac48Address::ConvertFrom(peer->GetAddress()));
    }

    Device* peer = nullptr;
    ns3::Ptr<ns3::PcapFileWrapper> pcap;

  private:
    void Record(const ns3::Ptr<ns3::Packet>& packet) const
    {
        if (pcap)
        {
            pcap->Write(ns3::Simulator::Now(), packet);
        }
    }

    SliceLinks& m_links;
    uint32_t m_user;
    Direction m_direction;
};

SliceLinks::SliceLinks(const ns3::Ptr<Ran>& ran) : m_ran(ran)
{
    m_ran->SetDepartureCallback(
        [this](uint32_t token, Nanoseconds time) { NotifyDeparture(token, time); });
}

ns3::NetDeviceContainer SliceLinks::Install(const ns3::Ptr<ns3::Node>& gateway, uint32_t user)
{
    const std::array nodes{gateway, m_ran->GetDeployment().GetUserNodes().Get(user)};
    const auto channel = ns3::CreateObject<ns3::SimpleChannel>(); // for routing to find the peer
    std::array<ns3::Ptr<Device>, 2> devices;
    for (const Direction direction : kDirections)
    {
        const auto device = devices[direction] = ns3::CreateObject<Device>(*this, user, direction);
        device->SetAttribute("PointToPointMode", ns3::BooleanValue(true));
        device->SetAddress(ns3::Mac48Address::Allocate());
        device->SetMtu(1500);
        device->SetChannel(channel);
        nodes[direction]->AddDevice(device);
        if (!nodes[direction]->GetObject<ns3::Ipv4>())
        {
            ns3::InternetStackHelper().Install(nodes[direction]);
        }
    }
    devices[Downlink]->peer = ns3::PeekPointer(devices[Uplink]);
    devices[Uplink]->peer = ns3::PeekPointer(devices[Downlink]);
    return {ns3::NetDeviceContainer(devices[Downlink]), ns3::NetDeviceContainer(devices[Uplink])};
}

void SliceLinks::EnablePcap(const ns3::Ptr<ns3::NetDevice>& device, const std::string& path)
{
    // Its name differs among the versions of ns-3.
    constexpr auto kRawIp = static_cast<ns3::PcapHelper::DataLinkType>(101);
    dynamic_cast<Device&>(*device).pcap = ns3::PcapHelper().CreateFile(path, std::ios::out, kRawIp);
}

void SliceLinks::NotifyDeparture(uint32_t token, Nanoseconds time)
{
    const InFlightPacket inFlight = m_inFlight.extract(token).mapped();
    if (time != kNever)
    {
        ns3::Simulator::ScheduleWithContext(
            inFlight.receiver->GetNode()->GetId(), ns3::NanoSeconds(time - NowNs()),
            &Device::DeliverPacket, inFlight.receiver, inFlight.packet, inFlight.protocol);
    }
}

} // namespace slicecosim
