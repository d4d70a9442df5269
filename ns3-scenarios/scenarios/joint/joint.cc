#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "scenarios/crossslice/slicing-role.h"
#include "scenarios/multitier/admission-role.h"
#include "scenarios/steering/steering-role.h"

namespace slicecosim
{
namespace
{

Settings& ImplyDefaults(Settings& settings)
{
    settings.Imply(GetCongestedSettings());
    settings.Imply({{"steps", "4000"}, {"step_ms", "25"}, {"cap", "1"}});
    settings.Imply({{"weight.utilization", "0"}}); // idle PRBs cost no revenue, but queues do
    return settings;
}

/// Concatenates the spaces of the three roles, and appends their element counts to `sizes`.
Space ConcatenateRoles(const Space& admission,
                       const Space& slicing,
                       const Space& steering,
                       std::vector<double>& sizes)
{
    Space space =
        Space::Dict({{"admission", admission}, {"slicing", slicing}, {"steering", steering}})
            .Flatten();
    for (const Space& part : space.parts)
    {
        sizes.push_back(static_cast<double>(part.Size()));
    }
    return space;
}

/// The observation and the action concatenate those of admission, slicing and steering.
struct JointConfig : AdmissionConfig
{
    explicit JointConfig(Settings& settings)
        : AdmissionConfig(ImplyDefaults(settings)),
          slicing(settings),
          slicingPeriod(settings.Count(
              "slicing_period", 4, {1, 1e6}, "steps", "Interval between two slicing actions")),
          steeringPeriod(settings.Count(
              "steering_period", 2, {1, 1000}, "steps", "Interval between two steering actions")),
          steering(settings, DeclareRequests(settings), ComputeRequestsPerBatch())
    {
        if (steering.dataset.GetClassNames() != GetStandardClassNames())
        {
            throw BadInput("data: needs the classes eMBB, mMTC and URLLC in scenario=joint");
        }
        ComputeGuarantees();
        spaceKeys.emplace_back("ratio_steps");
        observations =
            ConcatenateRoles(observations, slicing.CreateObservationSpace(),
                             steering.CreateObservationSpace(), constants["observation_sizes"]);
        actions = ConcatenateRoles(actions, slicing.CreateActionSpace(),
                                   steering.CreateActionSpace(), constants["action_sizes"]);
        constants["requests_per_batch"] = {ComputeRequestsPerBatch()};
        classNames = GetStandardClassNames();
    }

    double ComputeRequestsPerBatch() const
    {
        return steeringPeriod *
               SumOverServices([](const Service& service) { return service.arrivals; });
    }

    template <typename Value>
    double SumOverServices(Value value) const
    {
        double sum = 0;
        for (const Service& service : admission.services)
        {
            sum += value(service);
        }
        return sum;
    }

    /// Each service is a tenant, with guarantees in its tier's cells in proportion to its offered
    /// load.
    void ComputeGuarantees()
    {
        for (const Service& tenant : admission.services)
        {
            const auto demand = [&](const Service& service) {
                return service.pool == tenant.pool ? (service.arrivals + 1e-6) * service.rate : 0;
            };
            auto& guarantees = slicing.guarantees.emplace_back();
            for (const CellSpec& cell : network.cells)
            {
                const bool isPoolTier = (cell.tier == Tier::Macro) == (tenant.pool == 0);
                guarantees.push_back(isPoolTier ? demand(tenant) / SumOverServices(demand) : 0);
            }
        }
    }

    SlicingSpec slicing;
    uint32_t slicingPeriod;
    uint32_t steeringPeriod;
    SteeringSpec steering;
};

/// The classifier steers requests into queues, the admission agent admits them, and the tenants'
/// agents allocate the PRBs to the running slices.
class Joint : public Scenario
{
  public:
    using Config = JointConfig;

    Joint(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_arrivals(config.admission, streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_admission(config, *m_ran, m_kpis),
          m_slicing(config.slicing, *m_ran, m_kpis),
          m_steering(config.steering, m_kpis),
          m_ranKpis(*m_ran, m_kpis),
          m_usageSinceSlicing(config.network),
          m_slicingOffset(config.observations.parts[0].Size()),
          m_steeringOffset(m_slicingOffset + config.observations.parts[1].Size()),
          m_choiceCount(config.actions.CountChoices())
    {
    }

    void Act(double* action) override
    {
        m_admission.Act(action);
        if (IsDue(m_config.slicingPeriod))
        {
            m_slicing.Act(action + 1);
        }
        if (IsDue(m_config.steeringPeriod))
        {
            m_steering.Act(action + m_config.actions.Size() - m_config.steering.batch,
                           [&](const SteeringRole::Request& /*request*/, uint32_t slice) {
                               m_steered.emplace_back(kServiceOfClass.at(slice), m_unsteered.Pop());
                           });
        }
        ++m_step;
    }

    void Observe(Outcome& outcome) override
    {
        m_ranKpis.Collect([&](const Usage& usage) { m_usageSinceSlicing += usage; });
        m_admission.EndStep(m_ranKpis);
        for (const auto& [service, request] : m_steered)
        {
            m_admission.Enqueue(service, request);
        }
        m_steered.clear();
        std::fill_n(outcome.mask, m_choiceCount, 1);
        m_admission.Observe(outcome);

        if (IsDue(m_config.slicingPeriod))
        {
            m_slicing.MeasureUsage(m_usageSinceSlicing);
            m_usageSinceSlicing.Clear();
        }
        m_slicing.Observe(outcome.observation + m_slicingOffset);

        SubmitArrivals();
        m_steering.Observe(outcome.observation + m_steeringOffset);
        m_kpis.Record(m_slicingDue, IsDue(m_config.slicingPeriod) ? 1 : 0);
        m_kpis.Record(m_steeringDue, IsDue(m_config.steeringPeriod) ? 1 : 0);
    }

  private:
    // The services are IoT, URLLC and eMBB; the classes are eMBB, mMTC and URLLC.
    static constexpr std::array<uint32_t, 3> kClassOfService{1, 2, 0};
    static constexpr std::array<uint32_t, 3> kServiceOfClass{2, 0, 1};

    /// Arrivals come service by service, so unshuffled their order would reveal their classes.
    void SubmitArrivals()
    {
        m_arrived.clear();
        m_arrivals.Draw([&](const Admission::Request& request) {
            const uint32_t index =
                request.random.Fork(UINT32_MAX - 1).UniformInteger(m_arrived.size() + 1);
            m_arrived.insert(m_arrived.begin() + index, request);
        });
        for (const Admission::Request& request : m_arrived)
        {
            m_unsteered.Push(request);
            m_steering.Submit(kClassOfService.at(request.service), request.random.Fork(UINT32_MAX));
        }
    }

    bool IsDue(uint32_t period) const
    {
        return m_step % period == 0;
    }

    const Config& m_config;
    ArrivalProcess m_arrivals;
    ns3::Ptr<Ran> m_ran;
    AdmissionRole m_admission;
    SlicingRole m_slicing;
    SteeringRole m_steering;
    RanKpis m_ranKpis;
    Kpi m_slicingDue =
        m_kpis.Add({"due.slicing", "", "1 if the slicing part of the next action is applied"});
    Kpi m_steeringDue =
        m_kpis.Add({"due.steering", "", "1 if the steering part of the next action is applied"});
    Usage m_usageSinceSlicing;
    size_t m_slicingOffset; ///< in the observation
    size_t m_steeringOffset;
    size_t m_choiceCount;
    std::vector<Admission::Request> m_arrived; ///< in this step
    RingBuffer<Admission::Request> m_unsteered;
    std::vector<std::pair<uint32_t, Admission::Request>> m_steered;
    uint32_t m_step = 0;
};

const Registration<Joint> kRegistration(
    "joint", "Steering, admission and cross-slicing on one multi-tier network");

} // namespace
} // namespace slicecosim
