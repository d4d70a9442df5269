#pragma once

#include "ran/ran-kpis.h"
#include "scenarios/multitier/config.h"

namespace slicecosim
{

/// The further features of `observation=measured`. PRBs are fractions of those of the pool.
class RadioObserver
{
  public:
    RadioObserver(const AdmissionConfig& config, const Ran& ran);

    static std::vector<std::string> ListFeatureNames(const AdmissionSpec& spec);

    void StartUser(uint32_t user);
    void StopUser(uint32_t user);
    void AddMeasurements(const RanKpis& ranKpis);
    void Observe(const Admission& admission, float* features) const;

  private:
    double EstimatePrbNeed(uint32_t user) const;

    const AdmissionConfig& m_config;
    const Ran& m_ran;
    std::vector<double> m_poolPrbs;  ///< by pool
    std::vector<double> m_userNeeds; ///< by user, as estimated at its admission
    std::vector<double> m_needs;     ///< by service, as are the moving averages below
    std::vector<double> m_uses;
    std::vector<double> m_misses;
};

} // namespace slicecosim
