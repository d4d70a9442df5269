#pragma once

#include "ran/link-state.h"
#include "ran/packet/packet-queue.h"

namespace slicecosim
{

/// The grant for a scheduling request, which is also the least that is worth granting.
constexpr uint32_t kMinGrantBytes = 12;
/// A short buffer status report with its subheader, which every uplink block carries.
constexpr uint32_t kBufferReportBytes = 2;

/// A UE's buffer status when it built an uplink block.
struct BufferReport
{
    uint32_t sequence = 0; ///< 0 if the block has no report
    uint32_t unsentBytes = 0;
    uint32_t grantedBytes = 0; ///< the Bearer's, including this block
};

struct TransportBlock
{
    uint32_t user = 0;
    uint32_t mcs = 0;
    uint32_t prbCount = 0; ///< of its first transmission
    uint32_t bytes = 0;
    PacketSpan packets;
    BufferReport report = {};
    uint32_t transmissions = 0;
    float combinedSinr = 0; ///< chase combining: the sum over its transmissions
};

/// The state of one user in one direction. It persists across handovers.
struct Bearer
{
    /// Fills a new block from the queue, and lowers `demandBytes`.
    void FillBlock(TransportBlock& block, const DecayClock& clock)
    {
        history.Add(std::min(block.bytes, demandBytes), clock);
        hasConfiguredGrant = false;
        if (!reportsBuffer)
        {
            block.packets = queue.DequeueBytes(block.bytes);
            demandBytes = queue.GetUnsentBytes();
            return;
        }
        block.packets = queue.DequeueBytes(block.bytes - std::min(block.bytes, kBufferReportBytes));
        demandBytes -= std::min(demandBytes, block.bytes);
        grantedBytes += block.bytes;
        awaitsGrant = queue.GetUnsentBytes() > 0;
        block.report = {++reportCount, queue.GetUnsentBytes(), grantedBytes};
    }

    PacketQueue queue;
    uint32_t slice = 0;
    /// The backlog that the scheduler knows of. Without `reportsBuffer`, it is that of the queue.
    uint32_t demandBytes = 0;

    // Set by LinkAdaptation from the channel report `channelReport`.
    int64_t channelReport = -1;
    float sinrDb = 0; ///< at which the MCS is selected, before any uplink power scaling
    uint32_t mcs = 0;
    uint32_t congestedMcs = 0;  ///< the limit to which `mcs` is raised if the backlog does not fit
    uint32_t fullPowerPrbs = 0; ///< the most PRBs on which `mcs` holds
    uint32_t maxPrbs = 0;       ///< 0 in outage

    int64_t retransmissionSlot = -1; ///< the latest with a due retransmission; one block per slot
    FastRandom errors; ///< forked by slot, so that a block's error is independent of earlier blocks
    OuterLoopLinkAdaptation outerLoop;
    ServiceHistory history;

    bool reportsBuffer = false;
    bool awaitsGrant = false;        ///< the UE has requested a grant or reported a backlog
    bool hasConfiguredGrant = false; ///< its next block needs no grant on the PDCCH
    uint32_t reportCount = 0;
    uint32_t grantedBytes = 0; ///< in total, modulo 2^32
};

} // namespace slicecosim
