#include "bridge/registry.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/slice-net-device.h"

#include <ns3/applications-module.h>
#include <ns3/config.h>
#include <ns3/flow-monitor-helper.h>
#include <ns3/internet-module.h>

namespace slicecosim
{
namespace
{

/// An ns-3 TCP download over a slice whose max ratio is the action.
class Tcp : public Scenario
{
  public:
    struct Config : Contract
    {
        explicit Config(Settings& settings)
            : pcap(settings.Text("pcap", "", "", "Path of the pcap output file"))
        {
            DeclareLength(settings, 50, 0.4);
            stepTime = 100 * kMillisecond;
            network.radio.tddPattern = "";
            DeclareRadio(settings, network);
            network.fixedSinrDb = {20, 20};
            network.carriers.push_back(DeclareCarrier(settings, "link", 3.5, 20, network));
            network.cells.emplace_back();
            network.slices.push_back({"tcp", 300'000, kNever, {true, true}});
            network.users.emplace_back();
            observations = Space::Box({1}, 0, 1);
            actions = Space::Discrete(101);
        }

        std::string pcap;
        NetworkSpec network;
    };

    Tcp(const Config& config, RandomStreams& streams)
        : m_ran(MakeRan(config.network, streams)),
          m_links(m_ran)
    {
        using namespace ns3;
        ns3::Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
        ns3::Config::SetDefault("ns3::TcpSocket::RcvBufSize", UintegerValue(1 << 20));
        ns3::Config::SetDefault("ns3::TcpSocket::SndBufSize", UintegerValue(1 << 20));
        const auto server = CreateObject<Node>();
        const auto ueNode = m_ran->GetDeployment().GetUserNodes().Get(0);
        const NetDeviceContainer devices = m_links.Install(server, 0);
        const auto addresses = Ipv4AddressHelper("192.168.0.0", "255.255.255.0").Assign(devices);
        const InetSocketAddress target(addresses.GetAddress(1), 80);
        BulkSendHelper("ns3::TcpSocketFactory", target).Install(server);
        m_sink = DynamicCast<PacketSink>(
            PacketSinkHelper("ns3::TcpSocketFactory", target).Install(ueNode).Get(0));
        m_monitor = m_monitorHelper.Install(NodeContainer(server, ueNode));
        if (!config.pcap.empty())
        {
            SliceLinks::EnablePcap(devices.Get(1), config.pcap);
        }
    }

    void Act(double* action) override
    {
        m_ran->SetPolicy(0, {{0, 0, *action}});
    }

    void Observe(Outcome& outcome) override
    {
        const uint64_t bytes = m_sink->GetTotalRx();
        m_kpis.Record(m_goodput, 8e-5 * static_cast<double>(bytes - std::exchange(m_bytes, bytes)));
        m_ran->Collect([&](const Usage& usage) { m_delivered += usage.At(0, 0).deliveredPackets; });
        outcome.observation[0] = 0;
    }

    void Summarize(Summary& summary) const override
    {
        double monitored = 0;
        for (const auto& [flow, statistics] : m_monitor->GetFlowStats())
        {
            monitored += statistics.rxPackets;
        }
        summary.arrays["packets"] = {m_delivered, monitored};
    }

  private:
    ns3::Ptr<Ran> m_ran;
    SliceLinks m_links;
    ns3::Ptr<ns3::PacketSink> m_sink;
    ns3::FlowMonitorHelper m_monitorHelper;
    ns3::Ptr<ns3::FlowMonitor> m_monitor;
    uint64_t m_bytes = 0;
    double m_delivered = 0;
    Kpi m_goodput = m_kpis.Add({"goodput_mbps", "Mb/s", "Goodput of the TCP receiver"});
};

const Registration<Tcp> kRegistration("tcp", "For tests of the NetDevice");

} // namespace
} // namespace slicecosim
