#include "ran/slice-policy.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace slicecosim
{
namespace
{

constexpr double kTolerance = 1e-9;

double GetGuaranteedRatio(const SliceRatios& ratios)
{
    return std::max(ratios.dedicated, ratios.min);
}

double GetCappedDemand(const SliceRatios& ratios,
                       const SliceAllocation& allocation,
                       double onePercent)
{
    return std::min(allocation.demand, ratios.max * onePercent);
}

/// Max-min fairness per user: a slice whose demand is below its fair amount is satisfied, and the
/// remainder is split again. Allocates to the slices of `priority`, and returns what remains.
double AllocateRemainder(const SlicePolicy& policy,
                         int32_t priority,
                         double onePercent,
                         double remaining,
                         std::vector<SliceAllocation>& allocations)
{
    const auto getUnmetDemand = [&](size_t slice) {
        return policy[slice].priority != priority
                   ? 0
                   : GetCappedDemand(policy[slice], allocations[slice], onePercent) -
                         allocations[slice].grant;
    };
    for (bool anySatisfied = true; anySatisfied && remaining > kTolerance;)
    {
        double userCount = 0;
        for (size_t slice = 0; slice < allocations.size(); ++slice)
        {
            userCount += getUnmetDemand(slice) > 0 ? allocations[slice].userCount : 0;
        }
        const double perUser = remaining / userCount;
        anySatisfied = false;
        for (size_t slice = 0; slice < allocations.size(); ++slice)
        {
            const double unmetDemand = getUnmetDemand(slice);
            if (unmetDemand > 0)
            {
                SliceAllocation& allocation = allocations[slice];
                const double fairAmount = perUser * allocation.userCount;
                anySatisfied = anySatisfied || unmetDemand <= fairAmount;
                allocation.grant = unmetDemand <= fairAmount
                                       ? GetCappedDemand(policy[slice], allocation, onePercent)
                                       : allocation.grant + fairAmount;
                remaining -= std::min(unmetDemand, fairAmount);
            }
        }
    }
    return remaining;
}

} // namespace

void ValidatePolicy(const SlicePolicy& policy)
{
    double guaranteed = 0;
    for (const SliceRatios& ratios : policy)
    {
        if (!(ratios.dedicated >= 0 && ratios.min >= 0 && ratios.max <= 100 &&
              GetGuaranteedRatio(ratios) <= ratios.max + kTolerance))
        {
            throw std::invalid_argument(
                "slice ratios must satisfy 0 <= dedicated, min <= max <= 100");
        }
        guaranteed += GetGuaranteedRatio(ratios);
    }
    if (guaranteed > 100 + kTolerance)
    {
        throw std::invalid_argument("the slices' dedicated and min ratios exceed 100% of the cell");
    }
}

void AllocateCapacity(const SlicePolicy& policy,
                      double capacity,
                      std::vector<SliceAllocation>& allocations)
{
    const double onePercent = capacity / 100;
    double allocated = 0;
    for (size_t slice = 0; slice < allocations.size(); ++slice)
    {
        allocations[slice].grant = GetCappedDemand(policy[slice], allocations[slice], onePercent);
        allocated += std::max(allocations[slice].grant, policy[slice].dedicated * onePercent);
    }
    if (allocated <= capacity)
    {
        return;
    }
    double remaining = capacity;
    for (size_t slice = 0; slice < allocations.size(); ++slice)
    {
        allocations[slice].grant =
            std::min(allocations[slice].grant, GetGuaranteedRatio(policy[slice]) * onePercent);
        remaining -= std::max(allocations[slice].grant, policy[slice].dedicated * onePercent);
    }
    for (int32_t previous = INT32_MAX; remaining > kTolerance;)
    {
        int32_t priority = INT32_MIN;
        for (const SliceRatios& ratios : policy)
        {
            priority = ratios.priority < previous ? std::max(priority, ratios.priority) : priority;
        }
        if (priority == INT32_MIN)
        {
            return;
        }
        remaining = AllocateRemainder(policy, priority, onePercent, remaining, allocations);
        previous = priority;
    }
}

InterSliceScheduler::InterSliceScheduler(size_t sliceCount) : m_credits(sliceCount + 1)
{
    m_fractional.reserve(sliceCount + 1);
}

void InterSliceScheduler::Schedule(const SlicePolicy& policy,
                                   uint32_t prbCount,
                                   std::vector<SliceAllocation>& allocations)
{
    AllocateCapacity(policy, prbCount, allocations);
    m_fractional.clear();
    int64_t unallocated = prbCount;
    const auto roundDown = [&](uint32_t index, double amount) {
        const auto integerPart = static_cast<int64_t>(amount + kTolerance);
        if (amount - static_cast<double>(integerPart) > kTolerance)
        {
            m_credits[index] += amount - static_cast<double>(integerPart);
            m_fractional.push_back(index);
        }
        unallocated -= integerPart;
        return static_cast<double>(integerPart);
    };
    double idle = prbCount;
    for (uint32_t slice = 0; slice < allocations.size(); ++slice)
    {
        idle -= allocations[slice].grant;
        allocations[slice].grant = roundDown(slice, allocations[slice].grant);
    }
    roundDown(static_cast<uint32_t>(allocations.size()), idle);
    // The fractions sum to `unallocated` PRBs, which go to the entries with the largest credit.
    for (; unallocated > 0 && !m_fractional.empty(); --unallocated)
    {
        const auto largestCredit =
            std::max_element(m_fractional.begin(), m_fractional.end(),
                             [&](uint32_t a, uint32_t b) { return m_credits[a] < m_credits[b]; });
        m_credits[*largestCredit] -= 1;
        if (*largestCredit < allocations.size())
        {
            allocations[*largestCredit].grant += 1;
        }
        m_fractional.erase(largestCredit);
    }
}

} // namespace slicecosim
