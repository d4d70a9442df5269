#pragma once

#include "ran/channel/deployment.h"

#include <ns3/propagation-loss-model.h>

#include <unordered_map>

namespace slicecosim
{

/// Supplies ns-3's spectrum channels with the gains and fading of a Deployment.
class DeploymentLoss : public ns3::PropagationLossModel
{
  public:
    static ns3::TypeId GetTypeId();

    /// With `appliesUplinkPower`, the uplink gain includes the UE's power per PRB in mW.
    void Bind(const Deployment& deployment, bool appliesUplinkPower);

  private:
    struct Endpoint
    {
        bool isCell;
        uint32_t index;
    };

    double DoCalcRxPower(double txPowerDbm,
                         ns3::Ptr<ns3::MobilityModel> sender,
                         ns3::Ptr<ns3::MobilityModel> receiver) const override;
    int64_t DoAssignStreams(int64_t stream) override;

    bool m_appliesUplinkPower = false;
    const Deployment* m_deployment = nullptr;
    std::unordered_map<const ns3::MobilityModel*, Endpoint> m_endpoints;
};

} // namespace slicecosim
