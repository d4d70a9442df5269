#pragma once

#include <ns3/ptr.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

namespace slicecosim
{

/// SplitMix64, for per-packet and per-slot draws. Unlike an ns-3 stream it forks in a few cycles,
/// so a draw can be tied to a request or a slot instead of to the order in which draws are made.
class FastRandom
{
  public:
    explicit FastRandom(uint64_t key = 0) : m_state(key)
    {
    }

    /// Returns an independent generator. The same state and `index` give the same generator.
    FastRandom Fork(uint64_t index) const
    {
        return FastRandom(Mix(m_state ^ Mix(index + kGamma)));
    }

    /// Draws uniformly from the open interval (0, 1).
    double Uniform()
    {
        return (static_cast<double>(static_cast<int64_t>(Next() >> 12)) + 0.5) * 0x1p-52;
    }

    /// Draws uniformly from 0 to `bound` - 1.
    uint32_t UniformInteger(uint32_t bound)
    {
        return static_cast<uint32_t>(((Next() >> 32) * bound) >> 32);
    }

    /// Draws from the exponential distribution with `mean`.
    double Exponential(double mean)
    {
        return -mean * std::log(Uniform());
    }

    /// Draws from the standard normal distribution, truncated to [-`limit`, `limit`].
    double Normal(double limit)
    {
        while (true)
        {
            const double radius = std::sqrt(Exponential(2));
            if (const double value = radius * std::cos(2 * M_PI * Uniform());
                std::abs(value) <= limit)
            {
                return value;
            }
        }
    }

  private:
    friend class RandomStreams;

    static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;
    static inline uint64_t s_salt = 0; ///< changes every later draw of every generator

    static uint64_t Mix(uint64_t bits)
    {
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    uint64_t Next()
    {
        m_state += kGamma;
        return Mix(m_state + s_salt);
    }

    uint64_t m_state;
};

/// Numbers one replica's ns-3 random streams from zero, so that other replicas do not shift them.
/// Use it only while the replica is constructed: the ns-3 run number is its seed until then.
class RandomStreams
{
  public:
    explicit RandomStreams(uint64_t seed, bool isDryRun = false);

    /// Whether the replica is constructed only to list its KPIs and metrics, and is never stepped.
    /// MakeRan then builds no network; a scenario can skip its costly set-up likewise.
    bool IsDryRun() const
    {
        return m_isDryRun;
    }

    /// Assigns the next streams to an ns-3 `model` that has AssignStreams. With `streamCount`, the
    /// later streams do not depend on how many the model uses.
    template <typename Model>
    void Assign(const ns3::Ptr<Model>& model, std::optional<int64_t> streamCount = std::nullopt)
    {
        const auto assign = [model, streamCount](RandomStreams& streams) {
            const int64_t usedCount = model->AssignStreams(streams.m_next);
            streams.m_next += streamCount.value_or(usedCount);
        };
        assign(*this);
        OnReseed(assign);
    }

    /// Assigns streams to an ns-3 helper: `assign(firstStream)` returns the number of streams used.
    template <typename Assigner>
    void Assign(Assigner assign)
    {
        m_next += assign(m_next);
    }

    /// Returns a generator that is seeded from the next ns-3 stream.
    FastRandom Fast();

    /// Calls `redraw` when a restored state gets a new seed. Every FastRandom, and every model
    /// passed to Assign, is reseeded without it; use it for values that were drawn in advance.
    void OnReseed(std::function<void(RandomStreams&)> redraw) const;
    /// Changes the future draws of all replicas in this process.
    static void Reseed(uint64_t seed);
    /// Releases the callbacks of OnReseed, and the models that they hold.
    static void ClearCallbacks();

  private:
    bool m_isDryRun;
    int64_t m_next = 0;
};

} // namespace slicecosim
