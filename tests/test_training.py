"""What training and tuning receive, and what a run records of them."""

import copy
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import slicecosim
from episodes import measure_metrics
from slicecosim.agents.dqn.agent import DqnAgent
from slicecosim.agents.dqn.updater import Updater
from slicecosim.cli.main import main
from slicecosim.config.objective import Objective
from slicecosim.config.resolution import resolve_config
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.run import Run
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.training import TrainingContext
from slicecosim.simulator.simulation import Simulation

FLOW = "scenario=multitier fidelity=flow steps=30"

RECORDING_LEARNER = """
import numpy as np

class Recorder:
    phase, trajectories = "evaluation", {}

    def act(self, observations, info):
        batches = self.trajectories.setdefault(self.phase, [])
        if info["time"][0] == 0:
            batches.append([])
        batches[-1].append(observations)
        if len(batches[-1]) == 30:
            np.save(self.phase, np.concatenate(batches, 1))
        return np.full(len(observations), 6)

    def learn(self, training):
        self.phase = "training"
        for envs in (training.envs(4), training.envs(4)):
            observations, info = envs.reset()
            for _ in range(2):
                for _ in range(30):
                    observations, *_, info = envs.step(self.act(observations, info))
                observations, info = envs.reset()
        self.phase = "tuning"
        training.score(self, episodes=8)
        self.phase = "evaluation"
"""


@pytest.fixture
def reset_seeds(monkeypatch):
    """The seeds of every reset that is sent to the simulator, in order."""
    seeds, send_reset = [], Simulation.send_reset

    def record_reset(simulation, episode_seeds, *arguments):
        seeds.extend(episode_seeds)
        send_reset(simulation, episode_seeds, *arguments)

    monkeypatch.setattr(Simulation, "send_reset", record_reset)
    return seeds


def test_training_tuning_and_evaluation_get_disjoint_seeds_and_traffic(run, reset_seeds):
    Path("recorder.py").write_text(RECORDING_LEARNER)
    trajectories = []
    for seed in (1, 2):
        run(f"{FLOW} agent=recorder.py:Recorder seed={seed}", out=f"out{seed}")
        for phase, episode_count in {"training": 16, "tuning": 8, "evaluation": 8}.items():
            # The agent never admits, so its observations depend on the arrivals alone.
            episodes = np.load(f"{phase}.npy").swapaxes(0, 1)
            assert len(episodes) == episode_count
            trajectories += [episode.tobytes() for episode in episodes]
    assert len(set(trajectories)) == len(trajectories)
    assert len(set(reset_seeds)) == len(reset_seeds) == 2 * (24 + 8 + 8)
    (row,) = slicecosim.load("out1").agents.itertuples()
    assert (row.train_steps, row.tuning_steps, row.epochs) == (16 * 30, 8 * 30, 0)


class _FirstAllowedAgent:
    def act(self, observations, info):
        return info["action_mask"].argmax(axis=1)


def test_score_is_the_mean_objective_on_tuning_seeds_and_higher_is_better(tmp_path):
    config = resolve_config({"scenario": "multitier", "fidelity": "flow", "steps": 30})
    episodes = pd.DataFrame(
        measure_metrics("multitier", seed=seed, fidelity="flow", steps=30)
        for seed in RunSeeds(1).get_tuning_seeds(3)
    )
    objective, agent = Objective("queue_length", lower_is_better=True), _FirstAllowedAgent()
    training = TrainingContext(
        config.training, RunSeeds(1), objective, NullProgress(), "test", tmp_path
    )
    assert episodes["queue_length"].mean() > 0
    assert training.score(agent, 2, 3) == pytest.approx([-episodes["queue_length"].mean()] * 2)
    scores = training.score_by(Objective("return", lower_is_better=False), agent, episodes=3)
    assert scores == pytest.approx([episodes["return"].mean()])
    assert training.score_by(Objective("undefined", lower_is_better=True), agent) == [-np.inf]


@pytest.mark.parametrize(
    ("keys", "score_baselines", "expected"),
    [
        ({"agent": "fifo,greedy,qlearning"}, False, {"fifo", "greedy"}),
        ({"agent": "fifo,greedy", "versus": "fifo"}, False, set()),
        ({"agent": "fifo,qlearning"}, False, set()),
        ({"agent": "fifo,qlearning"}, True, {"fifo"}),
    ],
)
def test_baselines_are_scored_when_one_must_be_selected(tmp_path, keys, score_baselines, expected):
    common = {"scenario": "multitier", "fidelity": "flow", "steps": 30, "qlearning.train_steps": 64}
    config = resolve_config(common | keys | {"out": str(tmp_path)})
    Run(config, NullProgress(), score_baselines).execute(lambda results: None)
    path = tmp_path / "tuning_episodes.parquet"
    assert set(pd.read_parquet(path)["agent"] if path.exists() else []) == expected


def test_tuning_episodes_are_the_baselines_results_on_tuning_seeds(run):
    def select_greedy_action(info):
        return np.argmax(info["action_mask"] * [1, 2, 4, 8, 3, 6, 0.5])

    run(f"{FLOW} agent=greedy,random episodes=3")
    table = pd.read_parquet("out/tuning_episodes.parquet")
    assert list(table) == ["agent", "episode", "revenue"]
    assert table.query("agent == 'greedy'")["revenue"].tolist() == [
        measure_metrics("multitier", select_greedy_action, seed, fidelity="flow", steps=30)[
            "revenue"
        ]
        for seed in RunSeeds(1).get_tuning_seeds(3)
    ]


def test_agents_table_has_the_effective_step_counts_and_hyperparameters(run):
    run(
        "scenario=multitier fidelity=flow steps=500 episodes=1 agent=dqn,sb3:A2C,fifo "
        "dqn.train_steps=100 dqn.replicas=8 sb3.train_steps=30 sb3.replicas=4 agent.gamma=0.5"
    )
    agents = slicecosim.load("out").agents.set_index("agent")
    assert agents["train_steps"].to_dict() == {"dqn": 13 * 8, "sb3:A2C": 2 * 5 * 4}
    dqn, a2c = map(json.loads, agents["hyperparameters"])
    assert (dqn["replay"], dqn["initial_steps"], dqn["gamma"]) == (104, 52, 0.9)
    assert (a2c["gamma"], a2c["n_steps"], a2c["replicas"]) == (0.5, 5, 4)


def test_resumed_dqn_continues_from_its_full_state(run, monkeypatch, reset_seeds):
    arguments = (
        "scenario=multitier fidelity=flow steps=500 episodes=1 agent=dqn dqn.train_steps=400 "
        "dqn.replicas=4 dqn.initial_steps=40 dqn.batch=8 dqn.target_every=25 dqn.snapshot_seconds=0"
    )
    run(arguments, out="uninterrupted")
    save_snapshot, update, updaters = DqnAgent._save_snapshot, Updater.update, []

    def interrupt_at_round_50(agent, training, next_round, round_updaters):
        save_snapshot(agent, training, next_round, round_updaters)
        if next_round == 50:
            updaters.extend(round_updaters)
            raise KeyboardInterrupt

    def record_first_state(updater, progress):
        if len(updaters) == 1:
            updaters.extend([copy.deepcopy(updater), updater])
        update(updater, progress)

    reset_seeds.clear()
    with monkeypatch.context() as patch:
        patch.setattr(DqnAgent, "_save_snapshot", interrupt_at_round_50)
        assert main([*arguments.split(), "out=out"]) == 130
    monkeypatch.setattr(Updater, "update", record_first_state)
    run(arguments)

    interrupted, resumed, finished = updaters
    assert 25 < interrupted.update_count == resumed.update_count < finished.update_count
    assert (
        (interrupted._reward_mean, interrupted._reward_scale)
        == (finished._reward_mean, finished._reward_scale)
        != (0, 1)
    )
    for get_tensors in (
        lambda updater: updater._network.state_dict(),
        lambda updater: updater._target_network.state_dict(),
        lambda updater: [
            updater._optimizer._first_moments,
            updater._optimizer._second_moments,
            updater._optimizer._step_counts,
        ],
    ):
        torch.testing.assert_close(get_tensors(resumed), get_tensors(interrupted), rtol=0, atol=0)
    assert len(set(reset_seeds)) == len(reset_seeds) == 4 + 4 + 1
    frames = slicecosim.load("out")
    assert frames.agents[["resumed", "train_steps"]].to_numpy().tolist() == [[True, 400]]
    assert frames.training["transitions"].tolist() == list(range(4, 404, 4))
    pd.testing.assert_frame_equal(
        frames.training[:50], slicecosim.load("uninterrupted").training[:50]
    )
