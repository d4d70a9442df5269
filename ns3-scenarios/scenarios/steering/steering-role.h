#pragma once

#include "bridge/scenario.h"
#include "core/ring-buffer.h"
#include "scenarios/steering/request-dataset.h"

namespace slicecosim
{

struct SteeringSpec
{
    /// Declares `split` and `reveal_labels`. The batch size is 5 standard deviations above
    /// `requestsPerStep`; excess requests wait for the next step.
    SteeringSpec(Settings& settings, InputTable rows, double requestsPerStep);

    /// A row for each request: its index in the batch (its class if `revealsLabels`), then its
    /// features. Rows of -1 are padding.
    Space CreateObservationSpace() const;
    Space CreateActionSpace() const;

    RequestDataset dataset;
    bool revealsLabels;
    uint32_t batch;
};

/// Declares `data`, `label` and `group`. Without a file the requests are generated.
InputTable DeclareRequests(Settings& settings);

/// The observation and action of the classifier, which selects a slice for each request of a batch.
class SteeringRole : public KpiCollector
{
  public:
    struct Request
    {
        uint32_t row;
        uint32_t classIndex;
    };

    SteeringRole(const SteeringSpec& spec, Kpis& kpis);

    void Submit(uint32_t classIndex, FastRandom random);
    void Observe(float* observation);

    /// Calls `steer(request, slice)` for each request that was observed, in the order of Submit.
    template <typename Steer>
    void Act(const double* action, Steer steer)
    {
        for (uint32_t index = 0; index < m_observed; ++index)
        {
            const Request request = m_waiting.Pop();
            const auto slice = static_cast<uint32_t>(action[index]);
            ++m_confusion[request.classIndex * m_classCount + slice];
            m_kpis.Record(m_requests, 1);
            m_kpis.Record(m_accuracy, request.classIndex == slice ? 1.0 / m_observed : 0);
            steer(request, slice);
        }
    }

  private:
    void EndWarmup() override;
    void Summarize(Summary& summary) const override;

    const SteeringSpec& m_spec;
    Kpi m_requests;
    Kpi m_accuracy;
    size_t m_classCount;
    RingBuffer<Request> m_waiting;
    uint32_t m_observed = 0;
    std::vector<double> m_confusion; ///< by true class and chosen slice
};

} // namespace slicecosim
