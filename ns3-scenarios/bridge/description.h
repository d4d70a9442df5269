#pragma once

#include "bridge/registry.h"
#include "wire.pb.h"

namespace slicecosim
{

wire::Catalog ListScenarios(bool withPresets);

/// Constructs one replica in a dry run to list its KPIs and metrics. It may leave nodes in ns-3.
wire::Description DescribeScenario(const ConfiguredScenario& scenario, const Settings& settings);

} // namespace slicecosim
