#include "scenarios/multitier/admission-role.h"

#include <ns3/log.h>

NS_LOG_COMPONENT_DEFINE("SlicecosimAdmission");

namespace slicecosim
{

AdmissionRole::AdmissionRole(const AdmissionConfig& config, Ran& ran, Kpis& kpis)
    : m_config(config),
      m_ran(ran),
      m_admission(config.admission),
      m_admissionKpis(config.admission, m_admission, kpis),
      m_billedFractions(config.admission.services.size(), 1)
{
    if (config.observesRadio)
    {
        m_radio.emplace(config, ran);
    }
}

Space AdmissionRole::CreateActionSpace(const AdmissionSpec& spec)
{
    std::vector<std::string> names = spec.GetQueueNames();
    names.emplace_back("wait");
    return Space::Discrete(names.size()).WithNames(names);
}

void AdmissionRole::Act(double* action)
{
    const auto& queues = m_admission.GetQueues();
    const auto choice = static_cast<uint32_t>(*action);
    m_acted = true;
    m_utility = 0;
    if (choice == queues.size() || !m_admission.CanAdmit(queues[choice]))
    {
        *action = static_cast<double>(queues.size());
        return;
    }
    const auto request =
        m_admission.Admit(choice, [&](uint32_t user, uint32_t service, FastRandom random) {
            const double rateBps = m_config.admission.services[service].rate * m_config.unitBps;
            m_ran.Offer(user, Downlink, *m_config.traffic[service], rateBps, random);
            if (m_radio)
            {
                m_radio->StartUser(user);
            }
        });
    NS_LOG_INFO("admitted a request from queue " << choice << " for " << request.duration
                                                 << " steps");
    m_utility = m_admissionKpis.RecordAdmission(queues[choice], request);
}

void AdmissionRole::EndStep(const RanKpis& ranKpis)
{
    for (uint32_t service = 0; m_config.billsDeliveredTraffic && service < m_billedFractions.size();
         ++service)
    {
        // Between the deadlines of a starved service no packet is resolved; its fraction stays.
        if (const Counters& counters = ranKpis.Latest(service);
            counters.CountResolvedPackets() > 0 || counters.queuedPackets == 0)
        {
            m_billedFractions[service] = 1 - counters.MissedShare();
        }
    }
    m_revenue = m_admissionKpis.RecordRevenue(m_billedFractions);
    if (m_radio)
    {
        m_radio->AddMeasurements(ranKpis);
    }
    if (m_acted)
    {
        m_admission.Advance([&](uint32_t user) {
            m_ran.StopTraffic(user, Downlink);
            if (m_radio)
            {
                m_radio->StopUser(user);
            }
        });
    }
}

void AdmissionRole::Observe(Outcome& outcome)
{
    const double delayCost = m_admissionKpis.RecordQueues();
    outcome.reward = m_config.rewardIsUtility ? m_utility : m_revenue - delayCost;
    int8_t* mask = outcome.mask;
    for (const Admission::Queue& queue : m_admission.GetQueues())
    {
        *mask++ = m_admission.CanAdmit(queue) ? 1 : 0;
    }
    *mask = 1;
    if (m_config.queuesAreHidden)
    {
        ObserveRunning(outcome.observation);
    }
    else
    {
        ObserveAll(outcome.observation);
    }
}

Space AdmissionRole::CreateObservationSpace(const AdmissionConfig& config)
{
    const AdmissionSpec& spec = config.admission;
    std::vector<std::string> names;
    if (config.queuesAreHidden)
    {
        std::vector<float> high;
        for (const std::string& queue : spec.GetQueueNames())
        {
            const uint32_t index = names.size();
            const uint32_t maxSlices =
                spec.GetMaxUsers(spec.services[index / spec.maxSize]) / (1 + index % spec.maxSize);
            high.push_back(static_cast<float>(std::max(maxSlices, 1U)));
            names.push_back("running." + queue);
        }
        return Space::Box(std::vector(high.size(), 0.0F), high).WithNames(names);
    }
    for (const std::string& queue : spec.GetQueueNames())
    {
        names.insert(names.end(), {"occupancy." + queue, "queue_length." + queue,
                                   "head_age." + queue, "head_duration." + queue});
    }
    for (const CapacityPool& pool : spec.pools)
    {
        names.push_back("free_capacity." + pool.name);
    }
    if (config.observesRadio)
    {
        const std::vector<std::string> radioNames = RadioObserver::ListFeatureNames(spec);
        names.insert(names.end(), radioNames.begin(), radioNames.end());
    }
    return Space::Box({names.size()}, 0, 1).WithNames(names);
}

void AdmissionRole::ObserveRunning(float* observation) const
{
    for (const Admission::Queue& queue : m_admission.GetQueues())
    {
        *observation++ = static_cast<float>(queue.running);
    }
}

/// Square roots increase the resolution where it matters: short queues and low free capacity.
void AdmissionRole::ObserveAll(float* observation) const
{
    const AdmissionSpec& spec = m_config.admission;
    const auto ratio = [](auto numerator, auto denominator) {
        return std::min(1.0F, static_cast<float>(numerator) / static_cast<float>(denominator));
    };
    for (const Admission::Queue& queue : m_admission.GetQueues())
    {
        const bool empty = queue.waiting.Empty();
        const uint32_t age = m_admission.GetHeadAge(queue);
        *observation++ = ratio(queue.running * queue.load, spec.pools[queue.pool].capacity);
        *observation++ = std::sqrt(ratio(queue.waiting.Size(), spec.queueLimit));
        *observation++ = ratio(age, age + spec.services[queue.service].tolerableDelay);
        *observation++ = ratio(empty ? 0 : queue.waiting.Front().duration, spec.maxDuration);
    }
    for (uint32_t pool = 0; pool < spec.pools.size(); ++pool)
    {
        *observation++ =
            std::sqrt(ratio(m_admission.GetFreeCapacity(pool), spec.pools[pool].capacity));
    }
    if (m_radio)
    {
        m_radio->Observe(m_admission, observation);
    }
}

} // namespace slicecosim
