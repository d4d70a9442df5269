#include "ran/lte/lte-ran.h"

#include "ran/lte/udp-flow.h"

#include <ns3/log.h>

NS_LOG_COMPONENT_DEFINE("SlicecosimLteRan");

namespace slicecosim
{
namespace
{

class LteRan : public Ran
{
  public:
    LteRan(const NetworkSpec& network, RandomStreams& streams) : Ran(network)
    {
        m_deployment = std::make_unique<Deployment>(network, streams);
        m_deployment->onHandover = [this](uint32_t user, uint32_t /*from*/) {
            ++m_stats.usage.At(m_deployment->GetServingCell(user), m_network.users[user].slice)
                  .handovers;
        };
        const FastRandom random = streams.Fast();
        m_stack = std::make_unique<LteStack>(network, *m_deployment, streams);
        for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
        {
            m_stack->GetScheduler(cell).Bind(
                {network, *m_deployment, m_policies, m_userWeights, m_stats, cell,
                 [this, cell](uint16_t rnti) { return m_stack->GetUser(cell, rnti); },
                 [this](uint32_t user, Direction direction) {
                     return m_flows[user][direction]->GetOldestArrival();
                 },
                 random.Fork(cell)});
        }
        m_stack->AttachUsers();
        NS_LOG_INFO(network.users.size() << " UEs attached after " << ToSeconds(NowNs()) << " s");
        OpenFlows();
        if (network.mobility.hasHandovers)
        {
            UpdateMobility();
        }
        m_stats.usage.Clear();
        m_collectedAt = m_stats.warmupEnd = m_stats.start = NowNs();
    }

  private:
    void SetTraffic(uint32_t user,
                    Direction direction,
                    const Traffic* traffic,
                    double rateBps,
                    FastRandom random) override
    {
        m_flows[user][direction]->SetTraffic(traffic, rateBps, random);
    }

    void InjectPacket(uint32_t user, Direction direction, const Arrival& packet) override
    {
        m_flows[user][direction]->Send(packet);
    }

    SliceSchedulers& GetSchedulers(uint32_t cell, Direction direction) override
    {
        return m_stack->GetScheduler(cell).GetSchedulers(direction);
    }

    void UpdateStats() override
    {
        VisitQueuedPackets([this, now = NowNs()](uint32_t user, Direction, const Arrival& packet) {
            m_stats.RecordQueued(m_deployment->GetServingCell(user), m_network.users[user].slice,
                                 user, packet, now);
        });
    }

    void VisitQueuedPackets(const PacketVisitor& visit) const override
    {
        ForEachFlow(
            [&](const UdpFlow& flow, uint32_t, Direction) { flow.VisitQueuedPackets(visit); });
    }

    void OpenFlows()
    {
        m_flows.resize(m_network.users.size());
        for (uint32_t user = 0; user < m_flows.size(); ++user)
        {
            const uint32_t slice = m_network.users[user].slice;
            for (const Direction direction : kDirections)
            {
                if (m_network.slices[slice].carries[direction])
                {
                    m_flows[user][direction] =
                        std::make_unique<UdpFlow>(*m_stack, *m_deployment, m_stats, user, slice,
                                                  m_network.slices[slice].queueBytes, direction);
                }
            }
        }
    }

    void UpdateMobility()
    {
        ForEachFlow([&](UdpFlow& flow, uint32_t user, Direction direction) {
            flow.AttachRlc(m_stack->GetRlc(user, direction));
            m_stack->SynchronizeServingCell(user);
        });
        ns3::Simulator::Schedule(ns3::MilliSeconds(2), &LteRan::UpdateMobility, this);
    }

    template <typename Visit>
    void ForEachFlow(Visit visit) const
    {
        for (uint32_t user = 0; user < m_flows.size(); ++user)
        {
            for (const Direction direction : kDirections)
            {
                if (m_flows[user][direction])
                {
                    visit(*m_flows[user][direction], user, direction);
                }
            }
        }
    }

    std::unique_ptr<LteStack> m_stack;
    std::vector<std::array<std::unique_ptr<UdpFlow>, 2>> m_flows; ///< by user and Direction
};

} // namespace

ns3::Ptr<Ran> CreateLteRan(const NetworkSpec& network, RandomStreams& streams)
{
    return ns3::CreateObject<LteRan>(network, streams);
}

} // namespace slicecosim
