#include "ran/ran.h"

namespace slicecosim
{
namespace
{

/// Replaces any back end while a scenario is described. It accepts every call and simulates
/// nothing.
class DryRunRan : public Ran
{
  public:
    explicit DryRunRan(const NetworkSpec& network) : Ran(network)
    {
        if (CarriesPackets() && network.mobility.make)
        {
            // Creating one model validates the `mobility.` attributes.
            network.mobility.make(ns3::Rectangle(0, 100, 0, 100), FastRandom());
        }
    }

    /// Creates the nodes on first use, because few scenarios need them.
    const Deployment& GetDeployment() const override
    {
        if (!CarriesPackets())
        {
            return Ran::GetDeployment();
        }
        if (!m_nodes)
        {
            RandomStreams streams(0, /*isDryRun=*/true);
            m_nodes = std::make_unique<Deployment>(m_network, streams);
        }
        return *m_nodes;
    }

  private:
    void SetTraffic(uint32_t, Direction, const Traffic*, double, FastRandom) override
    {
    }

    void InjectPacket(uint32_t, Direction, const Arrival&) override
    {
    }

    void UpdateStats() override
    {
    }

    mutable std::unique_ptr<Deployment> m_nodes;
};

} // namespace

ns3::Ptr<Ran> MakeRan(const NetworkSpec& network, RandomStreams& streams)
{
    if (streams.IsDryRun())
    {
        return ns3::CreateObject<DryRunRan>(network);
    }
    const ns3::Ptr<Ran> ran = network.GetBackend().CreateRan(network, streams);
    ran->StartTraces();
    return ran;
}

} // namespace slicecosim
