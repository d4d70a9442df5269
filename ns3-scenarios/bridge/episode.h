#pragma once

#include "bridge/registry.h"
#include "wire.pb.h"

namespace slicecosim
{

/// The replicas of one episode, stepped together on ns-3's clock. It updates `state` in place.
class Episode
{
  public:
    /// `scenarios` has one element for all replicas, or one for each.
    Episode(std::vector<ConfiguredScenario> scenarios,
            const std::vector<uint64_t>& seeds,
            wire::State& state);
    /// Also destroys the ns-3 simulation, which closes the scenario's trace files.
    ~Episode();
    Episode(const Episode&) = delete;
    Episode& operator=(const Episode&) = delete;

    void Step(const wire::Tensor& actions);
    bool HasEnded() const;

  private:
    void Act(const wire::Tensor& actions);
    void Observe();
    void CheckFinite() const;
    void EndWarmup();
    void WriteSummaries();

    std::vector<ConfiguredScenario> m_scenarios;
    const Contract& m_contract;
    wire::State& m_state;
    std::vector<std::unique_ptr<Scenario>> m_replicas;
    uint32_t m_step = 0;
    Nanoseconds m_start = 0; ///< nonzero if a replica runs ns-3 during its construction
};

} // namespace slicecosim
