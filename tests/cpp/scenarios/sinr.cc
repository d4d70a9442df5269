#include "bridge/registry.h"
#include "ran/packet/packet-ran.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "traffic/traffic-settings.h"

#include <ns3/boolean.h>

namespace slicecosim
{
namespace
{

/// One saturated user in each cell, so that every neighbour interferes on every PRB. It reports the
/// SINR of their blocks, and each link's loss from independent ns-3 models.
class Sinr : public Scenario
{
  public:
    struct Config : Contract
    {
        explicit Config(Settings& settings)
        {
            DeclareLength(settings, 1, 0);
            stepTime = kMillisecond;
            DeclareRadio(settings, network);
            network.association = Association::OwnCell;
            DeclareLayout(settings, network, 7, {200, 46, 3.5, 20});
            traffic = DeclareTraffic(settings, "all", "full_buffer", 1000, true).front();
            AddSlice(network, {"all", 100'000, kNever, {true, true}}, network.cells.size());
            observations = Space::Box({1}, 0, 1);
            actions = Space::Discrete(1);
        }

        NetworkSpec network;
        std::shared_ptr<const Traffic> traffic;
    };

    Sinr(const Config& config, RandomStreams& streams) : m_ran(MakeRan(config.network, streams))
    {
        m_ran->TraceConnectWithoutContext("Transmission",
                                          ns3::MakeCallback(&Sinr::RecordTransmission, this));
        for (uint32_t user = 0; user < config.network.users.size(); ++user)
        {
            for (const Direction direction : kDirections)
            {
                m_ran->Offer(user, direction, *config.traffic, 1, FastRandom());
            }
        }
    }

    void Act(double* /*action*/) override
    {
    }

    void Observe(Outcome& outcome) override
    {
        outcome.observation[0] = 0;
    }

    void Summarize(Summary& summary) const override
    {
        summary.arrays["downlink"] = m_sinrs[Downlink];
        summary.arrays["uplink"] = m_sinrs[Uplink];
        const NetworkSpec& network = m_ran->GetNetwork();
        for (uint32_t user = 0; user < network.users.size(); ++user)
        {
            for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
            {
                summary.arrays["gain_db"].push_back(ComputeReferenceGainDb(user, cell));
                summary.arrays["is_small"].push_back(network.cells[cell].tier == Tier::Small);
            }
        }
    }

  private:
    void RecordTransmission(uint32_t /*cell*/,
                            Direction direction,
                            const Transmission& transmission)
    {
        m_sinrs[direction].push_back(transmission.sinr);
    }

    double ComputeReferenceGainDb(uint32_t user, uint32_t cell) const
    {
        using namespace ns3;
        const Deployment& deployment = m_ran->GetDeployment();
        const bool small = m_ran->GetNetwork().cells[cell].tier == Tier::Small;
        const auto loss = ObjectFactory(small ? "ns3::ThreeGppUmiStreetCanyonPropagationLossModel"
                                              : "ns3::ThreeGppUmaPropagationLossModel",
                                        "ShadowingEnabled", BooleanValue(false))
                              .Create<ThreeGppPropagationLossModel>();
        loss->SetFrequency(3.5e9);
        loss->SetChannelConditionModel(ObjectFactory(deployment.HasLineOfSight(user, cell)
                                                         ? "ns3::AlwaysLosChannelConditionModel"
                                                         : "ns3::NeverLosChannelConditionModel")
                                           .Create<ChannelConditionModel>());
        return loss->CalcRxPower(0, deployment.GetCellNodes().Get(cell)->GetObject<MobilityModel>(),
                                 deployment.GetUserNodes().Get(user)->GetObject<MobilityModel>());
    }

    ns3::Ptr<Ran> m_ran;
    std::array<std::vector<double>, 2> m_sinrs;
};

const Registration<Sinr> kRegistration("sinr", "For tests of the radio channel");

} // namespace
} // namespace slicecosim
