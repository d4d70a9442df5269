#pragma once

#include "core/settings.h"
#include "traffic/traffic.h"

#include <array>
#include <functional>

namespace slicecosim
{

/// For the downlink and for the uplink, which differ only in a replay.
using TrafficPair = std::array<std::shared_ptr<const Traffic>, 2>;

/// Declares `PREFIX.traffic` and the keys of the selected model, and returns it by Direction.
/// `allowFullBuffer` adds the choice `full_buffer`. \throws BadInput if a replayed capture has no
/// packets in one of `directions`.
TrafficPair DeclareTraffic(Settings& settings,
                           const std::string& prefix,
                           const std::string& defaultKind,
                           uint32_t defaultPacketBytes,
                           bool allowFullBuffer,
                           std::array<bool, 2> directions = {true, false});

/// Declares the model's `PREFIX.` keys, and creates the traffic.
using TrafficFactory = std::function<std::shared_ptr<Traffic>(
    Settings& settings, const std::string& prefix, uint32_t packetBytes)>;

/// A static instance makes a traffic model available as `SLICE.traffic=NAME`.
struct TrafficRegistration
{
    TrafficRegistration(const char* name, TrafficFactory make);
};

/// Declares `PREFIX.queue_kb`, whose default holds four times `burstBytes`. Returns the size in
/// bytes.
uint32_t DeclareQueue(Settings& settings, const std::string& prefix, double burstBytes);

} // namespace slicecosim
