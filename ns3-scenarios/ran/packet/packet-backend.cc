#include "ran/packet/packet-ran.h"

namespace slicecosim
{
namespace
{

struct PacketBackend : RanBackend
{
    explicit PacketBackend(Settings& /*settings*/)
    {
    }

    bool CarriesPackets() const override
    {
        return true;
    }

    ns3::Ptr<Ran> CreateRan(const NetworkSpec& network, RandomStreams& streams) const override
    {
        return ns3::CreateObject<PacketRan>(network, streams);
    }

    bool Supports(const NetworkSpec& /*network*/, RanFeature /*feature*/) const override
    {
        return true;
    }

    uint32_t CheckLimits(const NetworkSpec& network) const override
    {
        return Deployment::CheckLimits(network);
    }
};

const BackendRegistration<PacketBackend> kRegistration("packet",
                                                       "every packet, slot and PRB of an NR MAC");

} // namespace
} // namespace slicecosim
