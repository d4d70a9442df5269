#include "ran/channel/deployment.h"

#include "ran/backend.h"
#include "ran/channel/decibels.h"
#include "ran/channel/placement.h"

#include <ns3/constant-position-mobility-model.h>
#include <ns3/log.h>

#include <utility>

NS_LOG_COMPONENT_DEFINE("SlicecosimDeployment");

namespace slicecosim
{
namespace
{

constexpr double kThermalNoiseDbmPerHz = -174;
constexpr double kLightMetresPerNs = 0.299'792'458;

} // namespace

Deployment::Deployment(const NetworkSpec& network, RandomStreams& streams)
    : m_network(network),
      m_isFdd(network.radio.tddPattern.empty()),
      m_pathLoss(network, streams),
      m_gains(network.users.size() * network.cells.size(), 1.0F)
{
    PlaceCells();
    PlaceUsers(streams);
    streams.OnReseed([this](RandomStreams& newStreams) {
        FastRandom random = newStreams.Fast();
        for (User& user : m_users)
        {
            user.fading.Redraw(m_cells[user.cell].wavelengthsPerNs * static_cast<double>(NowNs()),
                               random);
        }
    });
    if (network.HasChannelTraces() && !streams.IsDryRun())
    {
        StartChannelTraces(streams);
    }
    if ((network.mobility.make || network.mobility.hasHandovers) && !streams.IsDryRun())
    {
        RecordPaths();
        ns3::Simulator::Schedule(ns3::NanoSeconds(kMobilityUpdatePeriod),
                                 &Deployment::UpdateMobility, this);
    }
}

uint32_t Deployment::CheckLimits(const NetworkSpec& network)
{
    constexpr size_t kMaxNodes = 100'000;
    constexpr size_t kMaxLinks = 4'000'000;
    const size_t linkCount = network.users.size() * network.cells.size();
    CheckLimit(linkCount, kMaxLinks, "user-cell links");
    return static_cast<uint32_t>(std::min(kMaxNodes / (network.users.size() + network.cells.size()),
                                          kMaxLinks / (linkCount + 1) + 1));
}

void Deployment::SetCellPower(uint32_t cell, double powerDbm)
{
    const auto perPrb = static_cast<float>(FromDb(powerDbm) / m_network.GetPrbCount(cell));
    if (std::exchange(m_cells.at(cell).powerPerPrb, perPrb) != perPrb)
    {
        ++m_powerRevision;
        m_hasNewCellSelection = true;
    }
}

void Deployment::SetCellBias(uint32_t cell, double biasDb)
{
    const auto bias = static_cast<float>(FromDb(biasDb));
    m_hasNewCellSelection |= std::exchange(m_cells.at(cell).bias, bias) != bias;
}

float Deployment::GetNoisePerPrb(Direction direction) const
{
    const RadioSpec& radio = m_network.radio;
    return static_cast<float>(FromDb(kThermalNoiseDbmPerHz + radio.noiseFigureDb[direction]) *
                              radio.GetPrbBandwidthHz());
}

bool Deployment::HasLineOfSight(uint32_t user, uint32_t cell) const
{
    return m_pathLoss.HasLineOfSight(user, cell);
}

double Deployment::ComputeGeometrySinr(uint32_t user) const
{
    const uint32_t serving = GetServingCell(user);
    double interferencePlusNoise = GetNoisePerPrb(Downlink);
    for (uint32_t cell = 0; cell < m_cells.size(); ++cell)
    {
        if (cell != serving && m_network.cells[cell].carrier == m_network.cells[serving].carrier)
        {
            interferencePlusNoise += GetPowerPerPrb(cell) * GetGain(user, cell);
        }
    }
    return GetPowerPerPrb(serving) * GetGain(user, serving) / interferencePlusNoise;
}

ns3::Vector Deployment::GetPosition(uint32_t user) const
{
    const MobilityState& state = m_mobilityStates[user];
    return state.track ? m_network.mobility.trace->ComputePosition(*state.track, GetTraceTime())
                       : state.mobility->GetPosition();
}

const ns3::NodeContainer& Deployment::GetCellNodes() const
{
    return m_cellNodes;
}

const ns3::NodeContainer& Deployment::GetUserNodes() const
{
    return m_userNodes;
}

void Deployment::PlaceCells()
{
    const double metresPerNs =
        std::max(m_network.radio.fadingSpeedKmh, m_network.mobility.speedKmh) / 3.6e9;
    m_cellNodes.Create(m_network.cells.size());
    for (uint32_t cell = 0; cell < m_network.cells.size(); ++cell)
    {
        const CellSpec& spec = m_network.cells[cell];
        const auto site = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
        site->SetPosition(spec.position);
        m_cellNodes.Get(cell)->AggregateObject(site);
        const double perPrb = FromDb(spec.powerDbm) / m_network.GetPrbCount(cell);
        const double wavelengthM =
            kLightMetresPerNs * kSecond / m_network.carriers[spec.carrier].frequencyHz;
        m_cells.push_back({static_cast<float>(perPrb), static_cast<float>(FromDb(spec.biasDb)),
                           static_cast<float>(perPrb), metresPerNs / wavelengthM});
    }
}

void Deployment::PlaceUsers(RandomStreams& streams)
{
    const RadioSpec& radio = m_network.radio;
    const FastRandom userRandom = streams.Fast();
    const std::vector<std::optional<uint32_t>> tracks = m_network.AssignTracks();
    m_userNodes.Create(m_network.users.size());
    for (uint32_t user = 0; user < m_network.users.size(); ++user)
    {
        FastRandom random = userRandom.Fork(user);
        const uint32_t cell = m_network.users[user].cell;
        const bool isFading =
            radio.fading && !m_network.slices[m_network.users[user].slice].channelTrace;
        m_users.push_back({cell, {}, Fading(isFading ? radio.diversity : 0, random.Fork(1))});
        // Path loss takes seconds in a large network.
        ns3::Vector start = streams.IsDryRun() ? DrawPosition(m_network.cells[cell], random)
                                               : DropUser(user, random.Fork(2), tracks[user]);
        SetServingCell(user, FindStrongestCell(user));
        NS_LOG_DEBUG("user " << user << " at " << start << " is served by cell "
                             << GetServingCell(user));
        ns3::Ptr<ns3::MobilityModel> mobility;
        if (m_network.mobility.make)
        {
            mobility =
                m_network.mobility.make(ComputeMobilityArea(m_network, user), random.Fork(0));
            streams.Assign(mobility);
            start.z = kUserHeightM; // the models move in this plane; PathLoss keeps the floor
        }
        else
        {
            mobility = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
        }
        m_userNodes.Get(user)->AggregateObject(mobility);
        mobility->SetPosition(start);
        m_mobilityStates.push_back({mobility, start});
        m_mobilityStates.back().track = tracks[user];
    }
}

/// Draws a position and computes its gains. A user that is bound to its home cell is drawn again
/// until that cell is the strongest, so that it has the SINR distribution of that cell's users.
ns3::Vector Deployment::DropUser(uint32_t user, FastRandom random, std::optional<uint32_t> track)
{
    constexpr uint32_t kMaxDrops = 20;
    const uint32_t homeCell = m_network.users[user].cell;
    float* gains = &m_gains[user * m_cells.size()];
    if (!HasPathLoss(user))
    {
        std::fill_n(gains, m_cells.size(), 1e-30F);
        SetSnr(user, m_network.fixedSinrDb.value_or(std::array<double, 2>{}));
        return DrawPosition(m_network.cells[homeCell], random);
    }
    for (uint32_t drop = 1;; ++drop)
    {
        ns3::Vector position = track ? m_network.mobility.trace->ComputePosition(*track, 0)
                                     : DrawPosition(m_network.cells[homeCell], random);
        const Building building = track ? Building() : Building::Draw(m_network, user, random);
        position.z = building.heightM;
        m_pathLoss.SetUser(user, building, random.Fork(drop));
        for (uint32_t site = 0; site < m_pathLoss.GetSites().size(); ++site)
        {
            m_pathLoss.ComputeGains(user, site, position, INFINITY, gains);
        }
        if (m_network.association != Association::OwnCell || drop == kMaxDrops ||
            FindStrongestCell(user, /*isRestricted=*/false) == homeCell)
        {
            return position;
        }
    }
}

/// Most links of a large network are negligible, so weak links are refreshed less often.
void Deployment::RefreshGains(uint32_t user, double movedM)
{
    constexpr double kJumpM = 100; // to the next vehicle of a trace
    const uint32_t weakLinkRefreshPeriod = movedM < kJumpM ? 4 : 1;
    if (!HasPathLoss(user))
    {
        return;
    }
    MobilityState& mobilityState = m_mobilityStates[user];
    // The configured powers keep the order of the random draws independent of the actions.
    const auto getPower = [&](uint32_t cell) {
        return m_cells[cell].configuredPowerPerPrb * GetGain(user, cell);
    };
    float weakThreshold = 0;
    for (uint32_t cell = 0; cell < m_cells.size(); ++cell)
    {
        weakThreshold =
            std::max(weakThreshold, m_network.CanServe(cell, user) ? 1e-3F * getPower(cell) : 0);
    }
    ++mobilityState.refreshes;
    for (uint32_t site = 0; site < m_pathLoss.GetSites().size(); ++site)
    {
        const PathLoss::Site& cells = m_pathLoss.GetSites()[site];
        uint32_t refreshPeriod = weakLinkRefreshPeriod;
        for (uint32_t cell = cells.firstCell; cell < cells.endCell; ++cell)
        {
            refreshPeriod = getPower(cell) < weakThreshold ? refreshPeriod : 1;
        }
        if ((mobilityState.refreshes + site) % refreshPeriod == 0)
        {
            m_pathLoss.ComputeGains(user, site, mobilityState.measuredAt, refreshPeriod * movedM,
                                    &m_gains[user * m_cells.size()]);
        }
    }
}

float Deployment::GetBiasedPower(uint32_t user, uint32_t cell) const
{
    return m_cells[cell].powerPerPrb * m_cells[cell].bias * GetGain(user, cell);
}

uint32_t Deployment::FindStrongestCell(uint32_t user, bool isRestricted) const
{
    uint32_t best = m_users[user].cell;
    for (uint32_t cell = 0; cell < m_cells.size(); ++cell)
    {
        if (GetBiasedPower(user, cell) > GetBiasedPower(user, best) &&
            (!isRestricted || m_network.CanServe(cell, user)))
        {
            best = cell;
        }
    }
    return best;
}

void Deployment::SetServingCell(uint32_t user, uint32_t cell)
{
    const RadioSpec& radio = m_network.radio;
    m_users[user].cell = cell;
    if (!HasPathLoss(user))
    {
        return;
    }
    const double lossDb = -ToDb(GetGain(user, cell));
    const double maxPower = FromDb(radio.userPowerDbm);
    const double targetPower = FromDb(radio.targetPowerDbm + radio.pathLossCompensation * lossDb) *
                               (1 << radio.numerology);
    const double perPrb = std::min(targetPower, maxPower);
    m_users[user].power = {
        static_cast<float>(perPrb),
        static_cast<float>(std::min<double>(maxPower / perPrb, m_network.GetPrbCount(cell)))};
}

void Deployment::RecordPaths()
{
    constexpr size_t kMaxUsers = 300;
    constexpr size_t kMaxPoints = 60;
    const MobilitySpec& mobility = m_network.mobility;
    m_paths.resize(m_users.size());
    size_t pathCount = 0;
    bool isFull = true;
    for (uint32_t user = 0; user < m_users.size() && pathCount < kMaxUsers; ++user)
    {
        if (const auto& track = m_mobilityStates[user].track; track || mobility.make)
        {
            const ns3::Vector position = GetPosition(user);
            const bool isPresent = !track || mobility.trace->IsPresent(*track, GetTraceTime());
            m_paths[user].emplace_back(isPresent ? position.x : NAN, position.y);
            isFull = m_paths[user].size() == kMaxPoints;
            ++pathCount;
        }
    }
    if (!isFull)
    {
        ns3::Simulator::Schedule(ns3::Seconds(1), &Deployment::RecordPaths, this);
    }
}

void Deployment::UpdateMobility()
{
    const Nanoseconds now = NowNs();
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        MobilityState& mobilityState = m_mobilityStates[user];
        const ns3::Vector position = GetPosition(user);
        if (mobilityState.track)
        {
            mobilityState.mobility->SetPosition(position);
        }
        const uint32_t sourceCell = m_users[user].cell;
        if (const double moved = ns3::CalculateDistance(position, mobilityState.measuredAt);
            moved >= m_network.mobility.refreshM)
        {
            mobilityState.measuredAt = position;
            RefreshGains(user, moved);
            SetServingCell(user, sourceCell);
            EvaluateEventA3(user, now);
        }
        else if (m_hasNewCellSelection)
        {
            EvaluateEventA3(user, now);
        }
        if (mobilityState.triggerAt <= now)
        {
            mobilityState.triggerAt = kNever;
            SetServingCell(user, mobilityState.target);
            NS_LOG_INFO("handover of user " << user << " from cell " << sourceCell << " to cell "
                                            << mobilityState.target);
            onHandover(user, sourceCell);
        }
    }
    m_hasNewCellSelection = false;
    ns3::Simulator::Schedule(ns3::NanoSeconds(kMobilityUpdatePeriod), &Deployment::UpdateMobility,
                             this);
}

/// TS 38.331 section 5.5.4.4, on large-scale power, as if layer 3 filtering removed the fast
/// fading.
void Deployment::EvaluateEventA3(uint32_t user, Nanoseconds now)
{
    const MobilitySpec& mobility = m_network.mobility;
    MobilityState& mobilityState = m_mobilityStates[user];
    const double threshold =
        GetBiasedPower(user, m_users[user].cell) * FromDb(mobility.hysteresisDb);
    if (mobilityState.triggerAt == kNever ||
        GetBiasedPower(user, mobilityState.target) <= threshold)
    {
        mobilityState.target = FindStrongestCell(user);
        mobilityState.triggerAt = GetBiasedPower(user, mobilityState.target) > threshold
                                      ? now + mobility.timeToTrigger
                                      : kNever;
    }
}

} // namespace slicecosim
