#pragma once

#include "scenarios/qos/actions.h"
#include "scenarios/qos/measurements.h"
#include "scenarios/qos/sla.h"
#include "scenarios/qos/user-load.h"
#include "traffic/load-curve.h"
#include "traffic/traffic-settings.h"

namespace slicecosim
{

struct QosSlice
{
    TrafficPair traffic;
    std::array<double, 2> userRateBps; ///< by Direction, at a load factor of 1
    LoadCurve load;
    SessionSpec sessions;
    Sla sla;
    uint32_t firstUser;
    uint32_t userCount;
};

struct QosConfig : Contract
{
    explicit QosConfig(Settings& settings);

    /// Returns the nominal capacity of all cells, summed over the directions that are carried.
    double ComputeNominalBps(const std::array<bool, 2>& carries) const;

    NetworkSpec network;
    std::vector<QosSlice> slices;
    std::unique_ptr<PolicyActions> policies;
    bool isPerCell = false;
    MeasurementSpec measurementSpec;
    Nanoseconds controlDelay = 0;
    HotSpotSpec hotSpots;
    double throughputWeight = 0;
    double dedicatedWeight = 0;
    double totalCapacityBps = 0; ///< the sum of the cells' `capacityBps`
    double nominalBps = 0;       ///< of all cells in one direction; the larger if both are carried
};

} // namespace slicecosim
