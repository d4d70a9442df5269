#pragma once

#include "core/range.h"

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace slicecosim
{

/// The direction in which a metric ranks agents when it is the `primary_metric`.
enum class Objective
{
    None,
    Minimize,
    Maximize
};

/// The declaration of a KPI or metric.
struct Quantity
{
    std::string name;
    std::string unit;
    std::string help;
    Range range = kUnbounded; ///< confidence intervals are clipped to it
    Objective objective = Objective::None;

    /// Returns the quantity named `NAME.SUFFIX`, such as `queue_length.urllc`; `NAME` if `suffix`
    /// is empty.
    Quantity WithSuffix(const std::string& suffix) const
    {
        return {suffix.empty() ? name : name + "." + suffix, unit, help, range, objective};
    }
};

/// The results of one replica's episode, other than the means of its KPIs.
struct Summary
{
    struct Metric
    {
        Quantity quantity;
        double value; ///< NaN if the episode has too few samples
    };

    std::vector<Metric> metrics;
    std::map<std::string, std::vector<double>> arrays;
    std::vector<std::string> sliceNames; ///< filled in by RanKpis
};

/// A handle returned by Kpis::Add.
struct Kpi
{
    uint32_t index = 0;
};

class KpiCollector;

/// The values that a scenario reports at every step. Each appears in `info` and in the run's step
/// table, and its mean after the warm-up is a metric of the same name.
class Kpis
{
  public:
    struct Declaration
    {
        Quantity quantity;
        std::string weight;
    };

    /// Declares a KPI and returns its handle. Call it only while the scenario is constructed.
    Kpi Add(Quantity quantity);
    /// Declares a KPI that is a mean over `weight` samples, such as a delay over packets. Its
    /// metric is the weighted mean.
    Kpi AddWeighted(Quantity quantity, Kpi weight);

    /// Adds `amount` to this step's value of `kpi`, which starts at zero.
    void Record(Kpi kpi, double amount)
    {
        m_values[kpi.index] += static_cast<float>(amount);
    }

    /// Returns the sum of `kpi` over the steps since the warm-up.
    double GetTotal(Kpi kpi) const;

    /// Writes this step's values to `row`, adds them to the totals and clears them.
    void EndStep(float* row);
    /// Clears the totals, and those of every KpiCollector.
    void EndWarmup();
    /// Adds every KpiCollector's metrics.
    void Summarize(Summary& summary) const;
    /// Returns each KPI's mean since the warm-up; NaN for a weighted KPI without samples.
    std::vector<double> ComputeMeans() const;

    size_t GetCount() const;
    /// Returns the names and help texts of the KPIs that `construct` adds. Replicas do not store
    /// them, because the strings would fragment their working data on the heap.
    static std::vector<Declaration> CollectDeclarations(const std::function<void()>& construct);

  private:
    friend class KpiCollector;

    std::vector<float> m_values;
    std::vector<double> m_totals;
    std::vector<std::pair<Kpi, Kpi>> m_weighted;
    uint64_t m_steps = 0;
    std::vector<KpiCollector*> m_collectors;
};

/// A component of a scenario with KPIs or metrics. It is notified of the end of the warm-up and of
/// the episode through `kpis`.
class KpiCollector
{
  public:
    explicit KpiCollector(Kpis& kpis);
    virtual ~KpiCollector() = default;
    KpiCollector(const KpiCollector&) = delete;
    KpiCollector& operator=(const KpiCollector&) = delete;

  protected:
    Kpis& m_kpis;

  private:
    friend class Kpis;

    virtual void EndWarmup()
    {
    }

    virtual void Summarize(Summary& summary) const = 0;
};

} // namespace slicecosim
