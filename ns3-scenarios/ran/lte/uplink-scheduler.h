#pragma once

#include "ran/lte/prb-allocator.h"

#include <ns3/ff-mac-sched-sap.h>

#include <map>

namespace slicecosim
{

/// Computes uplink grants from buffer status reports, PUSCH measurements and HARQ feedback.
class UplinkScheduler
{
  public:
    explicit UplinkScheduler(const CellContext& context);

    void SetBufferStatus(uint16_t rnti, const std::vector<uint8_t>& levels);
    void ProcessPuschSinr(uint16_t subframe, const std::vector<uint16_t>& sinrs);
    void RemoveUe(uint16_t rnti);
    std::vector<ns3::UlDciListElement_s> Schedule(
        uint16_t subframe, const std::vector<ns3::UlInfoListElement_s>& feedback);

    SliceSchedulers& GetSchedulers()
    {
        return m_allocator.GetSchedulers();
    }

  private:
    /// ns-3's uplink HARQ is synchronous, with this period.
    static constexpr size_t kRoundTrip = 7;

    struct UplinkGrant
    {
        ns3::UlDciListElement_s dci;
        uint32_t transmissions = 0;
        uint32_t newBytes = 0;
    };

    struct Ue
    {
        uint32_t backlog = 0;
        std::optional<double> sinrDb;
        OuterLoopLinkAdaptation outerLoop;
        ServiceHistory history;
        std::array<UplinkGrant, kRoundTrip> grants; ///< of the latest subframes
        uint8_t mcs = 0;                            ///< selected for this subframe's request
        bool isRetransmission = false;
    };

    void ProcessHarqFeedback(const ns3::UlInfoListElement_s& feedback);
    std::optional<SchedulingRequest> CreateRequest(uint16_t rnti, Ue& ue) const;
    void FillGrant(const SchedulingRequest& request, Ue& ue) const;

    const CellContext& m_context;
    PrbAllocator m_allocator;
    std::map<uint16_t, Ue> m_ues;
    std::map<uint16_t, std::vector<ns3::UlDciListElement_s>> m_granted; ///< by subframe number
    size_t m_phase = 0;
};

} // namespace slicecosim
