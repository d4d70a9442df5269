#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace slicecosim
{

/// TS 28.541 RRMPolicyRatio of one slice in one cell, in percent of the cell's PRBs.
struct SliceRatios
{
    double dedicated = 0; ///< reserved for this slice, even when it is idle
    double min = 0;   ///< guaranteed on demand, and otherwise usable by others; includes dedicated
    double max = 100; ///< never exceeded
    /// The highest gets its demand first from the PRBs beyond the guarantees. In Ran::SetPolicy, a
    /// negative value selects the priority of the SliceSpec.
    int32_t priority = -1;
};

/// The ratios of every slice in one cell.
using SlicePolicy = std::vector<SliceRatios>;

/// \throws std::invalid_argument unless 0 <= dedicated, min <= max <= 100 in each slice, and the
/// guaranteed ratios sum to at most 100.
void ValidatePolicy(const SlicePolicy& policy);

struct SliceAllocation
{
    double demand = 0;
    double userCount = 0; ///< users with a demand; capacity beyond the guarantees is split per user
    double grant = 0;
};

/// Sets each slice's `grant` from its `demand` under `policy`, in the unit of `capacity`.
void AllocateCapacity(const SlicePolicy& policy,
                      double capacity,
                      std::vector<SliceAllocation>& allocations);

/// Rounds the grants of successive slots to integers, and carries the fractions over.
class InterSliceScheduler
{
  public:
    explicit InterSliceScheduler(size_t sliceCount);

    /// As AllocateCapacity, for integer demands. Each grant is rounded up or down.
    void Schedule(const SlicePolicy& policy,
                  uint32_t prbCount,
                  std::vector<SliceAllocation>& allocations);

  private:
    /// One entry for each slice, and a last one for the PRBs that stay idle.
    std::vector<double> m_credits;
    std::vector<uint32_t> m_fractional;
};

} // namespace slicecosim
