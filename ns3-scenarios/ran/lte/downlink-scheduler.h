#pragma once

#include "ran/lte/prb-allocator.h"

#include <ns3/ff-mac-sched-sap.h>

#include <map>

namespace slicecosim
{

/// Computes a subframe's downlink assignments from buffer reports, CQIs and HARQ feedback.
class DownlinkScheduler
{
  public:
    explicit DownlinkScheduler(const CellContext& context);

    void SetBacklog(uint16_t rnti, uint8_t channel, uint32_t bytes);
    void SetCqi(uint16_t rnti, uint8_t cqi);
    void RemoveUe(uint16_t rnti);
    std::vector<ns3::BuildDataListElement_s> Schedule(
        const std::vector<ns3::DlInfoListElement_s>& feedback);

    SliceSchedulers& GetSchedulers()
    {
        return m_allocator.GetSchedulers();
    }

  private:
    struct Process
    {
        ns3::BuildDataListElement_s block;
        uint32_t rbgCount = 0;
        Nanoseconds busyUntil = 0; ///< a block that RLC left empty is never acknowledged
        bool failed = false;
    };

    struct Ue
    {
        uint8_t channel = 0;
        uint32_t backlog = 0;
        uint8_t cqi = 1;
        OuterLoopLinkAdaptation outerLoop;
        ServiceHistory history;
        std::array<Process, 8> processes;
        /// Selected for this subframe's request.
        uint8_t process = 0;
        uint8_t mcs = 0;
    };

    void ProcessHarqFeedback(const ns3::DlInfoListElement_s& feedback);
    std::optional<SchedulingRequest> CreateRequest(uint16_t rnti, Ue& ue) const;
    void FillBlock(const SchedulingRequest& request, Ue& ue) const;

    const CellContext& m_context;
    uint32_t m_rbgSize;
    uint32_t m_totalRbgs;
    PrbAllocator m_allocator;
    std::map<uint16_t, Ue> m_ues;
};

} // namespace slicecosim
