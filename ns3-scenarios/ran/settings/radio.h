#pragma once

#include "core/settings.h"
#include "ran/network-spec.h"

namespace slicecosim
{

constexpr size_t kMaxUsers = 20'000;
constexpr size_t kMaxCells = 1000;

/// Declares `fidelity` and the `radio.` and `uplink.` keys. On entry, `network.radio` holds the
/// scenario's defaults. Call it before adding cells.
void DeclareRadio(Settings& settings,
                  NetworkSpec& network,
                  const std::string& numerologyKey = "radio.numerology");

/// Declares `key` as a choice of the registered schedulers, and returns its ns-3 type name.
std::string DeclareScheduler(Settings& settings,
                             const std::string& key,
                             const std::string& defaultType,
                             const std::string& help);

/// Declares the `PREFIX.` keys of a carrier and returns it. The back end may replace `defaultMhz`
/// with a bandwidth that it supports.
CarrierSpec DeclareCarrier(Settings& settings,
                           const std::string& prefix,
                           double defaultGhz,
                           uint32_t defaultMhz,
                           const NetworkSpec& network);

/// Declares `step_ms` as an integer within `range`, so that a step is an integer number of slots.
/// Returns the step time.
Nanoseconds DeclareStep(Settings& settings,
                        uint32_t defaultMs,
                        Range range,
                        const std::string& help);

/// Checks the finished `network` against the limits of its back end.
/// \return the number of replicas that one process can hold, for Contract::maxReplicas.
/// \throws BadInput if a limit is exceeded.
uint32_t CheckSize(const NetworkSpec& network);

} // namespace slicecosim
