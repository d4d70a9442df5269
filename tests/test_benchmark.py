import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from slicecosim.benchmark import protocol, records
from slicecosim.benchmark.plan import BenchmarkOptions, Plan
from slicecosim.benchmark.scores import TaskScores, estimate_overall_score
from slicecosim.cli.main import main
from slicecosim.simulator.describe import describe_scenario


@pytest.fixture
def benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def act(observation):\n    return 0\n")

    def run_benchmark(arguments, out="out"):
        assert main(["benchmark", *arguments.split(), f"out={out}"]) == 0
        return pd.read_csv(Path(out, "tables/leaderboard.csv")).set_index("agent")

    return run_benchmark


def test_shipped_results_are_complete_and_within_their_budgets():
    shipped = pd.read_parquet(records.SHIPPED_RESULTS)
    assert set(shipped["version"]) == {protocol.VERSION}
    for name, task in protocol.TASKS.items():
        rows = shipped[shipped["task"] == name]
        expected = {
            agent: task.episodes * (5 if agent in task.learners else 1)
            for agent in task.built_in_agents
        }
        assert rows["agent"].value_counts().to_dict() == expected
        assert (
            rows["steps"].max() < task.step_budget + 64
        )  # training ends after a step of all replicas


def test_tuned_entry_is_regenerated_and_every_task_matches_the_shipped_model(benchmark):
    benchmark("agent=queue tasks=dedicated")
    regenerated = pd.read_parquet("out/results.parquet")
    shipped = pd.read_parquet(records.SHIPPED_RESULTS).query(
        "task == 'dedicated' and agent == 'queue'"
    )
    np.testing.assert_allclose(regenerated["value"], shipped["value"], rtol=0.01)
    modified_time = Path("out/dedicated-queue-1/summary.json").stat().st_mtime_ns
    leaderboard = benchmark("agent=queue tasks=dedicated")
    assert Path("out/dedicated-queue-1/summary.json").stat().st_mtime_ns == modified_time
    assert leaderboard.loc["queue (this run)", "dedicated"] == pytest.approx(1, abs=0.01)


@pytest.mark.slow
def test_function_agent_gets_a_quick_page_on_the_tasks_that_it_fits(benchmark, capsys):
    leaderboard = benchmark("agent=mine.py:act mode=quick")
    # The results of urban depend on the ns-3 version.
    is_shipped_version = describe_scenario("qos", {}).ns3_version == "3.37"
    assert set(protocol.TASKS) - set(leaderboard.columns) <= (
        set() if is_shipped_version else {"urban"}
    )
    assert list(leaderboard.loc["mine.py:act"].filter(protocol.TASKS).dropna().index) == [
        "qos",
        "overbooked",
    ]
    assert leaderboard.loc["mine.py:act", "qos"] == leaderboard.loc["unsliced", "qos"]
    assert "does not fit urban" in capsys.readouterr().out
    assert "Quick mode" in Path("out/report.html").read_text()


@pytest.mark.parametrize("column", ["version", "value"])
def test_results_of_another_protocol_or_model_are_not_mixed_in(column, tmp_path, monkeypatch):
    shipped = pd.read_parquet(records.SHIPPED_RESULTS)
    check = shipped.query("task == 'qos' and agent == 'unsliced' and episode < 2")
    assert set(records.select_shipped_records(check)["task"]) == {"qos"}
    shipped.assign(**{column: 2 * shipped[column]}).to_parquet(tmp_path / "other.parquet")
    monkeypatch.setattr(records, "SHIPPED_RESULTS", tmp_path / "other.parquet")
    assert records.select_shipped_records(check).empty


def test_display_name_of_another_agent_gets_another_run_directory():
    plans = [Plan(BenchmarkOptions(tasks="qos"), agent, {}) for agent in ("x=edf", "x=nvs", "edf")]
    assert [plan.entries[0].point.name for plan in plans] == [
        "qos-x-edf-1",
        "qos-x-nvs-1",
        "qos-edf-1",
    ]


def test_scores_follow_their_formulas():
    task = dataclasses.replace(protocol.TASKS["qos"], rules=("good", "poor"))
    costs = {"poor": [8], "good": [4], "learner": [1, 2, 2, 2, 40]}
    rows = [
        {"agent": agent, "seed": seed, "episode": episode, "value": cost * (1 + episode)}
        for agent, by_seed in costs.items()
        for seed, cost in enumerate(by_seed)
        for episode in range(2)
    ]
    scores = TaskScores(task, pd.DataFrame(rows))
    assert scores.best_rule == "good"
    assert scores.estimate_improvement("poor").mean == -100
    assert scores.compute_scores("learner").tolist() == [4, 2, 2, 2, 0.1]
    overall = estimate_overall_score([scores], "learner")
    assert overall.low < overall.mean == 2 < overall.high


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("agent=ppo steps=5", "steps: the protocol fixes"),
        ("agent=ppo tasks=urbn", "urban"),
        ("agent=dqn tasks=factory", "discrete action space"),
        ("agent=ppo ppo.gama=1 tasks=qos", "ppo.gamma"),
    ],
)
def test_bad_input_is_refused(run_expecting_error, arguments, cause):
    assert cause in run_expecting_error(f"benchmark {arguments}")
