#pragma once

#include <ns3/simulator.h>

#include <cmath>
#include <cstdint>
#include <limits>

namespace slicecosim
{

/// ns3::Time converts through 128-bit arithmetic, which is too slow for per-packet work.
using Nanoseconds = int64_t;

constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr Nanoseconds kNever =
    std::numeric_limits<Nanoseconds>::max() / 8; // leaves headroom for sums and shifts

/// Returns the current simulation time.
inline Nanoseconds NowNs()
{
    return ns3::Simulator::Now().GetNanoSeconds();
}

constexpr double ToSeconds(Nanoseconds time)
{
    return static_cast<double>(time) * 1e-9;
}

constexpr double ToMilliseconds(Nanoseconds time)
{
    return static_cast<double>(time) * 1e-6;
}

inline Nanoseconds FromMilliseconds(double time)
{
    return std::llround(time * 1e6);
}

/// Returns `start` plus `duration` nanoseconds, or kNever if that exceeds the clock's range.
constexpr Nanoseconds After(Nanoseconds start, double duration)
{
    return duration < static_cast<double>(kNever - start)
               ? start + static_cast<Nanoseconds>(duration)
               : kNever;
}

} // namespace slicecosim
