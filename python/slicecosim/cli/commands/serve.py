"""Usage: slicecosim serve scenario=NAME key=value ...

Be the simulation of a stock ns3-gym agent.
"""

import sys

from slicecosim.cli.keys import SCENARIO_KEYS
from slicecosim.config.layers import merge_config_file
from slicecosim.config.resolution import select_scenario_settings
from slicecosim.config.scenario_lookup import describe_spec, find_scenario, get_scenario_value
from slicecosim.ns3gym.server import ServeOptions, serve_scenario


def describe_keys() -> dict[str, str]:
    return SCENARIO_KEYS | ServeOptions.describe_keys()


def execute(overrides: dict[str, str]) -> None:
    merged = {"scenario": "multitier"} | merge_config_file(overrides)
    options, serve_keys = ServeOptions.read(merged), ["scenario", *ServeOptions.list_keys()]
    selected = select_scenario_settings(overrides | {"scenario": merged["scenario"]})
    settings = {key: value for key, value in selected.items() if key not in serve_keys}
    scenario_info = describe_spec(
        find_scenario(merged), get_scenario_value(merged), settings, serve_keys
    )
    print(f"Serving {scenario_info.scenario} to the agent on port {options.port}", file=sys.stderr)
    serve_scenario(scenario_info, options)
