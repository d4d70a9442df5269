// A scenario with stock ns-3 modules and no RAN: slicecosim scenario=examples/router
// The agent sizes a router's buffer during a TCP download. The episode terminates with the
// download.
#include "bridge/registry.h"

#include <ns3/applications-module.h>
#include <ns3/internet-module.h>
#include <ns3/point-to-point-module.h>
#include <ns3/string.h>
#include <ns3/traffic-control-module.h>
#include <ns3/uinteger.h>

namespace
{

using namespace ns3;

class Router : public slicecosim::Scenario
{
  public:
    struct Config : slicecosim::Contract
    {
        explicit Config(slicecosim::Settings& settings)
            : fileBytes(1000 * settings.Count(
                                   "file_kb", 300, {1, 1e6}, "kB", "Size of the downloaded file"))
        {
            DeclareLength(settings, 500, 0);
            stepTime = 20 * slicecosim::kMillisecond;
            observations = slicecosim::Space::Box({2}, 0, 1).WithNames({"buffer_fill", "progress"});
            // The buffer's size in packets.
            actions = slicecosim::Space::Discrete(6).WithNames({"2", "4", "8", "16", "32", "64"});
        }

        uint32_t fileBytes;
    };

    // The bridge has set ns-3's run number to the episode's seed.
    Router(const Config& config, slicecosim::RandomStreams& /*streams*/) : m_config(config)
    {
        NodeContainer nodes;
        nodes.Create(2);
        PointToPointHelper link;
        link.SetDeviceAttribute("DataRate", StringValue("2Mbps"));
        const double delayMs = CreateObject<UniformRandomVariable>()->GetValue(5, 25);
        link.SetChannelAttribute("Delay", TimeValue(Seconds(delayMs / 1000)));
        link.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue("1p"));
        const NetDeviceContainer devices = link.Install(nodes);
        InternetStackHelper().Install(nodes);
        TrafficControlHelper control;
        control.SetRootQueueDisc("ns3::FifoQueueDisc");
        m_buffer = control.Install(devices.Get(0)).Get(0);
        const auto addresses = Ipv4AddressHelper("10.0.0.0", "255.255.255.0").Assign(devices);
        const InetSocketAddress target(addresses.GetAddress(1), 80);
        BulkSendHelper sender("ns3::TcpSocketFactory", target);
        sender.SetAttribute("MaxBytes", UintegerValue(config.fileBytes));
        sender.Install(nodes.Get(0));
        m_sink = DynamicCast<PacketSink>(
            PacketSinkHelper("ns3::TcpSocketFactory", target).Install(nodes.Get(1)).Get(0));
    }

    void Act(double* action) override
    {
        // ns-3 rejects a maximum size below the current queue length.
        const uint32_t packets = std::max(2U << static_cast<int>(*action), m_buffer->GetNPackets());
        if (m_buffer->IsInitialized())
        {
            m_buffer->SetMaxSize(QueueSize(QueueSizeUnit::PACKETS, packets));
        }
    }

    void Observe(slicecosim::Outcome& outcome) override
    {
        const double received = static_cast<double>(m_sink->GetTotalRx());
        const double mbps = 8e-6 * (received - std::exchange(m_received, received)) /
                            slicecosim::ToSeconds(m_config.stepTime);
        const double fill = m_buffer->GetNPackets() / 64.0;
        m_kpis.Record(m_goodput, mbps);
        outcome.observation[0] = static_cast<float>(fill);
        outcome.observation[1] = static_cast<float>(received / m_config.fileBytes);
        outcome.reward = mbps / 2 - fill - 1;
        outcome.terminated = received >= m_config.fileBytes;
    }

  private:
    const Config& m_config;
    Ptr<QueueDisc> m_buffer;
    Ptr<PacketSink> m_sink;
    double m_received = 0;
    slicecosim::Kpi m_goodput =
        m_kpis.Add({"goodput_mbps", "Mb/s", "Rate at which the receiver reads the file",
                    slicecosim::kNonNegative, slicecosim::Objective::Maximize});
};

const slicecosim::Registration<Router> kRegistration("router", "A router's buffer under TCP");

} // namespace
