#include "ran/flow/flow-ran.h"
#include "ran/flow/layout-flow-ran.h"

namespace slicecosim
{
namespace
{

struct FlowBackend : RanBackend
{
    explicit FlowBackend(Settings& /*settings*/)
    {
    }

    bool CarriesPackets() const override
    {
        return false;
    }

    ns3::Ptr<Ran> CreateRan(const NetworkSpec& network, RandomStreams& streams) const override
    {
        if (network.flowUsesLayout)
        {
            return ns3::CreateObject<LayoutFlowRan>(network, streams);
        }
        return ns3::CreateObject<FlowRan>(network);
    }

    bool Supports(const NetworkSpec& network, RanFeature feature) const override
    {
        return network.flowUsesLayout && feature != RanFeature::Schedulers &&
               feature != RanFeature::SlotTrace;
    }

    uint32_t CheckLimits(const NetworkSpec& network) const override
    {
        if (network.flowUsesLayout)
        {
            return Deployment::CheckLimits(network);
        }
        return static_cast<uint32_t>(4'000'000 / (network.users.size() + network.cells.size()));
    }
};

const BackendRegistration<FlowBackend> kRegistration("flow",
                                                     "rates and capacities, without packets");

} // namespace
} // namespace slicecosim
