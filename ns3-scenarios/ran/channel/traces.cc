#include "ran/channel/traces.h"

#include "ran/network-spec.h"

namespace slicecosim
{

MobilityTrace::MobilityTrace(const InputTable& table)
{
    for (size_t row = 0; row < table.GetRowCount(); ++row)
    {
        if (row == 0 || table.At(row, 0) != table.At(row - 1, 0))
        {
            m_tracks.emplace_back();
        }
        m_tracks.back().push_back({FromMilliseconds(1000 * table.At(row, 1)),
                                   {table.At(row, 2), table.At(row, 3)},
                                   table.At(row, 4) != 0});
    }
}

MobilityTrace::Track::const_iterator MobilityTrace::FindNextWaypoint(uint32_t track,
                                                                     Nanoseconds time) const
{
    return std::partition_point(m_tracks[track].begin(), m_tracks[track].end(),
                                [&](const Waypoint& point) { return point.time <= time; });
}

ns3::Vector MobilityTrace::ComputePosition(uint32_t track, Nanoseconds time) const
{
    const auto next = FindNextWaypoint(track, time);
    const Waypoint& to = next == m_tracks[track].end() ? next[-1] : *next;
    const bool isMoving =
        next != m_tracks[track].begin() && (next[-1].isPresent || next[-1].time == time);
    const Waypoint& from = isMoving ? next[-1] : to;
    const double fraction =
        to.time > from.time ? ToSeconds(time - from.time) / ToSeconds(to.time - from.time) : 0;
    return {from.position.x + fraction * (to.position.x - from.position.x),
            from.position.y + fraction * (to.position.y - from.position.y), kUserHeightM};
}

bool MobilityTrace::IsPresent(uint32_t track, Nanoseconds time) const
{
    const auto next = FindNextWaypoint(track, time);
    return next != m_tracks[track].begin() && next[-1].isPresent;
}

Nanoseconds MobilityTrace::FindNextPresenceChange(uint32_t track, Nanoseconds time) const
{
    const bool isPresent = IsPresent(track, time);
    const auto change =
        std::find_if(FindNextWaypoint(track, time), m_tracks[track].end(),
                     [&](const Waypoint& point) { return point.isPresent != isPresent; });
    return change == m_tracks[track].end() ? kNever : change->time;
}

double MobilityTrace::ComputeMeanSpeedKmh() const
{
    double metres = 0;
    double seconds = 0;
    for (const Track& track : m_tracks)
    {
        for (size_t index = 1; index < track.size(); ++index)
        {
            if (const Waypoint& from = track[index - 1];
                from.isPresent && from.time < track[index].time)
            {
                metres += ns3::CalculateDistance(from.position, track[index].position);
                seconds += ToSeconds(track[index].time - from.time);
            }
        }
    }
    return seconds > 0 ? 3.6 * metres / seconds : 0;
}

double MobilityTrace::EstimateDistance(const ns3::Vector& point) const
{
    double distance = INFINITY;
    for (const Track& track : m_tracks)
    {
        for (size_t index = 0; index < track.size(); index += track.size() / 16 + 1)
        {
            distance = std::min(distance,
                                ns3::CalculateDistance(track[index].position, {point.x, point.y}));
        }
    }
    return distance;
}

ChannelTrace::ChannelTrace(const InputTable& table) : m_hasCqis(table.names.at(0) == "cqi")
{
    for (size_t row = 0; row < table.GetRowCount(); ++row)
    {
        m_ends.push_back(std::max<Nanoseconds>(1, FromMilliseconds(1000 * table.At(row, 0))));
        m_values.push_back(table.At(row, 1));
    }
}

double ChannelTrace::GetValue(Nanoseconds time) const
{
    return m_values[std::upper_bound(m_ends.begin(), m_ends.end(), time % GetDuration()) -
                    m_ends.begin()];
}

} // namespace slicecosim
