#pragma once

#include "core/settings.h"
#include "traffic/daily-load.h"

#include <optional>

namespace slicecosim
{

/// The tenants' load, from a user's traces or generated.
class TenantLoads
{
  public:
    /// Declares the `load.` keys. `guarantees` are fractions of the network's capacity.
    TenantLoads(Settings& settings,
                const std::vector<std::string>& names,
                std::vector<double> guarantees,
                double capacityBps);

    /// `random` selects the day of the traces on which an episode starts; `day` counts from it.
    DayModel CreateDayModel(uint32_t tenant, uint32_t day, const FastRandom& random) const;
    /// Returns a cell's relative load: a daily sinusoid with `phase`, in days.
    double GetCellFactor(uint32_t minute, double phase) const;

  private:
    std::vector<double> m_guarantees;
    DayModel (*m_generate)(const TenantProfile&, FastRandom) = nullptr;
    std::vector<std::optional<InputTable>> m_traces;
    std::vector<double> m_traceScales;
    double m_scale = 1;
    double m_spread = 0;
};

} // namespace slicecosim
