#include "ran/flow/layout-flow-ran.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

LayoutFlowRan::LayoutFlowRan(const NetworkSpec& network, RandomStreams& streams)
    : Ran(network),
      m_hasInterference(network.cells.size() > network.carriers.size()),
      m_updatedAt(NowNs())
{
    m_deployment = std::make_unique<Deployment>(network, streams);
    m_deployment->onHandover = [](uint32_t /*user*/, uint32_t /*from*/) {};
    for (const Direction direction : kDirections)
    {
        if (network.Carries(direction))
        {
            Link& link = m_links[direction];
            link.flows.resize(network.users.size());
            link.groups.resize(network.cells.size() * network.slices.size());
            link.rates.resize(link.groups.size());
            link.interference.resize(network.cells.size());
            for (uint32_t slice = 0; slice < network.slices.size(); ++slice)
            {
                link.selectors.emplace_back(network, slice, direction);
                link.tables.push_back(
                    &LinkTables::Get(network, slice, direction, network.radio.dataSymbols));
            }
        }
    }
}

void LayoutFlowRan::SetTraffic(uint32_t user,
                               Direction direction,
                               const Traffic* traffic,
                               double rateBps,
                               FastRandom /*random*/)
{
    UpdateStats();
    const bool isFullBuffer = traffic != nullptr && traffic->FullBufferPacketBytes() > 0;
    m_links[direction].flows[user].offeredBps = isFullBuffer ? INFINITY : std::max(rateBps, 0.0);
    m_hasNewTraffic = true;
}

void LayoutFlowRan::PreparePolicyChange(uint32_t /*cell*/)
{
    UpdateStats();
    m_hasNewPolicy = true;
}

void LayoutFlowRan::UpdateStats()
{
    const Nanoseconds now = NowNs();
    if (now == m_updatedAt)
    {
        return;
    }
    const double seconds = ToSeconds(now - std::exchange(m_updatedAt, now));
    m_hasNewTraffic =
        m_hasNewTraffic || m_network.mobility.hasHandovers || m_network.HasChannelTraces();
    const auto sliceCount = static_cast<uint32_t>(m_network.slices.size());
    for (const Direction direction : kDirections)
    {
        const std::vector<Rates>& rates = m_links[direction].rates;
        if (!rates.empty() && (m_hasNewTraffic || m_hasNewPolicy))
        {
            Solve(direction);
        }
        for (uint32_t index = 0; index < rates.size(); ++index)
        {
            const auto& [offeredBps, deliveredBps, fraction] = rates[index];
            Counters& counters = m_stats.usage.At(index / sliceCount, index % sliceCount);
            counters.offeredBits += offeredBps * seconds;
            counters.deliveredBits += deliveredBps * seconds;
            counters.missedBits += (offeredBps - deliveredBps) * seconds;
            counters.AddBusyTime(direction, fraction * seconds);
        }
        const std::vector<Flow>& flows = m_links[direction].flows;
        for (size_t user = 0; user < flows.size(); ++user)
        {
            m_stats.deliveredBits[user] += flows[user].fraction * flows[user].cellBps * seconds;
        }
    }
    m_hasNewTraffic = m_hasNewPolicy = false;
}

/// The cells' loads and their users' rates depend on each other, so iterate from the previous
/// loads.
void LayoutFlowRan::Solve(Direction direction)
{
    constexpr uint32_t kIterations = 4;
    Link& link = m_links[direction];
    if (m_hasNewTraffic)
    {
        GroupUsers(link);
    }
    const size_t sliceCount = m_network.slices.size();
    for (uint32_t iteration = 0; iteration < (m_hasInterference ? kIterations : 1); ++iteration)
    {
        for (uint32_t cell = 0; cell < m_network.cells.size(); ++cell)
        {
            const auto first = link.groups.begin() + static_cast<ptrdiff_t>(cell * sliceCount);
            const auto last = first + static_cast<ptrdiff_t>(sliceCount);
            size_t userCount = 0;
            std::for_each(first, last, [&](const auto& users) { userCount += users.size(); });
            for (auto users = first; (m_hasNewTraffic || m_hasInterference) && users != last;
                 ++users)
            {
                for (const uint32_t user : *users)
                {
                    ComputeRate(direction, user, userCount);
                }
                std::sort(users->begin(), users->end(), [&](uint32_t a, uint32_t b) {
                    return link.flows[a].ComputeDemand() < link.flows[b].ComputeDemand();
                });
            }
            Allocate(direction, cell);
        }
        if (m_hasInterference)
        {
            UpdateInterference(direction);
        }
    }
}

void LayoutFlowRan::GroupUsers(Link& link) const
{
    for (std::vector<uint32_t>& users : link.groups)
    {
        users.clear();
    }
    for (uint32_t user = 0; user < link.flows.size(); ++user)
    {
        link.flows[user].fraction = 0;
        if (link.flows[user].offeredBps > 0)
        {
            link.groups[m_deployment->GetServingCell(user) * m_network.slices.size() +
                        m_network.users[user].slice]
                .push_back(user);
        }
    }
}

/// `sharerCount` users have traffic in the cell, which sets the width of an uplink allocation.
void LayoutFlowRan::ComputeRate(Direction direction, uint32_t user, size_t sharerCount)
{
    Link& link = m_links[direction];
    Flow& flow = link.flows[user];
    const RadioSpec& radio = m_network.radio;
    const uint32_t cell = m_deployment->GetServingCell(user);
    const uint32_t slice = m_network.users[user].slice;
    const McsSelector& selector = link.selectors[slice];
    const uint32_t prbCount = m_network.GetPrbCount(cell);
    // Uplink interference changes with each slot's users, and the MCS must suit the worse slots.
    constexpr double kUplinkBurstFactor = 1.4;
    double interference = direction == Uplink ? kUplinkBurstFactor * link.interference[cell] : 0;
    for (uint32_t other = 0; direction == Downlink && other < m_network.cells.size(); ++other)
    {
        if (other != cell && m_network.cells[other].carrier == m_network.cells[cell].carrier)
        {
            const double load = link.interference[other];
            interference += m_deployment->GetPowerPerPrb(other) *
                            m_deployment->GetGain(user, other) *
                            (load + selector.GetFullLoadWeight() * (1 - load));
        }
    }
    const UplinkPower power = m_deployment->GetUplinkPower(user);
    const double signal =
        (direction == Uplink ? power.perPrb : m_deployment->GetPowerPerPrb(cell)) *
        m_deployment->GetGain(user, cell);
    // A Rayleigh fade costs 2.5 dB on average, and the outer loop's allowance for stale reports as
    // much again. Both fall about inversely with the branches.
    const float fadingDb = radio.fading && !m_network.slices[slice].channelTrace
                               ? 5 / static_cast<float>(radio.diversity)
                               : 0;
    float sinrDb = ToDb(static_cast<float>(
                       signal / (interference + m_deployment->GetNoisePerPrb(direction)))) -
                   selector.GetMarginDb() - fadingDb;
    const bool isInOutage = selector.IsOutOfRange(static_cast<float>(FromDb(sinrDb)));
    sinrDb -= selector.GetFadingBackoffDb();
    if (direction == Uplink)
    {
        const uint32_t maxPrbs =
            std::min(selector.ComputeUplinkPrbLimit(power.headroom, sinrDb), prbCount);
        const size_t grantCount = !radio.splitsUplinkSlots ? 1
                                  : radio.maxGrants > 0
                                      ? std::min<size_t>(sharerCount, radio.maxGrants)
                                      : sharerCount;
        const float scale =
            power.ComputeScale(std::clamp<uint32_t>(prbCount / grantCount, 1, maxPrbs));
        sinrDb += ToDb(scale);
        flow.powerPerPrb = power.perPrb * scale;
        flow.maxFraction = 1.0 * maxPrbs / prbCount;
    }
    const uint32_t usablePrbs = prbCount - prbCount % m_network.GetRbgSize(cell, direction);
    const double bytesPerSlot =
        link.tables[slice]->GetBlockBytes(selector.SelectMcs(sinrDb), usablePrbs);
    // Errors occur at the target rate, unless the SINR is well above that of the highest MCS.
    const bool hasErrors = selector.SelectMcs(sinrDb - 3) < selector.SelectMcs(INFINITY);
    flow.cellBps = isInOutage ? 0
                              : 8 * bytesPerSlot * radio.GetCapacityFraction(direction) /
                                    ToSeconds(radio.GetSlotTime()) /
                                    (hasErrors ? 1 + m_network.slices[slice].targetBler : 1);
}

/// Each group must be sorted by demand.
void LayoutFlowRan::Allocate(Direction direction, uint32_t cell)
{
    Link& link = m_links[direction];
    const size_t sliceCount = m_network.slices.size();
    m_allocations.assign(sliceCount, {});
    for (size_t slice = 0; slice < sliceCount; ++slice)
    {
        for (const uint32_t user : link.groups[cell * sliceCount + slice])
        {
            m_allocations[slice].demand += link.flows[user].ComputeDemand();
            m_allocations[slice].userCount += link.flows[user].cellBps > 0 ? 1 : 0;
        }
    }
    AllocateCapacity(m_policies[direction][cell], 1, m_allocations);
    for (size_t slice = 0; slice < sliceCount; ++slice)
    {
        const std::vector<uint32_t>& users = link.groups[cell * sliceCount + slice];
        const auto& [demand, userCount, grant] = m_allocations[slice];
        Rates& rates = link.rates[cell * sliceCount + slice] = {};
        for (size_t index = 0; index < users.size(); ++index)
        {
            Flow& flow = link.flows[users[index]];
            const double fairFraction = grant < demand
                                            ? std::max(0.0, grant - rates.fraction) /
                                                  static_cast<double>(users.size() - index)
                                            : 1;
            flow.fraction = std::min(flow.ComputeDemand(), fairFraction);
            const double limitBps = std::min(flow.maxFraction, fairFraction) * flow.cellBps;
            rates.fraction += flow.fraction;
            rates.deliveredBps += std::min(flow.offeredBps, limitBps);
            rates.offeredBps += std::isfinite(flow.offeredBps) ? flow.offeredBps : limitBps;
        }
    }
}

void LayoutFlowRan::UpdateInterference(Direction direction)
{
    Link& link = m_links[direction];
    std::fill(link.interference.begin(), link.interference.end(), 0);
    for (uint32_t user = 0; user < link.flows.size(); ++user)
    {
        const Flow& flow = link.flows[user];
        const uint32_t cell = m_deployment->GetServingCell(user);
        if (direction == Downlink)
        {
            link.interference[cell] += flow.fraction;
            continue;
        }
        for (uint32_t other = 0; flow.fraction > 0 && other < m_network.cells.size(); ++other)
        {
            if (other != cell && m_network.cells[other].carrier == m_network.cells[cell].carrier)
            {
                link.interference[other] +=
                    flow.fraction * flow.powerPerPrb * m_deployment->GetGain(user, other);
            }
        }
    }
}

} // namespace slicecosim
