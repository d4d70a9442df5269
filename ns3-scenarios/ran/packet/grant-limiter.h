#pragma once

#include "ran/grant-distribution.h"
#include "ran/slice-policy.h"

#include <tuple>

namespace slicecosim
{

/// Selects the users that get one of a slot's limited PDCCH grants, so that the slice policy still
/// holds. A slice gets no more grants than fill its PRBs, and its min ratio of them first.
class GrantLimiter
{
  public:
    struct Slice
    {
        /// The RBGs of the due retransmissions, oldest first. They precede `candidates`.
        std::vector<uint32_t> retransmissions;
        std::vector<GrantRequest*> candidates; ///< with their priority, and an `rbgCount` of 0
        uint32_t demand = 0;                   ///< in RBGs, of the users selected so far
        uint32_t grantCount = 0;
        bool multiplexes = false; ///< it gains from more users than fill its PRBs
    };

    explicit GrantLimiter(size_t sliceCount) : slices(sliceCount)
    {
    }

    /// Sets the `rbgCount` of each selected candidate to `computeRbgCount(user)`, and the demand in
    /// `allocations` to that of the selected users. `rotation` shifts the order of equal slices.
    template <typename ComputeRbgCount>
    void Select(const SlicePolicy& policy,
                uint32_t totalRbgs,
                uint32_t maxGrants,
                uint32_t rotation,
                std::vector<SliceAllocation>& allocations,
                ComputeRbgCount computeRbgCount)
    {
        AllocateCapacity(policy, totalRbgs, allocations);
        for (uint32_t grant = 0; grant < maxGrants; ++grant)
        {
            Slice* slice = FindNextSlice(policy, maxGrants, rotation, allocations);
            if (slice == nullptr)
            {
                break;
            }
            if (const uint32_t index = slice->grantCount++; index < slice->retransmissions.size())
            {
                slice->demand += slice->retransmissions[index];
                continue;
            }
            const auto best = std::max_element(slice->candidates.begin(), slice->candidates.end(),
                                               [](const GrantRequest* a, const GrantRequest* b) {
                                                   return a->priority < b->priority;
                                               });
            slice->demand += (*best)->rbgCount = computeRbgCount((*best)->user);
            *best = slice->candidates.back();
            slice->candidates.pop_back();
        }
        for (size_t index = 0; index < slices.size(); ++index)
        {
            allocations[index].demand = slices[index].demand;
        }
    }

    std::vector<Slice> slices;

  private:
    Slice* FindNextSlice(const SlicePolicy& policy,
                         uint32_t maxGrants,
                         uint32_t rotation,
                         const std::vector<SliceAllocation>& allocations)
    {
        Slice* best = nullptr;
        std::tuple<bool, bool, int32_t, int64_t> bestRank;
        for (size_t count = 0, index = rotation % slices.size(); count < slices.size();
             ++count, index = index + 1 < slices.size() ? index + 1 : 0)
        {
            Slice& slice = slices[index];
            const double rbgCount = allocations[index].grant;
            const bool isUnfilled = slice.demand < rbgCount;
            if ((slice.candidates.empty() && slice.grantCount >= slice.retransmissions.size()) ||
                !(isUnfilled || (slice.multiplexes && slice.grantCount < rbgCount)))
            {
                continue;
            }
            const double guaranteed =
                std::max(policy[index].dedicated, policy[index].min) / 100 * maxGrants;
            const std::tuple rank{isUnfilled, slice.grantCount < guaranteed, policy[index].priority,
                                  -int64_t{slice.grantCount}};
            if (best == nullptr || rank > bestRank)
            {
                best = &slice;
                bestRank = rank;
            }
        }
        return best;
    }
};

} // namespace slicecosim
