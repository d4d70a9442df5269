#include "ran/packet/slot-processor.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

SlotProcessor::SlotProcessor(const NetworkSpec& network,
                             Direction direction,
                             const Deployment& deployment,
                             const std::vector<float>& weights,
                             RanStats& stats,
                             FastRandom random)
    : m_network(network),
      m_direction(direction),
      m_deployment(deployment),
      m_stats(stats),
      m_slotTime(network.radio.GetSlotTime()),
      m_timing(network.radio),
      m_waitSlots(m_timing.GetPreparationSlots(direction)),
      m_secondsPerUsableSlot(ToSeconds(m_slotTime) / network.radio.GetSlotFraction(direction)),
      m_interferenceModel(
          (direction == Downlink ? CreateDownlinkModel : CreateUplinkModel)(network, deployment)),
      m_bearers(network.users.size()),
      m_adaptation(network, direction, deployment, *m_interferenceModel, m_bearers),
      m_sources(network.users.size()),
      m_arrivalWheel(network.users.size())
{
    if (direction == Uplink && network.radio.reportsBuffers)
    {
        m_access.emplace(network, m_timing, m_bearers);
    }
    for (uint32_t user = 0; user < m_bearers.size(); ++user)
    {
        m_bearers[user].reportsBuffer = m_access.has_value();
        m_bearers[user].slice = network.users[user].slice;
        m_bearers[user].errors = random.Fork(0).Fork(user);
    }
    const MacContext context{network,      direction, m_timing, m_bearers, *m_interferenceModel,
                             m_adaptation, weights,   m_clock};
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        m_cells.emplace_back(context, cell, random.Fork(1).Fork(cell));
    }
}

int64_t SlotProcessor::SetTraffic(uint32_t user,
                                  const Traffic* traffic,
                                  double rateBps,
                                  FastRandom random)
{
    const Nanoseconds now = NowNs();
    Source& source = m_sources[user];
    int64_t nextSlot = TimingWheel::kNoSlot;
    if (source.packets && source.next.time <= now)
    {
        nextSlot = GetFirstSlotFrom(now);
        PullArrivals(user, now, nextSlot);
    }
    m_arrivalWheel.Remove(user);
    source = {};
    source.fullBufferPacketBytes = traffic != nullptr ? traffic->FullBufferPacketBytes() : 0;
    if (m_access)
    {
        // A full buffer stands for an unlimited backlog, which no report would change.
        Bearer& bearer = m_bearers[user];
        if (bearer.reportsBuffer != (source.fullBufferPacketBytes == 0))
        {
            bearer.reportsBuffer = !bearer.reportsBuffer;
            m_cells[m_deployment.GetServingCell(user)].SetDemand(user,
                                                                 bearer.queue.GetUnsentBytes());
            bearer.awaitsGrant = bearer.demandBytes > 0;
        }
        m_access->SetActive(user, traffic != nullptr && bearer.reportsBuffer,
                            GetFirstSlotFrom(now));
        nextSlot = std::min(nextSlot, m_access->GetNextSlot());
    }
    if (traffic == nullptr)
    {
        return nextSlot;
    }
    source.next.time = now;
    if (source.fullBufferPacketBytes == 0)
    {
        source.packets = traffic->Start(now, rateBps, random);
        source.next = source.packets->Next();
    }
    return std::min(nextSlot, ScheduleNextArrival(user));
}

int64_t SlotProcessor::InjectPacket(uint32_t user, const Arrival& packet)
{
    const int64_t slot = GetFirstSlotFrom(packet.time);
    m_stats.RecordOffered(m_deployment.GetServingCell(user), m_bearers[user].slice, packet);
    m_pending.Push({packet, user, slot + m_waitSlots});
    if (m_access)
    {
        m_access->SetActive(user, true, slot);
    }
    return slot;
}

int64_t SlotProcessor::RunSlot(int64_t slot,
                               const std::vector<SlicePolicy>& policies,
                               const TransmissionTrace& trace)
{
    const std::string& pattern = m_network.radio.tddPattern;
    m_slotType = pattern.empty() ? 'F' : pattern[slot % pattern.size()];
    m_adaptation.BeginSlot(m_slotType == 'S');
    ProcessArrivals(slot);
    if (m_access)
    {
        m_access->ApplyMessages(slot, [this](uint32_t user, uint32_t bytes) {
            if (m_bearers[user].reportsBuffer)
            {
                m_cells[m_deployment.GetServingCell(user)].SetDemand(user, bytes);
            }
        });
    }
    if (IsUsable())
    {
        m_clock = DecayClock(slot * m_slotTime);
        m_interferenceModel->BeginSlot(slot);
        for (uint32_t cell = 0; cell < m_cells.size(); ++cell)
        {
            m_cells[cell].Schedule(slot, policies[cell]);
        }
        for (uint32_t cell = 0; cell < m_cells.size(); ++cell)
        {
            for (const Transmission& transmission : m_cells[cell].Decode())
            {
                trace(cell, m_direction, transmission);
                RecordTransmission(cell, transmission, slot);
            }
        }
    }
    const bool idle = m_pending.Empty() &&
                      std::all_of(m_cells.begin(), m_cells.end(), std::mem_fn(&CellMac::IsIdle));
    return idle ? std::min(m_arrivalWheel.FindNextSlot(slot),
                           m_access ? m_access->GetNextSlot() : TimingWheel::kNoSlot)
                : slot + 1;
}

void SlotProcessor::HandOver(uint32_t user, uint32_t from)
{
    m_cells[from].HandOver(user, m_cells[m_deployment.GetServingCell(user)]);
}

void SlotProcessor::CountQueued()
{
    const Nanoseconds now = NowNs();
    for (uint32_t user = 0; user < m_bearers.size(); ++user)
    {
        if (const Bearer& bearer = m_bearers[user]; bearer.queue.GetPacketCount() > 0)
        {
            Counters& counters = m_stats.usage.At(m_deployment.GetServingCell(user), bearer.slice);
            counters.queuedPackets += bearer.queue.GetPacketCount();
            counters.oldestQueuedAge =
                std::max(counters.oldestQueuedAge, now - bearer.queue.GetPacket(0).time);
            // Only the packets that became overdue in this interval are visited.
            const Nanoseconds cutoff = m_stats.GetOverdueCutoff(user, now);
            for (uint32_t index = bearer.queue.CountArrivedBefore(m_stats.users[user].countFrom);
                 index < bearer.queue.GetPacketCount() &&
                 bearer.queue.GetPacket(index).time < cutoff;
                 ++index)
            {
                m_stats.RecordMissed(counters, user, bearer.queue.GetPacket(index));
            }
        }
    }
    for (uint32_t index = m_pending.Begin(); index != m_pending.End(); ++index)
    {
        const PendingPacket& pending = m_pending[index];
        m_stats.RecordQueued(m_deployment.GetServingCell(pending.user),
                             m_bearers[pending.user].slice, pending.user, pending.packet, now);
    }
}

void SlotProcessor::MeasureQueues(std::vector<QueueState>& queues) const
{
    for (uint32_t user = 0; user < m_bearers.size(); ++user)
    {
        if (const PacketQueue& queue = m_bearers[user].queue; queue.GetPacketCount() > 0)
        {
            queues[user].Add(queue.GetPacketBytes(), queue.GetPacket(0).time);
        }
    }
    for (uint32_t index = m_pending.Begin(); index != m_pending.End(); ++index)
    {
        const Arrival& packet = m_pending[index].packet;
        queues[m_pending[index].user].Add(packet.bytes, packet.time);
    }
}

void SlotProcessor::VisitQueuedPackets(const PacketVisitor& visit) const
{
    for (uint32_t user = 0; user < m_bearers.size(); ++user)
    {
        for (uint32_t index = 0; index < m_bearers[user].queue.GetPacketCount(); ++index)
        {
            visit(user, m_direction, m_bearers[user].queue.GetPacket(index));
        }
    }
    for (uint32_t index = m_pending.Begin(); index != m_pending.End(); ++index)
    {
        visit(m_pending[index].user, m_direction, m_pending[index].packet);
    }
}

void SlotProcessor::ProcessArrivals(int64_t slot)
{
    while (!m_pending.Empty() && m_pending.Front().slot <= slot)
    {
        const PendingPacket pending = m_pending.Pop();
        Enqueue(pending.user, pending.packet,
                m_network.slices[m_bearers[pending.user].slice].queueBytes, slot);
    }
    m_arrivalWheel.PopDue(slot, [&](uint32_t user) {
        if (m_sources[user].packets)
        {
            PullArrivals(user, slot * m_slotTime, slot);
        }
        else
        {
            RefillBuffer(user, slot);
        }
        ScheduleNextArrival(user);
    });
}

void SlotProcessor::PullArrivals(uint32_t user, Nanoseconds until, int64_t slot)
{
    Source& source = m_sources[user];
    const uint32_t slice = m_bearers[user].slice;
    const uint32_t cell = m_deployment.GetServingCell(user);
    Arrival packet = source.next;
    for (; packet.time <= until; packet = source.packets->Next())
    {
        m_stats.RecordOffered(cell, slice, packet);
        if (m_waitSlots == 0)
        {
            Enqueue(user, packet, m_network.slices[slice].queueBytes, slot);
        }
        else
        {
            m_pending.Push({packet, user, slot + m_waitSlots});
        }
    }
    source.next = packet;
}

int64_t SlotProcessor::ScheduleNextArrival(uint32_t user)
{
    const Nanoseconds time = m_sources[user].next.time;
    if (time >= kNever)
    {
        return TimingWheel::kNoSlot;
    }
    const int64_t slot = GetFirstSlotFrom(time);
    m_arrivalWheel.Add(user, slot);
    return slot;
}

/// Keeps a full buffer at the size of the largest transport block that the user can be allocated.
/// Once it has that size, RecordTransmission schedules the next refill.
void SlotProcessor::RefillBuffer(uint32_t user, int64_t slot)
{
    Source& source = m_sources[user];
    const bool hasLargestBlocks = IsUsable() && m_slotType != 'S';
    source.next.time = hasLargestBlocks ? kNever : (slot + 1) * m_slotTime;
    const uint32_t targetBytes = IsUsable()
                                     ? m_adaptation.GetTables(m_bearers[user].slice)
                                           .GetMaxBlockBytes(m_interferenceModel->GetPrbCount(user))
                                     : 0;
    const Arrival packet{slot * m_slotTime, source.fullBufferPacketBytes};
    while (m_bearers[user].queue.GetUnsentBytes() < targetBytes)
    {
        m_stats.RecordOffered(m_deployment.GetServingCell(user), m_bearers[user].slice, packet);
        Enqueue(user, packet, UINT32_MAX, slot);
    }
}

void SlotProcessor::Enqueue(uint32_t user, const Arrival& packet, uint32_t limitBytes, int64_t slot)
{
    Bearer& bearer = m_bearers[user];
    const uint32_t cell = m_deployment.GetServingCell(user);

    if (!bearer.queue.Push(packet, limitBytes))
    {
        m_stats.RecordDropped(cell, bearer.slice, user, packet, m_direction,
                              PacketOutcome::QueueFull);
    }
    else if (m_access && bearer.reportsBuffer)
    {
        m_access->NotifyArrival(user, slot);
    }
    else
    {
        m_cells[cell].SetDemand(user, bearer.queue.GetUnsentBytes());
    }
}

void SlotProcessor::RecordTransmission(uint32_t cell,
                                       const Transmission& transmission,
                                       int64_t slot)
{
    Bearer& bearer = m_bearers[transmission.block.user];
    m_stats.usage.At(cell, bearer.slice)
        .AddBusyTime(m_direction,
                     m_secondsPerUsableSlot * transmission.prbCount / m_network.GetPrbCount(cell));
    if (const TransportBlock& block = transmission.block; m_network.tracesSlots)
    {
        m_stats.slotTrace.AddRow({ToMilliseconds(slot * m_slotTime), 1.0 * cell, 1.0 * block.user,
                                  1.0 * bearer.slice, static_cast<double>(m_direction),
                                  1.0 * transmission.prbCount, 1.0 * block.mcs, 1.0 * block.bytes,
                                  ToDb(transmission.sinr), 1.0 * block.transmissions,
                                  transmission.decoded ? 1.0 : 0.0});
    }
    if (transmission.block.transmissions == 1)
    {
        if (Source& source = m_sources[transmission.block.user];
            source.fullBufferPacketBytes > 0 && source.next.time == kNever)
        {
            source.next.time = (slot + 1) * m_slotTime;
            ScheduleNextArrival(transmission.block.user);
        }
        ++m_stats.blocks[bearer.slice].sent;
        m_stats.blocks[bearer.slice].failed += transmission.decoded ? 0 : 1;
    }
    if (!m_cells[cell].IsFinal(transmission))
    {
        return;
    }
    if (m_access && transmission.block.report.sequence != 0)
    {
        m_access->NotifyBlock(transmission.block, transmission.decoded, slot);
    }
    const uint32_t user = transmission.block.user;
    RanStats::DeliveryBatch batch(m_stats, cell, bearer.slice, user,
                                  (slot + 1) * m_slotTime + m_network.radio.decodingTime,
                                  m_direction);
    bearer.queue.Resolve(transmission.block.packets, transmission.decoded,
                         [&](const Arrival& packet, bool delivered) {
                             if (delivered)
                             {
                                 batch.Add(packet);
                             }
                             else
                             {
                                 m_stats.RecordDropped(cell, bearer.slice, user, packet,
                                                       m_direction, PacketOutcome::HarqFailure);
                             }
                         });
}

bool SlotProcessor::IsUsable() const
{
    return m_slotType == 'F' || (m_slotType == 'U') == (m_direction == Uplink);
}

int64_t SlotProcessor::GetFirstSlotFrom(Nanoseconds time) const
{
    // A constant divisor compiles to a multiplication.
    return ((time << m_network.radio.numerology) + kMillisecond - 1) / kMillisecond;
}

} // namespace slicecosim
