#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace slicecosim
{

/// The slot of each user's next packet, with constant time per packet.
class TimingWheel
{
  public:
    static constexpr int64_t kNoSlot = INT64_MAX;

    explicit TimingWheel(size_t users) : m_entries(users)
    {
        m_heads.fill(kInvalidIndex);
    }

    /// `user` must not be in the wheel already.
    void Add(uint32_t user, int64_t slot)
    {
        uint32_t& head = GetHead(slot);
        m_entries[user] = {slot, head};
        head = user;
        ++m_size;
    }

    void Remove(uint32_t user)
    {
        if (m_entries[user].slot != kNoSlot)
        {
            uint32_t* link = &GetHead(m_entries[user].slot);
            while (*link != user)
            {
                link = &m_entries[*link].next;
            }
            *link = m_entries[user].next;
            m_entries[user].slot = kNoSlot;
            --m_size;
        }
    }

    /// Removes the users that are due in `slot` and calls `visit` on each, which may add it again.
    template <typename Visit>
    void PopDue(int64_t slot, Visit visit)
    {
        uint32_t user = GetHead(slot);
        GetHead(slot) = kInvalidIndex;
        while (user != kInvalidIndex)
        {
            const Entry entry = m_entries[user];
            m_entries[user].slot = kNoSlot;
            --m_size;
            if (entry.slot == slot)
            {
                visit(user);
            }
            else
            {
                Add(user, entry.slot);
            }
            user = entry.next;
        }
    }

    /// Returns a lower bound on the next slot after `slot` in which a user is due, or kNoSlot.
    int64_t FindNextSlot(int64_t slot)
    {
        if (m_size == 0)
        {
            return kNoSlot;
        }
        do
        {
            ++slot;
        } while (GetHead(slot) == kInvalidIndex);
        return slot;
    }

  private:
    static constexpr uint32_t kInvalidIndex = UINT32_MAX;

    struct Entry
    {
        int64_t slot = kNoSlot;
        uint32_t next = kInvalidIndex;
    };

    uint32_t& GetHead(int64_t slot)
    {
        return m_heads[static_cast<uint64_t>(slot) % m_heads.size()];
    }

    std::array<uint32_t, 2048> m_heads{};
    std::vector<Entry> m_entries;
    size_t m_size = 0;
};

} // namespace slicecosim
