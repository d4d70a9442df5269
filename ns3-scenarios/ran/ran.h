#pragma once

#include "ran/channel/deployment.h"
#include "ran/ran-stats.h"
#include "ran/slice-policy.h"
#include "ran/slice-schedulers.h"

#include <ns3/object.h>

#include <utility>

namespace slicecosim
{

/// One user's packets that are neither delivered nor dropped.
struct QueueState
{
    uint64_t bytes = 0;
    Nanoseconds oldestArrival = kNever;

    void Add(uint64_t addedBytes, Nanoseconds arrival)
    {
        bytes += addedBytes;
        oldestArrival = std::min(oldestArrival, arrival);
    }
};

/// A sliced radio access network at any fidelity. `cell`, `slice` and `user` are indices into the
/// NetworkSpec. A call with a `direction` throws std::invalid_argument unless the user's slice
/// `carries` it.
class Ran : public ns3::Object
{
  public:
    static ns3::TypeId GetTypeId();

    /// `network` must outlive the Ran.
    explicit Ran(const NetworkSpec& network);

    /// Sets the ratios of every slice in `cell`, with immediate effect.
    /// \throws std::invalid_argument if `cell` or the size of `policy` is wrong, or the ratios
    /// violate TS 28.541.
    void SetPolicy(uint32_t cell, const SlicePolicy& policy);

    /// Each of these four needs the RanFeature of its name; check it with RequireFeature. `type` is
    /// a value of GetSchedulerTypes. A weight multiplies the user's priority within its slice, and
    /// 0 pauses the user.
    void SetScheduler(uint32_t cell, uint32_t slice, const std::string& type);
    void SetUserWeight(uint32_t user, double weight);
    void SetCellBias(uint32_t cell, double biasDb);
    void SetCellPower(uint32_t cell, double powerDbm);

    /// Replaces the user's traffic with `traffic` at a mean of `rateBps`; 0 stops it. `traffic`
    /// must outlive its use. The same `random` gives the same packets.
    void Offer(uint32_t user,
               Direction direction,
               const Traffic& traffic,
               double rateBps,
               FastRandom random);
    /// Ends the user's traffic. Packets that are already queued are still sent.
    void StopTraffic(uint32_t user, Direction direction);
    /// Sets the delay after which the user's packets count as missed; initially its slice's budget.
    /// Schedulers still use the slice's.
    void SetDelayBudget(uint32_t user, Nanoseconds budget);

    /// Enqueues one packet now. The departure callback reports a nonzero `token` with the delivery
    /// time, or kNever for a drop.
    /// \throws std::invalid_argument unless `bytes` is from kMinPacketBytes to kMaxPacketBytes.
    void Send(uint32_t user, Direction direction, uint32_t bytes, uint32_t token);
    void SetDepartureCallback(std::function<void(uint32_t token, Nanoseconds time)> callback);

    /// Calls `read(const Usage&)` with the counters since the previous call, and resets them. With
    /// a RanKpis, call its Collect instead.
    template <typename Read>
    void Collect(Read read)
    {
        UpdateStats();
        const Nanoseconds now = NowNs();
        m_stats.usage.seconds = ToSeconds(now - m_collectedAt);
        m_collectedAt = now;
        read(std::as_const(m_stats.usage));
        m_stats.CloseInterval(now);
    }

    const NetworkSpec& GetNetwork() const;
    bool CarriesPackets() const;
    /// Returns the nodes and their channels.
    /// \throws BadInput if the back end has none.
    virtual const Deployment& GetDeployment() const;
    bool HasDeployment() const;
    /// Returns the delays of a slice's delivered packets. Requires CarriesPackets().
    const DelayHistogram& GetDelays(uint32_t slice) const;
    /// By slice: GetDelays, plus the current age of each queued packet as a lower bound on its
    /// delay.
    std::vector<DelayHistogram> GetDelaysIncludingQueued() const;
    /// Returns the totals of each user since the warm-up, among others. Requires CarriesPackets().
    const RanStats& GetStats() const;
    /// Adds each user's queued packets to its element of `queues`.
    virtual void MeasureQueues(std::vector<QueueState>& queues) const;
    /// Returns the packet trace, with a row for each packet that is still queued.
    TraceTable GetPacketTrace() const;
    /// Makes now the time 0 of the mobility and channel traces. MakeRan calls it.
    void StartTraces();
    /// Clears the delays, and excludes the packets offered so far from the deadline counts.
    void EndWarmup();

  protected:
    /// Replaces the user's traffic. A null `traffic` stops it.
    virtual void SetTraffic(uint32_t user,
                            Direction direction,
                            const Traffic* traffic,
                            double rateBps,
                            FastRandom random) = 0;
    /// Enqueues a packet from Send. By default it throws std::logic_error.
    virtual void InjectPacket(uint32_t user, Direction direction, const Arrival& packet);
    /// Brings `m_stats` up to the current simulation time. Called before each Collect.
    virtual void UpdateStats() = 0;
    /// Calls `visit` for each queued packet.
    virtual void VisitQueuedPackets(const PacketVisitor& /*visit*/) const
    {
    }

    /// For RanFeature::Schedulers. By default it throws std::logic_error.
    virtual SliceSchedulers& GetSchedulers(uint32_t cell, Direction direction);

    /// Called before the policy of `cell` changes in `m_policies`, or its power changes.
    virtual void PreparePolicyChange(uint32_t /*cell*/)
    {
    }

    const NetworkSpec& m_network;
    std::array<std::vector<SlicePolicy>, 2> m_policies; ///< by Direction and cell
    std::vector<float> m_userWeights;                   ///< empty until one differs from 1
    RanStats m_stats;
    std::unique_ptr<Deployment> m_deployment;
    Nanoseconds m_collectedAt;

  private:
    /// The traffic of a user that follows a trace, which flows only while it has a vehicle.
    struct TracedUser
    {
        struct Source
        {
            const Traffic* traffic = nullptr;
            double rateBps = 0;
            FastRandom random = FastRandom();
        };

        std::array<Source, 2> sources; ///< by Direction
        bool isPresent = true;
    };

    void CheckDirection(uint32_t user, Direction direction) const;
    void ReplaceTraffic(uint32_t user, Direction direction, const TracedUser::Source& source);
    void UpdatePresence(uint32_t user, uint32_t track, Nanoseconds time);

    std::vector<TracedUser> m_tracedUsers; ///< by user; empty without a mobility trace

    bool m_carriesPackets;
    SlicePolicy m_effectivePolicy;
};

/// Creates the Ran of the network's back end; `network` must outlive it. At `lte` this runs ns-3
/// until every user has attached, so measure a scenario's time from when it returns.
ns3::Ptr<Ran> MakeRan(const NetworkSpec& network, RandomStreams& streams);

} // namespace slicecosim
