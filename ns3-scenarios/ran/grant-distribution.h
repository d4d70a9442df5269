#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace slicecosim
{

/// The demand of one user on its slice's grant.
struct GrantRequest
{
    uint32_t user;
    uint32_t rbgCount = 0;
    double priority = 0;
};

/// Returns the level of max-min fairness: the fewest RBGs per request that use up `grant`.
inline uint32_t ComputeFairRbgCount(const std::vector<GrantRequest>& requests, uint32_t grant)
{
    for (uint32_t level = 0;;)
    {
        uint32_t used = 0;
        uint32_t unsatisfiedCount = 0;
        for (const GrantRequest& request : requests)
        {
            used += std::min(request.rbgCount, level);
            unsatisfiedCount += request.rbgCount > level ? 1 : 0;
        }
        if (used >= grant || unsatisfiedCount == 0)
        {
            return level;
        }
        level += (grant - used + unsatisfiedCount - 1) / unsatisfiedCount;
    }
}

/// Distributes `grant` RBGs in order of `priority`, which `computePriorities()` sets; it is called
/// only if the demand exceeds `grant`. `serve(user, rbgCount)` may lower `rbgCount`, and returns
/// whether to remove the request.
template <typename ComputePriorities, typename Serve>
void DistributeGrant(std::vector<GrantRequest>& requests,
                     uint32_t grant,
                     ComputePriorities computePriorities,
                     Serve serve)
{
    const auto first =
        std::partition(requests.begin(), requests.end(),
                       [](const GrantRequest& request) { return request.rbgCount == 0; });
    const auto skipped = static_cast<size_t>(first - requests.begin());
    uint32_t requested = 0;
    std::for_each(first, requests.end(),
                  [&](const GrantRequest& request) { requested += request.rbgCount; });
    const bool contended = requested > grant && requests.size() > skipped + 1;
    const auto hasLowerPriority = [](const GrantRequest& a, const GrantRequest& b) {
        return a.priority < b.priority;
    };
    if (contended)
    {
        computePriorities();
    }
    // A few users often exhaust the grant, and linear scans for them are faster than building a
    // heap.
    constexpr size_t kMaxLinearScans = 6;
    for (size_t waiting = requests.size(), served = 0; waiting > skipped && grant > 0;
         --waiting, ++served)
    {
        const auto end = requests.begin() + static_cast<ptrdiff_t>(waiting);
        if (contended && served < kMaxLinearScans)
        {
            std::iter_swap(std::max_element(first, end, hasLowerPriority), end - 1);
        }
        else if (contended)
        {
            if (served == kMaxLinearScans)
            {
                std::make_heap(first, end, hasLowerPriority);
            }
            std::pop_heap(first, end, hasLowerPriority);
        }
        GrantRequest& request = requests[waiting - 1];
        uint32_t rbgCount = std::min(request.rbgCount, grant);
        if (serve(request.user, rbgCount))
        {
            request = requests.back();
            requests.pop_back();
        }
        grant -= rbgCount;
    }
}

} // namespace slicecosim
