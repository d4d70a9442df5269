"""Usage: slicecosim list key=value ...

List the scenarios with their presets and agents.
"""

from collections.abc import Mapping

from slicecosim.errors import reject_unknown_keys
from slicecosim.registry import get_general_agents, get_scenario, list_registered_scenarios
from slicecosim.simulator.describe import list_scenarios
from slicecosim.simulator.location import LOCATION_KEYS, SimulatorLocation
from slicecosim.simulator.session import prestart_simulator
from slicecosim.specs import AgentFactory


def describe_keys() -> dict[str, str]:
    return LOCATION_KEYS


@prestart_simulator()
def execute(overrides: dict[str, str]) -> None:
    reject_unknown_keys(overrides, LOCATION_KEYS)
    plugins = [overrides["plugin"]] if "plugin" in overrides else []
    registered = {name: get_scenario(name, plugins) for name in list_registered_scenarios(plugins)}
    simulated = list_scenarios(SimulatorLocation.from_settings(overrides), with_presets=True)
    for name in dict.fromkeys([*simulated, *registered]):
        entry = simulated.get(name)
        print(f"{name}: {(entry or registered[name]).help}")
        for preset in entry.presets if entry else ():
            print(f"  preset={preset.name:<13} {preset.help}")
        _print_agents(get_scenario(name, plugins).agents)
    print("Any scenario whose spaces they support:")
    _print_agents(get_general_agents(plugins))
    print("Your code: agent=FILE.py:NAME, agent=MODULE:NAME, agent=sb3:PPO, scenario=DIR")


def _print_agents(agents: Mapping[str, AgentFactory]) -> None:
    for name, agent in agents.items():
        print(f"  agent={name:<14} {agent.help}")
