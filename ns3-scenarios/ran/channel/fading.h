#pragma once

#include "core/random.h"

namespace slicecosim
{

/// The fast fading of one link: the mean power of independent Rayleigh branches with Clarke's
/// Doppler spectrum. It is a function of time alone, and so independent of the actions.
class Fading
{
  public:
    static constexpr uint32_t kMaxBranches = 8;

    /// A `branchCount` of 0 disables fading.
    Fading(uint32_t branchCount, FastRandom random);

    /// Returns the power gain, whose mean is 1, after the user has moved `wavelengths`. Each
    /// `channel`, such as a sub-band, fades independently.
    float GetGain(double wavelengths, uint32_t channel = 0) const;

    /// Keeps the gain at `wavelengths`, and continues from there with a new process.
    void Redraw(double wavelengths, FastRandom& random);

  private:
    /// Returns the field of four branches from `branch` on, in the process `key`.
    static auto ComputeField(uint32_t key, double wavelengths, uint32_t branch);

    uint32_t m_branchCount;
    uint32_t m_key;
    uint32_t m_previousKey = 0;
    double m_redrawnAt = -INFINITY; ///< in wavelengths
};

} // namespace slicecosim
