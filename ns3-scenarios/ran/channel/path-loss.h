#pragma once

#include "ran/channel/antenna.h"
#include "ran/channel/building.h"

#include <ns3/three-gpp-propagation-loss-model.h>

namespace slicecosim
{

/// TR 38.901 table 7.4.2-1. ns-3's models use the total distance instead of the outdoor distance.
double ComputeLosProbability(ChannelModel channel, double outdoorDistanceM, double userHeightM);

/// The coupling gain of every link: ns-3's TR 38.901 path loss, shadowing, building penetration and
/// the antenna gain. The sectors of a site share the line of sight and the shadowing.
class PathLoss
{
  public:
    struct Site
    {
        uint32_t firstCell;
        uint32_t endCell;
        ns3::Ptr<ns3::ThreeGppPropagationLossModel> model;
    };

    PathLoss(const NetworkSpec& network, RandomStreams& streams);

    const std::vector<Site>& GetSites() const
    {
        return m_sites;
    }

    /// Call it before the first ComputeGains for `user`.
    void SetUser(uint32_t user, const Building& building, FastRandom random);

    /// Sets the linear `gains`, by cell, of the cells of `site`. `movedM` is the distance since the
    /// previous call for this user and site; infinite for a new position.
    void ComputeGains(
        uint32_t user, uint32_t site, const ns3::Vector& position, double movedM, float* gains);

    bool HasLineOfSight(uint32_t user, uint32_t cell) const;

  private:
    struct User
    {
        Building building;
        FastRandom random;
    };

    struct Link
    {
        float shadowing = 0; ///< in standard deviations
        bool hasLineOfSight = false;
    };

    const NetworkSpec& m_network;
    AntennaPattern m_antenna;
    std::vector<Site> m_sites;
    std::vector<User> m_users;
    std::vector<Link> m_links; ///< by user and site
    // The arguments of ns-3's models, which are set for each call.
    ns3::Ptr<ns3::ChannelCondition> m_condition;
    ns3::Ptr<ns3::MobilityModel> m_sitePosition;
    ns3::Ptr<ns3::MobilityModel> m_userPosition;
};

} // namespace slicecosim
