#include "ran/lte/slice-mac-scheduler.h"

#include "ran/lte/lte-rates.h"

namespace slicecosim
{

ns3::TypeId SliceMacScheduler::GetTypeId()
{
    static const auto type = ns3::TypeId("slicecosim::SliceMacScheduler")
                                 .SetParent<ns3::FfMacScheduler>()
                                 .AddConstructor<SliceMacScheduler>();
    return type;
}

void SliceMacScheduler::Bind(CellContext context)
{
    m_context = std::make_unique<CellContext>(std::move(context));
    m_downlink = std::make_unique<DownlinkScheduler>(*m_context);
    m_uplink = std::make_unique<UplinkScheduler>(*m_context);
}

void SliceMacScheduler::SetFfMacCschedSapUser(ns3::FfMacCschedSapUser* /*user*/)
{
}

void SliceMacScheduler::SetFfMacSchedSapUser(ns3::FfMacSchedSapUser* user)
{
    m_mac = user;
}

ns3::FfMacCschedSapProvider* SliceMacScheduler::GetFfMacCschedSapProvider()
{
    return this;
}

ns3::FfMacSchedSapProvider* SliceMacScheduler::GetFfMacSchedSapProvider()
{
    return this;
}

void SliceMacScheduler::SetLteFfrSapProvider(ns3::LteFfrSapProvider* /*provider*/)
{
}

ns3::LteFfrSapUser* SliceMacScheduler::GetLteFfrSapUser()
{
    return &m_frequencyReuse;
}

void SliceMacScheduler::CschedUeReleaseReq(const CschedUeReleaseReqParameters& request)
{
    m_downlink->RemoveUe(request.m_rnti);
    m_uplink->RemoveUe(request.m_rnti);
}

void SliceMacScheduler::SchedDlRlcBufferReq(const SchedDlRlcBufferReqParameters& request)
{
    m_downlink->SetBacklog(request.m_rnti, request.m_logicalChannelIdentity,
                           request.m_rlcTransmissionQueueSize);
}

/// With ideal RRC nothing is sent on the grant of a random access response, so it takes no PRBs.
void SliceMacScheduler::SchedDlRachInfoReq(const SchedDlRachInfoReqParameters& request)
{
    for (const ns3::RachListElement_s& access : request.m_rachList)
    {
        ns3::BuildRarListElement_s& response = m_accessResponses.emplace_back();
        response.m_rnti = response.m_grant.m_rnti = access.m_rnti;
        response.m_grant.m_rbStart = 0;
        response.m_grant.m_rbLen = 6;
        response.m_grant.m_mcs = 0;
        response.m_grant.m_tbSize = LteRates::Get().GetBlockBytes(Uplink, 0, 6);
        response.m_grant.m_tpc = 0;
    }
}

void SliceMacScheduler::SchedDlCqiInfoReq(const SchedDlCqiInfoReqParameters& request)
{
    for (const ns3::CqiListElement_s& report : request.m_cqiList)
    {
        if (report.m_cqiType == ns3::CqiListElement_s::P10)
        {
            m_downlink->SetCqi(report.m_rnti, report.m_wbCqi.at(0));
        }
    }
}

void SliceMacScheduler::SchedDlTriggerReq(const SchedDlTriggerReqParameters& request)
{
    ns3::FfMacSchedSapUser::SchedDlConfigIndParameters decision{};
    decision.m_buildDataList = m_downlink->Schedule(request.m_dlInfoList);
    decision.m_buildRarList = std::exchange(m_accessResponses, {});
    m_mac->SchedDlConfigInd(decision);
}

void SliceMacScheduler::SchedUlMacCtrlInfoReq(const SchedUlMacCtrlInfoReqParameters& request)
{
    for (const ns3::MacCeListElement_s& element : request.m_macCeList)
    {
        if (element.m_macCeType == ns3::MacCeListElement_s::BSR)
        {
            m_uplink->SetBufferStatus(element.m_rnti, element.m_macCeValue.m_bufferStatus);
        }
    }
}

void SliceMacScheduler::SchedUlCqiInfoReq(const SchedUlCqiInfoReqParameters& request)
{
    if (request.m_ulCqi.m_type == ns3::UlCqi_s::PUSCH)
    {
        m_uplink->ProcessPuschSinr(request.m_sfnSf, request.m_ulCqi.m_sinr);
    }
}

void SliceMacScheduler::SchedUlTriggerReq(const SchedUlTriggerReqParameters& request)
{
    ns3::FfMacSchedSapUser::SchedUlConfigIndParameters decision;
    decision.m_dciList = m_uplink->Schedule(request.m_sfnSf, request.m_ulInfoList);
    m_mac->SchedUlConfigInd(decision);
}

} // namespace slicecosim
