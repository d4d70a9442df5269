#pragma once

#include "bridge/scenario.h"
#include "ran/network-spec.h"
#include "scenarios/multitier/admission.h"
#include "traffic/traffic.h"

namespace slicecosim
{

/// Returns settings under which demand exceeds capacity.
SettingTexts GetCongestedSettings();

/// The services, the network and the admission agent's spaces.
struct AdmissionConfig : Contract
{
    explicit AdmissionConfig(Settings& settings);

    AdmissionSpec admission;
    NetworkSpec network;
    std::vector<std::shared_ptr<const Traffic>> traffic; ///< by service
    double unitBps = 0;                                  ///< C, a small cell's nominal capacity
    bool rewardIsUtility = false;
    bool billsDeliveredTraffic = true;
    bool queuesAreHidden = false;
    bool observesRadio = false;
};

} // namespace slicecosim
