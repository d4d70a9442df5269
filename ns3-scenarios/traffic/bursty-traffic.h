#pragma once

#include "core/settings.h"
#include "traffic/traffic.h"

namespace slicecosim
{

// Each model starts in its steady state, so a change of rate causes no transient.

/// Evenly spaced packets during exponential on periods, and none during exponential off periods.
std::shared_ptr<Traffic> CreateOnOffTraffic(uint32_t packetBytes, Nanoseconds on, Nanoseconds off);

/// FTP model 3 of TR 36.872: files of one size, as a Poisson process.
std::shared_ptr<Traffic> CreateFileTraffic(uint32_t packetBytes, uint32_t fileBytes);

/// The single-stream video of TR 38.838 section 5.1.1: frames with Gaussian size and jitter.
std::shared_ptr<Traffic> CreateXrTraffic(uint32_t packetBytes, double framesPerSecond);

/// Traffic model 2 of TR 37.868: once a period, every device reports within one window, at a
/// time with a Beta(3, 4) distribution.
std::shared_ptr<Traffic> CreateBurstTraffic(uint32_t packetBytes,
                                            Nanoseconds period,
                                            Nanoseconds window);

/// Loops one direction of `capture` (seconds, bytes, 1 for uplink) from a random offset,
/// time-scaled to the requested rate. Returns null if that direction is empty.
std::shared_ptr<Traffic> CreateReplayTraffic(const InputTable& capture, bool uplink);

} // namespace slicecosim
