#pragma once

#include "ran/phy/link-tables.h"
#include "ran/phy/mcs-selector.h"
#include "ran/ran.h"

namespace slicecosim
{

/// A fluid model on the same users and channels as `packet`. A user's rate per PRB follows from its
/// mean SINR under the neighbours' load. A slice's PRBs are split among its users by max-min
/// fairness, and the traffic beyond that is dropped.
class LayoutFlowRan : public Ran
{
  public:
    LayoutFlowRan(const NetworkSpec& network, RandomStreams& streams);

  private:
    struct Flow
    {
        double offeredBps = 0; ///< infinite for a full buffer
        double cellBps = 0;    ///< its rate if it had all the PRBs of its cell
        double maxFraction = 1;
        double powerPerPrb = 0; ///< of an uplink user, in mW
        double fraction = 0;    ///< of its cell's PRBs, as allocated

        double ComputeDemand() const
        {
            return cellBps > 0 ? std::min(offeredBps / cellBps, maxFraction) : 0;
        }
    };

    /// The rates of one slice in one cell.
    struct Rates
    {
        double offeredBps = 0;
        double deliveredBps = 0;
        double fraction = 0;
    };

    struct Link
    {
        std::vector<Flow> flows;                   ///< by user
        std::vector<std::vector<uint32_t>> groups; ///< by cell and slice: the users with traffic
        std::vector<Rates> rates;                  ///< by cell and slice
        /// By cell. Downlink: the fraction of its PRBs in use. Uplink: its received interference.
        std::vector<double> interference;
        std::vector<McsSelector> selectors; ///< by slice
        std::vector<const LinkTables*> tables;
    };

    void SetTraffic(uint32_t user,
                    Direction direction,
                    const Traffic* traffic,
                    double rateBps,
                    FastRandom random) override;
    void UpdateStats() override;
    void PreparePolicyChange(uint32_t cell) override;
    void Solve(Direction direction);
    void GroupUsers(Link& link) const;
    void ComputeRate(Direction direction, uint32_t user, size_t sharerCount);
    void Allocate(Direction direction, uint32_t cell);
    void UpdateInterference(Direction direction);

    std::array<Link, 2> m_links; ///< by Direction
    bool m_hasInterference;
    Nanoseconds m_updatedAt;
    bool m_hasNewTraffic = true;
    bool m_hasNewPolicy = true;
    std::vector<SliceAllocation> m_allocations;
};

} // namespace slicecosim
