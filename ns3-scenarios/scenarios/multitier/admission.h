#pragma once

#include "core/random.h"
#include "core/ring-buffer.h"

#include <string>
#include <vector>

namespace slicecosim
{

struct Service
{
    std::string name;
    uint32_t pool;
    double rate; ///< of one user, in the unit of the pool's capacity
    double arrivals;
    double price;
    uint32_t tolerableDelay;
    double delayCost;
};

struct CapacityPool
{
    std::string name;
    double capacity;
};

struct AdmissionSpec
{
    std::vector<Service> services;
    std::vector<CapacityPool> pools;
    uint32_t maxSize = 0;
    uint32_t maxDuration = 0;
    uint32_t queueLimit = 0;

    uint32_t CountQueues() const;
    /// Returns each queue's service and size, such as `iot2`.
    std::vector<std::string> GetQueueNames() const;
    /// Returns the number of users of `service` that fit into its pool.
    uint32_t GetMaxUsers(const Service& service) const;
};

/// Slice requests that wait in a FIFO queue for each service and size, and reserve capacity while
/// they run. Time is in steps; it is independent of the RAN.
class Admission
{
  public:
    struct Request
    {
        uint32_t arrivalStep = 0;
        uint32_t duration = 0;
        uint32_t size = 0;
        uint32_t service = 0; ///< the true service; in another service's queue it earns no revenue
        FastRandom
            random; ///< per request, so that its packets are independent of the admission time
    };

    struct Queue
    {
        uint32_t service = 0;
        uint32_t size = 0;
        uint32_t pool = 0;
        double load = 0; ///< of one slice on its pool
        RingBuffer<Request> waiting;
        uint32_t overdue = 0; ///< requests past the tolerable delay; they are the oldest
        uint32_t running = 0;
        uint32_t paying = 0;
        uint32_t arrived = 0; ///< in the latest step
        uint32_t blocked = 0;
    };

    explicit Admission(const AdmissionSpec& spec);

    /// Puts the request into a queue of that service, unless the queue is full.
    void Enqueue(uint32_t service, Request request);

    bool CanAdmit(const Queue& queue) const
    {
        return !queue.waiting.Empty() && queue.load <= m_freeCapacities[queue.pool] + kTolerance;
    }

    /// Starts the request at the head of a queue that CanAdmit, and calls `start(user, service,
    /// random)` for each of its users. Users are numbered service by service, GetMaxUsers of each.
    template <typename Start>
    Request Admit(uint32_t index, Start start)
    {
        const Request request = Reserve(index);
        for (uint32_t member = 0; member < m_queues[index].size; ++member)
        {
            start(AcquireUser(index, request, member == 0), request.service,
                  request.random.Fork(member));
        }
        return request;
    }

    /// Ends the step, and calls `stop(user)` for the users of expired slices.
    template <typename Stop>
    void Advance(Stop stop)
    {
        ++m_step;
        uint32_t& ending = m_endings[m_step % m_endings.size()];
        for (; ending != kInvalidIndex; ending = m_users[ending].nextEnding)
        {
            Release(ending);
            stop(ending);
        }
        AgeQueues();
    }

    const std::vector<Queue>& GetQueues() const
    {
        return m_queues;
    }

    /// Returns the users of `service` that are not running, in the order of their next admission.
    const RingBuffer<uint32_t>& GetIdleUsers(uint32_t service) const
    {
        return m_idleUsers[service];
    }

    uint32_t GetAge(const Request& request) const
    {
        return m_step - request.arrivalStep;
    }

    /// Returns 0 for an empty queue.
    uint32_t GetHeadAge(const Queue& queue) const
    {
        return queue.waiting.Empty() ? 0 : GetAge(queue.waiting.Front());
    }

    double GetFreeCapacity(uint32_t pool) const
    {
        return std::max(0.0, m_freeCapacities[pool]);
    }

    static constexpr double kTolerance = 1e-9;

  private:
    static constexpr uint32_t kInvalidIndex = UINT32_MAX;

    struct User
    {
        uint32_t nextEnding = kInvalidIndex;
        uint16_t queue = 0;
        bool isFirstOfSlice = false;
        bool pays = false;
    };

    Request Reserve(uint32_t index);
    uint32_t AcquireUser(uint32_t index, const Request& request, bool isFirstOfSlice);
    void Release(uint32_t user);
    void AgeQueues();

    const AdmissionSpec& m_spec;
    uint32_t m_step = 0;
    std::vector<Queue> m_queues;
    std::vector<double> m_freeCapacities;
    std::vector<User> m_users;
    std::vector<RingBuffer<uint32_t>> m_idleUsers; ///< by service
    std::vector<uint32_t>
        m_endings; ///< by future step: the head of the list of users that expire then
};

/// Each service's requests, as a Poisson process that is independent of the actions.
class ArrivalProcess
{
  public:
    ArrivalProcess(const AdmissionSpec& spec, FastRandom random);

    /// Calls `arrive(request)` for each arrival of one step.
    template <typename DeliverPacket>
    void Draw(DeliverPacket arrive)
    {
        for (uint32_t service = 0; service < m_untilArrival.size(); ++service)
        {
            for (m_untilArrival[service] -= 1; m_untilArrival[service] < 0;)
            {
                m_untilArrival[service] += DrawInterarrivalTime(service);
                const uint32_t size = 1 + m_random.UniformInteger(m_spec.maxSize);
                const uint32_t duration = 1 + m_random.UniformInteger(m_spec.maxDuration);
                arrive(Admission::Request{0, duration, size, service, m_random});
            }
        }
    }

  private:
    double DrawInterarrivalTime(uint32_t service)
    {
        return m_random.Exponential(1 / m_spec.services[service].arrivals);
    }

    const AdmissionSpec& m_spec;
    FastRandom m_random;
    std::vector<double> m_untilArrival; ///< by service, in steps
};

} // namespace slicecosim
