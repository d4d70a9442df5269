#include "ran/lte/uplink-scheduler.h"

#include "ran/channel/decibels.h"
#include "ran/lte/lte-rates.h"

#include <ns3/lte-common.h>

namespace slicecosim
{
namespace
{

constexpr double kDtxThresholdDb = -30; // below this, the UE had nothing to send
constexpr double kMeasurementWeight = 0.2;

} // namespace

UplinkScheduler::UplinkScheduler(const CellContext& context)
    : m_context(context),
      m_allocator(context, Uplink)
{
}

/// A report is a round trip old, so it still counts the bytes that have been granted since.
void UplinkScheduler::SetBufferStatus(uint16_t rnti, const std::vector<uint8_t>& levels)
{
    Ue& ue = m_ues[rnti];
    ue.backlog = 0;
    for (const uint8_t level : levels)
    {
        ue.backlog += ns3::BufferSizeLevelBsr::BsrId2BufferSize(level);
    }
    for (const UplinkGrant& grant : ue.grants)
    {
        ue.backlog -= std::min(ue.backlog, grant.newBytes);
    }
}

void UplinkScheduler::ProcessPuschSinr(uint16_t subframe, const std::vector<uint16_t>& sinrs)
{
    for (const ns3::UlDciListElement_s& dci : m_granted[subframe])
    {
        double inverse = 0;
        for (uint32_t offset = 0; offset < dci.m_rbLen; ++offset)
        {
            inverse +=
                FromDb(-ns3::LteFfConverter::fpS11dot3toDouble(sinrs.at(dci.m_rbStart + offset)));
        }
        const double sinrDb = 10 * std::log10(dci.m_rbLen / inverse);
        if (const auto ue = m_ues.find(dci.m_rnti); ue != m_ues.end() && sinrDb > kDtxThresholdDb)
        {
            const double before = ue->second.sinrDb.value_or(sinrDb);
            ue->second.sinrDb = before + kMeasurementWeight * (sinrDb - before);
        }
    }
}

void UplinkScheduler::RemoveUe(uint16_t rnti)
{
    m_ues.erase(rnti);
}

std::vector<ns3::UlDciListElement_s> UplinkScheduler::Schedule(
    uint16_t subframe, const std::vector<ns3::UlInfoListElement_s>& feedback)
{
    m_phase = (m_phase + 1) % kRoundTrip;
    for (const ns3::UlInfoListElement_s& report : feedback)
    {
        ProcessHarqFeedback(report);
    }
    std::vector<SchedulingRequest> requests;
    for (auto& [rnti, ue] : m_ues)
    {
        if (const std::optional<SchedulingRequest> request = CreateRequest(rnti, ue))
        {
            requests.push_back(*request);
        }
    }
    const uint32_t unallocated =
        m_context.network.GetPrbCount(m_context.cell) - m_allocator.AllocatePrbs(requests);
    uint32_t first = m_context.random.Fork(NowNs() + 1).UniformInteger(unallocated + 1);
    std::vector<ns3::UlDciListElement_s>& granted = m_granted[subframe] = {};
    for (const SchedulingRequest& request : requests)
    {
        Ue& ue = m_ues[request.rnti];
        if (request.granted == 0)
        {
            ue.grants[m_phase] = {};
            continue;
        }
        FillGrant(request, ue);
        ue.grants[m_phase].dci.m_rbStart = first;
        first += request.granted;
        granted.push_back(ue.grants[m_phase].dci);
    }
    return granted;
}

void UplinkScheduler::ProcessHarqFeedback(const ns3::UlInfoListElement_s& feedback)
{
    if (const auto found = m_ues.find(feedback.m_rnti); found != m_ues.end())
    {
        Ue& ue = found->second;
        const bool decoded = feedback.m_receptionStatus == ns3::UlInfoListElement_s::Ok;
        const uint32_t transmissions = ue.grants[m_phase].transmissions;
        if (transmissions == 1)
        {
            ue.outerLoop.ProcessHarqFeedback(decoded, kDefaultTargetBler);
        }
        ue.isRetransmission = !decoded && transmissions > 0 &&
                              transmissions < m_context.network.radio.harqTransmissions;
    }
}

std::optional<SchedulingRequest> UplinkScheduler::CreateRequest(uint16_t rnti, Ue& ue) const
{
    UplinkGrant& grant = ue.grants[m_phase];
    if (std::exchange(ue.isRetransmission, false))
    {
        return SchedulingRequest{rnti,   m_context.getUser(rnti), grant.dci.m_rbLen, true, 0,
                                 nullptr};
    }
    grant = {};
    if (ue.backlog == 0)
    {
        return std::nullopt;
    }
    const LteRates& rates = LteRates::Get();
    const uint32_t user = m_context.getUser(rnti);
    // ns-3 sends no power headroom reports, so read the limit from the Deployment.
    const uint32_t limit =
        std::min(static_cast<uint32_t>(m_context.deployment.GetUplinkPower(user).headroom),
                 m_context.network.GetPrbCount(m_context.cell));
    ue.mcs = rates.SelectMcs(ue.sinrDb.value_or(0) - ue.outerLoop.GetOffsetDb());
    return SchedulingRequest{
        rnti,
        user,
        rates.ComputeRbgCount(Uplink, ue.mcs, ue.backlog + kRlcHeaderBytes, 1, limit),
        false,
        rates.GetBlockBytes(Uplink, ue.mcs, 10) / 10.0,
        &ue.history,
        ue.backlog};
}

void UplinkScheduler::FillGrant(const SchedulingRequest& request, Ue& ue) const
{
    UplinkGrant& grant = ue.grants[m_phase];
    ++grant.transmissions;
    grant.newBytes = 0;
    grant.dci.m_rbLen = request.granted;
    grant.dci.m_ndi = request.isRetransmission ? 0 : 1;
    if (!request.isRetransmission)
    {
        const uint16_t bytes = LteRates::Get().GetBlockBytes(Uplink, ue.mcs, request.granted);
        grant.dci.m_rnti = request.rnti;
        grant.dci.m_mcs = ue.mcs;
        grant.dci.m_tbSize = bytes;
        grant.dci.m_tpc = 1; // a TPC command of 0 dB
        grant.newBytes = bytes - std::min<uint32_t>(bytes, kRlcHeaderBytes);
        ue.history.Add(std::min(ue.backlog, grant.newBytes), DecayClock(NowNs()));
        ue.backlog -= std::min(ue.backlog, grant.newBytes);
    }
}

} // namespace slicecosim
