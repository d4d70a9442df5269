#pragma once

#include "ran/link-state.h"
#include "ran/lte/cell-context.h"

namespace slicecosim
{

/// The demand of one UE in one subframe.
struct SchedulingRequest
{
    uint16_t rnti;
    uint32_t user;
    uint32_t rbgCount;
    bool isRetransmission;
    double bytesPerPrb;
    const ServiceHistory* history;
    uint32_t backlog = 0;
    uint32_t granted = 0;
};

/// Allocates one direction of an LTE cell by the slice policy and the Scheduler, and records the
/// PRB use.
class PrbAllocator
{
  public:
    PrbAllocator(const CellContext& context, Direction direction);

    /// Sets `granted` of each request, and returns the sum.
    uint32_t AllocatePrbs(std::vector<SchedulingRequest>& requests);

    SliceSchedulers& GetSchedulers()
    {
        return m_schedulers;
    }

  private:
    uint32_t GetSlice(const SchedulingRequest& request) const;
    void AllocateSlice(uint32_t slice, std::vector<SchedulingRequest>& requests);

    const CellContext& m_context;
    Direction m_direction;
    SliceSchedulers m_schedulers;
    InterSliceScheduler m_interSliceScheduler;
    std::vector<SliceAllocation> m_allocations;
};

} // namespace slicecosim
