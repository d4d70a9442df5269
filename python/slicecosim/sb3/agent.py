"""`agent=sb3:ALGORITHM`."""

import copy
import inspect
import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import sb3_contrib
import stable_baselines3
from stable_baselines3.common.logger import HumanOutputFormat, KVWriter, Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from slicecosim.agents.batches import count_rows
from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.exported import ExportedPolicy
from slicecosim.agents.protocol import Info, Task, Training
from slicecosim.agents.threads import use_single_thread
from slicecosim.agents.weights import get_weights, load_weights
from slicecosim.envs.spaces import Space, get_action_masks
from slicecosim.errors import InputError, create_unknown_name_error
from slicecosim.sb3.actions import ActionConverter
from slicecosim.sb3.adapter import Sb3VecEnv
from slicecosim.sb3.export import export_sb3_policy
from slicecosim.settings import select_prefix

_ALGORITHMS = {
    name: getattr(stable_baselines3, name) for name in ("A2C", "DDPG", "DQN", "PPO", "SAC", "TD3")
} | {name: getattr(sb3_contrib, name) for name in ("MaskablePPO", "QRDQN", "TQC", "TRPO")}
# Arguments can come from an untrusted run directory, and this one is an output path.
_FORBIDDEN_ARGUMENT = "tensorboard_log"


class Sb3Agent:
    """The checkpoint holds only the policy's weights, since SB3's format is a pickle."""

    def __init__(self, name: str, task: Task) -> None:
        names = {key.lower(): key for key in _ALGORITHMS}
        if name.lower() not in names:
            raise InputError(
                f"agent=sb3:{name}: {create_unknown_name_error('algorithm', name, names)}"
            )
        self._name, self._task = names[name.lower()], task
        self._converter = ActionConverter(task.action_space)
        self._build_model(select_prefix("agent.", task.settings))

    def act(self, observations: Any, info: Info) -> Any:
        kwargs = {}
        if self._name == "MaskablePPO":
            row_count = count_rows(observations)
            kwargs["action_masks"] = get_action_masks(info, self._converter.sb3_space, (row_count,))
        with use_single_thread():
            actions, _ = self._model.predict(observations, deterministic=True, **kwargs)
        return self._converter.convert_actions(np.asarray(actions))

    def learn(self, training: Training) -> None:
        steps = self._task.settings["sb3.train_steps"]
        envs: Any = training.envs(self._task.settings["sb3.replicas"], steps)
        self._build_model(self.arguments)
        self._model.set_env(Sb3VecEnv(envs))  # after SB3's seeding, to keep the run's seeds
        outputs: list[KVWriter] = [HumanOutputFormat(sys.stdout)] if self._model.verbose else []
        self._model.set_logger(Logger(None, outputs))  # the default one leaves a directory in /tmp
        with use_single_thread():
            self._model.learn(steps)

    def get_hyperparameters(self) -> dict[str, Any]:
        """Return the arguments, and the algorithm's scalar defaults as the model holds them."""
        parameters = inspect.signature(_ALGORITHMS[self._name]).parameters
        attributes = {
            name: getattr(self._model, name, None) for name in parameters if name[0] != "_"
        }
        defaults = {name: parameters[name].default for name in attributes}
        scalars = {
            name: value
            for values in (defaults, attributes)  # the model turns some numbers into schedules
            for name, value in values.items()
            if isinstance(value, int | float | str)
        }
        return scalars | self.arguments | select_prefix("sb3.", self._task.settings)

    def save(self, directory: Path) -> None:
        save_checkpoint(directory, self._task, get_weights(self._model.policy), self.arguments)

    def load(self, directory: Path) -> None:
        weights, arguments = load_checkpoint(directory, self._task)
        self._build_model(arguments)
        load_weights(self._model.policy, weights, directory)

    def export_policy(self) -> ExportedPolicy:
        return export_sb3_policy(self._model.policy, self._converter)

    def _build_model(self, arguments: dict[str, Any]) -> None:
        if _FORBIDDEN_ARGUMENT in arguments:
            raise InputError(f"agent.{_FORBIDDEN_ARGUMENT}: use tensorboard=true")
        self.arguments, task = arguments, self._task
        nested_arguments = _nest_arguments(copy.deepcopy(arguments))  # SB3 edits `policy_kwargs`
        try:
            # Acting and loading need only the spaces, not a simulator.
            env = _SpacesOnlyEnv(task.observation_space, self._converter.sb3_space)
            envs = DummyVecEnv([lambda: copy.copy(env)] * task.settings["sb3.replicas"])
            is_dict = isinstance(task.observation_space, gymnasium.spaces.Dict)
            policy = "MultiInputPolicy" if is_dict else "MlpPolicy"
            defaults = {"seed": task.seed % 2**31, "device": "cpu"}
            with use_single_thread():
                self._model = _ALGORITHMS[self._name](policy, envs, **defaults | nested_arguments)
        except (AssertionError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"agent=sb3:{self._name}: {error}") from None


def _nest_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """A config file gives `policy_kwargs: {net_arch: ...}` as `policy_kwargs.net_arch`."""
    groups = {name.partition(".")[0] for name in arguments if "." in name}
    return {name: value for name, value in arguments.items() if "." not in name} | {
        group: _nest_arguments(select_prefix(f"{group}.", arguments)) for group in groups
    }


class _SpacesOnlyEnv(gymnasium.Env[Any, Any]):
    def __init__(self, observation_space: Space, action_space: Space) -> None:
        self.observation_space, self.action_space = observation_space, action_space
