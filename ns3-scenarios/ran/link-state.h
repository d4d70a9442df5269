#pragma once

#include "ran/slice-schedulers.h"

#include <cmath>

namespace slicecosim
{

/// The offset below the measured SINR at which the MCS is selected. It takes HARQ feedback of first
/// transmissions only, and converges to the target BLER.
class OuterLoopLinkAdaptation
{
  public:
    void ProcessHarqFeedback(bool decoded, double targetBler)
    {
        constexpr double kStepDb = 0.5;
        m_offsetDb = decoded ? m_offsetDb - kStepDb * targetBler / (1 - targetBler)
                             : std::min(20.0, m_offsetDb + kStepDb);
    }

    /// A negative offset corrects a pessimistic measurement, by at most `headroomDb`.
    float GetOffsetDb(float headroomDb = 0)
    {
        m_offsetDb = std::max<double>(m_offsetDb, -headroomDb);
        return static_cast<float>(m_offsetDb);
    }

  private:
    double m_offsetDb = 0; ///< a float would lose the steps of a low target
};

/// A time, and its weight in averages that decay with a time constant of 100 ms. Samples are stored
/// multiplied by their weights, so one exponential serves all the users of a slot.
struct DecayClock
{
    explicit DecayClock(Nanoseconds time = 0)
        : now(time),
          epoch(static_cast<uint32_t>(time >> kEpochBits)),
          weight(std::exp(static_cast<float>(time - (Nanoseconds{epoch} << kEpochBits)) *
                          kPerNanosecond)),
          inverseWeight(1 / weight)
    {
    }

    static constexpr int kEpochBits = 32; // the weights restart every 4.3 s, before they overflow
    static constexpr float kPerNanosecond = 1.0F / (100 * kMillisecond);
    static constexpr float kDecayPerEpoch = 2.2239e-19F; // exp(-2^32 ns / 100 ms)

    Nanoseconds now;
    uint32_t epoch;
    float weight;
    float inverseWeight;
};

/// A user's past throughput and last service time, as inputs to a Scheduler.
class ServiceHistory
{
  public:
    void Add(uint32_t bytes, const DecayClock& clock)
    {
        m_weightedBytes = GetWeightedBytes(clock) + static_cast<float>(bytes) * clock.weight;
        m_epoch = clock.epoch;
        m_servedAt = clock.now;
    }

    [[gnu::always_inline]] Scheduler::Candidate CreateCandidate(const NetworkSpec& network,
                                                                uint32_t user,
                                                                double bytesPerPrb,
                                                                uint32_t bufferBytes,
                                                                const DecayClock& clock,
                                                                Nanoseconds oldestArrival) const
    {
        const Nanoseconds now = clock.now;
        const uint32_t slice = network.users[user].slice;
        Scheduler::Candidate candidate{bytesPerPrb,
                                       GetWeightedBytes(clock) * clock.inverseWeight,
                                       ToMilliseconds(now - m_servedAt),
                                       ToMilliseconds(now - oldestArrival),
                                       ToMilliseconds(network.slices[slice].delayBudget),
                                       user,
                                       slice};
        candidate.bufferBytes = bufferBytes;
        return candidate;
    }

  private:
    float GetWeightedBytes(const DecayClock& clock) const
    {
        return m_epoch == clock.epoch       ? m_weightedBytes
               : m_epoch + 1 == clock.epoch ? m_weightedBytes * DecayClock::kDecayPerEpoch
                                            : 0;
    }

    float m_weightedBytes = 0;
    uint32_t m_epoch = 0;
    Nanoseconds m_servedAt = -kSecond;
};

} // namespace slicecosim
