#include "ran/packet/frame-timing.h"

namespace slicecosim
{

FrameTiming::FrameTiming(const RadioSpec& radio)
    : m_radio(radio),
      m_k2(radio.grantSlots - std::min(radio.grantSlots, radio.processingSlots)),
      m_decodingSlots((radio.decodingTime + radio.GetSlotTime() - 1) / radio.GetSlotTime())
{
    const std::string& pattern = radio.tddPattern;
    if (pattern.empty())
    {
        m_waits = {{0, 0, radio.grantSlots}};
        return;
    }
    const auto countSlotsUntil = [&](size_t slot, const char* types) {
        const size_t start = slot % pattern.size();
        const size_t found = (pattern + pattern).find_first_of(types, start);
        return static_cast<uint32_t>(found == std::string::npos ? 0 : found - start);
    };
    for (size_t slot = 0; slot < pattern.size(); ++slot)
    {
        uint32_t granted = radio.grantSlots - m_k2;
        granted += countSlotsUntil(slot + granted, "DS") + m_k2;
        granted += countSlotsUntil(slot + granted, "U");
        m_waits.push_back({countSlotsUntil(slot, "U"), countSlotsUntil(slot, "SU"), granted});
    }
}

/// A UE builds its transport block when it receives the grant.
uint32_t FrameTiming::GetPreparationSlots(Direction direction) const
{
    return direction == Downlink    ? m_radio.processingSlots
           : m_radio.reportsBuffers ? m_k2
                                    : m_radio.grantSlots;
}

int64_t FrameTiming::FindUplinkSlot(int64_t slot) const
{
    return slot + GetWaits(slot).uplink;
}

int64_t FrameTiming::FindSlotAfterRequest(int64_t slot) const
{
    const int64_t received = slot + GetWaits(slot).control + 1;
    return received + GetWaits(received).granted;
}

int64_t FrameTiming::FindSlotAfterUplinkBlock(int64_t slot) const
{
    const int64_t decoded = slot + 1 + m_decodingSlots;
    return decoded + GetWaits(decoded).granted;
}

int64_t FrameTiming::FindRetransmissionSlot(Direction direction, int64_t slot) const
{
    const int64_t earliest = slot + m_radio.harqSlots;
    if (direction == Uplink)
    {
        return m_radio.reportsBuffers ? std::max(earliest, FindSlotAfterUplinkBlock(slot))
                                      : earliest;
    }
    // The round trip is K1, the slot of the feedback, and the cell's processing.
    return earliest + GetWaits(std::max(slot, earliest - 1 - m_radio.processingSlots)).control;
}

} // namespace slicecosim
