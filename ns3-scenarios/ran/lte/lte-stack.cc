#include "ran/lte/lte-stack.h"

#include "core/bad-input.h"
#include "ran/lte/deployment-loss.h"

#include <ns3/component-carrier-enb.h>
#include <ns3/config.h>
#include <ns3/double.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/lte-enb-phy.h>
#include <ns3/lte-enb-rrc.h>
#include <ns3/lte-radio-bearer-info.h>
#include <ns3/lte-rlc.h>
#include <ns3/lte-ue-rrc.h>
#include <ns3/object-map.h>
#include <ns3/point-to-point-epc-helper.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/string.h>
#include <ns3/uinteger.h>

namespace slicecosim
{
namespace
{

constexpr const char* kCoreLinkRate = "1000Gbps";
constexpr const char* kCoreLinkMtu = "30000";

/// The core adds no delay and loses nothing, and control channels never fail, as at `packet`.
void SetDefaults(const RadioSpec& radio)
{
    const auto formatValue = [](double value) { return std::to_string(value); };
    const std::vector<std::pair<std::string, std::string>> defaults{
        {"DropTailQueue<Packet>::MaxSize", "1000000p"},
        {"NoBackhaulEpcHelper::S5LinkDataRate", kCoreLinkRate},
        {"NoBackhaulEpcHelper::S5LinkMtu", kCoreLinkMtu},
        {"NoBackhaulEpcHelper::X2LinkMtu", kCoreLinkMtu},
        {"PointToPointEpcHelper::S1uLinkDataRate", kCoreLinkRate},
        {"PointToPointEpcHelper::S1uLinkMtu", kCoreLinkMtu},
        {"LteSpectrumPhy::CtrlErrorModelEnabled", "false"},
        {"LteUePhy::EnableRlfDetection", "false"},
        {"LteEnbRrc::SrsPeriodicity", "320"},
        {"LteEnbRrc::RsrpFilterCoefficient", "31"}, // 200 ms, as ns-3 filters every subframe
        {"LteRlcUm::ReorderingTimer", "30ms"},      // past the last HARQ retransmission
        {"LteUePhy::DownlinkCqiPeriodicity", std::to_string(radio.cqiPeriod) + "ns"},
        {"LteUePhy::NoiseFigure", formatValue(radio.noiseFigureDb[Downlink])},
        {"LteEnbPhy::NoiseFigure", formatValue(radio.noiseFigureDb[Uplink])},
        {"LteUePhy::TxPower", formatValue(radio.userPowerDbm)},
        {"LteUePowerControl::Pcmax", formatValue(radio.userPowerDbm)},
        {"LteUePowerControl::ClosedLoop", "false"},
        {"LteUePowerControl::Alpha", formatValue(radio.pathLossCompensation)},
        {"LteUePowerControl::PoNominalPusch", std::to_string(std::lround(radio.targetPowerDbm))}};
    for (const auto& [name, value] : defaults)
    {
        ns3::Config::SetDefault("ns3::" + name, ns3::StringValue(value));
    }
    // Only later versions of ns-3 discard packets by their age.
    ns3::Config::SetDefaultFailSafe("ns3::LteRlcUm::EnablePdcpDiscarding",
                                    ns3::StringValue("false"));
}

ns3::Ptr<ns3::Ipv4StaticRouting> GetStaticRouting(const ns3::Ptr<ns3::Node>& node)
{
    return ns3::Ipv4StaticRoutingHelper().GetStaticRouting(node->GetObject<ns3::Ipv4>());
}

ns3::Ptr<ns3::LteEnbNetDevice> GetEnbDevice(const ns3::NetDeviceContainer& devices, uint32_t cell)
{
    return ns3::DynamicCast<ns3::LteEnbNetDevice>(devices.Get(cell));
}

} // namespace

LteStack::LteStack(const NetworkSpec& network, const Deployment& deployment, RandomStreams& streams)
    : m_network(network),
      m_deployment(deployment)
{
    RadioSpec radio = network.radio;
    if (network.fixedSinrDb) // a UE transmits 1 mW on each PRB, and DeploymentLoss scales that
    {
        radio.targetPowerDbm = radio.pathLossCompensation = 0;
        radio.userPowerDbm = 30;
    }
    SetDefaults(radio);
    m_lte = ns3::CreateObject<ns3::LteHelper>();
    m_epc = ns3::CreateObject<ns3::PointToPointEpcHelper>();
    m_lte->SetEpcHelper(m_epc);
    m_lte->SetSchedulerType(SliceMacScheduler::GetTypeId().GetName());
    m_lte->SetPathlossModelType(DeploymentLoss::GetTypeId());
    m_lte->Initialize();
    for (const auto& channel :
         {m_lte->GetDownlinkSpectrumChannel(), m_lte->GetUplinkSpectrumChannel()})
    {
        ns3::DynamicCast<DeploymentLoss>(channel->GetPropagationLossModel())
            ->Bind(deployment, network.fixedSinrDb.has_value());
    }
    InstallServer();
    InstallCells();
    InstallUsers();
    streams.Assign([&](int64_t first) { return m_lte->AssignStreams({m_enbs, m_ues}, first); });
}

void LteStack::InstallServer()
{
    m_server = ns3::CreateObject<ns3::Node>();
    ns3::InternetStackHelper().Install(m_server);
    ns3::PointToPointHelper coreLink;
    coreLink.SetDeviceAttribute("DataRate", ns3::StringValue(kCoreLinkRate));
    coreLink.SetDeviceAttribute("Mtu", ns3::StringValue(kCoreLinkMtu));
    m_serverAddress = ns3::Ipv4AddressHelper("1.0.0.0", "255.0.0.0")
                          .Assign(coreLink.Install(m_epc->GetPgwNode(), m_server))
                          .GetAddress(1);
    GetStaticRouting(m_server)->AddNetworkRouteTo("7.0.0.0", "255.0.0.0", 1);
}

void LteStack::InstallCells()
{
    for (uint32_t cell = 0; cell < m_network.cells.size(); ++cell)
    {
        // The EARFCN only distinguishes the carriers; the Deployment applies their frequencies.
        const uint32_t channel = 100 + 300 * m_network.cells[cell].carrier;
        m_lte->SetEnbDeviceAttribute("DlEarfcn", ns3::UintegerValue(channel));
        m_lte->SetEnbDeviceAttribute("UlEarfcn", ns3::UintegerValue(18'000 + channel));
        m_lte->SetEnbDeviceAttribute("DlBandwidth",
                                     ns3::UintegerValue(m_network.GetPrbCount(cell)));
        m_lte->SetEnbDeviceAttribute("UlBandwidth",
                                     ns3::UintegerValue(m_network.GetPrbCount(cell)));
        ns3::Config::SetDefault("ns3::LteEnbPhy::TxPower",
                                ns3::DoubleValue(m_network.cells[cell].powerDbm));
        m_enbs.Add(m_lte->InstallEnbDevice(m_deployment.GetCellNodes().Get(cell)));
    }
    if (m_network.mobility.hasHandovers)
    {
        m_lte->AddX2Interface(m_deployment.GetCellNodes());
    }
}

void LteStack::InstallUsers()
{
    const ns3::NodeContainer& nodes = m_deployment.GetUserNodes();
    m_ues = m_lte->InstallUeDevice(nodes);
    ns3::InternetStackHelper().Install(nodes);
    m_ueAddresses = m_epc->AssignUeIpv4Address(m_ues);
    for (uint32_t user = 0; user < nodes.GetN(); ++user)
    {
        GetStaticRouting(nodes.Get(user))->SetDefaultRoute(m_epc->GetUeDefaultGatewayAddress(), 1);
    }
}

SliceMacScheduler& LteStack::GetScheduler(uint32_t cell) const
{
    const auto carrier = GetEnbDevice(m_enbs, cell)->GetCcMap().at(0);
    return dynamic_cast<SliceMacScheduler&>(
        *ns3::DynamicCast<ns3::ComponentCarrierEnb>(carrier)->GetFfMacScheduler());
}

/// The helper numbers subscribers and cells from 1, in the order of their installation.
uint32_t LteStack::GetUser(uint32_t cell, uint16_t rnti) const
{
    return GetEnbDevice(m_enbs, cell)->GetRrc()->GetUeManager(rnti)->GetImsi() - 1;
}

void LteStack::AttachUsers()
{
    for (uint32_t user = 0; user < m_ues.GetN(); ++user)
    {
        m_lte->Attach(m_ues.Get(user), m_enbs.Get(m_deployment.GetServingCell(user)));
    }
    for (uint32_t user = 0; user < m_ues.GetN();)
    {
        if (GetRlc(user, Downlink) && GetRlc(user, Uplink))
        {
            ++user;
        }
        else if (NowNs() < 5 * kSecond)
        {
            ns3::Simulator::Stop(ns3::MilliSeconds(50));
            ns3::Simulator::Run();
        }
        else
        {
            throw BadInput("fidelity=lte: a user could not attach within 5 s");
        }
    }
}

void LteStack::SynchronizeServingCell(uint32_t user)
{
    const uint32_t cell = GetUeRrc(user)->GetCellId() - 1;
    if (cell != m_deployment.GetServingCell(user) && GetUeManager(user))
    {
        GetEnbDevice(m_enbs, cell)
            ->GetRrc()
            ->SendHandoverRequest(GetUeRrc(user)->GetRnti(), m_deployment.GetServingCell(user) + 1);
    }
}

ns3::Ptr<ns3::UeManager> LteStack::GetUeManager(uint32_t user) const
{
    const auto rrc = GetUeRrc(user);
    if (rrc->GetState() != ns3::LteUeRrc::CONNECTED_NORMALLY)
    {
        return nullptr;
    }
    const auto cell = GetEnbDevice(m_enbs, rrc->GetCellId() - 1)->GetRrc();
    const auto context =
        cell->HasUeManager(rrc->GetRnti()) ? cell->GetUeManager(rrc->GetRnti()) : nullptr;
    return context && context->GetState() == ns3::UeManager::CONNECTED_NORMALLY ? context : nullptr;
}

ns3::Ptr<ns3::Object> LteStack::GetRlc(uint32_t user, Direction direction) const
{
    const ns3::Ptr<ns3::Object> context = GetUeManager(user);
    if (!context)
    {
        return nullptr;
    }
    ns3::ObjectMapValue bearers;
    const ns3::Ptr<ns3::Object> rrc = GetUeRrc(user);
    (direction == Downlink ? context : rrc)->GetAttribute("DataRadioBearerMap", bearers);
    if (bearers.GetN() == 0)
    {
        return nullptr;
    }
    return ns3::DynamicCast<ns3::LteDataRadioBearerInfo>(bearers.Begin()->second)->m_rlc;
}

ns3::Ptr<ns3::LteUeRrc> LteStack::GetUeRrc(uint32_t user) const
{
    return ns3::DynamicCast<ns3::LteUeNetDevice>(m_ues.Get(user))->GetRrc();
}

ns3::Ptr<ns3::Node> LteStack::GetSenderNode(uint32_t user, Direction direction) const
{
    return direction == Downlink ? m_server : m_deployment.GetUserNodes().Get(user);
}

ns3::Ipv4Address LteStack::GetReceiverAddress(uint32_t user, Direction direction) const
{
    return direction == Downlink ? m_ueAddresses.GetAddress(user) : m_serverAddress;
}

} // namespace slicecosim
