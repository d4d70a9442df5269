"""What a scenario's description contains, and what describing it costs."""

import logging
import math

import pytest

from slicecosim.settings import Source
from slicecosim.simulator.describe import describe_scenario
from slicecosim.simulator.session import share_simulator


def test_settings_record_their_source():
    scenario_info = describe_scenario("multitier", {"preset": "congested", "steps": 7})
    defaults = describe_scenario("multitier", {}).values
    assert scenario_info.overrides == {"preset": "congested", "steps": "7"}
    assert scenario_info.settings["steps"].source == Source.OVERRIDE
    assert scenario_info.settings["fidelity"].source == Source.DEFAULT
    assert {
        setting.source
        for key, setting in scenario_info.settings.items()
        if setting.value != defaults[key] and key not in scenario_info.overrides
    } == {Source.PRESET}


def test_parts_of_joint_add_up_to_its_flat_spaces():
    scenario_info = describe_scenario("joint", {})
    assert list(scenario_info.parts) == ["admission", "slicing", "steering"]
    for name in ("observation_space", "action_space"):
        sizes = [math.prod(getattr(part, name).shape) for part in scenario_info.parts.values()]
        assert (sum(sizes),) == getattr(scenario_info, name).shape


def test_seeding_a_space_does_not_seed_the_next_copy():
    scenario_info = describe_scenario("qos", {"action": "continuous"})
    first, second = scenario_info.action_space, scenario_info.action_space
    first.seed(1)
    second.seed(1)
    assert first.sample().tolist() == second.sample().tolist()


@pytest.fixture
def requests_file(tmp_path):
    rows = (f"{row},{'ab'[row % 2]},{'xyz'[row % 3]}" for row in range(300))
    (path := tmp_path / "requests.csv").write_text("\n".join(["rate,first,second", *rows]))
    return path


def test_file_is_read_again_only_if_the_readers_inputs_change(requests_file, caplog):
    def count_reads():
        return sum("requests.csv" in message for message in caplog.messages)

    caplog.set_level(logging.DEBUG, "slicecosim.simulator.dataset_cache")
    settings = {"data": requests_file, "label": "first"}
    with share_simulator():
        scenario_info = describe_scenario("steering", settings)
        describe_scenario("steering", settings | {"steps": 5})
    variant = scenario_info.with_settings({"steps": 9})
    assert variant is scenario_info.with_settings({"steps": 9})
    assert (variant.steps, variant.class_names, count_reads()) == (9, ("a", "b"), 1)
    relabelled = variant.with_settings({"label": "second"})
    assert (relabelled.class_names, count_reads()) == (("x", "y", "z"), 2)
