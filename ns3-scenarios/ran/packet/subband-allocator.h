#pragma once

#include "ran/grant-distribution.h"
#include "ran/packet/link-adaptation.h"

namespace slicecosim
{

/// Frequency-selective allocation in one cell. The sub-bands have equal numbers of RBGs, to within
/// one, and each is filled from its first RBG.
class SubbandAllocator
{
  public:
    /// The PRBs of one user in this slot.
    struct Assignment
    {
        std::vector<PrbRange> ranges;
        uint32_t prbCount = 0;
        float sinrDb = 0; ///< the mean over its PRBs
    };

    SubbandAllocator(uint32_t subbandCount,
                     uint32_t totalRbgs,
                     uint32_t rbgSize,
                     const LinkAdaptation& adaptation,
                     const std::vector<Bearer>& bearers);

    void BeginSlot();
    /// Assigns `rbgCount` free RBGs, from the user's best sub-band downwards.
    Assignment AssignBest(uint32_t user, uint32_t rbgCount);
    /// Distributes `grant` RBGs over the pairs of request and sub-band, in descending order of
    /// `priority(user, mcs)`. Returns an assignment for each request, of at most its `rbgCount`.
    const std::vector<Assignment>& Distribute(
        const std::vector<GrantRequest>& requests,
        uint32_t grant,
        const std::function<double(uint32_t, uint32_t)>& priority);

  private:
    struct Subband
    {
        uint32_t nextRbg;
        uint32_t endRbg;
    };

    struct Pair
    {
        double priority;
        float sinrDb;
        uint32_t request;
        uint32_t subband;
    };

    /// Returns the number of RBGs assigned, at most `rbgCount`.
    uint32_t Assign(uint32_t user, uint32_t subband, uint32_t rbgCount, Assignment& assignment);

    uint32_t m_totalRbgs;
    uint32_t m_rbgSize;
    const LinkAdaptation& m_adaptation;
    const std::vector<Bearer>& m_bearers;
    std::vector<Subband> m_subbands;
    std::vector<Pair> m_pairs;
    std::vector<Assignment> m_assignments;
};

} // namespace slicecosim
