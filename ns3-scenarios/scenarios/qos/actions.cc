#include "scenarios/qos/actions.h"

#include "ran/backend.h"

namespace slicecosim
{
namespace
{

constexpr double kMaxChoices = 2000;

/// Returns the number of ways to split `parts` among `sliceCount` slices.
double CountSplits(uint32_t parts, size_t sliceCount)
{
    double splitCount = 1;
    for (uint32_t index = 1; index < sliceCount; ++index)
    {
        splitCount = splitCount * (parts + index) / index;
    }
    return splitCount;
}

/// Calls `visit` for each split of `remaining` parts among the slices from `slice` on.
template <typename Visit>
void EnumerateSplits(std::vector<uint32_t>& parts, size_t slice, uint32_t remaining, Visit& visit)
{
    const bool last = slice + 1 == parts.size();
    for (parts[slice] = last ? remaining : 0; parts[slice] <= remaining; ++parts[slice])
    {
        last ? visit() : EnumerateSplits(parts, slice + 1, remaining - parts[slice], visit);
    }
}

} // namespace

PolicyActions::PolicyActions(Settings& settings,
                             NetworkSpec& network,
                             Contract& contract,
                             bool isPerCell)
    : m_network(network),
      m_policyCount(isPerCell ? network.cells.size() : 1),
      m_isolatesSlices(settings.Flag(
          "isolation",
          false,
          "Hard slicing: each slice's guaranteed ratio is also its dedicated and its max ratio"))
{
    DeclareStack(settings, network);
    contract.spaceKeys.emplace_back("action");
    const std::string form =
        settings.Choice("action", "discrete", {"discrete", "continuous", "direct"},
                        "Action space: one of the enumerated PRB splits (discrete), three values "
                        "in [-1, 1] per slice for its dedicated, min and max ratios (continuous), "
                        "or a Dict of controls in physical units (direct)");
    if (form == "direct")
    {
        m_direct.emplace(settings, network, contract);
        return;
    }
    Space& space = contract.actions =
        form == "discrete" ? DeclareSplits(settings, contract)
                           : Space::Box({network.slices.size(), 3}, -1, 1)
                                 .WithNames({"dedicated_ratio", "min_ratio", "max_ratio"});
    if (isPerCell)
    {
        space.kind = form == "discrete" ? Space::Kind::MultiDiscrete : Space::Kind::Box;
        space.shape.insert(space.shape.begin(), m_policyCount);
        space.low.resize(m_policyCount * space.high.size(), space.low.front());
        space.high.resize(space.low.size(), space.high.front());
    }
    // A learner starts with an equal split of half the PRBs, nothing dedicated and little limited.
    const size_t sliceCount = network.slices.size();
    for (size_t row = 0; form == "continuous" && row < m_policyCount * sliceCount; ++row)
    {
        std::vector<double>& centres = contract.constants["action_centres"];
        centres.insert(centres.end(), {-1, 1.0 / static_cast<double>(sliceCount) - 1, 1});
        std::vector<double>& scales = contract.constants["action_scales"];
        scales.insert(scales.end(), {0.1, 0.5, 0.5});
    }
}

Space PolicyActions::DeclareSplits(Settings& settings, Contract& contract)
{
    const size_t sliceCount = m_network.slices.size();
    const std::string ratio =
        settings.Choice("action_sets", "min", {"min", "dedicated", "max"},
                        "TS 28.541 ratio that a discrete action sets for each slice");
    uint32_t parts = settings.Count("action_parts", 10, {1, 100}, "",
                                    "Number of equal parts into which a discrete action splits the "
                                    "PRBs; reduced if it would give over 2000 actions");
    contract.spaceKeys.insert(contract.spaceKeys.end(), {"action_sets", "action_parts"});
    while (CountSplits(parts, sliceCount) > kMaxChoices)
    {
        --parts;
    }
    m_choices.emplace_back(sliceCount);
    std::vector<double>& splits = contract.constants["splits"] = std::vector<double>(sliceCount);
    std::vector<uint32_t> partCounts(sliceCount);
    std::vector<std::string> names{"unsliced"};
    auto add = [&] {
        std::string& name = names.emplace_back();
        SlicePolicy& policy = m_choices.emplace_back();
        for (const uint32_t count : partCounts)
        {
            const double percent = 100.0 * count / parts;
            policy.push_back(ratio == "max"
                                 ? SliceRatios{0, 0, percent}
                                 : SliceRatios{ratio == "min" ? 0 : percent, percent, 100});
            splits.push_back(percent / 100);
            name += (name.empty() ? "" : "/") + FormatNumber(std::round(100 * percent) / 100);
        }
    };
    EnumerateSplits(partCounts, 0, parts, add);
    return Space::Discrete(m_choices.size()).WithNames(names);
}

void PolicyActions::Decode(double* action, RanControl& control) const
{
    m_direct ? m_direct->Decode(action, control) : DecodeRatios(action, control.policies);
    for (size_t cell = 0; m_isolatesSlices && cell < control.policies.size(); ++cell)
    {
        for (SliceRatios& ratios : control.policies[cell])
        {
            ratios.dedicated = ratios.max = ratios.min;
        }
    }
    if (m_isOcudu)
    {
        ApplyOcuduLimits(control.policies);
    }
}

void PolicyActions::DeclareStack(Settings& settings, NetworkSpec& network)
{
    m_isOcudu = settings.Choice("stack", "standard", {"standard", "ocudu"},
                                "Meaning of the ratios: as in TS 28.541 (standard), or with "
                                "OCUDU's differences (ocudu): "
                                "integer ratios, PRBs rounded down, no dedicated PRBs at run time, "
                                "and spare PRBs by priority and round robin") == "ocudu";
    if (m_isOcudu && network.radio.sliceScheduling != SliceScheduling::Ratios)
    {
        throw BadInput("stack=ocudu: has neither slice_scheduler=nvs nor slice_scheduler=edf");
    }
    if (m_isOcudu && network.GetBackend().CarriesPackets())
    {
        RequireFeature(network, RanFeature::SliceScheduling, "stack=ocudu");
        network.radio.sliceScheduling = SliceScheduling::RoundRobin;
    }
}

/// The integer ratios are those of `slicecosim.testbed`: one set for both directions.
void PolicyActions::ApplyOcuduLimits(std::vector<SlicePolicy>& policies) const
{
    policies.resize(m_network.cells.size(), SlicePolicy(policies.front()));
    for (uint32_t cell = 0; cell < policies.size(); ++cell)
    {
        const double prbCount = m_network.GetPrbCount(cell);
        const auto roundDown = [&](double ratio, double minimum) {
            return 100 * std::floor(std::max(std::floor(ratio + 1e-3), minimum) * prbCount / 100) /
                   prbCount;
        };
        double minSum = 0;
        for (const SliceRatios& ratios : policies[cell])
        {
            minSum += ratios.min;
        }
        for (SliceRatios& ratios : policies[cell])
        {
            ratios = {0, roundDown(ratios.min / std::max(1.0, minSum / 100), 0),
                      roundDown(ratios.max, 1), ratios.priority};
        }
    }
}

void PolicyActions::DecodeRatios(const double* action, std::vector<SlicePolicy>& policies) const
{
    policies.resize(m_policyCount);
    for (size_t index = 0; index < m_policyCount; ++index)
    {
        if (m_choices.empty())
        {
            policies[index] = DecodeContinuous(action + index * 3 * m_network.slices.size());
        }
        else
        {
            policies[index] = m_choices[static_cast<size_t>(action[index])];
        }
    }
}

/// Maps [-1, 1] linearly: dedicated to [0, min]; min to [0, 100]; max to [min, 100].
SlicePolicy PolicyActions::DecodeContinuous(const double* action) const
{
    const auto getFraction = [&](size_t slice, size_t ratio) {
        return (action[3 * slice + ratio] + 1) / 2;
    };
    SlicePolicy requested(m_network.slices.size());
    for (size_t slice = 0; slice < requested.size(); ++slice)
    {
        requested[slice].min = 100 * getFraction(slice, 1);
    }
    SlicePolicy policy;
    for (size_t slice = 0; slice < m_network.slices.size(); ++slice)
    {
        const double min = requested[slice].min / ComputeRatioExcess(m_network, requested, slice);
        policy.push_back(
            {min * getFraction(slice, 0), min, 100 - (100 - min) * (1 - getFraction(slice, 2))});
    }
    return policy;
}

} // namespace slicecosim
