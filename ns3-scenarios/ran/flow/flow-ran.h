#pragma once

#include "ran/ran.h"

namespace slicecosim
{

/// A fluid model: each cell delivers the part of the offered rates that the slice policy grants,
/// and drops the rest. There is no handover.
class FlowRan : public Ran
{
  public:
    explicit FlowRan(const NetworkSpec& network);

  private:
    /// One direction of one cell.
    struct CellState
    {
        std::vector<SliceAllocation> allocations;
        std::vector<uint32_t> fullBuffers; ///< by slice
        double capacityBps;
        Nanoseconds updatedAt;
        bool changed = false;
    };

    struct Demand
    {
        double rateBps = 0;
        bool fullBuffer = false;
    };

    void SetTraffic(uint32_t user,
                    Direction direction,
                    const Traffic* traffic,
                    double rateBps,
                    FastRandom random) override;
    void UpdateStats() override;
    void PreparePolicyChange(uint32_t cell) override;
    void UpdateStats(uint32_t cell, Direction direction, Nanoseconds now);

    std::array<std::vector<CellState>, 2> m_cellStates; ///< by Direction and cell
    std::array<std::vector<Demand>, 2> m_demands;       ///< by Direction and user
};

} // namespace slicecosim
