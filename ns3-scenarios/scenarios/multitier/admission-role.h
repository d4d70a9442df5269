#pragma once

#include "ran/ran-kpis.h"
#include "scenarios/multitier/admission-kpis.h"
#include "scenarios/multitier/radio-observer.h"

namespace slicecosim
{

/// The observation and action of the admission agent. After each step call EndStep, Enqueue, then
/// Observe.
class AdmissionRole
{
  public:
    AdmissionRole(const AdmissionConfig& config, Ran& ran, Kpis& kpis);

    static Space CreateObservationSpace(const AdmissionConfig& config);
    static Space CreateActionSpace(const AdmissionSpec& spec);

    /// Admits the head of one queue, or waits.
    void Act(double* action);
    /// Bills the running slices for the traffic that `ranKpis` has just collected, and ages them.
    void EndStep(const RanKpis& ranKpis);

    void Enqueue(uint32_t service, const Admission::Request& request)
    {
        m_admission.Enqueue(service, request);
    }

    void Observe(Outcome& outcome);

  private:
    void ObserveRunning(float* observation) const;
    void ObserveAll(float* observation) const;

    const AdmissionConfig& m_config;
    Ran& m_ran;
    Admission m_admission;
    AdmissionKpis m_admissionKpis;
    std::optional<RadioObserver> m_radio;
    std::vector<double> m_billedFractions; ///< by service
    bool m_acted = false;
    double m_utility = 0;
    double m_revenue = 0;
};

} // namespace slicecosim
