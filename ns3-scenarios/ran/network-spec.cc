#include "ran/network-spec.h"

namespace slicecosim
{

std::vector<std::optional<uint32_t>> NetworkSpec::AssignTracks() const
{
    std::vector<std::optional<uint32_t>> tracks(users.size());
    std::vector<uint32_t> userCounts(slices.size());
    std::vector<std::pair<uint32_t, uint32_t>> order; // of the index in its slice, and the user
    for (uint32_t user = 0; mobility.trace && user < users.size(); ++user)
    {
        if (const SliceSpec& slice = slices[users[user].slice];
            slice.followsMobilityTrace && !slice.channelTrace)
        {
            order.emplace_back(userCounts[users[user].slice]++, user);
        }
    }
    std::sort(order.begin(), order.end());
    for (uint32_t track = 0; track < order.size() && track < mobility.trace->GetTrackCount();
         ++track)
    {
        tracks[order[track].second] = track;
    }
    return tracks;
}

} // namespace slicecosim
