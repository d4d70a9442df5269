#include "ran/ran-kpis.h"

#include "ran/deployment-summary.h"

namespace slicecosim
{

RanKpis::RanKpis(Ran& ran, Kpis& kpis)
    : KpiCollector(kpis),
      m_ran(ran),
      m_carriesPackets(ran.CarriesPackets()),
      m_directionCount(ran.GetNetwork().Carries(Downlink) && ran.GetNetwork().Carries(Uplink) ? 2
                                                                                              : 1),
      m_network(DeclareKpis("")),
      m_cellTotals(ran.GetNetwork())
{
    const NetworkSpec& network = ran.GetNetwork();
    for (const SliceSpec& slice : network.slices)
    {
        m_slices.push_back(DeclareKpis(slice.name));
    }
    if (m_carriesPackets && network.mobility.hasHandovers)
    {
        m_handovers = kpis.Add(
            {"handovers", "per step", "Number of handovers", kNonNegative, Objective::Minimize});
    }
    double prbCount = 0;
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        prbCount += network.GetPrbCount(cell);
    }
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        m_prbFractions.push_back(network.GetPrbCount(cell) / prbCount);
    }
}

RanKpis::KpiGroup RanKpis::DeclareKpis(const std::string& slice)
{
    const auto add = [&](const Quantity& quantity) {
        return m_kpis.Add(quantity.WithSuffix(slice));
    };
    KpiGroup group;
    group.offered = add({"offered_mbps", "Mb/s", "IP traffic offered", kNonNegative});
    group.throughput =
        add({"throughput_mbps", "Mb/s", "IP traffic delivered", kNonNegative, Objective::Maximize});
    group.prbUse =
        add({"prb_use", "",
             "Fraction of the cells' PRBs in use, over the directions that carry traffic",
             kUnitInterval, Objective::Minimize});
    if (m_carriesPackets)
    {
        group.offeredPackets =
            add({"packets_offered", "per step", "Packets that arrived at the RAN", kNonNegative});
        group.deliveredPackets = add({"packets_delivered", "per step", "Packets delivered",
                                      kNonNegative, Objective::Maximize});
        group.droppedPackets =
            add({"packets_dropped", "per step", "Packets lost to a full queue or to HARQ failure",
                 kNonNegative, Objective::Minimize});
        group.queuedPackets = add({"packets_queued", "packets", "Packets waiting or in HARQ",
                                   kNonNegative, Objective::Minimize});
        group.resolvedPackets =
            add({"packets_resolved", "per step",
                 "Packets that were delivered on time, or first known to be missed", kNonNegative});
        group.deadlineMiss = m_kpis.AddWeighted(
            Quantity{"deadline_miss", "",
                     "Fraction of the resolved packets that were dropped, delivered late or still "
                     "queued past their delay budget; each counts once",
                     kUnitInterval, Objective::Minimize}
                .WithSuffix(slice),
            group.resolvedPackets);
        group.delay =
            m_kpis.AddWeighted(Quantity{"delay_ms", "ms",
                                        "Mean delay of delivered packets; in a step without "
                                        "deliveries, the age of the oldest queued packet",
                                        kNonNegative, Objective::Minimize}
                                   .WithSuffix(slice),
                               group.deliveredPackets);
    }
    return group;
}

void RanKpis::Record(const Usage& usage)
{
    const double perSecond = usage.seconds > 0 ? 1 / usage.seconds : 0;
    m_cellTotals.Add(usage);
    Counters total;
    for (uint32_t slice = 0; slice < m_slices.size(); ++slice)
    {
        Counters sum;
        for (uint32_t cell = 0; cell < m_prbFractions.size(); ++cell)
        {
            Counters counters = usage.At(cell, slice);
            counters.busySeconds *= m_prbFractions[cell];
            sum += counters;
        }
        total += sum;
        sum.busySeconds /= m_ran.GetNetwork().slices[slice].CountDirections();
        Record(m_slices[slice], sum, perSecond);
    }
    total.busySeconds /= m_directionCount;
    Record(m_network, total, perSecond);
    if (m_handovers)
    {
        m_kpis.Record(*m_handovers, total.handovers);
    }
}

const Counters& RanKpis::Latest(uint32_t slice) const
{
    return m_slices[slice].latest;
}

void RanKpis::Record(KpiGroup& group, const Counters& counters, double perSecond)
{
    group.latest = counters;
    m_kpis.Record(group.offered, counters.offeredBits * perSecond * 1e-6);
    m_kpis.Record(group.throughput, counters.deliveredBits * perSecond * 1e-6);
    m_kpis.Record(group.prbUse, counters.busySeconds * perSecond);
    if (m_carriesPackets)
    {
        m_kpis.Record(group.offeredPackets, counters.offeredPackets);
        m_kpis.Record(group.deliveredPackets, counters.deliveredPackets);
        m_kpis.Record(group.droppedPackets, counters.droppedPackets);
        m_kpis.Record(group.queuedPackets, counters.queuedPackets);
        m_kpis.Record(group.resolvedPackets, counters.CountResolvedPackets());
        m_kpis.Record(group.deadlineMiss, counters.MissedShare());
        m_kpis.Record(group.delay, counters.deliveredPackets > 0
                                       ? counters.delayMs / counters.deliveredPackets
                                       : ToMilliseconds(counters.oldestQueuedAge));
    }
}

void RanKpis::EndWarmup()
{
    m_ran.EndWarmup();
    m_cellTotals.EndWarmup();
}

void RanKpis::Summarize(Summary& summary) const
{
    for (const SliceSpec& slice : m_ran.GetNetwork().slices)
    {
        summary.sliceNames.push_back(slice.name);
    }
    m_cellTotals.Summarize(summary);
    if (!m_carriesPackets)
    {
        return;
    }
    if (m_ran.GetNetwork().tracesPackets)
    {
        m_ran.GetPacketTrace().Summarize(summary);
        const RanStats& stats = m_ran.GetStats();
        summary.arrays["warmup_end_ms"] = {ToMilliseconds(stats.warmupEnd - stats.start)};
    }
    if (m_ran.GetNetwork().tracesSlots)
    {
        m_ran.GetStats().slotTrace.Summarize(summary);
    }
    const std::vector<DelayHistogram> delays = m_ran.GetDelaysIncludingQueued();
    DelayHistogram total;
    for (uint32_t slice = 0; slice < m_slices.size(); ++slice)
    {
        const SliceSpec& spec = m_ran.GetNetwork().slices[slice];
        const KpiGroup& group = m_slices[slice];
        Summarize(group, spec.name, delays[slice], summary);
        summary.arrays["delay_counts." + spec.name] = m_ran.GetDelays(slice).GetCounts();
        summary.arrays["undelivered." + spec.name] = {m_kpis.GetTotal(group.droppedPackets),
                                                      1.0 * group.latest.queuedPackets};
        summary.arrays["sla_status." + spec.name] = {
            spec.delayBudget < kNever ? ToMilliseconds(spec.delayBudget) : kInfinity,
            spec.missTarget, 1.0 * spec.priorityLevel,
            std::round(m_kpis.GetTotal(group.deadlineMiss)),
            m_kpis.GetTotal(group.resolvedPackets)};
        const auto [sent, failed] = m_ran.GetStats().blocks[slice];
        summary.metrics.push_back({Quantity{"bler", "",
                                            "Fraction of the first transmissions of transport "
                                            "blocks that failed, at fidelity=packet",
                                            kUnitInterval, Objective::Minimize}
                                       .WithSuffix(spec.name),
                                   static_cast<double>(failed) / static_cast<double>(sent)});
        total += delays[slice];
    }
    Summarize(m_network, "", total, summary);
    summary.arrays["delay_edges_ms"] = DelayHistogram::GetEdgesMs();
    if (m_ran.HasDeployment())
    {
        SummarizeDeployment(m_ran, summary);
    }
}

void RanKpis::Summarize(const KpiGroup& group,
                        const std::string& slice,
                        const DelayHistogram& delays,
                        Summary& summary) const
{
    const auto add = [&](const Quantity& quantity, double value) {
        summary.metrics.push_back({quantity.WithSuffix(slice), value});
    };
    const double dropped = m_kpis.GetTotal(group.droppedPackets);
    for (const auto& [name, label, probability] : {std::tuple{"p50", "Median", 0.5},
                                                   {"p99", "99th percentile", 0.99},
                                                   {"p999", "99.9th percentile", 0.999},
                                                   {"p99999", "99.999th percentile", 0.99999}})
    {
        add({std::string("delay_") + name + "_ms", "ms",
             std::string(label) + " of the delay; packets still queued count with their age",
             kNonNegative, Objective::Minimize},
            delays.ComputeQuantileMs(probability));
    }
    add({"packet_loss", "", "Dropped packets as a fraction of those dropped or delivered",
         kUnitInterval, Objective::Minimize},
        dropped / (dropped + m_kpis.GetTotal(group.deliveredPackets)));
}

} // namespace slicecosim
