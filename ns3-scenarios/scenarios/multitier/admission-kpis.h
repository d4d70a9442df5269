#pragma once

#include "core/kpis.h"
#include "scenarios/multitier/admission.h"

namespace slicecosim
{

/// The KPIs of an Admission: revenue, utility, queue lengths, delays and blocking.
class AdmissionKpis : public KpiCollector
{
  public:
    AdmissionKpis(const AdmissionSpec& spec, const Admission& admission, Kpis& kpis);

    /// Returns the paper's utility of the admission.
    double RecordAdmission(const Admission::Queue& queue, const Admission::Request& request);
    /// Returns the revenue of one step.
    double RecordRevenue(const std::vector<double>& billedFractions);
    /// Returns the delay cost of the waiting requests for one step.
    double RecordQueues();

  private:
    struct KpiGroup
    {
        Kpi revenue;
        Kpi slaCost;
        Kpi queueLength;
        Kpi arrivals;
        Kpi blocked;
        Kpi admitted;
        Kpi normalizedDelay;
    };

    struct StepCounts
    {
        double cost = 0;
        uint32_t queues = 0;
        uint32_t waiting = 0;
        uint32_t arrived = 0;
        uint32_t blocked = 0;

        void operator+=(const StepCounts& other);
    };

    void Summarize(Summary& summary) const override;
    KpiGroup DeclareKpis(const std::string& service);
    void Record(const KpiGroup& group, const StepCounts& counts);

    const AdmissionSpec& m_spec;
    const Admission& m_admission;
    KpiGroup m_all;
    Kpi m_utility;
    std::vector<KpiGroup> m_services;
    std::vector<Kpi> m_headAges;
    std::vector<Kpi> m_freeCapacities;
};

} // namespace slicecosim
