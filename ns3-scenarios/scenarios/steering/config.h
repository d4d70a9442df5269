#pragma once

#include "ran/network-spec.h"
#include "ran/slice-policy.h"
#include "scenarios/steering/steering-role.h"

namespace slicecosim
{

struct SteeringConfig : Contract
{
    struct Failure
    {
        uint32_t slice = UINT32_MAX;
        double start = 0; ///< in seconds
        double end = 0;
    };

    explicit SteeringConfig(Settings& settings);

    double periodS = 0;
    double holdingTimeS = 0;
    std::vector<double> arrivalRates;  ///< by class, per second
    std::vector<ClassTraffic> traffic; ///< by class
    std::vector<uint32_t> capacities;  ///< a slice for each class, then the master slice if any
    bool hasMaster = false;
    Failure failure;
    NetworkSpec network;
    SlicePolicy policy;
    std::unique_ptr<SteeringSpec> steering;
};

} // namespace slicecosim
