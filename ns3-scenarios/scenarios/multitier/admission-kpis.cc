#include "scenarios/multitier/admission-kpis.h"

namespace slicecosim
{

AdmissionKpis::AdmissionKpis(const AdmissionSpec& spec, const Admission& admission, Kpis& kpis)
    : KpiCollector(kpis),
      m_spec(spec),
      m_admission(admission),
      m_all(DeclareKpis("")),
      m_utility(kpis.AddWeighted({"utility", "", "The paper's utility of an admitted request",
                                  kUnbounded, Objective::Maximize},
                                 m_all.admitted))
{
    for (const Service& service : spec.services)
    {
        m_services.push_back(DeclareKpis(service.name));
    }
    const Quantity headAge{"head_age", "steps",
                           "Age of the oldest request in the queue of that service and size",
                           kNonNegative, Objective::Minimize};
    for (const Admission::Queue& queue : admission.GetQueues())
    {
        m_headAges.push_back(kpis.Add(
            headAge.WithSuffix(spec.services[queue.service].name + std::to_string(queue.size))));
    }
    const Quantity freeCapacity{"free_capacity", "C",
                                "Capacity of the pool that is not reserved by admitted slices",
                                kNonNegative};
    for (const CapacityPool& pool : spec.pools)
    {
        m_freeCapacities.push_back(kpis.Add(freeCapacity.WithSuffix(pool.name)));
    }
}

AdmissionKpis::KpiGroup AdmissionKpis::DeclareKpis(const std::string& service)
{
    const auto add = [&](const Quantity& quantity) {
        return m_kpis.Add(quantity.WithSuffix(service));
    };
    KpiGroup group;
    group.revenue = add({"revenue", "per step", "Revenue from the running slices", kNonNegative,
                         Objective::Maximize});
    group.slaCost =
        add({"sla_cost", "per step",
             "Delay cost of the requests that have waited longer than their tolerable delay",
             kNonNegative, Objective::Minimize});
    group.queueLength =
        add({"queue_length", "requests", "Waiting requests, as a mean over the queues",
             kNonNegative, Objective::Minimize});
    group.arrivals = add({"arrivals", "per step", "Requests that arrived", kNonNegative});
    group.blocked = add({"blocked", "per step", "Requests that were blocked by a full queue",
                         kNonNegative, Objective::Minimize});
    group.admitted =
        add({"admitted", "per step", "Requests admitted", kNonNegative, Objective::Maximize});
    group.normalizedDelay = m_kpis.AddWeighted(
        Quantity{"normalized_delay",
                 "",
                 "(age - tolerable delay) / tolerable delay of an admitted request",
                 {-1, kInfinity},
                 Objective::Minimize}
            .WithSuffix(service),
        group.admitted);
    return group;
}

double AdmissionKpis::RecordAdmission(const Admission::Queue& queue,
                                      const Admission::Request& request)
{
    const Service& service = m_spec.services[queue.service];
    const double lateness =
        static_cast<double>(m_admission.GetAge(request)) - service.tolerableDelay;
    for (const KpiGroup* group : {&m_all, &m_services[queue.service]})
    {
        m_kpis.Record(group->admitted, 1);
        m_kpis.Record(group->normalizedDelay, lateness / service.tolerableDelay);
    }
    const double price = service.price + service.delayCost * std::max(0.0, lateness);
    const double utility = 1 + std::log(queue.size * request.duration * price);
    m_kpis.Record(m_utility, utility);
    return utility;
}

double AdmissionKpis::RecordRevenue(const std::vector<double>& billedFractions)
{
    double total = 0;
    for (const Admission::Queue& queue : m_admission.GetQueues())
    {
        const double revenue = queue.paying * queue.size * m_spec.services[queue.service].price *
                               billedFractions[queue.service];
        m_kpis.Record(m_services[queue.service].revenue, revenue);
        total += revenue;
    }
    m_kpis.Record(m_all.revenue, total);
    return total;
}

double AdmissionKpis::RecordQueues()
{
    const std::vector<Admission::Queue>& queues = m_admission.GetQueues();
    StepCounts total;
    size_t index = 0;
    for (size_t service = 0; service < m_services.size(); ++service)
    {
        StepCounts serviceCounts;
        for (uint32_t size = 1; size <= m_spec.maxSize; ++size, ++index)
        {
            const Admission::Queue& queue = queues[index];
            serviceCounts += {queue.overdue * m_spec.services[service].delayCost, 1,
                              queue.waiting.Size(), queue.arrived, queue.blocked};
            m_kpis.Record(m_headAges[index], m_admission.GetHeadAge(queue));
        }
        Record(m_services[service], serviceCounts);
        total += serviceCounts;
    }
    Record(m_all, total);
    for (uint32_t pool = 0; pool < m_freeCapacities.size(); ++pool)
    {
        m_kpis.Record(m_freeCapacities[pool], m_admission.GetFreeCapacity(pool));
    }
    return total.cost;
}

void AdmissionKpis::Record(const KpiGroup& group, const StepCounts& counts)
{
    m_kpis.Record(group.slaCost, counts.cost);
    m_kpis.Record(group.queueLength, static_cast<double>(counts.waiting) / counts.queues);
    m_kpis.Record(group.arrivals, counts.arrived);
    m_kpis.Record(group.blocked, counts.blocked);
}

void AdmissionKpis::StepCounts::operator+=(const StepCounts& other)
{
    cost += other.cost;
    queues += other.queues;
    waiting += other.waiting;
    arrived += other.arrived;
    blocked += other.blocked;
}

void AdmissionKpis::Summarize(Summary& summary) const
{
    const auto add = [&](const KpiGroup& group, const std::string& service) {
        const Quantity blocking{"blocking", "",
                                "Fraction of the requests that were blocked by a full queue",
                                kUnitInterval, Objective::Minimize};
        summary.metrics.push_back(
            {blocking.WithSuffix(service),
             m_kpis.GetTotal(group.blocked) / m_kpis.GetTotal(group.arrivals)});
    };
    add(m_all, "");
    for (size_t index = 0; index < m_services.size(); ++index)
    {
        add(m_services[index], m_spec.services[index].name);
    }
}

} // namespace slicecosim
