#include "ran/packet/subband-allocator.h"

namespace slicecosim
{

SubbandAllocator::SubbandAllocator(uint32_t subbandCount,
                                   uint32_t totalRbgs,
                                   uint32_t rbgSize,
                                   const LinkAdaptation& adaptation,
                                   const std::vector<Bearer>& bearers)
    : m_totalRbgs(totalRbgs),
      m_rbgSize(rbgSize),
      m_adaptation(adaptation),
      m_bearers(bearers),
      m_subbands(subbandCount)
{
}

void SubbandAllocator::BeginSlot()
{
    const auto count = static_cast<uint32_t>(m_subbands.size());
    for (uint32_t subband = 0; subband < count; ++subband)
    {
        m_subbands[subband] = {subband * m_totalRbgs / count, (subband + 1) * m_totalRbgs / count};
    }
}

SubbandAllocator::Assignment SubbandAllocator::AssignBest(uint32_t user, uint32_t rbgCount)
{
    m_pairs.clear();
    for (uint32_t subband = 0; subband < m_subbands.size(); ++subband)
    {
        m_pairs.push_back({0, m_adaptation.GetSubbandSinrDb(user, subband), 0, subband});
    }
    std::sort(m_pairs.begin(), m_pairs.end(),
              [](const Pair& a, const Pair& b) { return a.sinrDb > b.sinrDb; });
    Assignment assignment;
    for (const Pair& pair : m_pairs)
    {
        rbgCount -= Assign(user, pair.subband, rbgCount, assignment);
    }
    return assignment;
}

const std::vector<SubbandAllocator::Assignment>& SubbandAllocator::Distribute(
    const std::vector<GrantRequest>& requests,
    uint32_t grant,
    const std::function<double(uint32_t, uint32_t)>& priority)
{
    m_pairs.clear();
    m_assignments.resize(std::max(m_assignments.size(), requests.size()));
    for (uint32_t index = 0; index < requests.size(); ++index)
    {
        m_assignments[index].ranges.clear();
        m_assignments[index].prbCount = 0;
        const uint32_t user = requests[index].user;
        for (uint32_t subband = 0; requests[index].rbgCount > 0 && subband < m_subbands.size();
             ++subband)
        {
            const float sinrDb = m_adaptation.GetSubbandSinrDb(user, subband);
            m_pairs.push_back(
                {priority(user, m_adaptation.SelectMcs(user, 1, sinrDb)), sinrDb, index, subband});
        }
    }
    const auto isWorse = [](const Pair& a, const Pair& b) {
        return std::tie(a.priority, a.sinrDb) < std::tie(b.priority, b.sinrDb);
    };
    std::make_heap(m_pairs.begin(), m_pairs.end(), isWorse);
    for (; !m_pairs.empty() && grant > 0; m_pairs.pop_back())
    {
        std::pop_heap(m_pairs.begin(), m_pairs.end(), isWorse);
        const Pair& pair = m_pairs.back();
        const GrantRequest& request = requests[pair.request];
        const Bearer& bearer = m_bearers[request.user];
        Assignment& assignment = m_assignments[pair.request];
        // On good sub-bands, the backlog needs fewer PRBs than the wideband request.
        const uint32_t mcs =
            m_adaptation.SelectMcs(request.user, request.rbgCount * m_rbgSize,
                                   assignment.prbCount > 0 ? assignment.sinrDb : pair.sinrDb);
        const uint32_t prbCount =
            m_adaptation.GetTables(bearer.slice)
                .ComputePrbCount(mcs, bearer.demandBytes, request.rbgCount * m_rbgSize);
        const uint32_t missingPrbs = prbCount - std::min(prbCount, assignment.prbCount);
        grant -= Assign(request.user, pair.subband,
                        std::min(grant, (missingPrbs + m_rbgSize - 1) / m_rbgSize), assignment);
    }
    return m_assignments;
}

uint32_t SubbandAllocator::Assign(uint32_t user,
                                  uint32_t subband,
                                  uint32_t rbgCount,
                                  Assignment& assignment)
{
    auto& [nextRbg, endRbg] = m_subbands[subband];
    rbgCount = std::min(rbgCount, endRbg - nextRbg);
    if (rbgCount > 0)
    {
        const uint32_t prbCount = rbgCount * m_rbgSize;
        assignment.ranges.push_back({nextRbg * m_rbgSize, prbCount, subband});
        assignment.prbCount += prbCount;
        assignment.sinrDb += (m_adaptation.GetSubbandSinrDb(user, subband) - assignment.sinrDb) *
                             static_cast<float>(prbCount) / static_cast<float>(assignment.prbCount);
        nextRbg += rbgCount;
    }
    return rbgCount;
}

} // namespace slicecosim
