#pragma once

#include "bridge/scenario.h"
#include "ran/ran.h"

namespace slicecosim
{

/// What one action sets. A vector is empty if the action does not control it.
struct RanControl
{
    void ApplyTo(Ran& ran) const;

    std::vector<SlicePolicy> policies;          ///< by cell, or one for all cells
    std::vector<const std::string*> schedulers; ///< by cell and slice: ns-3 type names
    std::vector<double> biasesDb;               ///< by cell
    std::vector<double> powersDbm;              ///< by cell
    std::vector<double> userWeights;
};

/// Returns the factor by which the min ratio of `slice` must shrink, so that those in its
/// directions sum to at most 100%.
double ComputeRatioExcess(const NetworkSpec& network, const SlicePolicy& policy, size_t slice);

/// The Dict action of `action=direct`, in physical units.
class DirectActions
{
  public:
    /// Declares `controls`, and sets the contract's action space and `default_action`.
    DirectActions(Settings& settings, NetworkSpec& network, Contract& contract);

    /// Repairs inconsistent ratios, in `action` too.
    void Decode(double* action, RanControl& control) const;

    bool Controls(const std::string& name) const
    {
        return m_offsets.count(name) > 0;
    }

  private:
    /// Returns the space of the control `name`, and appends its configured values to `defaults`.
    Space CreatePart(const std::string& name, std::vector<double>& defaults) const;
    void DecodePolicies(double* action, std::vector<SlicePolicy>& policies) const;

    const NetworkSpec& m_network;
    std::map<std::string, size_t> m_offsets; ///< of each selected control in the flat action
    std::vector<std::string> m_schedulerNames;
    std::vector<std::string> m_schedulerTypes;
};

} // namespace slicecosim
