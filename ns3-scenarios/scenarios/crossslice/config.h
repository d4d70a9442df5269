#pragma once

#include "scenarios/crossslice/slicing-role.h"
#include "scenarios/crossslice/tenant-loads.h"

namespace slicecosim
{

struct CrossSliceConfig : Contract
{
    explicit CrossSliceConfig(Settings& settings);

    SlicingSpec slicing;
    NetworkSpec network;
    std::unique_ptr<TenantLoads> loads;
    std::shared_ptr<const Traffic> traffic;
    uint32_t usersPerTenantAndCell =
        0; ///< of a tenant in a cell; they are numbered by tenant, then by cell
    double capacityBps = 0;
};

} // namespace slicecosim
