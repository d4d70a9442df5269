#include "scenarios/qos/direct-actions.h"

#include "ran/settings/mobility.h"

namespace slicecosim
{

void RanControl::ApplyTo(Ran& ran) const
{
    const auto sliceCount = static_cast<uint32_t>(ran.GetNetwork().slices.size());
    for (uint32_t cell = 0; cell < ran.GetNetwork().cells.size(); ++cell)
    {
        ran.SetPolicy(cell, policies[policies.size() > 1 ? cell : 0]);
    }
    for (uint32_t index = 0; index < schedulers.size(); ++index)
    {
        ran.SetScheduler(index / sliceCount, index % sliceCount, *schedulers[index]);
    }
    for (uint32_t cell = 0; cell < biasesDb.size(); ++cell)
    {
        ran.SetCellBias(cell, biasesDb[cell]);
    }
    for (uint32_t cell = 0; cell < powersDbm.size(); ++cell)
    {
        ran.SetCellPower(cell, powersDbm[cell]);
    }
    for (uint32_t user = 0; user < userWeights.size(); ++user)
    {
        ran.SetUserWeight(user, userWeights[user]);
    }
}

double ComputeRatioExcess(const NetworkSpec& network, const SlicePolicy& policy, size_t slice)
{
    double excess = 1;
    for (const Direction direction : kDirections)
    {
        double sum = 0;
        for (size_t other = 0; network.slices[slice].carries[direction] && other < policy.size();
             ++other)
        {
            sum += network.slices[other].carries[direction] ? policy[other].min : 0;
        }
        excess = std::max(excess, sum / 100);
    }
    return excess;
}

DirectActions::DirectActions(Settings& settings, NetworkSpec& network, Contract& contract)
    : m_network(network)
{
    const std::vector<std::string> names =
        settings.Choices("controls", "min_ratio",
                         {"dedicated_ratio", "min_ratio", "max_ratio", "priority", "scheduler",
                          "cell_bias_db", "power_dbm", "ue_weight"},
                         "Parts of the Dict action of action=direct");
    if (names.empty())
    {
        ThrowInvalidSetting("controls", "", "at least one control, such as min_ratio");
    }
    for (const auto& [name, type] : GetSchedulerTypes())
    {
        m_schedulerNames.push_back(name);
        m_schedulerTypes.push_back(type);
    }
    const std::map<std::string, RanFeature> features{{"scheduler", RanFeature::Schedulers},
                                                     {"ue_weight", RanFeature::Schedulers},
                                                     {"cell_bias_db", RanFeature::CellBias},
                                                     {"power_dbm", RanFeature::CellPower}};
    std::vector<std::pair<std::string, Space>> parts;
    std::vector<double>& defaults = contract.constants["default_action"];
    for (const std::string& name : names)
    {
        if (features.count(name) > 0)
        {
            RequireFeature(network, features.at(name), "controls=" + name);
        }
        m_offsets[name] = defaults.size();
        parts.emplace_back(name, CreatePart(name, defaults));
        const double equalRatio = 100 / static_cast<double>(network.slices.size() + 1);
        const bool isGuarantee = name == "min_ratio" || name == "dedicated_ratio";
        for (size_t index = m_offsets[name]; index < defaults.size(); ++index)
        {
            contract.constants["action_centres"].push_back(isGuarantee ? equalRatio
                                                                       : defaults[index]);
            contract.constants["action_scales"].push_back(isGuarantee           ? equalRatio / 2
                                                          : name == "max_ratio" ? 25
                                                          : name == "ue_weight" ? 0.5
                                                                                : 3);
        }
    }
    if (Controls("cell_bias_db") || Controls("power_dbm"))
    {
        DeclareHandover(settings, network);
    }
    if (Controls("ue_weight") && network.users.empty())
    {
        throw BadInput("controls=ue_weight: needs at least one user");
    }
    contract.actions = Space::Dict(parts);
    contract.spaceKeys.emplace_back("controls");
}

Space DirectActions::CreatePart(const std::string& name, std::vector<double>& defaults) const
{
    if (name == "ue_weight")
    {
        defaults.insert(defaults.end(), m_network.users.size(), 1);
        return Space::Box({m_network.users.size()}, 0, 1000);
    }
    if (const bool isPower = name == "power_dbm"; isPower || name == "cell_bias_db")
    {
        std::vector<float> low;
        std::vector<float> high;
        for (const CellSpec& cell : m_network.cells)
        {
            high.push_back(isPower ? static_cast<float>(cell.powerDbm) : 30);
            low.push_back(high.back() - 60);
            defaults.push_back(isPower ? high.back() : cell.biasDb);
        }
        return Space::Box(low, high);
    }
    std::vector<std::string> sliceNames;
    std::vector<double> row;
    for (const SliceSpec& slice : m_network.slices)
    {
        sliceNames.push_back(slice.name);
        const auto scheduler = std::find(m_schedulerTypes.begin(), m_schedulerTypes.end(),
                                         slice.scheduler.value_or(m_network.radio.scheduler));
        const std::map<std::string, double> values{
            {"max_ratio", 100},
            {"priority", slice.priority},
            {"scheduler", scheduler - m_schedulerTypes.begin()}};
        row.push_back(values.count(name) > 0 ? values.at(name) : 0);
    }
    for (size_t cell = 0; cell < m_network.cells.size(); ++cell)
    {
        defaults.insert(defaults.end(), row.begin(), row.end());
    }
    const std::vector<uint64_t> shape{m_network.cells.size(), row.size()};
    if (name != "scheduler")
    {
        return Space::Box(shape, 0, name == "priority" ? 254 : 100).WithNames(sliceNames);
    }
    Space space =
        Space::MultiDiscrete(std::vector<uint32_t>(shape[0] * shape[1], m_schedulerNames.size()));
    space.shape = shape;
    return space.WithNames(m_schedulerNames);
}

void DirectActions::Decode(double* action, RanControl& control) const
{
    DecodePolicies(action, control.policies);
    const auto copyPart = [&](const char* name, size_t count, std::vector<double>& values) {
        if (Controls(name))
        {
            values.assign(action + m_offsets.at(name), action + m_offsets.at(name) + count);
        }
    };
    copyPart("cell_bias_db", m_network.cells.size(), control.biasesDb);
    copyPart("power_dbm", m_network.cells.size(), control.powersDbm);
    copyPart("ue_weight", m_network.users.size(), control.userWeights);
    if (Controls("scheduler"))
    {
        const double* choices = action + m_offsets.at("scheduler");
        control.schedulers.resize(m_network.cells.size() * m_network.slices.size());
        for (size_t index = 0; index < control.schedulers.size(); ++index)
        {
            control.schedulers[index] = &m_schedulerTypes[static_cast<size_t>(choices[index])];
        }
    }
}

/// Min is raised to dedicated and capped at max. Mins that then exceed 100% are scaled down.
void DirectActions::DecodePolicies(double* action, std::vector<SlicePolicy>& policies) const
{
    const auto findPart = [&](const char* name) {
        return Controls(name) ? action + m_offsets.at(name) : nullptr;
    };
    double* dedicated = findPart("dedicated_ratio");
    double* min = findPart("min_ratio");
    const double* max = findPart("max_ratio");
    double* priority = findPart("priority");
    const size_t sliceCount = m_network.slices.size();
    SlicePolicy requested(sliceCount);
    policies.resize(m_network.cells.size());
    for (size_t cell = 0; cell < policies.size(); ++cell)
    {
        for (size_t slice = 0, index = cell * sliceCount; slice < sliceCount; ++slice, ++index)
        {
            SliceRatios& ratios = requested[slice];
            ratios.max = max != nullptr ? max[index] : 100;
            ratios.dedicated = dedicated != nullptr ? std::min(dedicated[index], ratios.max) : 0;
            ratios.min = std::clamp(min != nullptr ? min[index] : 0, ratios.dedicated, ratios.max);
            if (priority != nullptr)
            {
                priority[index] = ratios.priority =
                    static_cast<int32_t>(std::lround(priority[index]));
            }
        }
        policies[cell] = requested;
        for (size_t slice = 0, index = cell * sliceCount; slice < sliceCount; ++slice, ++index)
        {
            SliceRatios& ratios = policies[cell][slice];
            ratios.min /= ComputeRatioExcess(m_network, requested, slice);
            ratios.dedicated = std::min(ratios.dedicated, ratios.min);
            if (dedicated != nullptr)
            {
                dedicated[index] = ratios.dedicated;
            }
            if (min != nullptr)
            {
                min[index] = ratios.min;
            }
        }
    }
}

} // namespace slicecosim
