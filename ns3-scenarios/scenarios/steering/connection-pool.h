#pragma once

#include "core/ring-buffer.h"

#include <cstdint>
#include <optional>
#include <queue>
#include <vector>

namespace slicecosim
{

/// A loss system in continuous time: each slice holds a limited number of connections. A connection
/// occupies one user; users are numbered slice by slice.
class ConnectionPool
{
  public:
    struct Connection
    {
        double end = 0;
        uint32_t classIndex = 0;
        uint32_t row = 0;
    };

    struct UserState
    {
        uint32_t slice = 0;
        std::optional<Connection> connection = {};
        bool changed = false;
    };

    explicit ConnectionPool(const std::vector<uint32_t>& capacities);

    /// Releases the connections that end by `time`. The clock is monotonic.
    void AdvanceTo(double time);
    /// Returns false if the slice is full.
    bool TryAdmit(uint32_t slice, const Connection& connection);
    /// Removes and returns the connections of `slice`.
    std::vector<Connection> Evict(uint32_t slice);
    /// Returns the connection-seconds of `slice` since the previous call.
    double CollectOccupancy(uint32_t slice);

    /// Calls `visit(user, connection)` for the users whose connection has started or ended.
    template <typename Visit>
    void CollectChanges(Visit visit)
    {
        for (const uint32_t user : m_changed)
        {
            m_users[user].changed = false;
            visit(user, m_users[user].connection);
        }
        m_changed.clear();
    }

  private:
    struct Slice
    {
        uint32_t capacity = 0;
        RingBuffer<uint32_t> idle;
        double occupancy = 0;
        double countedUntil = 0;
    };

    void AccumulateOccupancy(Slice& slice) const;
    void SetConnection(uint32_t user, const std::optional<Connection>& connection);
    void Release(uint32_t user);

    double m_now = 0;
    std::vector<Slice> m_slices;
    std::vector<UserState> m_users;
    std::vector<uint32_t> m_changed;
    using EndEvent = std::pair<double, uint32_t>;
    std::priority_queue<EndEvent, std::vector<EndEvent>, std::greater<>> m_endings;
};

} // namespace slicecosim
