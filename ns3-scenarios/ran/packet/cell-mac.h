#pragma once

#include "ran/packet/frame-timing.h"
#include "ran/packet/grant-limiter.h"
#include "ran/packet/nvs-scheduler.h"
#include "ran/packet/subband-allocator.h"

namespace slicecosim
{

struct Transmission
{
    TransportBlock block;
    uint32_t prbCount = 0;
    uint32_t firstRange = 0; ///< an index into the cell's ranges of this slot
    uint32_t rangeCount = 0;
    float sinr = 0;
    bool decoded = false;
};

/// What the cells of one direction share.
struct MacContext
{
    const NetworkSpec& network;
    Direction direction;
    const FrameTiming& timing;
    std::vector<Bearer>& bearers;
    InterferenceModel& interferenceModel;
    LinkAdaptation& adaptation;
    const std::vector<float>& weights;
    const DecayClock& clock; ///< at the start of the current slot
};

/// One direction of one cell's MAC: the slice policy, scheduling within slices, and HARQ.
class CellMac : private MacContext
{
  public:
    CellMac(const MacContext& context, uint32_t cell, FastRandom random);

    /// Sets the Bearer's `demandBytes`.
    void SetDemand(uint32_t user, uint32_t bytes);
    /// Moves the user's demand and undecoded blocks to `target`, and flushes their soft buffers.
    void HandOver(uint32_t user, CellMac& target);

    SliceSchedulers& GetSchedulers()
    {
        return m_schedulers;
    }

    bool IsIdle() const
    {
        return m_backlogged == 0 && m_failed.empty();
    }

    /// Schedules this slot's transmissions and adds them to the interference model.
    void Schedule(int64_t slot, const SlicePolicy& policy);
    /// Call it after every cell has scheduled. Draws block errors, and keeps the failed blocks for
    /// HARQ.
    const std::vector<Transmission>& Decode();

    /// Whether the block is decoded or has reached the maximum number of transmissions.
    bool IsFinal(const Transmission& transmission) const
    {
        return transmission.decoded ||
               transmission.block.transmissions == network.radio.harqTransmissions;
    }

  private:
    struct FailedBlock
    {
        TransportBlock block;
        int64_t feedbackSlot;
        bool feedbackProcessed = false;
        bool due = false; ///< in this slot
    };

    void AddRetransmissionDemand();
    void AddNewDataDemand();
    const SlicePolicy& RotatePriorities(const SlicePolicy& policy);
    void LimitGrants(const SlicePolicy& policy);
    void SelectEarliestDeadlines();
    void Retransmit();
    void ServeSlice(uint32_t slice);
    void ServeSubbands(SubbandAllocator& subbands, uint32_t slice, uint32_t grant);
    [[gnu::always_inline]] Scheduler::Candidate CreateCandidate(uint32_t user, uint32_t mcs) const
    {
        const Bearer& bearer = bearers[user];
        return bearer.history.CreateCandidate(
            network, user, adaptation.GetTables(bearer.slice).GetBytesPerPrb(mcs),
            bearer.demandBytes, clock,
            bearer.queue.GetUnsentBytes() > 0 ? bearer.queue.GetOldestUnsentArrival() : clock.now);
    }

    /// Sets the `priority` of each of the slice's requests that has an `rbgCount`.
    void ComputePriorities(uint32_t slice);
    /// Returns a new block of `user`, and lowers its demand.
    TransportBlock CreateBlock(uint32_t user, uint32_t mcs, uint32_t prbCount);
    void TransmitOnNextPrbs(const TransportBlock& block, uint32_t prbCount);
    void Transmit(const TransportBlock& block,
                  const PrbRange* ranges,
                  uint32_t rangeCount,
                  uint32_t prbCount);

    uint32_t ComputeRbgCount(uint32_t prbCount) const
    {
        return m_rbgSize == 1 ? prbCount
                              : std::min((prbCount + m_rbgSize - 1) / m_rbgSize, m_totalRbgs);
    }

    uint32_t ComputeBacklogRbgs(uint32_t user) const
    {
        return ComputeRbgCount(adaptation.ComputePrbCount(user, bearers[user].demandBytes));
    }

    /// A block from another cell can exceed this one's carrier.
    uint32_t ComputeRetransmissionRbgs(const TransportBlock& block) const
    {
        return ComputeRbgCount(std::min(block.prbCount, m_prbCount));
    }

    bool SplitsSlot(uint32_t slice) const
    {
        return (direction == Uplink ? network.radio.splitsUplinkSlots
                                    : network.slices[slice].targetBler < kDefaultTargetBler) &&
               m_schedulers.SplitsSlots(slice);
    }

    uint32_t m_prbCount;
    uint32_t m_rbgSize; ///< in PRBs, and 1 in the uplink; demands and grants are in RBGs
    uint32_t m_totalRbgs;
    FastRandom m_random;
    SliceSchedulers m_schedulers;

    std::vector<std::vector<GrantRequest>> m_requests; ///< by slice: the users with a demand
    uint32_t m_backlogged = 0;
    std::vector<FailedBlock> m_failed; ///< oldest first
    InterSliceScheduler m_interSliceScheduler;
    GrantLimiter m_grantLimiter;
    NvsScheduler m_nvs;
    SlicePolicy m_rotatedPolicy;
    uint32_t m_rotation = 0;
    std::vector<GrantRequest*> m_deadlineOrder;
    std::optional<SubbandAllocator> m_subbands;

    int64_t m_slot = 0;
    std::vector<SliceAllocation> m_allocations;
    uint32_t m_userCount = 0; ///< with a demand in this slot
    bool m_hasExactDemands = true;
    bool m_hasPriorities = false; ///< LimitGrants has computed them in this slot
    uint32_t m_nextPrb = 0;
    std::vector<Transmission> m_transmissions;
    std::vector<PrbRange> m_ranges;
};

} // namespace slicecosim
