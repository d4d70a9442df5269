#include "bridge/registry.h"

namespace slicecosim
{

std::map<std::string, ScenarioType>& GetScenarioTypes()
{
    static std::map<std::string, ScenarioType> types;
    return types;
}

ConfiguredScenario ConfigureScenario(const std::string& name, Settings& settings)
{
    const auto type = GetScenarioTypes().find(name);
    if (type == GetScenarioTypes().end())
    {
        throw BadInput("scenario=" + name + ": no such scenario");
    }
    return type->second.configure(settings);
}

} // namespace slicecosim
