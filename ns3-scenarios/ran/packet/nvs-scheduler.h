#pragma once

#include "ran/slice-policy.h"

#include <utility>

namespace slicecosim
{

/// NVS with resource-based provisioning (Kokku et al., IEEE/ACM ToN 20(5), 2012). A slot goes to
/// the slice with the highest reserved fraction over its average fraction of the PRBs. What that
/// slice leaves goes to the next.
class NvsScheduler
{
  public:
    explicit NvsScheduler(size_t sliceCount) : m_averages(sliceCount, 1)
    {
    }

    /// Returns `policy` with its min ratios, the reservations, replaced by this slot's priorities.
    const SlicePolicy& RankSlices(const SlicePolicy& policy)
    {
        const auto getWeight = [&](size_t slice) {
            return std::pair((policy[slice].min + kMinReservation) / m_averages[slice], slice);
        };
        m_ranked = policy;
        for (size_t slice = 0; slice < policy.size(); ++slice)
        {
            m_ranked[slice].min = policy[slice].dedicated;
            m_ranked[slice].priority = 0;
            for (size_t other = 0; other < policy.size(); ++other)
            {
                m_ranked[slice].priority += getWeight(slice) > getWeight(other) ? 1 : 0;
            }
        }
        return m_ranked;
    }

    void RecordGrants(const std::vector<SliceAllocation>& allocations)
    {
        for (size_t slice = 0; slice < allocations.size(); ++slice)
        {
            m_averages[slice] += kSmoothing * (allocations[slice].grant + 1e-6 - m_averages[slice]);
        }
    }

  private:
    static constexpr double kSmoothing = 0.01;
    static constexpr double kMinReservation = 1e-3; ///< unreserved slices then alternate

    std::vector<double> m_averages; ///< by slice, in RBGs per slot with traffic
    SlicePolicy m_ranked;
};

} // namespace slicecosim
