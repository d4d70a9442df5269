#include "ran/lte/prb-allocator.h"

#include "ran/grant-distribution.h"

namespace slicecosim
{

PrbAllocator::PrbAllocator(const CellContext& context, Direction direction)
    : m_context(context),
      m_direction(direction),
      m_schedulers(context.network, context.cell, direction, context.weights),
      m_interSliceScheduler(context.network.slices.size())
{
}

uint32_t PrbAllocator::AllocatePrbs(std::vector<SchedulingRequest>& requests)
{
    const auto isPaused = [&](const SchedulingRequest& request) {
        return !request.isRetransmission && m_schedulers.IsPaused(request.user);
    };
    requests.erase(std::remove_if(requests.begin(), requests.end(), isPaused), requests.end());
    if (requests.empty())
    {
        return 0;
    }
    const uint32_t cell = m_context.cell;
    const uint32_t rbgSize = m_context.network.GetRbgSize(cell, m_direction);
    const uint32_t prbCount = m_context.network.GetPrbCount(cell);
    m_allocations.assign(m_context.network.slices.size(), {});
    for (const SchedulingRequest& request : requests)
    {
        m_allocations[GetSlice(request)].demand += request.rbgCount;
        ++m_allocations[GetSlice(request)].userCount;
    }
    m_interSliceScheduler.Schedule(m_context.policies[m_direction][cell], prbCount / rbgSize,
                                   m_allocations);
    for (uint32_t slice = 0; slice < m_allocations.size(); ++slice)
    {
        AllocateSlice(slice, requests);
    }
    uint32_t total = 0;
    for (const SchedulingRequest& request : requests)
    {
        total += request.granted;
        m_context.stats.usage.At(cell, GetSlice(request))
            .AddBusyTime(m_direction,
                         ToSeconds(kMillisecond) * request.granted * rbgSize / prbCount);
    }
    return total;
}

uint32_t PrbAllocator::GetSlice(const SchedulingRequest& request) const
{
    return m_context.network.users[request.user].slice;
}

void PrbAllocator::AllocateSlice(uint32_t slice, std::vector<SchedulingRequest>& requests)
{
    auto remaining = static_cast<uint32_t>(m_allocations[slice].grant);
    std::vector<GrantRequest> grantRequests;
    for (uint32_t index = 0; index < requests.size(); ++index)
    {
        if (SchedulingRequest& request = requests[index];
            GetSlice(request) == slice && request.isRetransmission)
        {
            request.granted = std::min(request.rbgCount, remaining);
            remaining -= request.granted;
        }
        else if (GetSlice(request) == slice)
        {
            grantRequests.push_back({index, request.rbgCount});
        }
    }
    const auto computePriorities = [&] {
        const DecayClock clock(NowNs());
        for (GrantRequest& grantRequest : grantRequests)
        {
            const SchedulingRequest& request = requests[grantRequest.user];
            grantRequest.priority = m_schedulers.ComputePriority(request.history->CreateCandidate(
                m_context.network, request.user, request.bytesPerPrb, request.backlog, clock,
                m_context.getOldestArrival(request.user, m_direction)));
        }
    };
    DistributeGrant(
        grantRequests, remaining, computePriorities, [&](uint32_t index, uint32_t rbgCount) {
            SchedulingRequest& request = requests[index];
            request.granted = rbgCount;
            const double bytes = request.bytesPerPrb * rbgCount *
                                 m_context.network.GetRbgSize(m_context.cell, m_direction);
            m_schedulers.NotifyServed(slice, request.user,
                                      std::min(static_cast<uint32_t>(bytes), request.backlog));
            return false;
        });
}

} // namespace slicecosim
