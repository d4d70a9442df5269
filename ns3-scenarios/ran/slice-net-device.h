#pragma once

#include "ran/ran.h"

#include <ns3/net-device-container.h>
#include <ns3/packet.h>

#include <unordered_map>

namespace slicecosim
{

/// Point-to-point links over a Ran, for ns-3's IP stack, applications, FlowMonitor and pcap. Their
/// packets use the same queues and counters as the user's other traffic. Create at most one per
/// Ran.
class SliceLinks
{
  public:
    explicit SliceLinks(const ns3::Ptr<Ran>& ran);
    SliceLinks(const SliceLinks&) = delete;
    SliceLinks& operator=(const SliceLinks&) = delete;

    /// Adds a NetDevice to `gateway` and one to the user's node, and returns them in that order.
    /// Either node gets an IP stack if it has none. The user's slice must carry both directions.
    /// \throws BadInput if the back end has no nodes.
    ns3::NetDeviceContainer Install(const ns3::Ptr<ns3::Node>& gateway, uint32_t user);

    /// Writes the IP packets that `device`, a result of Install, sends and receives to the pcap
    /// file `path`.
    static void EnablePcap(const ns3::Ptr<ns3::NetDevice>& device, const std::string& path);

  private:
    class Device;

    struct InFlightPacket
    {
        ns3::Ptr<ns3::Packet> packet;
        uint16_t protocol;
        Device* receiver;
    };

    void NotifyDeparture(uint32_t token, Nanoseconds time);

    ns3::Ptr<Ran> m_ran;
    std::unordered_map<uint32_t, InFlightPacket> m_inFlight;
    uint32_t m_lastToken = 0;
};

} // namespace slicecosim
