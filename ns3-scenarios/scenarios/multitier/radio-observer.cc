#include "scenarios/multitier/radio-observer.h"

#include <numeric>

namespace slicecosim
{

RadioObserver::RadioObserver(const AdmissionConfig& config, const Ran& ran)
    : m_config(config),
      m_ran(ran),
      m_poolPrbs(config.admission.pools.size()),
      m_userNeeds(config.network.users.size()),
      m_needs(config.admission.services.size()),
      m_uses(m_needs),
      m_misses(m_needs)
{
    for (uint32_t cell = 0; cell < config.network.cells.size(); ++cell)
    {
        m_poolPrbs[config.network.cells[cell].tier == Tier::Macro ? 0 : 1] +=
            config.network.GetPrbCount(cell);
    }
}

std::vector<std::string> RadioObserver::ListFeatureNames(const AdmissionSpec& spec)
{
    std::vector<std::string> names;
    for (const Service& service : spec.services)
    {
        names.insert(names.end(), {"prb_use." + service.name, "prb_need." + service.name,
                                   "sqrt_deadline_miss." + service.name});
    }
    for (const std::string& queue : spec.GetQueueNames())
    {
        names.push_back("head_prb_need." + queue);
    }
    return names;
}

void RadioObserver::StartUser(uint32_t user)
{
    m_needs[m_config.network.users[user].slice] += m_userNeeds[user] = EstimatePrbNeed(user);
}

void RadioObserver::StopUser(uint32_t user)
{
    m_needs[m_config.network.users[user].slice] -= m_userNeeds[user];
}

void RadioObserver::AddMeasurements(const RanKpis& ranKpis)
{
    constexpr double kSmoothing = 0.25;
    const double prbSeconds =
        ToSeconds(m_config.stepTime) / std::accumulate(m_poolPrbs.begin(), m_poolPrbs.end(), 0.0);
    for (uint32_t service = 0; service < m_uses.size(); ++service)
    {
        const Counters& counters = ranKpis.Latest(service);
        const double poolPrbs = m_poolPrbs[m_config.admission.services[service].pool];
        m_uses[service] +=
            kSmoothing * (counters.busySeconds / (prbSeconds * poolPrbs) - m_uses[service]);
        m_misses[service] += kSmoothing * (counters.MissedShare() - m_misses[service]);
    }
}

void RadioObserver::Observe(const Admission& admission, float* features) const
{
    const auto write = [&](double value) {
        *features++ = static_cast<float>(std::clamp(value, 0.0, 1.0));
    };
    for (size_t service = 0; service < m_uses.size(); ++service)
    {
        write(m_uses[service]);
        write(m_needs[service]);
        write(std::sqrt(m_misses[service]));
    }
    for (const Admission::Queue& queue : admission.GetQueues())
    {
        const RingBuffer<uint32_t>& users = admission.GetIdleUsers(queue.service);
        double need = 0;
        for (uint32_t index = 0; index < std::min<size_t>(queue.size, users.Size()); ++index)
        {
            need += EstimatePrbNeed(users[users.Begin() + index]);
        }
        write(need);
    }
}

/// By the attenuated Shannon bound of TR 36.942 annex A.1. Without channels, by nominal capacity.
double RadioObserver::EstimatePrbNeed(uint32_t user) const
{
    const NetworkSpec& network = m_config.network;
    const Service& service = m_config.admission.services[network.users[user].slice];
    const uint32_t cell = network.users[user].cell;
    double bpsPerPrb = network.GetCapacityBps(cell, Downlink) / network.GetPrbCount(cell);
    if (m_ran.HasDeployment())
    {
        const double sinr = m_ran.GetDeployment().ComputeGeometrySinr(user);
        bpsPerPrb = std::min(0.6 * std::log2(1 + sinr), 4.4) * network.radio.GetPrbBandwidthHz() *
                    network.radio.GetCapacityFraction(Downlink);
    }
    return std::min(1.0, service.rate * m_config.unitBps / (bpsPerPrb * m_poolPrbs[service.pool]));
}

} // namespace slicecosim
