#include "ran/built-in-schedulers.h"

namespace slicecosim
{
namespace
{

const SchedulerRegistration<WeightScheduler> kWeight("weight");
const SchedulerRegistration<DeadlineScheduler> kDeadline("deadline");
const SchedulerRegistration<RoundRobinScheduler> kRoundRobin("round_robin");
const SchedulerRegistration<ProportionalFairScheduler> kProportionalFair("proportional_fair");

} // namespace

ns3::TypeId Scheduler::GetTypeId()
{
    static const auto type = ns3::TypeId("slicecosim::Scheduler").SetParent<ns3::Object>();
    return type;
}

std::map<std::string, std::string>& GetSchedulerTypes()
{
    static std::map<std::string, std::string> types;
    return types;
}

} // namespace slicecosim
