#pragma once

#include "core/settings.h"
#include "ran/network-spec.h"

namespace slicecosim
{

/// Declares `key` as a comma-separated list of names, each usable as a key prefix, and returns
/// them. \throws BadInput unless there are 1 to 64 distinct names without a dot.
std::vector<std::string> DeclareNames(Settings& settings,
                                      const std::string& key,
                                      const std::string& defaultValue,
                                      const std::string& help);

/// Declares `PREFIX.5qi`, `PREFIX.sla_delay_ms` and `PREFIX.sla_reliability`, and sets the delay
/// budget, miss target and priority level of `slice`. A miss target that `slice` already has is the
/// default for `default5qi`.
void DeclareSla(Settings& settings,
                const std::string& prefix,
                uint32_t default5qi,
                SliceSpec& slice);

/// Declares the slice's radio keys, such as `NAME.target_bler`, `NAME.priority` and `NAME.sst`,
/// with the fields of `slice` as defaults. Call it after DeclareRadio, and for the slices in order.
void DeclareSliceRadio(Settings& settings, const NetworkSpec& network, SliceSpec& slice);

/// Sets the defaults that the slice's name implies: the SST of `embb`, `urllc`, `mmtc` and `iot`,
/// and for `urllc` a low target BLER, MCS table 3 and outdoor UEs.
void ApplyServiceDefaults(SliceSpec& slice);

/// Declares `NAME.cell_weights`, and sets `slice.cellWeights`. Add the cells first.
void DeclareCellWeights(Settings& settings, const NetworkSpec& network, SliceSpec& slice);

/// Appends `slice` and `userCount` users, whose home cells are assigned in proportion to
/// `slice.cellWeights`, or else round-robin. Add the cells first.
void AddSlice(NetworkSpec& network, const SliceSpec& slice, uint32_t userCount);

/// Declares `slice_scheduler`. Call it after the last AddSlice.
void DeclareSliceScheduler(Settings& settings, NetworkSpec& network);

/// Returns each slice's `missTarget`, for the constant `sla_targets`; 1 where it has none.
std::vector<double> ListMissTargets(const NetworkSpec& network);

} // namespace slicecosim
