#include "scenarios/crossslice/tenant-loads.h"

#include <algorithm>

namespace slicecosim
{
namespace
{

constexpr double kMaxLoad = 100; // times the capacity

} // namespace

TenantLoads::TenantLoads(Settings& settings,
                         const std::vector<std::string>& names,
                         std::vector<double> guarantees,
                         double capacityBps)
    : m_guarantees(std::move(guarantees))
{
    const std::string kind = settings.Choice(
        "load.case", "complementary", {"complementary", "overload", "varied"},
        "Generated daily load: tenants peak at different times (complementary), together exceed "
        "the capacity (overload), or have random profiles (varied)");
    m_generate = kind == "varied"     ? GenerateVariedDay
                 : kind == "overload" ? GenerateOverloadedDay
                                      : GenerateComplementaryDay;
    m_scale = settings.Number("load.scale", 1, {0, 10}, "", "Multiplier of every tenant's load");
    m_spread = settings.Number(
        "load.spread", 0, {0, 0.95}, "",
        "Amplitude of a cell's daily load variation, relative to the mean over the cells");
    const std::string unit = settings.Choice(
        "load.unit", "shape", {"shape", "share", "mbps"},
        "Unit of a load trace: scaled so that its 95th percentile is the tenant's guarantee "
        "(shape), a fraction of the total capacity (share), or Mb/s (mbps)");
    for (size_t tenant = 0; tenant < names.size(); ++tenant)
    {
        const std::string key = "load." + names[tenant];
        const InputTable* trace =
            settings.File(key, unit == "shape" ? "load_shape" : "load", "FILE or FILE:COLUMN",
                          "Load trace of the tenant; replaces its generated load");
        m_traces.push_back(trace != nullptr ? std::optional(*trace) : std::nullopt);
        m_traceScales.push_back(unit == "shape"  ? m_guarantees[tenant]
                                : unit == "mbps" ? 1e6 / capacityBps
                                                 : 1);
        if (trace == nullptr)
        {
            continue;
        }
        const auto [minimum, maximum] =
            std::minmax_element(trace->values.begin(), trace->values.end());
        if (trace->columnCount != kMinutesPerDay || !(*minimum >= 0))
        {
            throw std::invalid_argument("the table of " + key + " is malformed");
        }
        if (const double peak = *maximum * m_traceScales.back();
            peak > (unit == "shape" ? 100 * kMaxLoad : kMaxLoad / 10))
        {
            throw BadInput(key + ": reaches " + FormatNumber(std::round(peak)) +
                           " times the network's capacity; is load.unit=" + unit + " right?");
        }
    }
}

DayModel TenantLoads::CreateDayModel(uint32_t tenant, uint32_t day, const FastRandom& random) const
{
    const auto tenantCount = static_cast<uint32_t>(m_guarantees.size());
    DayModel load;
    if (const auto& trace = m_traces[tenant])
    {
        const size_t first =
            random.Fork(tenantCount).UniformInteger(static_cast<uint32_t>(trace->GetRowCount()));
        for (uint32_t minute = 0; minute < kMinutesPerDay; ++minute)
        {
            load.shape[minute] = static_cast<float>(
                trace->At((first + day) % trace->GetRowCount(), minute) * m_traceScales[tenant]);
        }
    }
    else
    {
        load =
            m_generate({m_guarantees[tenant], tenant, tenantCount}, random.Fork(tenant).Fork(day));
    }
    for (float& value : load.shape)
    {
        value *= static_cast<float>(m_scale);
    }
    load.maxLoad = kMaxLoad;
    return load;
}

double TenantLoads::GetCellFactor(uint32_t minute, double phase) const
{
    return m_spread > 0
               ? 1 + m_spread * std::sin(2 * M_PI * (1.0 * minute / kMinutesPerDay + phase))
               : 1;
}

} // namespace slicecosim
