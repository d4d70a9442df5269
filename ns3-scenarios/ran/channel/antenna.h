#pragma once

#include "ran/network-spec.h"

#include <ns3/three-gpp-antenna-model.h>

namespace slicecosim
{

/// The gain of a cell's antenna along the direct path, in both directions. A sector has a vertical
/// array of TR 38.901 elements, half a wavelength apart and steered to the tilt.
class AntennaPattern
{
  public:
    /// `offset` is the UE's position relative to the antenna.
    double ComputeGainDb(const AntennaSpec& antenna, const ns3::Vector& offset) const;

  private:
    ns3::Ptr<ns3::ThreeGppAntennaModel> m_element = ns3::CreateObject<ns3::ThreeGppAntennaModel>();
};

} // namespace slicecosim
