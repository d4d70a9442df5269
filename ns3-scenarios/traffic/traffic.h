#pragma once

#include "core/clock.h"
#include "core/random.h"

#include <memory>

namespace slicecosim
{

/// The size limits of an IP packet.
constexpr uint32_t kMinPacketBytes = 29;
constexpr uint32_t kMaxPacketBytes = 9000;

struct Arrival
{
    Nanoseconds time = kNever;
    uint32_t bytes = 0;
    uint32_t token = 0; ///< identifies the packet in the departure callback; 0 for no callback
};

/// One user's packets. The RAN pulls them, so that a packet need not cost an ns-3 event.
class PacketSource
{
  public:
    virtual ~PacketSource() = default;
    /// Returns the next arrival in order of time; its time is kNever after the last.
    virtual Arrival Next() = 0;
};

/// A traffic model, shared by users and replicas.
class Traffic
{
  public:
    virtual ~Traffic() = default;
    /// Returns a source of packets from `start` on, at a mean of `rateBps`, which is positive.
    virtual std::unique_ptr<PacketSource> Start(Nanoseconds start,
                                                double rateBps,
                                                FastRandom random) const = 0;

    /// Returns the model's intrinsic rate, such as that of a capture, or 0 if it has none.
    virtual double OwnRateBps() const
    {
        return 0;
    }

    /// Returns the typical maximum burst at `rateBps`, which sets the default queue size.
    virtual double BurstBytes(double /*rateBps*/) const
    {
        return 0;
    }

    /// If it returns a nonzero size, the RAN never calls Start, and keeps the queue filled with
    /// such packets.
    virtual uint32_t FullBufferPacketBytes() const
    {
        return 0;
    }
};

} // namespace slicecosim
