"""`agent=ppo`: Stable-Baselines3's PPO, with action masks and parameters shared across cells."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecNormalize

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.exported import ExportedPolicy
from slicecosim.agents.ppo_options import PpoOptions
from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.threads import use_single_thread
from slicecosim.agents.weights import get_weights, load_weights
from slicecosim.sb3.export import export_ppo_policy
from slicecosim.sb3.row_env import RowVecEnv
from slicecosim.sb3.rows import FEATURE_LIMIT, RowLayout
from slicecosim.settings import select_prefix

_VARIANCE_FLOOR = 1e-6
_MIN_ROLLOUT_STEPS = 16
_LOGGED_METRICS = ("value_loss", "entropy_loss", "approx_kl", "explained_variance")


class PpoAgent:
    """Features are standardized with the statistics of the training."""

    policy: Any
    feature_means: Array
    feature_scales: Array

    def __init__(self, task: Task) -> None:
        self._task = task
        self._apply_options(task.options)

    def on_episode_start(self, rows: Array) -> None:
        self.layout.start_episodes(rows)

    def act(self, observations: Any, info: Info) -> Any:
        rows = self.layout.encode_observations(observations, info)
        rows = ((rows - self.feature_means) / self.feature_scales).clip(
            -FEATURE_LIMIT, FEATURE_LIMIT
        )
        masks = (
            {"action_masks": self.layout.get_masks(info, len(rows))}
            if self.layout.is_discrete
            else {}
        )
        with use_single_thread():
            outputs, _ = self.policy.predict(rows, deterministic=True, **masks)
        return self.layout.decode_actions(outputs)

    def learn(self, training: Training) -> None:
        options, layout = self.options, self.layout
        row_count = options.replicas * layout.row_count
        step_count = max(2, options.train_steps // options.replicas)
        rollout_steps = min(max(_MIN_ROLLOUT_STEPS, options.rollout // row_count), step_count)
        step_count -= step_count % rollout_steps
        envs = VecNormalize(
            RowVecEnv(
                training.envs(options.replicas, step_count * options.replicas),
                layout,
                self.shape_rewards,
            ),
            clip_obs=FEATURE_LIMIT,
            gamma=options.gamma,
            epsilon=_VARIANCE_FLOOR,
        )
        with use_single_thread(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You have specified a mini-batch size")
            model = self._algorithm(
                "MlpPolicy",
                envs,
                learning_rate=lambda remaining: options.learning_rate * max(remaining, 0.02),
                n_steps=rollout_steps,
                batch_size=max(2, math.ceil(rollout_steps * row_count / options.minibatches)),
                n_epochs=options.epochs,
                gamma=options.gamma,
                gae_lambda=options.gae_lambda,
                ent_coef=options.entropy,
                policy_kwargs=self._get_policy_arguments(),
                device="cpu",
            )
            model.policy.load_state_dict(self.policy.state_dict())
            self.policy = model.policy
            model.set_logger(Logger(None, []))  # the default one leaves a directory in /tmp
            set_random_seed(self._task.seed % 2**32)
            try:
                model.learn(step_count * row_count, _RolloutCallback(self, training))
            finally:  # `step_budget` may end the training
                assert isinstance(envs.obs_rms, RunningMeanStd)
                self.feature_means = envs.obs_rms.mean.astype(np.float32)
                self.feature_scales = np.sqrt(envs.obs_rms.var + _VARIANCE_FLOOR).astype(np.float32)

    def shape_rewards(self, rewards: Array, info: Info) -> Array:
        return rewards

    def finish_rollout(self) -> dict[str, float]:
        """Return further metrics to log."""
        return {}

    def save(self, directory: Path) -> None:
        arrays = {f"policy.{name}": array for name, array in get_weights(self.policy).items()}
        arrays |= {"feature_means": self.feature_means, "feature_scales": self.feature_scales}
        save_checkpoint(directory, self.layout.checkpoint_task, arrays, self.options.model_dump())

    def load(self, directory: Path) -> None:
        arrays, settings = load_checkpoint(directory, self.layout.checkpoint_task)
        self._apply_options(type(self.options).read(settings))
        load_weights(self.policy, select_prefix("policy.", arrays), directory)
        self.feature_means, self.feature_scales = arrays["feature_means"], arrays["feature_scales"]

    def export_policy(self) -> ExportedPolicy:
        return export_ppo_policy(self.policy, self.layout, self.feature_means, self.feature_scales)

    def _apply_options(self, options: PpoOptions) -> None:
        self.options = options
        self.layout = layout = RowLayout(self._task, options)
        self._algorithm: Any = MaskablePPO if layout.is_discrete else PPO
        set_random_seed(self._task.seed % 2**32)
        with use_single_thread():
            self.policy = self._algorithm.policy_aliases["MlpPolicy"](
                layout.observation_space,
                layout.action_space,
                lambda _: 0,
                **self._get_policy_arguments(),
            )
        self.feature_means = np.zeros(layout.observation_space.shape, np.float32)
        self.feature_scales = np.ones_like(self.feature_means)

    def _get_policy_arguments(self) -> dict[str, Any]:
        gaussian = (
            {} if self.layout.is_discrete else {"log_std_init": math.log(self.options.initial_std)}
        )
        return {"net_arch": list(self.options.hidden), **gaussian}


class _RolloutCallback(BaseCallback):
    def __init__(self, agent: PpoAgent, training: Training) -> None:
        super().__init__()
        self._agent = agent
        self._training = training

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        logged = select_prefix("train/", self.logger.name_to_value)
        values = {name: float(logged[name]) for name in _LOGGED_METRICS if name in logged}
        if self.num_timesteps:
            self._training.log(values | self._agent.finish_rollout())
