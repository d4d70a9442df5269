#include "traffic/load-curve.h"

#include "traffic/daily-load.h"

#include <algorithm>
#include <numeric>

namespace slicecosim
{
namespace
{

constexpr double kNoiseLimit = 3; // standard deviations

std::vector<double> DeclareTrace(Settings& settings, const std::string& key)
{
    const InputTable* table =
        settings.File(key, "load", "FILE or FILE:COLUMN",
                      "Load trace that replaces the slice's sinusoid; its mean is user_mbps, and "
                      "each of its days lasts load.period_s");
    std::vector<double> trace = table != nullptr ? table->values : std::vector<double>();
    const double mean =
        std::accumulate(trace.begin(), trace.end(), 0.0) / static_cast<double>(trace.size());
    for (double& value : trace)
    {
        value = mean > 0 ? value / mean : 0;
    }
    return trace;
}

} // namespace

LoadCurve::LoadPatternConfig::LoadPatternConfig(Settings& settings)
    : scale(settings.Number("load.scale", 1, {0, 100}, "", "Multiplier of every slice's rate")),
      periodS(settings.Number(
          "load.period_s",
          10,
          {0.1, 1e6},
          "s",
          "Period of the sinusoidal load, and duration of one day of a load trace")),
      noise(settings.Number("load.noise",
                            0.1,
                            {0, 0.3},
                            "",
                            "Relative standard deviation of a slice's rate around its sinusoid")),
      holdTime(kMillisecond * settings.Count("load.hold_ms",
                                             500,
                                             {10, 1e7},
                                             "ms",
                                             "Interval between two updates of a slice's rate"))
{
}

LoadCurve::LoadCurve(Settings& settings,
                     const std::string& prefix,
                     const LoadPatternConfig& loadPattern,
                     double defaultAmplitude,
                     double lag)
    : m_pattern(loadPattern),
      m_trace(DeclareTrace(settings, prefix + ".load")),
      m_lag(lag),
      m_amplitude(
          !m_trace.empty()
              ? 0
              : settings.Number(
                    prefix + ".swing",
                    defaultAmplitude,
                    {0, 1},
                    "",
                    "Relative amplitude of the slice's sinusoidal rate; 0 gives a constant rate")),
      m_flashFactor(settings.Number(prefix + ".flash_factor",
                                    1,
                                    {0, 100},
                                    "",
                                    "Multiplier of the slice's rate during its flash crowd")),
      m_flashStart(
          FromMilliseconds(1000 * settings.Number(prefix + ".flash_start_s",
                                                  5,
                                                  {0, 1e7},
                                                  "s",
                                                  "Start time of the slice's flash crowd"))),
      m_flashEnd(m_flashStart +
                 FromMilliseconds(1000 * settings.Number(prefix + ".flash_length_s",
                                                         5,
                                                         {0, 1e7},
                                                         "s",
                                                         "Duration of the slice's flash crowd")))
{
}

double LoadCurve::GetFactor(Nanoseconds time, double phase, const FastRandom& random) const
{
    const bool flash = time >= m_flashStart && time < m_flashEnd;
    const double level = m_pattern.scale * (flash ? m_flashFactor : 1);
    const int64_t interval = time / m_pattern.holdTime;
    if (!m_trace.empty())
    {
        // Traces of any length start at the same time of day, so that slices peak as recorded.
        const double dayCount = static_cast<double>(m_trace.size()) / kMinutesPerDay;
        const double firstDay = std::floor(std::fmod(1e4 * phase, 1) * dayCount) + phase;
        const double holdDays = ToSeconds(m_pattern.holdTime) / m_pattern.periodS;
        return level *
               ComputeTraceMean(firstDay + static_cast<double>(interval) * holdDays, holdDays);
    }
    if (m_amplitude == 0)
    {
        return level;
    }
    const double cycles =
        ToSeconds(interval * m_pattern.holdTime) / m_pattern.periodS + phase - m_lag;
    return level * (1 + m_amplitude * std::sin(2 * M_PI * cycles)) *
           (1 + m_pattern.noise * random.Fork(interval).Normal(kNoiseLimit));
}

double LoadCurve::ComputeTraceMean(double firstDay, double dayCount) const
{
    const auto first = static_cast<size_t>(firstDay * kMinutesPerDay);
    const size_t count =
        std::clamp<size_t>(std::llround(dayCount * kMinutesPerDay), 1, m_trace.size());
    double sum = 0;
    for (size_t minute = first; minute < first + count; ++minute)
    {
        sum += m_trace[minute % m_trace.size()];
    }
    return sum / static_cast<double>(count);
}

Nanoseconds LoadCurve::GetNextChangeTime(Nanoseconds time, bool isVarying) const
{
    Nanoseconds next = isVarying || m_amplitude > 0 || !m_trace.empty()
                           ? (time / m_pattern.holdTime + 1) * m_pattern.holdTime
                           : kNever;
    for (const Nanoseconds edge : {m_flashStart, m_flashEnd})
    {
        next = edge > time && m_flashFactor != 1 ? std::min(next, edge) : next;
    }
    return next;
}

double LoadCurve::GetMaxFactor() const
{
    return m_pattern.scale * std::max(m_flashFactor, 1.0) *
           (m_trace.empty() ? 1 + m_amplitude : *std::max_element(m_trace.begin(), m_trace.end()));
}

} // namespace slicecosim
