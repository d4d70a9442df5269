#pragma once

#include "ran/lte/slice-mac-scheduler.h"

#include <ns3/epc-helper.h>
#include <ns3/ipv4-interface-container.h>
#include <ns3/lte-enb-net-device.h>
#include <ns3/lte-enb-rrc.h>
#include <ns3/lte-helper.h>
#include <ns3/lte-ue-net-device.h>

namespace slicecosim
{

/// ns-3's LTE and EPC on the nodes and channels of a Deployment, with a server behind the gateway.
class LteStack
{
  public:
    LteStack(const NetworkSpec& network, const Deployment& deployment, RandomStreams& streams);

    SliceMacScheduler& GetScheduler(uint32_t cell) const;
    uint32_t GetUser(uint32_t cell, uint16_t rnti) const;

    /// Runs ns-3 until every user has its bearer.
    void AttachUsers();
    /// Starts an X2 handover to the Deployment's serving cell, if it differs and the UE is
    /// connected.
    void SynchronizeServingCell(uint32_t user);

    /// Returns the user's transmitting RLC entity, or null during a handover.
    ns3::Ptr<ns3::Object> GetRlc(uint32_t user, Direction direction) const;
    ns3::Ptr<ns3::LteUeRrc> GetUeRrc(uint32_t user) const;
    ns3::Ptr<ns3::Node> GetSenderNode(uint32_t user, Direction direction) const;
    ns3::Ipv4Address GetReceiverAddress(uint32_t user, Direction direction) const;

  private:
    void InstallServer();
    void InstallCells();
    void InstallUsers();
    /// Returns null unless the UE is connected and not in a handover.
    ns3::Ptr<ns3::UeManager> GetUeManager(uint32_t user) const;

    const NetworkSpec& m_network;
    const Deployment& m_deployment;
    ns3::Ptr<ns3::LteHelper> m_lte;
    ns3::Ptr<ns3::EpcHelper> m_epc;
    ns3::Ptr<ns3::Node> m_server;
    ns3::Ipv4Address m_serverAddress;
    ns3::NetDeviceContainer m_enbs;
    ns3::NetDeviceContainer m_ues;
    ns3::Ipv4InterfaceContainer m_ueAddresses;
};

} // namespace slicecosim
