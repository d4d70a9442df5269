#include "core/kpis.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace slicecosim
{
namespace
{

std::optional<std::vector<Kpis::Declaration>> s_declarations;

} // namespace

Kpi Kpis::Add(Quantity quantity)
{
    if (s_declarations)
    {
        s_declarations->push_back({std::move(quantity), ""});
    }
    m_values.push_back(0);
    m_totals.push_back(0);
    return {static_cast<uint32_t>(m_values.size() - 1)};
}

Kpi Kpis::AddWeighted(Quantity quantity, Kpi weight)
{
    const Kpi kpi = Add(std::move(quantity));
    if (s_declarations)
    {
        s_declarations->back().weight = s_declarations->at(weight.index).quantity.name;
    }
    m_weighted.emplace_back(kpi, weight);
    return kpi;
}

double Kpis::GetTotal(Kpi kpi) const
{
    return m_totals[kpi.index];
}

void Kpis::EndStep(float* row)
{
    std::copy(m_values.begin(), m_values.end(), row);
    for (const auto& [kpi, weight] : m_weighted)
    {
        m_values[kpi.index] *= m_values[weight.index];
    }
    for (size_t index = 0; index < m_values.size(); ++index)
    {
        m_totals[index] += m_values[index];
    }
    std::fill(m_values.begin(), m_values.end(), 0.0F);
    ++m_steps;
}

void Kpis::EndWarmup()
{
    std::fill(m_totals.begin(), m_totals.end(), 0.0);
    m_steps = 0;
    for (KpiCollector* collector : m_collectors)
    {
        collector->EndWarmup();
    }
}

void Kpis::Summarize(Summary& summary) const
{
    for (const KpiCollector* collector : m_collectors)
    {
        collector->Summarize(summary);
    }
}

std::vector<double> Kpis::ComputeMeans() const
{
    std::vector<double> means = m_totals;
    for (double& mean : means)
    {
        mean /= static_cast<double>(m_steps);
    }
    for (const auto& [kpi, weight] : m_weighted)
    {
        means[kpi.index] = GetTotal(kpi) / GetTotal(weight);
    }
    return means;
}

size_t Kpis::GetCount() const
{
    return m_values.size();
}

std::vector<Kpis::Declaration> Kpis::CollectDeclarations(const std::function<void()>& construct)
{
    std::vector<Declaration>& collected = s_declarations.emplace();
    construct();
    std::vector<Declaration> declarations = std::move(collected);
    s_declarations.reset();
    return declarations;
}

KpiCollector::KpiCollector(Kpis& kpis) : m_kpis(kpis)
{
    kpis.m_collectors.push_back(this);
}

} // namespace slicecosim
