#pragma once

#include "ran/radio-spec.h"

#include <vector>

namespace slicecosim
{

/// When grants, scheduling requests and HARQ feedback can be sent under the duplex pattern. Grants
/// need a D or S slot, and uplink control an S or U slot.
class FrameTiming
{
  public:
    explicit FrameTiming(const RadioSpec& radio);

    /// Returns the slots from a packet's arrival until a transport block can include it.
    uint32_t GetPreparationSlots(Direction direction) const;
    /// Returns the first slot from `slot` on that carries uplink data.
    int64_t FindUplinkSlot(int64_t slot) const;
    /// Returns the first uplink slot that can be granted for a scheduling request that is ready at
    /// the start of `slot`.
    int64_t FindSlotAfterRequest(int64_t slot) const;
    /// Returns the first uplink slot that can be granted after the block of `slot` is decoded.
    int64_t FindSlotAfterUplinkBlock(int64_t slot) const;
    /// Returns the first slot in which a block that failed in `slot` can be sent again.
    int64_t FindRetransmissionSlot(Direction direction, int64_t slot) const;

  private:
    /// Slots from one position in the pattern until each event.
    struct Waits
    {
        uint32_t uplink;
        uint32_t control;
        uint32_t granted; ///< for what the scheduler knows at the start of this slot
    };

    const Waits& GetWaits(int64_t slot) const
    {
        return m_waits[m_waits.size() > 1 ? slot % m_waits.size() : 0];
    }

    const RadioSpec& m_radio;
    uint32_t m_k2; ///< from an uplink grant to its transmission
    int64_t m_decodingSlots;
    std::vector<Waits> m_waits;
};

} // namespace slicecosim
