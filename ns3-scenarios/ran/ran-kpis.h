#pragma once

#include "ran/cell-totals.h"
#include "ran/ran.h"

namespace slicecosim
{

/// The KPIs and metrics that every scenario with a Ran reports, for the network and each slice.
class RanKpis : public KpiCollector
{
  public:
    /// Declares the KPIs in `kpis`. `ran` must outlive this object.
    RanKpis(Ran& ran, Kpis& kpis);

    /// Records the KPIs of the interval since the previous call, and calls `read(const Usage&)`
    /// with its per-cell counters. Call it once in each Observe.
    template <typename Read>
    void Collect(Read read)
    {
        m_ran.Collect([&](const Usage& usage) {
            Record(usage);
            read(usage);
        });
    }

    void Collect()
    {
        Collect([](const Usage& /*usage*/) {});
    }

    /// Returns the counters of `slice` in the latest Collect, summed over the cells. Its
    /// `busySeconds` is relative to all PRBs of the directions that the slice carries.
    const Counters& Latest(uint32_t slice) const;

  private:
    struct KpiGroup
    {
        Kpi offered;
        Kpi throughput;
        Kpi prbUse;
        Kpi offeredPackets;
        Kpi deliveredPackets;
        Kpi droppedPackets;
        Kpi queuedPackets;
        Kpi resolvedPackets;
        Kpi deadlineMiss;
        Kpi delay;
        Counters latest;
    };

    void EndWarmup() override;
    void Summarize(Summary& summary) const override;
    KpiGroup DeclareKpis(const std::string& slice);
    void Record(const Usage& usage);
    void Record(KpiGroup& group, const Counters& counters, double perSecond);
    void Summarize(const KpiGroup& group,
                   const std::string& slice,
                   const DelayHistogram& delays,
                   Summary& summary) const;

    Ran& m_ran;
    bool m_carriesPackets;
    std::vector<double> m_prbFractions; ///< of each cell in the network
    double m_directionCount;
    std::optional<Kpi> m_handovers;
    KpiGroup m_network;
    std::vector<KpiGroup> m_slices;
    CellTotals m_cellTotals;
};

} // namespace slicecosim
