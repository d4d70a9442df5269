#include "ran/ran.h"

#include "core/bad-input.h"

#include <ns3/log.h>

NS_LOG_COMPONENT_DEFINE("SlicecosimRan");

namespace slicecosim
{
namespace
{

std::string FormatPolicy(const SlicePolicy& policy)
{
    std::string text;
    for (const SliceRatios& ratios : policy)
    {
        text += " " + FormatNumber(ratios.dedicated) + "/" + FormatNumber(ratios.min) + "/" +
                FormatNumber(ratios.max);
    }
    return text;
}

} // namespace

ns3::TypeId Ran::GetTypeId()
{
    static const ns3::TypeId type = ns3::TypeId("slicecosim::Ran").SetParent<ns3::Object>();
    return type;
}

Ran::Ran(const NetworkSpec& network)
    : m_network(network),
      m_stats(network),
      m_collectedAt(NowNs()),
      m_carriesPackets(network.GetBackend().CarriesPackets())
{
    SlicePolicy policy;
    for (const SliceSpec& slice : network.slices)
    {
        policy.emplace_back().priority = static_cast<int32_t>(slice.priority);
    }
    for (const Direction direction : kDirections)
    {
        if (network.Carries(direction))
        {
            m_policies[direction].assign(network.cells.size(), policy);
        }
    }
}

void Ran::SetPolicy(uint32_t cell, const SlicePolicy& policy)
{
    if (cell >= m_network.cells.size() || policy.size() != m_network.slices.size())
    {
        throw std::invalid_argument("SetPolicy: got cell " + std::to_string(cell) +
                                    " and ratios for " + std::to_string(policy.size()) +
                                    " slices; the network has " +
                                    std::to_string(m_network.cells.size()) + " cells and " +
                                    std::to_string(m_network.slices.size()) + " slices");
    }
    NS_LOG_INFO("cell " << cell << " has dedicated/min/max ratios" << FormatPolicy(policy));
    PreparePolicyChange(cell);
    for (const Direction direction : kDirections)
    {
        if (!m_policies[direction].empty())
        {
            m_effectivePolicy = policy;
            for (size_t slice = 0; slice < policy.size(); ++slice)
            {
                if (!m_network.slices[slice].carries[direction])
                {
                    m_effectivePolicy[slice] = {};
                }
                if (m_effectivePolicy[slice].priority < 0)
                {
                    m_effectivePolicy[slice].priority =
                        static_cast<int32_t>(m_network.slices[slice].priority);
                }
            }
            ValidatePolicy(m_effectivePolicy);
            m_policies[direction][cell] = m_effectivePolicy;
        }
    }
}

void Ran::SetScheduler(uint32_t cell, uint32_t slice, const std::string& type)
{
    for (const Direction direction : kDirections)
    {
        if (m_network.slices.at(slice).carries[direction])
        {
            GetSchedulers(cell, direction).Select(slice, type);
        }
    }
}

SliceSchedulers& Ran::GetSchedulers(uint32_t /*cell*/, Direction /*direction*/)
{
    throw std::logic_error("fidelity=" + m_network.fidelity + " has no schedulers");
}

void Ran::SetUserWeight(uint32_t user, double weight)
{
    if (weight != 1 || !m_userWeights.empty())
    {
        m_userWeights.resize(m_network.users.size(), 1);
        m_userWeights.at(user) = static_cast<float>(weight);
    }
}

void Ran::SetCellBias(uint32_t cell, double biasDb)
{
    if (m_deployment)
    {
        m_deployment->SetCellBias(cell, biasDb);
    }
}

void Ran::SetCellPower(uint32_t cell, double powerDbm)
{
    if (m_deployment)
    {
        PreparePolicyChange(cell);
        m_deployment->SetCellPower(cell, powerDbm);
    }
}

void Ran::Offer(
    uint32_t user, Direction direction, const Traffic& traffic, double rateBps, FastRandom random)
{
    CheckDirection(user, direction);
    NS_LOG_DEBUG("user " << user << " offers " << rateBps << " b/s in the "
                         << (direction == Uplink ? "uplink" : "downlink"));
    ReplaceTraffic(user, direction, {rateBps > 0 ? &traffic : nullptr, rateBps, random});
}

void Ran::StopTraffic(uint32_t user, Direction direction)
{
    CheckDirection(user, direction);
    ReplaceTraffic(user, direction, {});
}

void Ran::ReplaceTraffic(uint32_t user, Direction direction, const TracedUser::Source& source)
{
    if (!m_tracedUsers.empty())
    {
        m_tracedUsers[user].sources[direction] = source;
    }
    if (m_tracedUsers.empty() || m_tracedUsers[user].isPresent)
    {
        SetTraffic(user, direction, source.traffic, source.rateBps, source.random);
    }
}

void Ran::StartTraces()
{
    if (m_deployment)
    {
        m_deployment->StartTraces();
    }
    if (!m_network.mobility.trace)
    {
        return;
    }
    m_tracedUsers.resize(m_network.users.size());
    const std::vector<std::optional<uint32_t>> tracks = m_network.AssignTracks();
    for (uint32_t user = 0; user < tracks.size(); ++user)
    {
        if (const std::optional<uint32_t>& track = tracks[user])
        {
            UpdatePresence(user, *track, 0);
        }
    }
}

void Ran::UpdatePresence(uint32_t user, uint32_t track, Nanoseconds time)
{
    const MobilityTrace& trace = *m_network.mobility.trace;
    const bool isPresent = m_tracedUsers[user].isPresent = trace.IsPresent(track, time);
    for (const Direction direction : kDirections)
    {
        if (const auto& [traffic, rateBps, random] = m_tracedUsers[user].sources[direction];
            traffic != nullptr)
        {
            SetTraffic(user, direction, isPresent ? traffic : nullptr, isPresent ? rateBps : 0,
                       random.Fork(time));
        }
    }
    if (const Nanoseconds next = trace.FindNextPresenceChange(track, time); next != kNever)
    {
        ns3::Simulator::Schedule(ns3::NanoSeconds(next - time), &Ran::UpdatePresence, this, user,
                                 track, next);
    }
}

void Ran::SetDelayBudget(uint32_t user, Nanoseconds budget)
{
    if (CarriesPackets())
    {
        m_stats.users.at(user).budget = budget;
    }
}

void Ran::Send(uint32_t user, Direction direction, uint32_t bytes, uint32_t token)
{
    CheckDirection(user, direction);
    if (bytes < kMinPacketBytes || bytes > kMaxPacketBytes)
    {
        throw std::invalid_argument("Send: bytes=" + std::to_string(bytes) + " must be from " +
                                    std::to_string(kMinPacketBytes) + " to " +
                                    std::to_string(kMaxPacketBytes));
    }
    InjectPacket(user, direction, {NowNs(), bytes, token});
}

void Ran::InjectPacket(uint32_t /*user*/, Direction /*direction*/, const Arrival& /*packet*/)
{
    throw std::logic_error("fidelity=" + m_network.fidelity + " carries no packets");
}

void Ran::SetDepartureCallback(std::function<void(uint32_t, Nanoseconds)> callback)
{
    m_stats.onDeparture = std::move(callback);
}

void Ran::CheckDirection(uint32_t user, Direction direction) const
{
    if (!m_network.slices[m_network.users.at(user).slice].carries[direction])
    {
        throw std::invalid_argument("the slice of user " + std::to_string(user) +
                                    " does not carry the " +
                                    (direction == Uplink ? "uplink" : "downlink"));
    }
}

const NetworkSpec& Ran::GetNetwork() const
{
    return m_network;
}

bool Ran::CarriesPackets() const
{
    return m_carriesPackets;
}

bool Ran::HasDeployment() const
{
    return m_deployment != nullptr;
}

const Deployment& Ran::GetDeployment() const
{
    if (!m_deployment)
    {
        throw BadInput("fidelity=" + m_network.fidelity +
                       ": has no nodes and no packets, which this scenario needs");
    }
    return *m_deployment;
}

const DelayHistogram& Ran::GetDelays(uint32_t slice) const
{
    return m_stats.delays.at(slice);
}

std::vector<DelayHistogram> Ran::GetDelaysIncludingQueued() const
{
    std::vector<DelayHistogram> delays = m_stats.delays;
    const Nanoseconds now = NowNs();
    VisitQueuedPackets([&](uint32_t user, Direction, const Arrival& packet) {
        delays[m_network.users[user].slice].Add(now - packet.time);
    });
    return delays;
}

const RanStats& Ran::GetStats() const
{
    return m_stats;
}

void Ran::MeasureQueues(std::vector<QueueState>& queues) const
{
    VisitQueuedPackets([&](uint32_t user, Direction, const Arrival& packet) {
        queues[user].Add(packet.bytes, packet.time);
    });
}

TraceTable Ran::GetPacketTrace() const
{
    TraceTable trace = m_stats.packetTrace;
    VisitQueuedPackets([&](uint32_t user, Direction direction, const Arrival& packet) {
        const uint32_t cell =
            m_deployment ? m_deployment->GetServingCell(user) : m_network.users[user].cell;
        m_stats.TracePacket(trace, cell, m_network.users[user].slice, user, packet, direction,
                            PacketOutcome::Queued, NowNs());
    });
    return trace;
}

void Ran::EndWarmup()
{
    m_stats.EndWarmup(NowNs());
}

} // namespace slicecosim
