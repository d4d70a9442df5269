// The part of CellMac that selects which slices and users compete for a slot.
#include "ran/packet/cell-mac.h"

namespace slicecosim
{

const SlicePolicy& CellMac::RotatePriorities(const SlicePolicy& policy)
{
    m_rotatedPolicy = policy;
    const auto count = static_cast<int32_t>(policy.size());
    auto turn = static_cast<int32_t>(m_rotation++ % policy.size());
    for (SliceRatios& ratios : m_rotatedPolicy)
    {
        ratios.priority = ratios.priority * count + turn++ % count;
    }
    return m_rotatedPolicy;
}

void CellMac::LimitGrants(const SlicePolicy& policy)
{
    for (uint32_t index = 0; index < m_requests.size(); ++index)
    {
        GrantLimiter::Slice& slice = m_grantLimiter.slices[index];
        slice.retransmissions.clear();
        slice.candidates.clear();
        slice.demand = slice.grantCount = 0;
        slice.multiplexes = m_subbands || SplitsSlot(index);
        ComputePriorities(index);
        for (GrantRequest& request : m_requests[index])
        {
            const Bearer& bearer = bearers[request.user];
            if (request.rbgCount > 0 && bearer.hasConfiguredGrant)
            {
                slice.demand += request.rbgCount = ComputeBacklogRbgs(request.user);
            }
            else if (std::exchange(request.rbgCount, 0) > 0)
            {
                slice.candidates.push_back(&request);
            }
        }
    }
    const auto forEachDue = [&](auto visit) {
        for (FailedBlock& failed : m_failed)
        {
            if (failed.due && failed.feedbackSlot <= m_slot)
            {
                visit(failed, m_grantLimiter.slices[bearers[failed.block.user].slice]);
            }
        }
    };
    forEachDue([&](const FailedBlock& failed, GrantLimiter::Slice& slice) {
        slice.retransmissions.push_back(ComputeRetransmissionRbgs(failed.block));
    });
    m_grantLimiter.Select(policy, m_totalRbgs, network.radio.maxGrants, m_nextPrb, m_allocations,
                          [&](uint32_t user) { return ComputeBacklogRbgs(user); });
    forEachDue([](FailedBlock& failed, GrantLimiter::Slice& slice) {
        failed.due = slice.grantCount > 0;
        slice.grantCount -= failed.due ? 1 : 0;
    });
    m_hasExactDemands = true;
}

/// Keeps the demand that fits the slot: retransmissions, then the users of all slices by the time
/// that their oldest packet has left. A user whose oldest packet cannot be on time is last.
void CellMac::SelectEarliestDeadlines()
{
    uint32_t rbgsLeft = m_totalRbgs;
    uint32_t grantsLeft = network.radio.maxGrants > 0 ? network.radio.maxGrants : UINT32_MAX;
    const auto allocate = [&](uint32_t user, uint32_t rbgCount, bool needsGrant) {
        rbgCount = needsGrant && grantsLeft == 0 ? 0 : std::min(rbgCount, rbgsLeft);
        grantsLeft -= needsGrant && rbgCount > 0 ? 1 : 0;
        rbgsLeft -= rbgCount;
        m_allocations[bearers[user].slice].demand += rbgCount;
        return rbgCount;
    };
    const double latencyMs =
        ToMilliseconds(network.radio.GetSlotTime() + network.radio.decodingTime);
    m_deadlineOrder.clear();
    for (uint32_t slice = 0; slice < m_requests.size(); ++slice)
    {
        m_allocations[slice].demand = 0;
        for (GrantRequest& request : m_requests[slice])
        {
            if (request.rbgCount > 0)
            {
                const auto candidate = CreateCandidate(request.user, bearers[request.user].mcs);
                const double slackMs =
                    candidate.delayBudgetMs - candidate.headOfLineWaitMs - latencyMs;
                request.priority = slackMs > 0 ? 1 / slackMs : -1 / (1 + candidate.idleMs);
                m_deadlineOrder.push_back(&request);
            }
        }
    }
    for (FailedBlock& failed : m_failed)
    {
        if (failed.due && failed.feedbackSlot <= m_slot)
        {
            const uint32_t rbgCount = ComputeRetransmissionRbgs(failed.block);
            failed.due = rbgCount <= rbgsLeft && allocate(failed.block.user, rbgCount, true) > 0;
        }
    }
    std::sort(m_deadlineOrder.begin(), m_deadlineOrder.end(), [](const auto* a, const auto* b) {
        return std::tie(a->priority, a->user) > std::tie(b->priority, b->user);
    });
    for (GrantRequest* request : m_deadlineOrder)
    {
        request->rbgCount = rbgsLeft == 0
                                ? 0
                                : allocate(request->user, ComputeBacklogRbgs(request->user),
                                           !bearers[request->user].hasConfiguredGrant);
    }
    m_hasExactDemands = true;
}

} // namespace slicecosim
