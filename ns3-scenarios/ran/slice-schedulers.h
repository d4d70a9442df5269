#pragma once

#include "ran/built-in-schedulers.h"
#include "ran/network-spec.h"

#include <variant>

namespace slicecosim
{

/// The schedulers of the slices in one cell and direction, and the users' weights.
class SliceSchedulers
{
  public:
    /// `weights` is by user, or empty if all are 1. It must outlive this object.
    SliceSchedulers(const NetworkSpec& network,
                    uint32_t cell,
                    Direction direction,
                    const std::vector<float>& weights);

    /// Selects the scheduler with the ns-3 type name `type`. A replaced one keeps its state.
    void Select(uint32_t slice, const std::string& type);

    /// Calls `visit(computePriority)`, where `computePriority(candidate)` returns the weighted
    /// priority. With a built-in scheduler it is inlined, so unused fields are never computed.
    template <typename Visit>
    void VisitPriority(uint32_t slice, Visit visit) const
    {
        std::visit(
            [&](const auto* scheduler) {
                visit([&](Scheduler::Candidate candidate) __attribute__((always_inline)) {
                    candidate.cell = m_cell;
                    candidate.direction = m_direction;
                    const double priority = scheduler->Priority(candidate);
                    return m_weights.empty() ? priority
                           : priority < 0    ? priority / m_weights[candidate.user]
                                             : priority * m_weights[candidate.user];
                });
            },
            m_selected[slice].scheduler);
    }

    double ComputePriority(const Scheduler::Candidate& candidate) const
    {
        double priority = 0;
        VisitPriority(candidate.slice,
                      [&](auto computePriority) { priority = computePriority(candidate); });
        return priority;
    }

    /// A user with a weight of 0 gets no new data.
    bool IsPaused(uint32_t user) const
    {
        return !m_weights.empty() && m_weights[user] == 0;
    }

    bool SplitsSlots(uint32_t slice) const
    {
        return m_weights.empty() && m_selected[slice].splitsSlots;
    }

    void NotifyServed(uint32_t slice, uint32_t user, uint32_t bytes)
    {
        if (Scheduler* const* scheduler = std::get_if<Scheduler*>(&m_selected[slice].scheduler))
        {
            (*scheduler)->NotifyServed(user, bytes);
        }
    }

  private:
    struct Selection
    {
        std::variant<Scheduler*,
                     const ProportionalFairScheduler*,
                     const RoundRobinScheduler*,
                     const DeadlineScheduler*>
            scheduler;
        bool splitsSlots = false;
    };

    uint32_t m_cell;
    Direction m_direction;
    const std::vector<float>& m_weights;
    std::vector<Selection> m_selected;                                   ///< by slice
    std::vector<std::map<std::string, ns3::Ptr<Scheduler>>> m_instances; ///< by slice and type
};

} // namespace slicecosim
