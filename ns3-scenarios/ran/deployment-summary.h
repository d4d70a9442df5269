#pragma once

#include "core/kpis.h"
#include "ran/ran.h"

namespace slicecosim
{

/// Adds the `cell_` and `user_` arrays: the layout and the channels at the end of the episode, and
/// each user's results since the warm-up. `ran` must carry packets and have a Deployment.
void SummarizeDeployment(const Ran& ran, Summary& summary);

} // namespace slicecosim
