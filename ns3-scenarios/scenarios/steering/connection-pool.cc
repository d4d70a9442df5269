#include "scenarios/steering/connection-pool.h"

#include <utility>

namespace slicecosim
{

ConnectionPool::ConnectionPool(const std::vector<uint32_t>& capacities)
    : m_slices(capacities.size())
{
    for (uint32_t slice = 0; slice < capacities.size(); ++slice)
    {
        m_slices[slice].capacity = capacities[slice];
        for (uint32_t count = 0; count < capacities[slice]; ++count)
        {
            m_slices[slice].idle.Push(static_cast<uint32_t>(m_users.size()));
            m_users.push_back({slice});
        }
    }
}

void ConnectionPool::AdvanceTo(double time)
{
    for (; !m_endings.empty() && m_endings.top().first <= time; m_endings.pop())
    {
        const auto [end, user] = m_endings.top();
        m_now = std::max(m_now, end);
        // An evicted connection leaves a stale end event.
        if (const auto& connection = m_users[user].connection; connection && connection->end == end)
        {
            Release(user);
        }
    }
    m_now = std::max(m_now, time);
}

bool ConnectionPool::TryAdmit(uint32_t slice, const Connection& connection)
{
    Slice& state = m_slices[slice];
    if (state.idle.Empty())
    {
        return false;
    }
    AccumulateOccupancy(state);
    const uint32_t user = state.idle.Pop();
    SetConnection(user, connection);
    m_endings.emplace(connection.end, user);
    return true;
}

std::vector<ConnectionPool::Connection> ConnectionPool::Evict(uint32_t slice)
{
    std::vector<Connection> evicted;
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        if (const auto& connection = m_users[user].connection;
            connection && m_users[user].slice == slice)
        {
            evicted.push_back(*connection);
            Release(user);
        }
    }
    return evicted;
}

double ConnectionPool::CollectOccupancy(uint32_t slice)
{
    AccumulateOccupancy(m_slices[slice]);
    return std::exchange(m_slices[slice].occupancy, 0);
}

void ConnectionPool::AccumulateOccupancy(Slice& slice) const
{
    slice.occupancy += (slice.capacity - slice.idle.Size()) * (m_now - slice.countedUntil);
    slice.countedUntil = m_now;
}

void ConnectionPool::SetConnection(uint32_t user, const std::optional<Connection>& connection)
{
    m_users[user].connection = connection;
    if (!std::exchange(m_users[user].changed, true))
    {
        m_changed.push_back(user);
    }
}

void ConnectionPool::Release(uint32_t user)
{
    Slice& slice = m_slices[m_users[user].slice];
    AccumulateOccupancy(slice);
    slice.idle.Push(user);
    SetConnection(user, std::nullopt);
}

} // namespace slicecosim
