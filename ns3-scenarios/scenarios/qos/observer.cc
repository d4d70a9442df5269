#include "scenarios/qos/observer.h"

namespace slicecosim
{

SliceObserver::SliceObserver(const QosConfig& config, uint32_t slice, double capacityFraction)
    : m_sla(config.slices[slice].sla),
      m_nominalBps(config.nominalBps * capacityFraction)
{
    m_sla.rateBps *= capacityFraction;
    m_sla.referenceBps *= capacityFraction;
}

SliceObserver::Result SliceObserver::Observe(const Counters& counters,
                                             double seconds,
                                             double minRatio,
                                             float* features)
{
    if (counters.deliveredBits > 0 && counters.busySeconds > 0)
    {
        m_bitsPerBusySecond = counters.deliveredBits / counters.busySeconds;
    }
    const double perSecond = seconds > 0 ? 1 / seconds : 0;
    const double fullRateBps = m_bitsPerBusySecond > 0 ? m_bitsPerBusySecond : m_nominalBps;
    // A draining queue needs more than the offered rate.
    const double demandBps =
        m_sla.fullBuffer ? fullRateBps
                         : std::max(counters.offeredBits, counters.deliveredBits) * perSecond;
    const double missed = counters.MissedShare();
    const double coveredBps = missed > m_sla.missTarget && std::isfinite(m_sla.rateBps)
                                  ? m_sla.rateBps
                                  : std::min(demandBps, m_sla.rateBps);
    const Result result{m_sla.ComputeCost(counters, seconds),
                        seconds > 0 && m_sla.IsViolated(counters, seconds) ? 1.0 : 0.0,
                        coveredBps / fullRateBps};
    if (features != nullptr)
    {
        const double queued = counters.queuedPackets;
        const std::array<double, kFeatureNames.size()> values{
            counters.offeredBits * perSecond / m_nominalBps,
            counters.offeredBits * perSecond / fullRateBps,
            result.prbDemand,
            counters.busySeconds * perSecond,
            queued / (queued + counters.offeredPackets + 1),
            std::sqrt(missed),
            result.violation,
            minRatio / 100};
        std::transform(values.begin(), values.end(), features,
                       [](double value) { return static_cast<float>(std::min(value, 1.0)); });
    }
    return result;
}

} // namespace slicecosim
