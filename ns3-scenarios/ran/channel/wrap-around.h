#pragma once

#include <ns3/vector.h>

#include <array>
#include <optional>
#include <vector>

namespace slicecosim
{

/// The periodic repetition of a layout over the plane. By default there is none.
class WrapAround
{
  public:
    WrapAround() = default;
    /// `first` and `second` are the two shortest translations that map the layout onto itself.
    WrapAround(const ns3::Vector& first, const ns3::Vector& second);

    /// Returns the shortest horizontal offset from any image of `origin` to `position`.
    ns3::Vector ComputeOffset(const ns3::Vector& origin, const ns3::Vector& position) const;

  private:
    std::optional<std::array<ns3::Vector, 2>> m_periods;
};

struct HexagonalGrid
{
    std::vector<ns3::Vector> sites;
    WrapAround wrapAround;
};

/// Returns `siteCount` sites from the centre outwards, so that 7 and 19 form complete rings. A
/// site's neighbours lie at 30 degrees and every 60 degrees from there, as in TR 38.901.
HexagonalGrid GenerateHexagonalGrid(uint32_t siteCount, double spacingM, bool wrapsAround);

} // namespace slicecosim
