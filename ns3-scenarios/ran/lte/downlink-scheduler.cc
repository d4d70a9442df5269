#include "ran/lte/downlink-scheduler.h"

#include "ran/lte/lte-rates.h"

namespace slicecosim
{
namespace
{

constexpr Nanoseconds kFeedbackTimeout = 11 * kMillisecond;

} // namespace

DownlinkScheduler::DownlinkScheduler(const CellContext& context)
    : m_context(context),
      m_rbgSize(context.network.GetRbgSize(context.cell, Downlink)),
      m_totalRbgs(context.network.GetPrbCount(context.cell) / m_rbgSize),
      m_allocator(context, Downlink)
{
}

void DownlinkScheduler::SetBacklog(uint16_t rnti, uint8_t channel, uint32_t bytes)
{
    m_ues[rnti].channel = channel;
    m_ues[rnti].backlog = bytes;
}

void DownlinkScheduler::SetCqi(uint16_t rnti, uint8_t cqi)
{
    m_ues[rnti].cqi = cqi;
}

void DownlinkScheduler::RemoveUe(uint16_t rnti)
{
    m_ues.erase(rnti);
}

std::vector<ns3::BuildDataListElement_s> DownlinkScheduler::Schedule(
    const std::vector<ns3::DlInfoListElement_s>& feedback)
{
    for (const ns3::DlInfoListElement_s& report : feedback)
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
    m_allocator.AllocatePrbs(requests);
    uint32_t group = m_context.random.Fork(NowNs()).UniformInteger(m_totalRbgs);
    std::vector<ns3::BuildDataListElement_s> blocks;
    for (const SchedulingRequest& request : requests)
    {
        if (request.granted > 0)
        {
            Ue& ue = m_ues[request.rnti];
            FillBlock(request, ue);
            ns3::BuildDataListElement_s& block = ue.processes[ue.process].block;
            block.m_dci.m_rbBitmap = 0;
            for (uint32_t count = 0; count < request.granted; ++count)
            {
                block.m_dci.m_rbBitmap |= 1U << (group++ % m_totalRbgs);
            }
            blocks.push_back(block);
        }
    }
    return blocks;
}

void DownlinkScheduler::ProcessHarqFeedback(const ns3::DlInfoListElement_s& feedback)
{
    const auto found = m_ues.find(feedback.m_rnti);
    if (found == m_ues.end() || found->second.processes.at(feedback.m_harqProcessId).rbgCount == 0)
    {
        return;
    }
    Process& process = found->second.processes[feedback.m_harqProcessId];
    const bool decoded = feedback.m_harqStatus.at(0) == ns3::DlInfoListElement_s::ACK;
    const uint32_t transmissions = process.block.m_dci.m_rv[0] + 1;
    if (transmissions == 1)
    {
        found->second.outerLoop.ProcessHarqFeedback(decoded, kDefaultTargetBler);
    }
    process.failed = !decoded && transmissions < m_context.network.radio.harqTransmissions;
    process.busyUntil = 0;
}

std::optional<SchedulingRequest> DownlinkScheduler::CreateRequest(uint16_t rnti, Ue& ue) const
{
    const auto selectProcess = [&](auto predicate) {
        const auto found = std::find_if(ue.processes.begin(), ue.processes.end(), predicate);
        ue.process = static_cast<uint8_t>(found - ue.processes.begin());
        return found != ue.processes.end();
    };
    if (selectProcess([](const Process& process) { return process.failed; }))
    {
        return SchedulingRequest{
            rnti, m_context.getUser(rnti), ue.processes[ue.process].rbgCount, true, 0, nullptr};
    }
    if (ue.backlog == 0 || ue.cqi == 0 ||
        !selectProcess([](const Process& process) { return process.busyUntil <= NowNs(); }))
    {
        return std::nullopt;
    }
    const LteRates& rates = LteRates::Get();
    ue.mcs = rates.SelectMcs(rates.ConvertCqiToSinrDb(ue.cqi) - ue.outerLoop.GetOffsetDb());
    return SchedulingRequest{rnti,
                             m_context.getUser(rnti),
                             rates.ComputeRbgCount(Downlink, ue.mcs, ue.backlog + kRlcHeaderBytes,
                                                   m_rbgSize, m_totalRbgs),
                             false,
                             rates.GetBlockBytes(Downlink, ue.mcs, 10) / 10.0,
                             &ue.history,
                             ue.backlog};
}

void DownlinkScheduler::FillBlock(const SchedulingRequest& request, Ue& ue) const
{
    Process& process = ue.processes[ue.process];
    process.failed = false;
    process.busyUntil = NowNs() + kFeedbackTimeout;
    ns3::DlDciListElement_s& dci = process.block.m_dci;
    if (request.isRetransmission)
    {
        dci.m_ndi = {0};
        ++dci.m_rv[0];
        return;
    }
    const uint16_t bytes =
        LteRates::Get().GetBlockBytes(Downlink, ue.mcs, request.granted * m_rbgSize);
    process.rbgCount = request.granted;
    process.block.m_rnti = dci.m_rnti = request.rnti;
    process.block.m_rlcPduList = {{{ue.channel, bytes}}};
    dci.m_resAlloc = 0;
    dci.m_harqProcess = ue.process;
    dci.m_tbsSize = {bytes};
    dci.m_mcs = {ue.mcs};
    dci.m_ndi = {1};
    dci.m_rv = {0};
    dci.m_tpc = 1; // a TPC command of 0 dB
    const uint32_t sent = std::min(ue.backlog, bytes - std::min<uint32_t>(bytes, kRlcHeaderBytes));
    ue.backlog -= sent;
    ue.history.Add(sent, DecayClock(NowNs()));
}

} // namespace slicecosim
