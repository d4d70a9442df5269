#include "ran/packet/cell-mac.h"

namespace slicecosim
{

CellMac::CellMac(const MacContext& context, uint32_t cell, FastRandom random)
    : MacContext(context),
      m_prbCount(network.GetPrbCount(cell)),
      m_rbgSize(network.GetRbgSize(cell, direction)),
      m_totalRbgs(m_prbCount / m_rbgSize),
      m_random(random),
      m_schedulers(network, cell, direction, weights),
      m_requests(network.slices.size()),
      m_interSliceScheduler(m_requests.size()),
      m_grantLimiter(m_requests.size()),
      m_nvs(m_requests.size()),
      m_allocations(m_requests.size())
{
    if (network.radio.subbands > 1)
    {
        m_subbands.emplace(network.radio.subbands, m_totalRbgs, m_rbgSize, adaptation, bearers);
    }
}

void CellMac::SetDemand(uint32_t user, uint32_t bytes)
{
    Bearer& bearer = bearers[user];
    std::vector<GrantRequest>& requests = m_requests[bearer.slice];
    if (bytes > 0 && bearer.demandBytes == 0)
    {
        requests.emplace_back().user = user;
        ++m_backlogged;
    }
    else if (bytes == 0 && bearer.demandBytes > 0)
    {
        requests.erase(
            std::find_if(requests.begin(), requests.end(),
                         [&](const GrantRequest& request) { return request.user == user; }));
        --m_backlogged;
    }
    bearer.demandBytes = bytes;
}

void CellMac::HandOver(uint32_t user, CellMac& target)
{
    Bearer& bearer = bearers[user];
    bearer.channelReport = -1;
    bearer.outerLoop = {};
    const uint32_t demandBytes = bearer.demandBytes;
    SetDemand(user, 0);
    target.SetDemand(user, demandBytes);
    const auto isOfUser = [&](const FailedBlock& failed) { return failed.block.user == user; };
    for (FailedBlock& failed : m_failed)
    {
        if (isOfUser(failed) && failed.block.transmissions < network.radio.harqTransmissions)
        {
            failed.block.combinedSinr = 0;
            target.m_failed.insert(target.m_failed.begin(), {failed.block, 0, true});
        }
    }
    m_failed.erase(std::remove_if(m_failed.begin(), m_failed.end(), isOfUser), m_failed.end());
}

void CellMac::Schedule(int64_t slot, const SlicePolicy& policy)
{
    m_transmissions.clear();
    if (IsIdle())
    {
        return;
    }
    m_slot = slot;
    m_ranges.clear();
    if (m_subbands)
    {
        m_subbands->BeginSlot();
    }
    // A random start makes lightly loaded neighbours collide in proportion to their load.
    m_nextPrb = m_random.Fork(slot).UniformInteger(m_prbCount);
    std::fill(m_allocations.begin(), m_allocations.end(), SliceAllocation{});
    m_userCount = 0;
    AddRetransmissionDemand();
    AddNewDataDemand();
    const SliceScheduling scheduling = network.radio.sliceScheduling;
    const SlicePolicy& slotPolicy = scheduling == SliceScheduling::Nvs ? m_nvs.RankSlices(policy)
                                    : scheduling == SliceScheduling::RoundRobin
                                        ? RotatePriorities(policy)
                                        : policy;
    m_hasPriorities = scheduling == SliceScheduling::Edf ||
                      (network.radio.maxGrants > 0 && m_userCount > network.radio.maxGrants);
    if (m_hasPriorities)
    {
        scheduling == SliceScheduling::Edf ? SelectEarliestDeadlines() : LimitGrants(slotPolicy);
    }
    m_interSliceScheduler.Schedule(slotPolicy, m_totalRbgs, m_allocations);
    if (scheduling == SliceScheduling::Nvs)
    {
        m_nvs.RecordGrants(m_allocations);
    }
    Retransmit();
    for (uint32_t slice = 0; slice < m_requests.size(); ++slice)
    {
        if (m_allocations[slice].grant > 0)
        {
            ServeSlice(slice);
        }
    }
}

void CellMac::AddRetransmissionDemand()
{
    for (auto failed = m_failed.begin();
         failed != m_failed.end() && failed->feedbackSlot <= m_slot;)
    {
        Bearer& bearer = bearers[failed->block.user];
        if (!std::exchange(failed->feedbackProcessed, true) && failed->block.transmissions == 1)
        {
            bearer.outerLoop.ProcessHarqFeedback(false, network.slices[bearer.slice].targetBler);
        }
        if (failed->block.transmissions == network.radio.harqTransmissions)
        {
            failed = m_failed.erase(failed); // it was kept only for this feedback
            continue;
        }
        failed->due = std::exchange(bearer.retransmissionSlot, m_slot) != m_slot;
        if (failed->due)
        {
            m_allocations[bearer.slice].demand += ComputeRetransmissionRbgs(failed->block);
            ++m_allocations[bearer.slice].userCount;
            ++m_userCount;
        }
        ++failed;
    }
}

void CellMac::AddNewDataDemand()
{
    m_hasExactDemands = true;
    for (uint32_t slice = 0; slice < m_requests.size(); ++slice)
    {
        auto demand = static_cast<uint32_t>(m_allocations[slice].demand);
        uint32_t userCount = 0;
        for (GrantRequest& request : m_requests[slice])
        {
            const Bearer& bearer = bearers[request.user];
            adaptation.Update(request.user);
            request.rbgCount = 0;
            if (bearer.retransmissionSlot != m_slot && bearer.maxPrbs > 0 &&
                !m_schedulers.IsPaused(request.user))
            {
                // Demand beyond the cell's size does not affect the allocation.
                m_hasExactDemands = m_hasExactDemands && demand <= m_totalRbgs;
                request.rbgCount =
                    demand > m_totalRbgs ? m_totalRbgs : ComputeBacklogRbgs(request.user);
                demand += request.rbgCount;
                ++userCount;
            }
        }
        m_allocations[slice].demand = demand;
        m_allocations[slice].userCount += userCount;
        m_userCount += userCount;
    }
}

/// A block waits for a slot in which it fits. One that exceeds its slice's entire grant would wait
/// indefinitely, so it is sent on fewer PRBs, with less energy.
void CellMac::Retransmit()
{
    for (auto failed = m_failed.begin();
         failed != m_failed.end() && failed->feedbackSlot <= m_slot;)
    {
        const TransportBlock& block = failed->block;
        const uint32_t slice = bearers[block.user].slice;
        double& grant = m_allocations[slice].grant;
        const uint32_t requested = ComputeRetransmissionRbgs(block);
        const uint32_t rbgCount = std::min(requested, static_cast<uint32_t>(grant));
        const auto isInSlice = [&](const Transmission& transmission) {
            return bearers[transmission.block.user].slice == slice;
        };
        if (!failed->due || rbgCount == 0 ||
            (rbgCount < requested &&
             std::any_of(m_transmissions.begin(), m_transmissions.end(), isInSlice)))
        {
            ++failed;
            continue;
        }
        grant -= rbgCount;
        if (m_subbands)
        {
            const SubbandAllocator::Assignment assignment =
                m_subbands->AssignBest(block.user, rbgCount);
            Transmit(block, assignment.ranges.data(), assignment.ranges.size(),
                     assignment.prbCount);
        }
        else
        {
            TransmitOnNextPrbs(block, rbgCount * m_rbgSize);
        }
        failed = m_failed.erase(failed);
    }
}

void CellMac::ServeSlice(uint32_t slice)
{
    std::vector<GrantRequest>& requests = m_requests[slice];
    const auto grant = static_cast<uint32_t>(m_allocations[slice].grant);
    const bool splitsSlot = requests.size() > 1 && SplitsSlot(slice);
    const bool isExact = m_hasExactDemands || splitsSlot || m_subbands;
    for (auto request = requests.begin();
         isExact && !m_hasExactDemands && request != requests.end(); ++request)
    {
        request->rbgCount = request->rbgCount > 0 ? ComputeBacklogRbgs(request->user) : 0;
    }
    if (splitsSlot)
    {
        const uint32_t level = ComputeFairRbgCount(requests, grant);
        for (GrantRequest& request : requests)
        {
            if (request.rbgCount > level)
            {
                request.rbgCount = std::min(
                    request.rbgCount,
                    std::max(level, ComputeRbgCount(adaptation.ComputeMinPrbCount(request.user))));
            }
        }
    }
    if (m_subbands)
    {
        ServeSubbands(*m_subbands, slice, grant);
        return;
    }
    const auto serve = [&](uint32_t user, uint32_t& rbgCount) {
        rbgCount = isExact ? rbgCount : std::min(rbgCount, ComputeBacklogRbgs(user));
        const uint32_t prbCount = rbgCount * m_rbgSize;
        TransmitOnNextPrbs(CreateBlock(user, adaptation.SelectMcs(user, prbCount), prbCount),
                           prbCount);
        return bearers[user].demandBytes == 0;
    };
    DistributeGrant(
        requests, grant,
        [&] {
            if (!m_hasPriorities)
            {
                ComputePriorities(slice);
            }
        },
        serve);
}

void CellMac::ServeSubbands(SubbandAllocator& subbands, uint32_t slice, uint32_t grant)
{
    std::vector<GrantRequest>& requests = m_requests[slice];
    const auto& assignments =
        subbands.Distribute(requests, grant, [&](uint32_t user, uint32_t mcs) {
            return m_schedulers.ComputePriority(CreateCandidate(user, mcs));
        });
    for (size_t index = 0; index < requests.size(); ++index)
    {
        if (const auto& [ranges, prbCount, sinrDb] = assignments[index]; prbCount > 0)
        {
            const uint32_t user = requests[index].user;
            Transmit(CreateBlock(user, adaptation.SelectMcs(user, prbCount, sinrDb), prbCount),
                     ranges.data(), ranges.size(), prbCount);
        }
    }
    requests.erase(std::remove_if(requests.begin(), requests.end(),
                                  [&](const GrantRequest& request) {
                                      return bearers[request.user].demandBytes == 0;
                                  }),
                   requests.end());
}

void CellMac::ComputePriorities(uint32_t slice)
{
    m_schedulers.VisitPriority(slice, [&](auto computePriority) {
        for (GrantRequest& request : m_requests[slice])
        {
            if (request.rbgCount > 0)
            {
                request.priority =
                    computePriority(CreateCandidate(request.user, bearers[request.user].mcs));
            }
        }
    });
}

TransportBlock CellMac::CreateBlock(uint32_t user, uint32_t mcs, uint32_t prbCount)
{
    Bearer& bearer = bearers[user];
    const LinkTables& tables = adaptation.GetTables(bearer.slice);
    while (mcs < bearer.congestedMcs && tables.GetBlockBytes(mcs, prbCount) < bearer.demandBytes)
    {
        ++mcs;
    }
    TransportBlock block{user, mcs, prbCount, tables.GetBlockBytes(mcs, prbCount), {}};
    m_schedulers.NotifyServed(bearer.slice, user, std::min(block.bytes, bearer.demandBytes));
    bearer.FillBlock(block, clock);
    m_backlogged -= bearer.demandBytes == 0 ? 1 : 0;
    return block;
}

void CellMac::TransmitOnNextPrbs(const TransportBlock& block, uint32_t prbCount)
{
    const PrbRange range{m_nextPrb, prbCount};
    Transmit(block, &range, 1, prbCount);
    m_nextPrb = WrapPrbIndex(m_nextPrb + prbCount, m_prbCount);
}

void CellMac::Transmit(const TransportBlock& block,
                       const PrbRange* ranges,
                       uint32_t rangeCount,
                       uint32_t prbCount)
{
    // Field by field, because copying a temporary stalls store forwarding.
    Transmission& transmission = m_transmissions.emplace_back();
    transmission.block = block;
    transmission.prbCount = prbCount;
    transmission.firstRange = m_ranges.size();
    transmission.rangeCount = rangeCount;
    for (const PrbRange* range = ranges; range != ranges + rangeCount; ++range)
    {
        PrbRange& stored = m_ranges.emplace_back();
        stored.first = range->first;
        stored.count = range->count;
        stored.subband = range->subband;
        interferenceModel.AddTransmission(block.user, *range,
                                          adaptation.ComputePowerScale(block.user, prbCount));
    }
}

const std::vector<Transmission>& CellMac::Decode()
{
    for (Transmission& transmission : m_transmissions)
    {
        TransportBlock& block = transmission.block;
        Bearer& bearer = bearers[block.user];
        transmission.sinr = interferenceModel.ComputeSinr(
            block.user, &m_ranges[transmission.firstRange], transmission.rangeCount,
            adaptation.ComputePowerScale(block.user, transmission.prbCount),
            adaptation.GetEesmBeta(block));
        block.combinedSinr += transmission.sinr * static_cast<float>(transmission.prbCount) /
                              static_cast<float>(block.prbCount);
        ++block.transmissions;
        const float errorRate = adaptation.ComputeBler(block);
        transmission.decoded = errorRate == 0 || bearer.errors.Fork(m_slot).Uniform() > errorRate;
        if (transmission.decoded && block.transmissions == 1)
        {
            bearer.outerLoop.ProcessHarqFeedback(true, network.slices[bearer.slice].targetBler);
        }
        if (!transmission.decoded && (block.transmissions == 1 || !IsFinal(transmission)))
        {
            m_failed.push_back({block, timing.FindRetransmissionSlot(direction, m_slot)});
        }
    }
    return m_transmissions;
}

} // namespace slicecosim
