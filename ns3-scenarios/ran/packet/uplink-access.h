#pragma once

#include "ran/network-spec.h"
#include "ran/packet/bearer.h"
#include "ran/packet/frame-timing.h"

#include <queue>

namespace slicecosim
{

/// What the cells know of the UEs' uplink queues (TS 38.321 sections 5.4.4, 5.4.5 and 5.8.2). An
/// idle UE sends a scheduling request and gets a small grant, and each block reports the remaining
/// backlog. Each message takes effect in the first uplink slot that can be granted after it.
class UplinkAccess
{
  public:
    UplinkAccess(const NetworkSpec& network,
                 const FrameTiming& timing,
                 std::vector<Bearer>& bearers);

    /// Starts or stops the configured grants of `user`, if its slice has them.
    void SetActive(uint32_t user, bool isActive, int64_t slot);
    /// Call it after a packet of `user` has been enqueued.
    void NotifyArrival(uint32_t user, int64_t slot);
    /// Call it when a block with a report has been decoded in `slot`, or is lost.
    void NotifyBlock(const TransportBlock& block, bool decoded, int64_t slot);
    /// Calls `setDemand(user, bytes)` for each message that takes effect by `slot`.
    void ApplyMessages(int64_t slot, const std::function<void(uint32_t, uint32_t)>& setDemand);

    /// Returns the next slot in which a message takes effect, or INT64_MAX.
    int64_t GetNextSlot() const
    {
        return m_messages.empty() ? INT64_MAX : m_messages.top().slot;
    }

  private:
    enum class Kind : uint8_t
    {
        Report,
        Request,
        ConfiguredGrant
    };

    struct Message
    {
        int64_t slot;
        uint32_t user;
        Kind kind;
        BufferReport report;

        bool operator>(const Message& other) const
        {
            return slot != other.slot ? slot > other.slot : kind > other.kind;
        }
    };

    struct User
    {
        uint32_t appliedSequence = 0;
        bool isConfigured = false;
        bool hasNextOccasion = false; ///< a ConfiguredGrant message is queued
    };

    void RequestGrant(uint32_t user, int64_t slot);
    void ScheduleConfiguredGrant(uint32_t user, int64_t slot);
    uint32_t ComputeDemand(const Message& message);

    const NetworkSpec& m_network;
    const FrameTiming& m_timing;
    std::vector<Bearer>& m_bearers;
    std::vector<User> m_users;
    std::priority_queue<Message, std::vector<Message>, std::greater<>> m_messages;
};

} // namespace slicecosim
