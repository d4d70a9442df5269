#include "ran/backend.h"

namespace slicecosim
{

std::map<std::string, BackendType>& GetBackendTypes()
{
    static std::map<std::string, BackendType> types;
    return types;
}

const RanBackend& NetworkSpec::GetBackend() const
{
    if (backend)
    {
        return *backend;
    }
    static std::map<std::string, std::shared_ptr<const RanBackend>> defaults;
    Settings settings;
    return *defaults.try_emplace(fidelity, GetBackendTypes().at(fidelity).configure(settings))
                .first->second;
}

void DeclareBackend(Settings& settings, NetworkSpec& network)
{
    std::vector<std::string> names;
    std::string help = "RAN back end";
    for (const auto& [name, type] : GetBackendTypes())
    {
        help += (names.empty() ? ". " : "; ") + name + ": " + type.help;
        names.push_back(name);
    }
    network.fidelity = settings.Choice("fidelity", network.fidelity, names, help);
    for (const auto& [name, type] : GetBackendTypes())
    {
        if (auto backend = type.configure(settings); name == network.fidelity)
        {
            network.backend = std::move(backend);
        }
    }
}

void RequireFeature(const NetworkSpec& network, RanFeature feature, const std::string& setting)
{
    if (!network.GetBackend().Supports(network, feature))
    {
        const bool isFixedFlow = network.fidelity == "flow" && !network.flowUsesLayout;
        throw BadInput(setting + ": is not supported at fidelity=" + network.fidelity +
                       (isFixedFlow ? " with a fixed flow.efficiency" : ""));
    }
}

void CheckLimit(size_t count, size_t limit, const std::string& description)
{
    if (count > limit)
    {
        throw BadInput("these settings give " + std::to_string(count) + " " + description +
                       ", and the limit is " + std::to_string(limit));
    }
}

} // namespace slicecosim
