#pragma once

#include "core/clock.h"
#include "core/random.h"
#include "core/settings.h"

namespace slicecosim
{

/// A multiplier of one slice's rate over time: a sinusoid with noise or a trace, and a flash crowd.
class LoadCurve
{
  public:
    /// The parameters that are common to all slices.
    struct LoadPatternConfig
    {
        /// Declares the `load.` keys.
        explicit LoadPatternConfig(Settings& settings);

        double scale;
        double periodS;
        double noise;
        Nanoseconds holdTime;
    };

    /// Declares `PREFIX.load`, `PREFIX.swing` and the `PREFIX.flash_` keys. `lag` is in periods.
    LoadCurve(Settings& settings,
              const std::string& prefix,
              const LoadPatternConfig& loadPattern,
              double defaultAmplitude,
              double lag);

    /// `phase`, in periods, and `random` are drawn once per episode.
    double GetFactor(Nanoseconds time, double phase, const FastRandom& random) const;
    /// Returns the first time after `time` at which the factor can change, or kNever. With
    /// `isVarying`, every interval of `load.hold_ms` counts as a change.
    Nanoseconds GetNextChangeTime(Nanoseconds time, bool isVarying = false) const;
    double GetMaxFactor() const;

  private:
    double ComputeTraceMean(double firstDay, double dayCount) const;

    LoadPatternConfig m_pattern;
    std::vector<double> m_trace; ///< by minute, with a mean of 1
    double m_lag;
    double m_amplitude;
    double m_flashFactor;
    Nanoseconds m_flashStart;
    Nanoseconds m_flashEnd;
};

} // namespace slicecosim
