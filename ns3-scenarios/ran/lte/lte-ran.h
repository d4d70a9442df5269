#pragma once

#include "ran/ran.h"

namespace slicecosim
{

/// Creates a Ran on ns-3's LTE and EPC stack. It has only the channel, the traffic, the slice
/// policy and the Scheduler in common with `packet`.
ns3::Ptr<Ran> CreateLteRan(const NetworkSpec& network, RandomStreams& streams);

} // namespace slicecosim
