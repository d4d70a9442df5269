#pragma once

#include "scenarios/qos/direct-actions.h"

namespace slicecosim
{

/// Decodes actions. Every action gives a valid slice policy.
class PolicyActions
{
  public:
    /// Declares the `action` keys, and sets the contract's action space. With `isPerCell`, a
    /// discrete or continuous action has a leading axis of cells.
    PolicyActions(Settings& settings, NetworkSpec& network, Contract& contract, bool isPerCell);

    void Decode(double* action, RanControl& control) const;

    bool ControlsUsers() const
    {
        return m_direct && m_direct->Controls("ue_weight");
    }

  private:
    Space DeclareSplits(Settings& settings, Contract& contract);
    void DeclareStack(Settings& settings, NetworkSpec& network);
    void ApplyOcuduLimits(std::vector<SlicePolicy>& policies) const;
    void DecodeRatios(const double* action, std::vector<SlicePolicy>& policies) const;
    SlicePolicy DecodeContinuous(const double* action) const;

    const NetworkSpec& m_network;
    size_t m_policyCount;
    bool m_isolatesSlices;
    bool m_isOcudu = false;
    std::vector<SlicePolicy> m_choices; ///< of the discrete form
    std::optional<DirectActions> m_direct;
};

} // namespace slicecosim
