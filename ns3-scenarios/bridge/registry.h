#pragma once

#include "bridge/scenario.h"

#include <functional>
#include <memory>

namespace slicecosim
{

/// A scenario whose settings have been read.
struct ConfiguredScenario
{
    std::shared_ptr<const Contract> contract;
    std::function<std::unique_ptr<Scenario>(RandomStreams&)> makeReplica;
};

struct ScenarioType
{
    std::string help;
    std::function<ConfiguredScenario(Settings&)> configure;
};

std::map<std::string, ScenarioType>& GetScenarioTypes();

/// Reads `settings` for the scenario `name`.
/// \throws BadInput if the name is unknown or a value is invalid.
ConfiguredScenario ConfigureScenario(const std::string& name, Settings& settings);

/// A static instance makes `Type` available as `scenario=NAME`. `Type::Config` is a Contract made
/// from Settings, and `Type` is a Scenario made from that Config and RandomStreams.
template <typename Type>
struct Registration
{
    Registration(const char* name, const char* help)
    {
        GetScenarioTypes()[name] = {help, [](Settings& settings) -> ConfiguredScenario {
                                        auto config =
                                            std::make_shared<typename Type::Config>(settings);
                                        return {config, [config](RandomStreams& streams) {
                                                    return std::make_unique<Type>(*config, streams);
                                                }};
                                    }};
    }
};

} // namespace slicecosim
