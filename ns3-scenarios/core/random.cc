#include "core/random.h"

#include <ns3/rng-seed-manager.h>
#include <ns3/rng-stream.h>

#include <vector>

namespace slicecosim
{
namespace
{

std::vector<std::function<void(RandomStreams&)>> s_reseedCallbacks;

} // namespace

void RandomStreams::OnReseed(std::function<void(RandomStreams&)> redraw) const
{
    if (!m_isDryRun)
    {
        s_reseedCallbacks.push_back(std::move(redraw));
    }
}

void RandomStreams::Reseed(uint64_t seed)
{
    FastRandom::s_salt = FastRandom(FastRandom::s_salt).Fork(seed).m_state;
    RandomStreams streams(FastRandom::s_salt >> 16); // ns-3 has 2^51 independent runs
    for (const auto& redraw : s_reseedCallbacks)
    {
        redraw(streams);
    }
}

void RandomStreams::ClearCallbacks()
{
    s_reseedCallbacks.clear();
}

RandomStreams::RandomStreams(uint64_t seed, bool isDryRun) : m_isDryRun(isDryRun)
{
    ns3::RngSeedManager::SetSeed(1);
    ns3::RngSeedManager::SetRun(seed);
}

FastRandom RandomStreams::Fast()
{
    constexpr uint64_t kFirstAssignedStream = 1ULL << 63; // as RandomVariableStream::SetStream
    ns3::RngStream stream(ns3::RngSeedManager::GetSeed(),
                          kFirstAssignedStream + static_cast<uint64_t>(m_next++),
                          ns3::RngSeedManager::GetRun());
    const auto high = static_cast<uint64_t>(stream.RandU01() * 0x1p32);
    const auto low = static_cast<uint64_t>(stream.RandU01() * 0x1p32);
    return FastRandom(high << 32 | low);
}

} // namespace slicecosim
