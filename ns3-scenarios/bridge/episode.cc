#include "bridge/episode.h"

#include "bridge/tensor.h"

#include <ns3/log.h>
#include <ns3/object-factory.h>

#include <numeric>

NS_LOG_COMPONENT_DEFINE("SlicecosimEpisode");

namespace slicecosim
{
namespace
{

constexpr size_t kMaxStateElements = 100'000'000;

std::vector<uint64_t> PrependBatchAxis(size_t replicaCount, std::vector<uint64_t> shape)
{
    shape.insert(shape.begin(), replicaCount);
    return shape;
}

/// Many small replicas exceed the cache, and pointer chasing would stall on each miss. Replicas are
/// constructed in sequence, so the heap data of `replica` lies between it and `next`.
void Prefetch(const Scenario* replica, const Scenario* next)
{
    constexpr uintptr_t kMaxBytes = 8192;
    constexpr uintptr_t kLineBytes = 64;
    const uintptr_t bytes =
        reinterpret_cast<uintptr_t>(next) - reinterpret_cast<uintptr_t>(replica);
    for (uintptr_t offset = 0; offset < std::min(bytes, kMaxBytes); offset += kLineBytes)
    {
        __builtin_prefetch(reinterpret_cast<const char*>(replica) + offset);
    }
}

size_t CountMeasurementElements(const Contract& contract)
{
    size_t count = 0;
    for (const auto& [quantity, shape] : contract.measurements)
    {
        count += std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
    }
    return count;
}

/// Returns what the replicas of one process must have in common.
auto GetLayout(const Contract& contract, Scenario& replica)
{
    return std::tuple(contract.stepTime, contract.steps, contract.warmupSteps, contract.masked,
                      contract.observations.Size(), contract.actions.low, contract.actions.high,
                      CountMeasurementElements(contract), replica.GetKpis().GetCount());
}

} // namespace

Episode::Episode(std::vector<ConfiguredScenario> scenarios,
                 const std::vector<uint64_t>& seeds,
                 wire::State& state)
    : m_scenarios(std::move(scenarios)),
      m_contract(*m_scenarios.at(0).contract),
      m_state(state)
{
    const size_t count = seeds.size();
    const size_t limit = std::min<size_t>(
        m_contract.maxReplicas,
        kMaxStateElements /
            std::max<size_t>(m_contract.observations.Size() + CountMeasurementElements(m_contract),
                             1));
    if (count == 0 || count > limit)
    {
        ThrowInvalidSetting("replicas", std::to_string(count),
                            "from 1 to " + std::to_string(limit) + " in one process");
    }
    // The default event scheduler, a map, allocates for every event.
    ns3::Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
    // Until its first run, ns-3 records every Time object in a set in case the resolution changes.
    ns3::Simulator::Run();
    for (const uint64_t seed : seeds)
    {
        NS_LOG_INFO("creating a replica with seed " << seed);
        RandomStreams streams(seed);
        const size_t index = m_scenarios.size() > 1 ? m_replicas.size() : 0;
        m_replicas.push_back(m_scenarios.at(index).makeReplica(streams));
        if (index > 0 && GetLayout(*m_scenarios[index].contract, *m_replicas.back()) !=
                             GetLayout(m_contract, *m_replicas.front()))
        {
            throw BadInput("randomize: the drawn settings give the replicas different spaces, KPIs "
                           "or step times");
        }
    }
    m_start = NowNs();
    AllocateTensor<float>(*m_state.mutable_observations(),
                          PrependBatchAxis(count, m_contract.observations.shape));
    AllocateTensor<double>(*m_state.mutable_rewards(), {count});
    AllocateTensor<float>(*m_state.mutable_kpis(), {count, m_replicas[0]->GetKpis().GetCount()});
    if (!m_contract.measurements.empty())
    {
        AllocateTensor<float>(*m_state.mutable_measurements(),
                              {count, CountMeasurementElements(m_contract)});
    }
    if (m_contract.masked)
    {
        AllocateTensor<int8_t>(*m_state.mutable_masks(),
                               {count, m_contract.actions.CountChoices()});
    }
    Observe();
}

Episode::~Episode()
{
    RandomStreams::ClearCallbacks();
    m_replicas.clear();
    ns3::Simulator::Destroy();
}

void Episode::Step(const wire::Tensor& actions)
{
    Act(actions);
    ns3::Simulator::Stop(ns3::NanoSeconds(m_contract.stepTime));
    ns3::Simulator::Run();
    ++m_step;
    NS_LOG_DEBUG("simulated step " << m_step << " of " << m_contract.steps);
    Observe();
}

bool Episode::HasEnded() const
{
    return m_state.terminated() || m_state.truncated();
}

void Episode::Act(const wire::Tensor& actions)
{
    const size_t size = m_contract.actions.Size();
    if (actions.dtype() != wire::Tensor::FLOAT64 ||
        actions.data().size() != m_replicas.size() * size * sizeof(double))
    {
        throw std::invalid_argument(
            "the action tensor must be FLOAT64, with one action for each replica");
    }
    *m_state.mutable_actions() = actions;
    auto* applied = GetElements<double>(*m_state.mutable_actions());
    for (size_t index = 0; index < m_replicas.size(); ++index)
    {
        if (!m_contract.actions.Contains(applied + index * size))
        {
            throw std::invalid_argument("an action lies outside the action space");
        }
    }
    for (size_t index = 0; index < m_replicas.size(); ++index)
    {
        m_replicas[index]->Act(applied + index * size);
    }
}

void Episode::Observe()
{
    auto* observation = GetElements<float>(*m_state.mutable_observations());
    auto* reward = GetElements<double>(*m_state.mutable_rewards());
    auto* kpis = GetElements<float>(*m_state.mutable_kpis());
    auto* mask = m_contract.masked ? GetElements<int8_t>(*m_state.mutable_masks()) : nullptr;
    const bool isMeasured = m_state.has_measurements();
    auto* measurements = isMeasured ? GetElements<float>(*m_state.mutable_measurements()) : nullptr;
    const size_t measurementSize = isMeasured ? m_state.measurements().shape(1) : 0;
    const size_t observationSize = m_contract.observations.Size();
    const size_t kpiCount = m_state.kpis().shape(1);
    const size_t maskSize = m_contract.masked ? m_state.masks().shape(1) : 0;
    for (size_t index = 0; index < m_replicas.size(); ++index)
    {
        if (index + 2 < m_replicas.size())
        {
            Prefetch(m_replicas[index + 1].get(), m_replicas[index + 2].get());
        }
        const auto& replica = m_replicas[index];
        Outcome outcome{observation, mask, 0, false, measurements};
        replica->Observe(outcome);
        outcome.reward =
            m_step > 0 ? outcome.reward : 0; // no action precedes the first observation
        replica->RecordReward(outcome.reward);
        replica->GetKpis().EndStep(kpis);
        *reward++ = outcome.reward;
        if (outcome.terminated)
        {
            if (m_contract.maxReplicas > 1)
            {
                throw std::logic_error(
                    "a scenario that sets Outcome::terminated must have maxReplicas=1");
            }
            m_state.set_terminated(true);
        }
        observation += observationSize;
        kpis += kpiCount;
        mask += maskSize;
        measurements += measurementSize;
    }
    CheckFinite();
    m_state.set_time(static_cast<double>(NowNs() - m_start) / kSecond);
    m_state.set_truncated(m_step == m_contract.steps);
    if (m_step == 0 || m_step == m_contract.warmupSteps)
    {
        EndWarmup();
    }
    if (HasEnded())
    {
        WriteSummaries();
    }
}

void Episode::CheckFinite() const
{
    const auto throwInvalid = [&](const std::string& cause) {
        throw std::runtime_error("the scenario's " + cause + " at step " + std::to_string(m_step));
    };
    const auto* rewards = GetElements<double>(*m_state.mutable_rewards());
    if (!std::all_of(rewards, rewards + m_replicas.size(),
                     [](double reward) { return std::isfinite(reward); }))
    {
        throwInvalid("reward is NaN or infinite");
    }
    const size_t size = m_contract.observations.Size();
    const auto* first = GetElements<float>(*m_state.mutable_observations());
    const auto* last = first + m_replicas.size() * size;
    const auto isNan = [](float element) { return std::isnan(element); };
    if (std::count_if(first, last, isNan) > 0) // unlike a search, a count vectorizes
    {
        throwInvalid("observation has NaN in element " +
                     std::to_string((std::find_if(first, last, isNan) - first) % size));
    }
}

void Episode::EndWarmup()
{
    for (const auto& replica : m_replicas)
    {
        replica->GetKpis().EndWarmup();
        replica->EndWarmup();
    }
}

void Episode::WriteSummaries()
{
    NS_LOG_INFO("the episode ended after " << m_step << " steps");
    for (const auto& replica : m_replicas)
    {
        wire::Summary& message = *m_state.add_summaries();
        for (const double mean : replica->GetKpis().ComputeMeans())
        {
            message.add_metrics(mean);
        }
        const Summary summary = replica->GetSummary();
        for (const Summary::Metric& metric : summary.metrics)
        {
            message.add_metrics(metric.value);
        }
        for (const auto& [name, values] : summary.arrays)
        {
            FillTensor((*message.mutable_arrays()) [name], { values.size() }, values);
        }
    }
}

} // namespace slicecosim
