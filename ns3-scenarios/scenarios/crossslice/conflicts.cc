#include "scenarios/crossslice/conflicts.h"

#include "ran/slice-policy.h"

#include <algorithm>

namespace slicecosim
{
namespace
{

void SplitByGuarantee(std::vector<RatioRequest>& requests, double unallocated)
{
    std::vector<SliceAllocation> increases;
    for (const RatioRequest& request : requests)
    {
        const double increase = request.requested - request.ratio;
        increases.push_back({increase, increase > 0 ? request.guarantee : 0});
    }
    AllocateCapacity(SlicePolicy(requests.size()), unallocated, increases);
    for (size_t index = 0; index < requests.size(); ++index)
    {
        requests[index].ratio += increases[index].grant;
    }
}

} // namespace

void ResolveRatioRequests(std::vector<RatioRequest>& requests)
{
    double requested = 0;
    double assigned = 0;
    double excess = 0;
    for (RatioRequest& request : requests)
    {
        request.ratio = std::min(request.requested, std::max(request.ratio, request.guarantee));
        requested += request.requested;
        assigned += request.ratio;
        excess += std::max(0.0, request.ratio - request.guarantee);
    }
    if (requested > 1 && assigned < 1)
    {
        SplitByGuarantee(requests, 1 - assigned);
        return;
    }
    const double reclaimedFraction = excess > 0 ? std::min(1.0, (assigned - 1) / excess) : 0;
    for (RatioRequest& request : requests)
    {
        request.ratio = requested <= 1
                            ? request.requested
                            : request.ratio - reclaimedFraction *
                                                  std::max(0.0, request.ratio - request.guarantee);
    }
}

} // namespace slicecosim
