#include "ran/flow/flow-ran.h"

namespace slicecosim
{

FlowRan::FlowRan(const NetworkSpec& network) : Ran(network)
{
    const size_t slices = network.slices.size();
    for (const Direction direction : kDirections)
    {
        if (network.Carries(direction))
        {
            m_demands[direction].resize(network.users.size());
            for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
            {
                m_cellStates[direction].push_back(
                    {std::vector<SliceAllocation>(slices), std::vector<uint32_t>(slices),
                     network.GetCapacityBps(cell, direction), NowNs()});
            }
        }
    }
}

void FlowRan::SetTraffic(uint32_t user,
                         Direction direction,
                         const Traffic* traffic,
                         double rateBps,
                         FastRandom /*random*/)
{
    const UserSpec& spec = m_network.users[user];
    PreparePolicyChange(spec.cell);
    CellState& state = m_cellStates[direction][spec.cell];
    Demand& current = m_demands[direction][user];
    const bool fullBuffer = traffic != nullptr && traffic->FullBufferPacketBytes() > 0;
    const Demand next{fullBuffer ? state.capacityBps : std::max(rateBps, 0.0), fullBuffer};
    SliceAllocation& allocation = state.allocations[spec.slice];
    allocation.userCount += (next.rateBps > 0 ? 1 : 0) - (current.rateBps > 0 ? 1 : 0);
    // Rounding errors would otherwise leave a demand without a user.
    allocation.demand =
        allocation.userCount > 0 ? allocation.demand + next.rateBps - current.rateBps : 0;
    state.fullBuffers[spec.slice] += (next.fullBuffer ? 1 : 0) - (current.fullBuffer ? 1 : 0);
    current = next;
}

void FlowRan::PreparePolicyChange(uint32_t cell)
{
    for (const Direction direction : kDirections)
    {
        if (!m_cellStates[direction].empty())
        {
            UpdateStats(cell, direction, NowNs());
            m_cellStates[direction][cell].changed = true;
        }
    }
}

void FlowRan::UpdateStats()
{
    const Nanoseconds now = NowNs();
    for (const Direction direction : kDirections)
    {
        for (uint32_t cell = 0; cell < m_cellStates[direction].size(); ++cell)
        {
            UpdateStats(cell, direction, now);
        }
    }
}

void FlowRan::UpdateStats(uint32_t cell, Direction direction, Nanoseconds now)
{
    CellState& state = m_cellStates[direction][cell];
    if (state.updatedAt == now)
    {
        return;
    }
    if (state.changed)
    {
        AllocateCapacity(m_policies[direction][cell], state.capacityBps, state.allocations);
        state.changed = false;
    }
    const double seconds = ToSeconds(now - state.updatedAt);
    const double secondsPerBps = seconds / state.capacityBps;
    for (uint32_t slice = 0; slice < state.allocations.size(); ++slice)
    {
        const SliceAllocation& allocation = state.allocations[slice];
        Counters& counters = m_stats.usage.At(cell, slice);
        // A full buffer's offered rate equals its grant.
        const double offeredBps =
            state.fullBuffers[slice] > 0 ? allocation.grant : allocation.demand;
        counters.offeredBits += offeredBps * seconds;
        counters.missedBits += (offeredBps - allocation.grant) * seconds;
        counters.deliveredBits += allocation.grant * seconds;
        counters.AddBusyTime(direction, allocation.grant * secondsPerBps);
    }
    state.updatedAt = now;
}

} // namespace slicecosim
