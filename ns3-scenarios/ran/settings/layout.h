#pragma once

#include "core/settings.h"
#include "ran/network-spec.h"

namespace slicecosim
{

/// A scenario's defaults for one tier of cells.
struct TierDefaults
{
    double radiusM; ///< 0 places the users of a macro cell in its hexagon
    double powerDbm;
    double frequencyGhz;
    uint32_t bandwidthMhz;
    double spacingM = 500;
};

/// A dense urban macro layer on band n78, with the spacing and power of ITU-R M.2412.
constexpr TierDefaults kDenseUrban{0, 44, 3.5, 20, 200};

using Sites = std::vector<ns3::Vector>;

/// Declares the `macro.` keys, and adds the cells and their carrier: `cellCount` cells on a
/// hexagonal grid, or the sectors of `sites` if there are any. Call it after DeclareRadio.
void AddMacroCells(Settings& settings,
                   NetworkSpec& network,
                   uint32_t cellCount,
                   const TierDefaults& defaults,
                   Sites sites = {});

/// Returns `cellsPerMacroCell` sites on a ring inside each cell of `network`.
Sites GenerateSmallCellSites(const NetworkSpec& network, uint32_t cellsPerMacroCell);

/// Adds a small cell at each of `sites`, and declares the `small.` keys. They use the macro cells'
/// carrier unless `hasSeparateCarrier`.
void AddSmallCells(Settings& settings,
                   NetworkSpec& network,
                   const Sites& sites,
                   const TierDefaults& defaults,
                   bool hasSeparateCarrier);

/// Declares the `macro.` and `small.` keys, and adds their cells and carriers to `network`, on a
/// grid or at configured positions. Call it after DeclareRadio.
void DeclareLayout(Settings& settings,
                   NetworkSpec& network,
                   uint32_t defaultMacroCells,
                   const TierDefaults& macro);

/// Declares `flow.efficiency` in b/s/Hz, and sets `capacityBps` of the cells added so far. The
/// value 0 selects the flow model that uses the layout.
void DeclareEfficiency(Settings& settings, NetworkSpec& network, double defaultEfficiency);

} // namespace slicecosim
