#pragma once

#include "core/kpis.h"
#include "ran/usage.h"

namespace slicecosim
{

/// The results of each cell and slice since the warm-up, and each cell's PRB use over time.
class CellTotals
{
  public:
    explicit CellTotals(const NetworkSpec& network);

    void Add(const Usage& usage);
    void EndWarmup();
    /// Adds the arrays `cells.COLUMN`, by cell and slice, and `cell_prb_use`, by window and cell.
    void Summarize(Summary& summary) const;

  private:
    struct Totals
    {
        double offeredBits = 0;
        double deliveredBits = 0;
        double busySeconds = 0;
        double missedPackets = 0;
        double resolvedPackets = 0;
        double handovers = 0;
    };

    void MergeWindows();

    const NetworkSpec& m_network;
    std::vector<Totals> m_totals; ///< by cell and slice
    double m_seconds = 0;
    /// For each window of `m_stepsPerWindow` steps: its seconds, then each cell's busy seconds.
    std::vector<float> m_windows;
    uint64_t m_stepsPerWindow = 1;
    uint64_t m_stepCount = 0;
};

} // namespace slicecosim
