import inspect
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import slicecosim

FIDELITIES = ["flow", "packet"]


@pytest.mark.parametrize("fidelity", FIDELITIES)
@pytest.mark.parametrize("preset", ["default", "paper", "congested"])
def test_gymnasium_checker_passes_without_warnings(make, fidelity, preset):
    check_env(make("multitier", fidelity=fidelity, preset=preset))


def test_registered_ids_make_single_and_native_vector_environments():
    env = gymnasium.make("slicecosim:slicecosim/Multitier-v0", fidelity="flow")
    envs = gymnasium.make_vec("slicecosim/Multitier-v0", num_envs=3, fidelity="flow")
    assert env.reset(seed=6)[0].tobytes() == envs.reset(seed=4)[0][2].tobytes()
    env.close()
    envs.close()


@pytest.mark.parametrize(
    ("name", "parameter"), [("load", "directory"), ("make_parallel", "scenario")]
)
def test_signatures_are_readable_despite_lazy_type_imports(name, parameter):
    assert parameter in inspect.signature(getattr(slicecosim, name)).parameters


def test_making_an_environment_imports_neither_torch_nor_matplotlib():
    code = (
        "import sys, slicecosim; slicecosim.make('multitier').reset();"
        "sys.exit('torch' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_time_limit_truncates_and_a_further_step_raises_until_reset(make):
    env = make("multitier", fidelity="flow", steps=2)
    with pytest.raises(slicecosim.StateError, match="no episode has started"):
        env.step(0)
    for _ in range(2):
        env.reset(seed=1)
        assert env.step(0)[2:4] == (False, False)
        assert env.step(0)[2:4] == (False, True)
        with pytest.raises(slicecosim.StateError, match="has ended"):
            env.step(0)


def test_masked_action_is_applied_as_waiting(make):
    env = make("multitier", fidelity="flow")
    _, info = env.reset(seed=1)
    info = env.step(np.argmin(info["action_mask"]))[-1]
    assert (info["action"], info["admitted"], info["time"]) == (6, 0, 0.01)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (np.nan, "NaN"),
        ([1, 2], r"shape \(2,\), but must have \(\)"),
        (7, "7 is not an integer from 0 to 6"),
        (-1, "-1 is not"),
        (1.5, "1.5 is not"),
        ("admit", "must be a number"),
        (None, "must be a number"),
    ],
)
def test_invalid_action_names_its_cause_and_the_episode_continues(make, action, cause):
    env = make("multitier", fidelity="flow")
    env.reset(seed=1)
    with pytest.raises(slicecosim.ActionError, match=cause):
        env.step(action)
    assert env.step(6)[-1]["time"] == 0.01


def test_vector_env_rejects_one_action_for_many_replicas(make):
    envs = make("multitier", num_envs=3, fidelity="flow")
    envs.reset(seed=1)
    with pytest.raises(slicecosim.ActionError, match=r"must have \(3,\)"):
        envs.step(0)


def test_exception_in_meanwhile_propagates_and_reset_recovers(make):
    envs = make("multitier", num_envs=2, fidelity="flow")
    envs.reset(seed=1)
    with pytest.raises(ZeroDivisionError):
        envs.step([6, 6], meanwhile=lambda: 1 / 0)
    with pytest.raises(slicecosim.StateError, match="interrupted"):
        envs.step([6, 6])
    envs.reset(seed=1)
    assert envs.step([6, 6], meanwhile=lambda: None)[-1]["time"].tolist() == [0.01, 0.01]


def test_nan_from_a_reward_function_is_an_error(make):
    env = make("multitier", fidelity="flow", reward_function=lambda info: np.nan)
    env.reset(seed=1)
    with pytest.raises(slicecosim.InputError, match="reward_function: returned NaN"):
        env.step(6)
    envs = make("multitier", num_envs=2, fidelity="flow", reward_function=lambda info: [0, np.nan])
    envs.reset(seed=1)
    with pytest.raises(slicecosim.InputError, match="reward_function: returned NaN for replica 1"):
        envs.step([6, 6])


def test_vector_starts_the_next_episode_in_the_step_after_the_last(make):
    envs = make("multitier", num_envs=2, fidelity="flow", steps=1)
    envs.reset(seed=1)
    assert envs.step(np.zeros(2, int))[3].all()
    _, rewards, _, truncated, info = envs.step(np.zeros(2, int))
    assert not truncated.any()
    assert not rewards.any()
    assert not info["time"].any()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"overboking": 2}, "unknown key 'overboking'; did you mean 'overbooking'"),
        ({"overbooking": 0.5}, "overbooking=0.5: must be a number from 1 to 10"),
        ({"steps": 2.5}, "steps=2.5: must be an integer"),
        ({"iot": {"price": "nan"}}, "iot.price=nan"),
        ({"fidelity": "fast"}, "fidelity=fast: must be one of flow, lte, packet"),
        ({"macro.bandwidth_mhz": 17}, "macro.bandwidth_mhz=17: must be one of 5, 10"),
        ({"num_envs": 10**9}, "num_envs=1000000000: must be"),
    ],
)
def test_invalid_setting_names_the_key_and_the_cause(make, settings, cause):
    with pytest.raises(slicecosim.InputError, match=cause):
        make("multitier", **settings)


@pytest.mark.usefixtures("test_simulator")
class TestCppOnlyScenario:
    def test_per_element_bounds_are_transmitted_and_clip_actions(self, make):
        env = make("probe")
        assert env.action_space == gymnasium.spaces.Box(np.float32([-1, 0]), np.float32([1, 5]))
        env.reset()
        assert env.step([-3, 2.5])[0].tolist() == [-1, 2.5]

    def test_million_element_observation_is_transmitted(self, make):
        observation, _ = make("probe", elements=10**6).reset()
        assert np.array_equal(observation, np.arange(10**6))

    def test_scenario_terminates_the_episode(self, make):
        env = make("probe", end_at=1)
        env.reset()
        assert env.step([0, 0])[2:4] == (True, False)
