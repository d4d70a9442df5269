#pragma once

#include "ran/lte/downlink-scheduler.h"
#include "ran/lte/uplink-scheduler.h"

#include <ns3/ff-mac-csched-sap.h>
#include <ns3/ff-mac-scheduler.h>
#include <ns3/lte-ffr-sap.h>

namespace slicecosim
{

/// The FemtoForum scheduler interface of ns-3's eNB, over the slice-aware schedulers. It expects
/// ideal RRC, so that only each UE's default bearer passes through the MAC.
class SliceMacScheduler : public ns3::FfMacScheduler,
                          private ns3::FfMacCschedSapProvider,
                          private ns3::FfMacSchedSapProvider
{
  public:
    static ns3::TypeId GetTypeId();

    /// Call it before the simulation runs.
    void Bind(CellContext context);

    SliceSchedulers& GetSchedulers(Direction direction)
    {
        return direction == Direction::Downlink ? m_downlink->GetSchedulers()
                                                : m_uplink->GetSchedulers();
    }

    void SetFfMacCschedSapUser(ns3::FfMacCschedSapUser* user) override;
    void SetFfMacSchedSapUser(ns3::FfMacSchedSapUser* user) override;
    ns3::FfMacCschedSapProvider* GetFfMacCschedSapProvider() override;
    ns3::FfMacSchedSapProvider* GetFfMacSchedSapProvider() override;
    void SetLteFfrSapProvider(ns3::LteFfrSapProvider* provider) override;
    ns3::LteFfrSapUser* GetLteFfrSapUser() override;

  private:
    void CschedUeReleaseReq(const CschedUeReleaseReqParameters& request) override;
    void SchedDlRlcBufferReq(const SchedDlRlcBufferReqParameters& request) override;
    void SchedDlRachInfoReq(const SchedDlRachInfoReqParameters& request) override;
    void SchedDlCqiInfoReq(const SchedDlCqiInfoReqParameters& request) override;
    void SchedDlTriggerReq(const SchedDlTriggerReqParameters& request) override;
    void SchedUlMacCtrlInfoReq(const SchedUlMacCtrlInfoReqParameters& request) override;
    void SchedUlCqiInfoReq(const SchedUlCqiInfoReqParameters& request) override;
    void SchedUlTriggerReq(const SchedUlTriggerReqParameters& request) override;

    // clang-format off
    // The context already holds what these say, or ns-3 never calls them.
    void CschedCellConfigReq(const CschedCellConfigReqParameters&) override {}
    void CschedUeConfigReq(const CschedUeConfigReqParameters&) override {}
    void CschedLcConfigReq(const CschedLcConfigReqParameters&) override {}
    void CschedLcReleaseReq(const CschedLcReleaseReqParameters&) override {}
    void SchedDlPagingBufferReq(const SchedDlPagingBufferReqParameters&) override {}
    void SchedDlMacBufferReq(const SchedDlMacBufferReqParameters&) override {}
    void SchedUlNoiseInterferenceReq(const SchedUlNoiseInterferenceReqParameters&) override {}
    void SchedUlSrInfoReq(const SchedUlSrInfoReqParameters&) override {}
    // clang-format on

    ns3::FfMacSchedSapUser* m_mac = nullptr;
    ns3::LteFfrSapUser m_frequencyReuse;
    std::unique_ptr<CellContext> m_context;
    std::unique_ptr<DownlinkScheduler> m_downlink;
    std::unique_ptr<UplinkScheduler> m_uplink;
    std::vector<ns3::BuildRarListElement_s> m_accessResponses;
};

} // namespace slicecosim
