#include "scenarios/steering/steering-role.h"

namespace slicecosim
{

SteeringSpec::SteeringSpec(Settings& settings, InputTable rows, double requestsPerStep)
    : dataset(std::move(rows),
              settings.Choice("split",
                              "training",
                              {"training", "held_out"},
                              "Data split from which requests are drawn; a run trains on training "
                              "and evaluates on held_out") == "held_out"),
      revealsLabels(settings.Flag("reveal_labels",
                                  false,
                                  "Put each request's class in the first column of the "
                                  "observation; a run enables this only for the oracle")),
      batch(static_cast<uint32_t>(std::ceil(requestsPerStep + 5 * std::sqrt(requestsPerStep))) + 1)
{
}

Space SteeringSpec::CreateObservationSpace() const
{
    constexpr float kMaxMagnitude = 1e30F;
    std::vector<std::string> names = dataset.GetFeatureNames();
    names.insert(names.begin(), "request_index");
    return Space::Box({batch, names.size()}, -kMaxMagnitude, kMaxMagnitude).WithNames(names);
}

Space SteeringSpec::CreateActionSpace() const
{
    return Space::MultiDiscrete(
               std::vector(batch, static_cast<uint32_t>(dataset.GetClassNames().size())))
        .WithNames(dataset.GetClassNames());
}

InputTable DeclareRequests(Settings& settings)
{
    settings.Text("label", "", "a column's name or number",
                  "Column of data that holds the class labels; by default inferred");
    settings.Text("group", "", "a column's name or number",
                  "Column of data whose groups `classify` holds out; by default the first");
    const InputTable* table =
        settings.File("data", "requests", "a table, or a directory of captures",
                      "Labelled requests that replace the synthetic dataset");
    return table != nullptr ? *table : GenerateRequests(24'000);
}

SteeringRole::SteeringRole(const SteeringSpec& spec, Kpis& kpis)
    : KpiCollector(kpis),
      m_spec(spec),
      m_requests(kpis.Add({"requests", "per step", "Requests steered", kNonNegative})),
      m_accuracy(kpis.AddWeighted(
          {"accuracy", "", "Fraction of the requests that were steered to the slice of their class",
           kUnitInterval, Objective::Maximize},
          m_requests)),
      m_classCount(spec.dataset.GetClassNames().size()),
      m_confusion(m_classCount * m_classCount)
{
}

void SteeringRole::Submit(uint32_t classIndex, FastRandom random)
{
    m_waiting.Push({m_spec.dataset.DrawRow(classIndex, random), classIndex});
}

void SteeringRole::Observe(float* observation)
{
    const size_t width = 1 + m_spec.dataset.GetFeatureCount();
    m_observed = std::min(m_waiting.Size(), m_spec.batch);
    for (uint32_t index = 0; index < m_observed; ++index)
    {
        const Request& request = m_waiting[m_waiting.Begin() + index];
        observation[index * width] =
            static_cast<float>(m_spec.revealsLabels ? request.classIndex : index);
        m_spec.dataset.WriteFeatures(request.row, observation + index * width + 1);
    }
    std::fill(observation + m_observed * width, observation + m_spec.batch * width, -1.0F);
}

void SteeringRole::EndWarmup()
{
    std::fill(m_confusion.begin(), m_confusion.end(), 0.0);
}

void SteeringRole::Summarize(Summary& summary) const
{
    double sum = 0;
    double present = 0;
    for (size_t classIndex = 0; classIndex < m_classCount; ++classIndex)
    {
        double trueOrPredicted = 0;
        for (size_t other = 0; other < m_classCount; ++other)
        {
            trueOrPredicted += m_confusion[classIndex * m_classCount + other] +
                               m_confusion[other * m_classCount + classIndex];
        }
        sum += 2 * m_confusion[classIndex * m_classCount + classIndex] /
               std::max(trueOrPredicted, 1.0);
        present += trueOrPredicted > 0 ? 1 : 0;
    }
    summary.metrics.push_back(
        {{"f1", "", "Macro-averaged F1 score", kUnitInterval, Objective::Maximize}, sum / present});
    summary.arrays["confusion"] = m_confusion;
}

} // namespace slicecosim
