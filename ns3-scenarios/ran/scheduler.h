#pragma once

#include "ran/radio-spec.h"

#include <ns3/object.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace slicecosim
{

/// The intra-slice scheduler: orders a slice's users when their demand exceeds its grant. In that
/// order, each user gets the PRBs that empty its queue, until none remain. Each cell, slice and
/// direction has a separate instance, which may keep state.
class Scheduler : public ns3::Object
{
  public:
    static ns3::TypeId GetTypeId();

    struct Candidate
    {
        double bytesPerPrb;      ///< at its current MCS
        double servedBytes;      ///< exponentially weighted, with a time constant of 100 ms
        double idleMs;           ///< since it was last served new data
        double headOfLineWaitMs; ///< of its oldest unsent packet
        double delayBudgetMs;    ///< of its slice
        uint32_t user = 0;
        uint32_t slice = 0;
        uint32_t cell = 0;
        Direction direction = Downlink;
        uint32_t bufferBytes = 0; ///< as far as the cell knows
    };

    /// Returns the priority of `candidate`; the highest is served first.
    virtual double Priority(const Candidate& candidate) const = 0;

    /// Called for each new transport block, with the bytes of the user's backlog that it takes.
    virtual void NotifyServed(uint32_t /*user*/, uint32_t /*bytes*/)
    {
    }

    /// Whether a contended grant is split equally among the users instead, where narrow allocations
    /// help: in the uplink, and in a slice with a low target BLER.
    virtual bool SplitsSlots() const
    {
        return false;
    }
};

/// Returns the ns-3 type name of each choice of `radio.scheduler`.
std::map<std::string, std::string>& GetSchedulerTypes();

/// A static instance makes a Scheduler available as `radio.scheduler=NAME`.
template <typename Type>
struct SchedulerRegistration
{
    explicit SchedulerRegistration(const char* name)
    {
        GetSchedulerTypes()[name] = Type::GetTypeId().GetName();
    }
};

} // namespace slicecosim
