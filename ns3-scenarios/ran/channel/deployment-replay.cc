// The part of Deployment that replaces the channel model with fixed SNRs or with channel traces.
#include "ran/channel/decibels.h"
#include "ran/channel/deployment.h"

namespace slicecosim
{

/// Replaces the path loss and the power control, so that every PRB has these ratios.
void Deployment::SetSnr(uint32_t user, const std::array<double, 2>& snrDb)
{
    const uint32_t cell = m_users[user].cell;
    const float gain = m_gains[user * m_cells.size() + cell] =
        static_cast<float>(FromDb(snrDb[Downlink])) * GetNoisePerPrb(Downlink) /
        m_cells[cell].configuredPowerPerPrb;
    m_users[user].power = {static_cast<float>(FromDb(snrDb[Uplink])) * GetNoisePerPrb(Uplink) /
                               gain,
                           static_cast<float>(m_network.GetPrbCount(cell))};
}

/// A slice's first user starts at the beginning of the trace, and the others at random times.
void Deployment::StartChannelTraces(RandomStreams& streams)
{
    const FastRandom random = streams.Fast();
    Nanoseconds period = kMobilityUpdatePeriod;
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        const uint32_t slice = m_network.users[user].slice;
        if (const auto& trace = m_network.slices[slice].channelTrace)
        {
            const bool isFirst = user == 0 || m_network.users[user - 1].slice != slice;
            const double fraction = isFirst ? 0 : random.Fork(user).Uniform();
            m_replays.push_back(
                {user, FromMilliseconds(fraction * ToMilliseconds(trace->GetDuration()))});
            period = std::clamp(trace->GetPeriod(), kMillisecond, period);
        }
    }
    for (uint32_t slice = 0; slice < m_network.slices.size(); ++slice)
    {
        m_selectors.emplace_back(m_network, slice, Downlink);
    }
    ReplayChannels(period);
}

void Deployment::ReplayChannels(Nanoseconds period)
{
    for (const auto& [user, offset] : m_replays)
    {
        const uint32_t slice = m_network.users[user].slice;
        const ChannelTrace& trace = *m_network.slices[slice].channelTrace;
        const double value = trace.GetValue(GetTraceTime() + offset);
        const double snrDb =
            trace.HasCqis() ? m_selectors[slice].ComputeCqiSinrDb(std::lround(value)) : value;
        SetSnr(user, {snrDb, snrDb});
    }
    ns3::Simulator::Schedule(ns3::NanoSeconds(period), &Deployment::ReplayChannels, this, period);
}

} // namespace slicecosim
