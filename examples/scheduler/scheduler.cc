// slicecosim scenario=qos plugin=examples/scheduler radio.scheduler=best_channel
#include "ran/scheduler.h"

namespace
{

/// Max C/I: maximizes throughput, without fairness.
class BestChannel : public slicecosim::Scheduler
{
  public:
    static ns3::TypeId GetTypeId()
    {
        static const auto type =
            ns3::TypeId("BestChannel").SetParent<Scheduler>().AddConstructor<BestChannel>();
        return type;
    }

    double Priority(const Candidate& candidate) const override
    {
        return candidate.bytesPerPrb;
    }
};

const slicecosim::SchedulerRegistration<BestChannel> kRegistration("best_channel");

} // namespace
