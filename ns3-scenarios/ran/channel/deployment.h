#pragma once

#include "ran/channel/fading.h"
#include "ran/channel/path-loss.h"
#include "ran/phy/mcs-selector.h"

#include <ns3/node-container.h>

namespace slicecosim
{

/// Open-loop power control, TS 38.213 section 7.1.1. Powers are in mW.
struct UplinkPower
{
    float perPrb;   ///< the target, if the maximum power allows it
    float headroom; ///< the number of PRBs at `perPrb` that use the maximum power; at least 1

    /// Returns the factor on `perPrb` that keeps `prbCount` PRBs within the maximum power.
    float ComputeScale(uint32_t prbCount) const
    {
        return std::min(1.0F, headroom / static_cast<float>(prbCount));
    }
};

/// The ns-3 nodes of the cells and users, their channels, and each user's serving cell. These are
/// independent of the actions, and so identical for every agent and fidelity.
class Deployment
{
  public:
    Deployment(const NetworkSpec& network, RandomStreams& streams);
    Deployment(const Deployment&) = delete;
    Deployment& operator=(const Deployment&) = delete;

    /// As RanBackend::CheckLimits, for the memory that the nodes and links take.
    static uint32_t CheckLimits(const NetworkSpec& network);

    /// Returns the linear coupling gain of a link, which is the same in both directions.
    float GetGain(uint32_t user, uint32_t cell) const
    {
        return GetGains(user)[cell];
    }

    /// Returns the coupling gains of `user`, by cell.
    const float* GetGains(uint32_t user) const
    {
        return &m_gains[user * m_cells.size()];
    }

    /// Returns the fast-fading power gain of the link to the serving cell; its mean is 1.
    float GetFadingGain(uint32_t user,
                        Direction direction,
                        Nanoseconds time,
                        uint32_t subband = 0) const
    {
        const User& state = m_users[user];
        const double wavelengths = m_cells[state.cell].wavelengthsPerNs * static_cast<double>(time);
        return state.fading.GetGain(wavelengths, 2 * subband + (m_isFdd ? direction : Downlink));
    }

    uint32_t GetServingCell(uint32_t user) const
    {
        return m_users[user].cell;
    }

    UplinkPower GetUplinkPower(uint32_t user) const
    {
        return m_users[user].power;
    }

    /// Returns the downlink transmit power per PRB, in mW.
    float GetPowerPerPrb(uint32_t cell) const
    {
        return m_cells[cell].powerPerPrb;
    }

    /// These two take effect on cell selection through event A3.
    void SetCellPower(uint32_t cell, double powerDbm);
    void SetCellBias(uint32_t cell, double biasDb);

    /// Counts the changes of power, for callers that keep a copy.
    uint32_t GetPowerRevision() const
    {
        return m_powerRevision;
    }

    /// Makes now the time 0 of the traces. Until then they rest at their first values.
    void StartTraces()
    {
        m_start = NowNs();
    }

    float GetNoisePerPrb(Direction direction) const;
    /// Returns the linear downlink SINR without fading while every cell transmits on every PRB.
    double ComputeGeometrySinr(uint32_t user) const;
    bool HasLineOfSight(uint32_t user, uint32_t cell) const;
    ns3::Vector GetPosition(uint32_t user) const;
    /// By user, the positions of the first moving users in each of the episode's first seconds.
    const std::vector<std::vector<ns3::Vector2D>>& GetPaths() const
    {
        return m_paths;
    }

    const ns3::NodeContainer& GetCellNodes() const;
    const ns3::NodeContainer& GetUserNodes() const;

    /// Called after the serving cell of `user` has changed.
    std::function<void(uint32_t user, uint32_t from)> onHandover;

  private:
    static constexpr Nanoseconds kMobilityUpdatePeriod = 20 * kMillisecond;

    struct Cell
    {
        float powerPerPrb;
        float bias; ///< linear, in cell selection
        float configuredPowerPerPrb;
        double wavelengthsPerNs;
    };

    struct User
    {
        uint32_t cell;
        UplinkPower power;
        Fading fading;
    };

    struct ChannelReplay
    {
        uint32_t user;
        Nanoseconds offset;
    };

    struct MobilityState
    {
        ns3::Ptr<ns3::MobilityModel> mobility;
        ns3::Vector measuredAt;
        uint32_t refreshes = 0;
        uint32_t target = 0; ///< the target cell of event A3
        std::optional<uint32_t> track = {};
        Nanoseconds triggerAt = kNever; ///< the handover time, if the A3 condition holds until then
    };

    void PlaceCells();
    void PlaceUsers(RandomStreams& streams);
    ns3::Vector DropUser(uint32_t user, FastRandom random, std::optional<uint32_t> track);
    uint32_t FindStrongestCell(uint32_t user, bool isRestricted = true) const;
    void RefreshGains(uint32_t user, double movedM);
    float GetBiasedPower(uint32_t user, uint32_t cell) const;

    void SetServingCell(uint32_t user, uint32_t cell);
    void SetSnr(uint32_t user, const std::array<double, 2>& snrDb);
    void StartChannelTraces(RandomStreams& streams);
    void ReplayChannels(Nanoseconds period);
    void RecordPaths();
    Nanoseconds GetTraceTime() const
    {
        return m_start ? NowNs() - *m_start : 0;
    }
    void UpdateMobility();

    bool HasPathLoss(uint32_t user) const
    {
        return !m_network.fixedSinrDb &&
               !m_network.slices[m_network.users[user].slice].channelTrace;
    }
    void EvaluateEventA3(uint32_t user, Nanoseconds now);

    const NetworkSpec& m_network;
    bool m_isFdd;
    PathLoss m_pathLoss;
    ns3::NodeContainer m_cellNodes;
    ns3::NodeContainer m_userNodes;
    std::vector<Cell> m_cells;
    std::vector<User> m_users;
    std::vector<MobilityState> m_mobilityStates;
    std::vector<float> m_gains;
    std::vector<ChannelReplay> m_replays;
    std::vector<McsSelector> m_selectors; ///< by slice, for traces of CQI
    std::vector<std::vector<ns3::Vector2D>> m_paths;
    std::optional<Nanoseconds> m_start; ///< the time 0 of the traces
    uint32_t m_powerRevision = 0;
    bool m_hasNewCellSelection = false;
};

} // namespace slicecosim
