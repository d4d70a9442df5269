#pragma once

#include "core/settings.h"
#include "ran/network-spec.h"

namespace slicecosim
{

/// Declares `mobility.speed_kmh` and, if it is positive, the other `mobility.` and `handover.`
/// keys.
void DeclareMobility(Settings& settings, NetworkSpec& network);

/// Enables handovers and declares the `handover.` keys, unless DeclareMobility has. A scenario
/// needs it before it can call Ran::SetCellBias or Ran::SetCellPower.
void DeclareHandover(Settings& settings, NetworkSpec& network);

} // namespace slicecosim
