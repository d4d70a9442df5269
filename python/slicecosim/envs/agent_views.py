"""How observations, actions, rewards and `info` divide among tenants or among cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.envs.mdp_transform import broadcast_rewards
from slicecosim.envs.spaces import Space
from slicecosim.errors import ActionError, InputError
from slicecosim.simulator.scenario_info import ScenarioInfo

_USER_CONTROL = "ue_weight"


class AgentView:
    """The agents are the tenants, which are the slices that have a KPI `reward.NAME`."""

    def __init__(self, scenario_info: ScenarioInfo, names: list[str]) -> None:
        self.names = names
        self._label = f"scenario={scenario_info.scenario}"
        self._joint_space = scenario_info.actions.space
        self.observation_spaces = self._split_space(scenario_info.observation_space)
        self.action_spaces = self._split_space(scenario_info.action_space)

    def split_observation(self, observation: Any) -> Any:
        if not isinstance(observation, dict):
            return observation
        return [
            {key: rows[index] for key, rows in observation.items()}
            for index in range(len(self.names))
        ]

    def select_rewards(self, info: Mapping[str, Any]) -> Any:
        if "agent_rewards" in info:
            return broadcast_rewards(info["agent_rewards"], len(self.names)).tolist()
        return [info[f"reward.{name}"] for name in self.names]

    def split_info(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        return [info] * len(self.names)

    def join_actions(self, actions: Sequence[Any], info: Mapping[str, Any]) -> Any:
        space: Any = self._joint_space
        if not isinstance(space, spaces.Dict):
            return self._stack_rows(actions, self.action_spaces[0]).reshape(space.shape)
        for name, action in zip(self.names, actions, strict=True):
            if not isinstance(action, Mapping) or action.keys() != space.keys():
                raise ActionError(f"{name} needs a dict with the keys {', '.join(space)}")
        agent_space: Any = self.action_spaces[0]
        joint = {
            key: self._stack_rows([action[key] for action in actions], agent_space[key])
            for key in space
        }
        if _USER_CONTROL in joint:  # a UE takes the weight that its serving cell set
            cells = info["ue.cell"]
            joint[_USER_CONTROL] = joint[_USER_CONTROL][cells, np.arange(len(cells))]
        return {key: rows.reshape(space[key].shape or ()) for key, rows in joint.items()}

    def _stack_rows(self, rows: Sequence[Any], space: Space) -> Any:
        for name, row in zip(self.names, rows, strict=True):
            if (getattr(row, "shape", None) or np.shape(row)) != space.shape:
                raise ActionError(f"{name} needs an action of shape {space.shape}")
        return np.array(rows)

    def _split_space(self, space: Space, key: str = "") -> list[Space]:
        count = len(self.names)
        match space:
            case spaces.Dict():
                parts = {key: self._split_space(part, key) for key, part in space.items()}
                return [
                    spaces.Dict({key: rows[index] for key, rows in parts.items()}, sort_keys=False)
                    for index in range(count)
                ]
            case spaces.Box() if key == _USER_CONTROL:
                return [spaces.Box(space.low, space.high) for _ in self.names]
            case spaces.Box() if space.shape[:1] == (count,):
                bounds = zip(space.low, space.high, strict=True)
                return [spaces.Box(*map(np.atleast_1d, row)) for row in bounds]
            case spaces.MultiDiscrete() if space.nvec.size % count == 0:
                return self._split_choices(space.nvec.reshape(count, -1), key)
        raise InputError(f"{self._label}: {space} has no row for each of the {count} agents")

    def _split_choices(self, rows: Any, key: str) -> list[Space]:
        return list(map(spaces.MultiDiscrete, rows))


class CellView(AgentView):
    """An agent's `info` has its rows of the `cell.` arrays, and its UEs' rows of the `ue.` ones."""

    def __init__(self, scenario_info: ScenarioInfo) -> None:
        names = scenario_info.measurements
        super().__init__(scenario_info, [f"cell{index}" for index in range(*names["cell.reward"])])
        self._cell_keys = [name for name in names if name.startswith("cell.")]
        self._user_keys = [name for name in names if name.startswith("ue.")]

    def select_rewards(self, info: Mapping[str, Any]) -> Any:
        return info["cell.reward"].tolist()

    def split_info(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        rows = zip(*(info[key] for key in self._cell_keys), strict=True)
        infos = [dict(zip(self._cell_keys, row, strict=True), time=info["time"]) for row in rows]
        if self._user_keys:
            order = info["ue.cell"].argsort(kind="stable")
            columns = [("ue.index", order), *((key, info[key][order]) for key in self._user_keys)]
            stops = np.bincount(info["ue.cell"], minlength=len(infos)).cumsum().tolist()
            for cell_info, start, stop in zip(infos, [0, *stops], stops, strict=False):
                cell_info.update({key: column[start:stop] for key, column in columns})
        for cell_info in infos:
            cell_info["network"] = info
        return infos

    def _split_choices(self, rows: Any, key: str) -> list[Space]:
        if not key and rows.shape[1] == 1:
            return list(map(spaces.Discrete, rows[:, 0]))
        return super()._split_choices(rows, key)


def create_agent_view(scenario_info: ScenarioInfo) -> AgentView:
    """Raises InputError unless the scenario has a reward for each cell or for each tenant."""
    if "cell.reward" in scenario_info.measurements:
        return CellView(scenario_info)
    names = [key.partition(".")[2] for key in scenario_info.kpi_names if key.startswith("reward.")]
    if not names or not isinstance(scenario_info.actions.space, spaces.MultiDiscrete):
        hint = "; add control=cell" if "control" in scenario_info.values else ""
        raise InputError(
            f"scenario={scenario_info.scenario}: has no per-tenant rewards and actions{hint}"
        )
    return AgentView(scenario_info, names)
