#include "ran/packet/uplink-access.h"

namespace slicecosim
{
namespace
{

/// Returns the upper edge of the level of `bytes` in TS 38.321 table 6.1.3.1-1, whose last level
/// has no limit.
uint32_t QuantizeBufferSize(uint32_t bytes)
{
    static constexpr std::array<uint32_t, 31> kLevels{
        0,     10,    14,    20,    28,    38,    53,    74,     102,   142,  198,
        276,   384,   535,   745,   1038,  1446,  2014,  2806,   3909,  5446, 7587,
        10570, 14726, 20516, 28581, 39818, 55474, 77284, 107669, 150000};
    uint32_t index = 0; // counting vectorizes, and has no branch to mispredict
    for (const uint32_t level : kLevels)
    {
        index += level < bytes ? 1 : 0;
    }
    return index < kLevels.size() ? kLevels[index] : bytes;
}

/// Returns the first of a user's periodic occasions from `slot` on; the users are staggered.
int64_t FindOccasion(uint32_t user, uint32_t periodSlots, int64_t slot)
{
    return periodSlots == 1 ? slot
                            : slot + (periodSlots - (slot + user) % periodSlots) % periodSlots;
}

} // namespace

UplinkAccess::UplinkAccess(const NetworkSpec& network,
                           const FrameTiming& timing,
                           std::vector<Bearer>& bearers)
    : m_network(network),
      m_timing(timing),
      m_bearers(bearers),
      m_users(bearers.size())
{
}

void UplinkAccess::SetActive(uint32_t user, bool isActive, int64_t slot)
{
    if (m_network.slices[m_bearers[user].slice].grantPeriodSlots == 0)
    {
        return;
    }
    m_users[user].isConfigured = isActive;
    if (isActive && !m_users[user].hasNextOccasion)
    {
        ScheduleConfiguredGrant(user, slot);
    }
}

void UplinkAccess::NotifyArrival(uint32_t user, int64_t slot)
{
    if (!m_bearers[user].awaitsGrant)
    {
        RequestGrant(user, slot);
    }
}

void UplinkAccess::NotifyBlock(const TransportBlock& block, bool decoded, int64_t slot)
{
    const Bearer& bearer = m_bearers[block.user];
    if (decoded)
    {
        m_messages.push(
            {m_timing.FindSlotAfterUplinkBlock(slot), block.user, Kind::Report, block.report});
    }
    else if (block.report.sequence == bearer.reportCount && bearer.awaitsGrant)
    {
        RequestGrant(block.user, slot + 1); // the cell has missed the latest report
    }
}

void UplinkAccess::ApplyMessages(int64_t slot,
                                 const std::function<void(uint32_t, uint32_t)>& setDemand)
{
    while (GetNextSlot() <= slot)
    {
        const Message message = m_messages.top();
        m_messages.pop();
        setDemand(message.user, ComputeDemand(message));
    }
}

void UplinkAccess::RequestGrant(uint32_t user, int64_t slot)
{
    if (!m_users[user].isConfigured)
    {
        Bearer& bearer = m_bearers[user];
        bearer.awaitsGrant = true;
        const int64_t occasion = FindOccasion(user, m_network.radio.requestPeriodSlots, slot);
        m_messages.push(
            {m_timing.FindSlotAfterRequest(occasion), user, Kind::Request, {++bearer.reportCount}});
    }
}

void UplinkAccess::ScheduleConfiguredGrant(uint32_t user, int64_t slot)
{
    const uint32_t periodSlots = m_network.slices[m_bearers[user].slice].grantPeriodSlots;
    m_users[user].hasNextOccasion = true;
    m_messages.push({m_timing.FindUplinkSlot(FindOccasion(user, periodSlots, slot)),
                     user,
                     Kind::ConfiguredGrant,
                     {}});
}

uint32_t UplinkAccess::ComputeDemand(const Message& message)
{
    Bearer& bearer = m_bearers[message.user];
    User& user = m_users[message.user];
    if (message.kind == Kind::ConfiguredGrant)
    {
        user.hasNextOccasion = false;
        if (user.isConfigured)
        {
            ScheduleConfiguredGrant(message.user, message.slot + 1);
        }
        bearer.hasConfiguredGrant = true;
        if (!user.isConfigured && bearer.queue.GetUnsentBytes() > 0)
        {
            RequestGrant(message.user, message.slot);
        }
        return std::max(bearer.demandBytes, m_network.slices[bearer.slice].grantBytes +
                                                PacketQueue::kHeaderBytes + kBufferReportBytes);
    }
    // HARQ reorders blocks, so a report can be older than what the cell already knows.
    if (static_cast<int32_t>(message.report.sequence - user.appliedSequence) < 0)
    {
        return bearer.demandBytes;
    }
    user.appliedSequence = message.report.sequence;
    if (message.kind == Kind::Request)
    {
        return std::max(bearer.demandBytes, kMinGrantBytes);
    }
    const uint32_t level = QuantizeBufferSize(message.report.unsentBytes);
    const uint32_t reported = level > 0 ? level + kBufferReportBytes : 0;
    const uint32_t granted =
        m_network.radio.deductsGrants ? bearer.grantedBytes - message.report.grantedBytes : 0;
    return reported - std::min(reported, granted);
}

} // namespace slicecosim
