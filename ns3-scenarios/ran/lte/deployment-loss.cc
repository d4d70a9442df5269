#include "ran/lte/deployment-loss.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

ns3::TypeId DeploymentLoss::GetTypeId()
{
    static const auto type = ns3::TypeId("slicecosim::DeploymentLoss")
                                 .SetParent<ns3::PropagationLossModel>()
                                 .AddConstructor<DeploymentLoss>();
    return type;
}

void DeploymentLoss::Bind(const Deployment& deployment, bool appliesUplinkPower)
{
    m_appliesUplinkPower = appliesUplinkPower;
    m_deployment = &deployment;
    for (const bool isCell : {true, false})
    {
        const ns3::NodeContainer& nodes =
            isCell ? deployment.GetCellNodes() : deployment.GetUserNodes();
        for (uint32_t index = 0; index < nodes.GetN(); ++index)
        {
            const auto mobility = nodes.Get(index)->GetObject<ns3::MobilityModel>();
            m_endpoints[ns3::PeekPointer(mobility)] = {isCell, index};
        }
    }
}

double DeploymentLoss::DoCalcRxPower(double txPowerDbm,
                                     ns3::Ptr<ns3::MobilityModel> sender,
                                     ns3::Ptr<ns3::MobilityModel> receiver) const
{
    const Endpoint from = m_endpoints.at(ns3::PeekPointer(sender));
    const Endpoint to = m_endpoints.at(ns3::PeekPointer(receiver));
    const uint32_t cell = from.isCell ? from.index : to.index;
    const uint32_t user = from.isCell ? to.index : from.index;
    const float fade =
        cell == m_deployment->GetServingCell(user)
            ? m_deployment->GetFadingGain(user, from.isCell ? Downlink : Uplink, NowNs())
            : 1;
    const float power =
        m_appliesUplinkPower && !from.isCell ? m_deployment->GetUplinkPower(user).perPrb : 1;
    return txPowerDbm + ToDb(m_deployment->GetGain(user, cell) * fade * power);
}

int64_t DeploymentLoss::DoAssignStreams(int64_t /*stream*/)
{
    return 0;
}

} // namespace slicecosim
