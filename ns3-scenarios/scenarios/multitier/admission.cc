#include "scenarios/multitier/admission.h"

namespace slicecosim
{

uint32_t AdmissionSpec::CountQueues() const
{
    return static_cast<uint32_t>(services.size()) * maxSize;
}

std::vector<std::string> AdmissionSpec::GetQueueNames() const
{
    std::vector<std::string> names;
    for (const Service& service : services)
    {
        for (uint32_t size = 1; size <= maxSize; ++size)
        {
            names.push_back(service.name + std::to_string(size));
        }
    }
    return names;
}

uint32_t AdmissionSpec::GetMaxUsers(const Service& service) const
{
    // Twice the tolerance of CanAdmit, so that an admissible request always has enough idle users.
    return static_cast<uint32_t>((pools[service.pool].capacity + 2 * Admission::kTolerance) /
                                 service.rate);
}

Admission::Admission(const AdmissionSpec& spec)
    : m_spec(spec),
      m_idleUsers(spec.services.size()),
      m_endings(spec.maxDuration + 1, kInvalidIndex)
{
    for (const CapacityPool& pool : spec.pools)
    {
        m_freeCapacities.push_back(pool.capacity);
    }
    m_queues.reserve(spec.CountQueues());
    uint32_t userCount = 0;
    for (uint32_t index = 0; index < spec.services.size(); ++index)
    {
        const Service& service = spec.services[index];
        for (uint32_t size = 1; size <= spec.maxSize; ++size)
        {
            m_queues.push_back({index, size, service.pool, size * service.rate, {}});
        }
        for (uint32_t count = spec.GetMaxUsers(service); count > 0; --count)
        {
            m_idleUsers[index].Push(userCount++);
        }
    }
    m_users.resize(userCount);
}

void Admission::Enqueue(uint32_t service, Request request)
{
    Queue& queue = m_queues[service * m_spec.maxSize + request.size - 1];
    request.arrivalStep = m_step;
    ++queue.arrived;
    if (queue.waiting.Size() < m_spec.queueLimit)
    {
        queue.waiting.Push(request);
    }
    else
    {
        ++queue.blocked;
    }
}

Admission::Request Admission::Reserve(uint32_t index)
{
    Queue& queue = m_queues[index];
    queue.overdue -= queue.overdue > 0 ? 1 : 0;
    ++queue.running;
    m_freeCapacities[queue.pool] -= queue.load;
    return queue.waiting.Pop();
}

uint32_t Admission::AcquireUser(uint32_t index, const Request& request, bool isFirstOfSlice)
{
    const uint32_t user = m_idleUsers[m_queues[index].service].Pop();
    uint32_t& ending = m_endings[(m_step + request.duration) % m_endings.size()];
    const bool pays = isFirstOfSlice && request.service == m_queues[index].service;
    m_queues[index].paying += pays ? 1 : 0;
    m_users[user] = {ending, static_cast<uint16_t>(index), isFirstOfSlice, pays};
    ending = user;
    return user;
}

void Admission::Release(uint32_t user)
{
    Queue& queue = m_queues[m_users[user].queue];
    m_idleUsers[queue.service].Push(user);
    if (m_users[user].isFirstOfSlice)
    {
        --queue.running;
        queue.paying -= m_users[user].pays ? 1 : 0;
        m_freeCapacities[queue.pool] += queue.load;
    }
}

void Admission::AgeQueues()
{
    for (Queue& queue : m_queues)
    {
        queue.arrived = 0;
        queue.blocked = 0;
        const uint32_t tolerable = m_spec.services[queue.service].tolerableDelay;
        while (queue.overdue < queue.waiting.Size() &&
               GetAge(queue.waiting[queue.waiting.Begin() + queue.overdue]) > tolerable)
        {
            ++queue.overdue;
        }
    }
}

ArrivalProcess::ArrivalProcess(const AdmissionSpec& spec, FastRandom random)
    : m_spec(spec),
      m_random(random)
{
    for (uint32_t service = 0; service < spec.services.size(); ++service)
    {
        m_untilArrival.push_back(DrawInterarrivalTime(service));
    }
}

} // namespace slicecosim
