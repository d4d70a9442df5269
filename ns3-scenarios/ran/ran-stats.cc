#include "ran/ran-stats.h"

namespace slicecosim
{

void RanStats::TracePacket(TraceTable& trace,
                           uint32_t cell,
                           uint32_t slice,
                           uint32_t user,
                           const Arrival& packet,
                           Direction direction,
                           PacketOutcome outcome,
                           Nanoseconds time) const
{
    const bool isQueued = outcome == PacketOutcome::Queued;
    const bool isOnTime =
        outcome == PacketOutcome::Delivered && time - packet.time <= users[user].budget;
    const bool isResolved = !isQueued || packet.time < GetOverdueCutoff(user, time);
    trace.AddRow({1.0 * user, 1.0 * slice, 1.0 * cell, static_cast<double>(direction),
                  1.0 * packet.bytes, ToMilliseconds(packet.time - start),
                  isQueued ? NAN : ToMilliseconds(time - start), static_cast<double>(outcome),
                  isResolved ? (isOnTime ? 0.0 : 1.0) : NAN});
}

} // namespace slicecosim
