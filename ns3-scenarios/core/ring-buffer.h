#pragma once

#include "core/bad-input.h"

#include <cstdint>
#include <vector>

namespace slicecosim
{

/// Counts the memory by which the ring buffers of this process, and so of one episode, have grown.
/// \throws BadInput at the limit.
inline void RecordQueueGrowth(size_t bytes)
{
    static size_t s_totalBytes = 0;
    if (s_totalBytes += bytes; s_totalBytes > 1'000'000'000)
    {
        throw BadInput(
            "the packet queues of one simulator process need more than 1 GB, which is the "
            "limit; lower SLICE.queue_kb, the offered load, or the number of users or replicas");
    }
}

/// A FIFO whose items are indexed by the sequence number of their Push. Unlike std::deque it
/// allocates nothing before its first use or after it has reached its working size.
template <typename Item>
class RingBuffer
{
  public:
    uint32_t Begin() const
    {
        return m_begin;
    }

    uint32_t End() const
    {
        return m_end;
    }

    uint32_t Size() const
    {
        return m_end - m_begin;
    }

    bool Empty() const
    {
        return m_begin == m_end;
    }

    Item& operator[](uint32_t sequence)
    {
        return m_items[sequence & m_mask];
    }

    const Item& operator[](uint32_t sequence) const
    {
        return m_items[sequence & m_mask];
    }

    const Item& Front() const
    {
        return (*this)[m_begin];
    }

    void Push(const Item& item)
    {
        if (Size() == m_items.size())
        {
            Grow();
        }
        (*this)[m_end++] = item;
    }

    Item Pop()
    {
        return std::move((*this)[m_begin++]);
    }

  private:
    void Grow()
    {
        RecordQueueGrowth(m_items.size() * sizeof(Item));
        std::vector<Item> larger(m_items.empty() ? 4 : 2 * m_items.size());
        const auto mask = static_cast<uint32_t>(larger.size() - 1);
        for (uint32_t sequence = m_begin; sequence != m_end; ++sequence)
        {
            larger[sequence & mask] = std::move((*this)[sequence]);
        }
        m_items.swap(larger);
        m_mask = mask;
    }

    std::vector<Item> m_items;
    uint32_t m_mask = 0;
    uint32_t m_begin = 0;
    uint32_t m_end = 0;
};

} // namespace slicecosim
