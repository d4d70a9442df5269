#pragma once

#include "core/clock.h"
#include "core/settings.h"

#include <ns3/vector.h>

namespace slicecosim
{

/// The movements that users replay. Vehicles that do not exist at the same time share a track.
class MobilityTrace
{
  public:
    /// `table` has sorted rows of track, seconds, x, y, and 1 if a vehicle exists until the next.
    explicit MobilityTrace(const InputTable& table);

    uint32_t GetTrackCount() const
    {
        return static_cast<uint32_t>(m_tracks.size());
    }

    /// Between two vehicles, returns the position at which the next one enters.
    ns3::Vector ComputePosition(uint32_t track, Nanoseconds time) const;
    bool IsPresent(uint32_t track, Nanoseconds time) const;
    /// Returns the first time after `time` at which IsPresent changes, or kNever.
    Nanoseconds FindNextPresenceChange(uint32_t track, Nanoseconds time) const;
    double ComputeMeanSpeedKmh() const;
    /// Returns the shortest distance from `point` to a sample of the waypoints.
    double EstimateDistance(const ns3::Vector& point) const;

  private:
    struct Waypoint
    {
        Nanoseconds time;
        ns3::Vector2D position;
        bool isPresent;
    };

    using Track = std::vector<Waypoint>;

    Track::const_iterator FindNextWaypoint(uint32_t track, Nanoseconds time) const;

    std::vector<Track> m_tracks;
};

/// The SNR or CQI that users replay in a loop.
class ChannelTrace
{
  public:
    /// `table` has rows of the seconds at which a value ends, and that value.
    explicit ChannelTrace(const InputTable& table);

    double GetValue(Nanoseconds time) const;

    Nanoseconds GetDuration() const
    {
        return m_ends.back();
    }

    /// Returns the mean time between two values.
    Nanoseconds GetPeriod() const
    {
        return GetDuration() / static_cast<Nanoseconds>(m_ends.size());
    }

    bool HasCqis() const
    {
        return m_hasCqis;
    }

  private:
    std::vector<Nanoseconds> m_ends;
    std::vector<double> m_values;
    bool m_hasCqis;
};

} // namespace slicecosim
