#include "bridge/description.h"

#include "bridge/tensor.h"

namespace slicecosim
{
namespace
{

void Write(const Setting& setting, wire::Setting& message)
{
    message.set_name(setting.name);
    message.set_unit(setting.unit);
    message.set_help(setting.help);
    message.set_allowed(setting.allowed);
    // Setting::Source has the order of wire::Setting::Source.
    message.set_source(static_cast<wire::Setting::Source>(setting.source));
    if (const auto* number = std::get_if<double>(&setting.value))
    {
        message.set_number(*number);
    }
    else if (const auto* count = std::get_if<int64_t>(&setting.value))
    {
        message.set_count(*count);
    }
    else if (const auto* flag = std::get_if<bool>(&setting.value))
    {
        message.set_flag(*flag);
    }
    else
    {
        message.set_text(std::get<std::string>(setting.value));
    }
}

void Write(const Space& space, wire::Space& message)
{
    // Space::Kind has the order of wire::Space::Kind.
    message.set_kind(static_cast<wire::Space::Kind>(space.kind));
    message.set_key(space.key);
    message.mutable_names()->Add(space.names.begin(), space.names.end());
    for (const Space& part : space.parts)
    {
        Write(part, *message.add_parts());
    }
    FillTensor(*message.mutable_low(), space.shape, space.low);
    FillTensor(*message.mutable_high(), space.shape, space.high);
}

void Write(const Quantity& quantity, const std::string& weight, wire::Quantity& message)
{
    message.set_name(quantity.name);
    message.set_unit(quantity.unit);
    message.set_help(quantity.help);
    message.set_weight(weight);
    message.set_low(quantity.range.low);
    message.set_high(quantity.range.high);
    message.set_objective(quantity.objective == Objective::Minimize   ? wire::Quantity::MINIMIZE
                          : quantity.objective == Objective::Maximize ? wire::Quantity::MAXIMIZE
                                                                      : wire::Quantity::NONE);
}

void Write(const std::string& name, const std::string& help, wire::Topic& message)
{
    message.set_name(name);
    message.set_help(help);
}

} // namespace

wire::Catalog ListScenarios(bool withPresets)
{
    wire::Catalog catalog;
    for (const auto& [name, type] : GetScenarioTypes())
    {
        wire::Catalog::Scenario& scenario = *catalog.add_scenarios();
        scenario.set_name(name);
        scenario.set_help(type.help);
        Settings settings;
        if (withPresets)
        {
            type.configure(settings);
        }
        for (const Preset& preset : settings.GetPresets())
        {
            Write(preset.name, preset.help, *scenario.add_presets());
        }
    }
    return catalog;
}

wire::Description DescribeScenario(const ConfiguredScenario& scenario, const Settings& settings)
{
    wire::Description description;
    for (const Setting& setting : settings.GetDeclarations())
    {
        Write(setting, *description.add_settings());
    }
    for (const std::string& key : settings.FindUnknownKeys())
    {
        description.add_unknown_keys(key);
    }
    if (description.unknown_keys_size() > 0)
    {
        return description;
    }
    const Contract& contract = *scenario.contract;
    description.mutable_class_names()->Add(contract.classNames.begin(), contract.classNames.end());
    Write(contract.observations, *description.mutable_observation_space());
    Write(contract.actions, *description.mutable_action_space());
    description.set_max_replicas(contract.maxReplicas);
    description.set_steps(contract.steps);
    description.set_warmup_steps(contract.warmupSteps);
    description.set_masked(contract.masked);
    description.mutable_space_keys()->Add(contract.spaceKeys.begin(), contract.spaceKeys.end());
    for (const auto& [name, values] : contract.constants)
    {
        FillTensor((*description.mutable_constants()) [name], { values.size() }, values);
    }

    for (const auto& [quantity, shape] : contract.measurements)
    {
        wire::Measurement& message = *description.add_measurements();
        Write(quantity, "", *message.mutable_quantity());
        message.mutable_shape()->Add(shape.begin(), shape.end());
    }

    RandomStreams streams(0, /*isDryRun=*/true);
    std::unique_ptr<Scenario> replica;
    for (const Kpis::Declaration& kpi :
         Kpis::CollectDeclarations([&] { replica = scenario.makeReplica(streams); }))
    {
        Write(kpi.quantity, kpi.weight, *description.add_kpis());
    }
    *description.mutable_metrics() = description.kpis();
    const Summary summary = replica->GetSummary();
    description.mutable_slice_names()->Add(summary.sliceNames.begin(), summary.sliceNames.end());
    for (const Summary::Metric& metric : summary.metrics)
    {
        Write(metric.quantity, "", *description.add_metrics());
    }
    return description;
}

} // namespace slicecosim
