#pragma once

#include "core/clock.h"

#include <algorithm>
#include <array>
#include <vector>

namespace slicecosim
{

/// Packet delays from 0.13 ms to 9 minutes, in bins at most 3% wide.
class DelayHistogram
{
  public:
    void Add(Nanoseconds delay)
    {
        const auto clamped = static_cast<uint64_t>(std::clamp(delay, kMinDelay, kMaxDelay));
        const int octave = 63 - __builtin_clzll(clamped);
        const uint64_t step = (clamped >> (octave - kStepBits)) & (kSteps - 1);
        ++m_counts[(octave - kFirstOctave) * kSteps + step];
    }

    DelayHistogram& operator+=(const DelayHistogram& other);

    /// Returns NaN unless at least ten packets lie on each side of the quantile.
    double ComputeQuantileMs(double probability) const;

    std::vector<double> GetCounts() const;
    /// Returns the bin edges: one more than the number of bins.
    static std::vector<double> GetEdgesMs();

  private:
    static constexpr int kFirstOctave = 17;
    static constexpr int kOctaves = 22;
    static constexpr int kStepBits = 5;
    static constexpr size_t kSteps = 1 << kStepBits;
    static constexpr Nanoseconds kMinDelay = Nanoseconds{1} << kFirstOctave;
    static constexpr Nanoseconds kMaxDelay = (kMinDelay << kOctaves) - 1;

    static double GetEdgeMs(size_t bin);

    std::array<uint64_t, kOctaves * kSteps> m_counts{};
};

} // namespace slicecosim
