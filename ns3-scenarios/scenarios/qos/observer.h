#pragma once

#include "scenarios/qos/config.h"

namespace slicecosim
{

/// The features and the cost of one slice, in the network or in one cell.
class SliceObserver
{
  public:
    static constexpr std::array kFeatureNames{"offered_load",  "prb_need", "prb_demand",
                                              "prb_use",       "backlog",  "sqrt_deadline_miss",
                                              "sla_violation", "min_ratio"};

    struct Result
    {
        double cost;
        double violation; ///< 1 or 0
        double prbDemand;
    };

    /// `capacityFraction` is the observed part of the network's nominal capacity. It scales the
    /// SLA's rates too.
    SliceObserver(const QosConfig& config, uint32_t slice, double capacityFraction);

    /// Writes the features of an interval of `seconds`, unless `features` is null.
    Result Observe(const Counters& counters, double seconds, double minRatio, float* features);

  private:
    Sla m_sla;
    double m_nominalBps;
    double m_bitsPerBusySecond = 0; ///< as last measured
};

} // namespace slicecosim
