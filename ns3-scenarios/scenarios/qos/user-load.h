#pragma once

#include "core/settings.h"
#include "ran/ran.h"

#include <complex>

namespace slicecosim
{

/// Hot spots circle the network's centre, and raise the rate of the users near them.
struct HotSpotSpec
{
    /// Declares the `hotspots.` keys.
    void Declare(Settings& settings, const NetworkSpec& network);

    uint32_t count = 0;
    double factor = 1;
    double radiusM = 0;
    double speedKmh = 0;
};

/// One episode's hot spots.
class HotSpots
{
  public:
    HotSpots(const HotSpotSpec& spec, const Ran& ran, FastRandom random);

    /// Returns the multiplier of the user's rate at `time` since the episode's start.
    double ComputeFactor(uint32_t user, Nanoseconds time) const;

  private:
    const HotSpotSpec& m_spec;
    const Ran& m_ran;
    std::complex<double> m_centre;
    std::vector<std::complex<double>> m_startOffsets; ///< from the centre
};

/// Each user of a slice alternates between sessions and absences of exponential lengths.
struct SessionSpec
{
    /// Declares `PREFIX.active_fraction` and `PREFIX.session_s`.
    SessionSpec(Settings& settings, const std::string& prefix);

    /// Returns the probability of a session `seconds` after the user `wasActive`.
    double ComputeActiveProbability(bool wasActive, double seconds) const;

    double activeFraction;
    double meanSeconds = 1;
};

} // namespace slicecosim
