#pragma once

#include "ran/scheduler.h"

namespace slicecosim
{

class RoundRobinScheduler final : public Scheduler
{
  public:
    static ns3::TypeId GetTypeId()
    {
        static const auto type = ns3::TypeId("slicecosim::RoundRobinScheduler")
                                     .SetParent<Scheduler>()
                                     .AddConstructor<RoundRobinScheduler>();
        return type;
    }

    double Priority(const Candidate& candidate) const override
    {
        return candidate.idleMs;
    }

    bool SplitsSlots() const override
    {
        return true;
    }
};

class ProportionalFairScheduler final : public Scheduler
{
  public:
    static ns3::TypeId GetTypeId()
    {
        static const auto type = ns3::TypeId("slicecosim::ProportionalFairScheduler")
                                     .SetParent<Scheduler>()
                                     .AddConstructor<ProportionalFairScheduler>();
        return type;
    }

    double Priority(const Candidate& candidate) const override
    {
        return candidate.bytesPerPrb / (candidate.servedBytes + 0.1);
    }

    bool SplitsSlots() const override
    {
        return true;
    }
};

/// Earliest deadline first. Users whose oldest packet has missed its deadline are served last.
class DeadlineScheduler final : public Scheduler
{
  public:
    static ns3::TypeId GetTypeId()
    {
        static const auto type = ns3::TypeId("slicecosim::DeadlineScheduler")
                                     .SetParent<Scheduler>()
                                     .AddConstructor<DeadlineScheduler>();
        return type;
    }

    double Priority(const Candidate& candidate) const override
    {
        const double wait = candidate.headOfLineWaitMs;
        return wait < candidate.delayBudgetMs ? wait : -1 / (1 + candidate.idleMs);
    }
};

/// Gives all users the same priority, so that their weights alone set the order.
class WeightScheduler final : public Scheduler
{
  public:
    static ns3::TypeId GetTypeId()
    {
        static const auto type = ns3::TypeId("slicecosim::WeightScheduler")
                                     .SetParent<Scheduler>()
                                     .AddConstructor<WeightScheduler>();
        return type;
    }

    double Priority(const Candidate& candidate) const override
    {
        return 1 + 1e-12 * candidate.idleMs; // equal weights take turns
    }
};

} // namespace slicecosim
