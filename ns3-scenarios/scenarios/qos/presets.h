#pragma once

#include "core/settings.h"

namespace slicecosim
{

/// The scenario's page in the manual gives the reasons for the values.
void DeclareQosPresets(Settings& settings);

} // namespace slicecosim
