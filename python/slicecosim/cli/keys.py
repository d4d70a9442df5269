"""Help for the keys that several commands share."""

from slicecosim.simulator.location import LOCATION_KEYS

SCENARIO_KEYS = {
    "scenario": "Name or plugin directory; `slicecosim show scenario=NAME` lists its further keys",
    "config": "YAML file of keys, which the command line overrides",
    **LOCATION_KEYS,
}
CONFIRMATION_KEYS = dict.fromkeys(
    ("scenario", "plugin", "command", "endpoint"),
    "Required if the run names code with this key; the same value confirms that you trust it",
)


def describe_run_keys() -> dict[str, str]:
    from slicecosim.config.run_options import RunOptions

    keys = SCENARIO_KEYS | RunOptions.describe_keys()
    # A scenario may have other defaults.
    keys |= {
        key: RunOptions.model_fields[key].description or ""
        for key in ("episodes", "train_fidelity")
    }
    return keys | {
        "NAME.KEY": "Setting of the agent NAME alone",
        "agent.KEY": "Argument of every user's agent and sb3 algorithm",
        "train.KEY": "Value of a scenario's key during training",
    }
