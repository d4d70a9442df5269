"""Rankings, baselines, SLA results and the summary sentence, on runs of the real simulator."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import scipy.stats

import slicecosim
from episodes import get_mean
from slicecosim.analysis.results import Results
from slicecosim.cli.main import main
from slicecosim.report.run_figures import create_run_figures

CASES = Path(__file__).parent / "cases/agents"
MULTITIER = "scenario=multitier fidelity=flow steps=300 episodes=4"
QOS = "scenario=qos action=continuous steps=100 episodes=3"


def read_sentence(capsys):
    return capsys.readouterr().out.splitlines()[-2]


def read_cell(table_name, row_label, column, directory="out"):
    """The text of a cell, as the report shows it."""
    lines = Path(f"{directory}/tables/{table_name}.tex").read_text().splitlines()
    text = [line.replace(r"\_", "_").replace(r"$\pm$", "±") for line in lines if "&" in line]
    header, *rows = (line.removesuffix(r" \\").split(" & ") for line in text)
    (row,) = [row for row in rows if row[: len(row_label)] == row_label]
    return row[header.index(column)]


def read_episodes(metric, table="episodes"):
    episodes = getattr(slicecosim.load("out"), table)
    return episodes.pivot(index="episode", columns="agent", values=metric)


@pytest.mark.parametrize(
    ("keys", "metric", "extreme"),
    [
        ("", "revenue", "highest"),
        ("primary_metric=queue_length", "queue_length", "lowest"),
        ("primary_metric=queue_length.urllc", "queue_length.urllc", "lowest"),
        ("primary_metric=queue_length primary_direction=maximize", "queue_length", "highest"),
    ],
)
def test_sentence_and_ranking_follow_the_metric_direction(run, capsys, keys, metric, extreme):
    summary = run(f"{MULTITIER} agent=random,fifo,greedy versus=random {keys}")
    means = read_episodes(metric).mean().sort_values(ascending=extreme == "lowest")
    best = means.index[0]
    assert (summary["primary_metric"], summary["ranking"]) == (metric, list(means.index))
    sentence = read_sentence(capsys)
    value = read_cell("outcome", [best], metric)
    assert sentence.startswith(f"{best} has the {extreme} {metric}: {value}.")
    compared = means.index[1] if best == "random" else best
    assert f" by {read_cell('paired-differences', [compared], metric)}." in sentence
    assert ("random is the baseline; the runner-up" in sentence) == (best == "random")
    assert "training seed" not in sentence


def test_baseline_is_the_best_on_tuning_episodes_not_fifo(run, capsys):
    summary = run(f"{MULTITIER} preset=congested agent=dqn,fifo,greedy,random dqn.train_steps=500")
    tuning, evaluation = read_episodes("revenue", "tuning_episodes"), read_episodes("revenue")
    assert set(tuning) == {"fifo", "greedy", "random"}
    assert set(tuning["fifo"]).isdisjoint(evaluation["fifo"])
    assert summary["versus"] == tuning.mean().idxmax() == "greedy"
    assert summary["agents"]["greedy"]["differences"] == {}
    sentence = read_sentence(capsys)
    assert "greedy is the baseline" in sentence or "from the baseline greedy" in sentence
    assert "The run has one training seed" in sentence
    learner = summary["learners"]["dqn"]
    assert learner["train_steps"] >= 500
    assert learner["hyperparameters"]["train_steps"] == 500


def test_sentence_names_exactly_the_significantly_worse_slices(run, capsys):
    run(f"{MULTITIER} preset=congested agent=fifo,greedy versus=fifo")
    sentence = read_sentence(capsys)
    assert sentence.startswith("greedy has the highest revenue")
    expected = set()
    for slice_name in ("iot", "urllc", "embb"):
        revenue = read_episodes(f"revenue.{slice_name}")
        if scipy.stats.ttest_rel(revenue["greedy"], revenue["fifo"]).confidence_interval().high < 0:
            expected.add(slice_name)
    clause = sentence.partition("greedy is significantly worse than fifo in ")[2]
    assert expected == {name for name in ("iot", "urllc", "embb") if name in clause} != set()


def test_reference_agent_is_not_ranked(run):
    summary = run("scenario=steering fidelity=flow steps=20 episodes=2 agent=oracle,random")
    assert get_mean(summary, "oracle", "accuracy") == pytest.approx(1)
    assert summary["ranking"] == ["random"]


@pytest.mark.usefixtures("test_simulator")
def test_scenario_with_termination_is_ranked_by_return(run, capsys):
    Path("walk.py").write_text(
        "def stop(observation): return 0\n"
        "def stop_late(observation): return int(observation[0] < 0.5)\n"
        "def finish(observation): return 1\n"
    )
    summary = run(
        "scenario=corridor episodes=2 agent=walk.py:stop_late,walk.py:stop,walk.py:finish"
    )
    assert summary["primary_metric"] == "return"
    assert [get_mean(summary, agent, "return") for agent in summary["ranking"]] == [5, 1, 1]
    # The reward per step would separate the two agents with a return of 1.
    assert summary["ranking"] == ["walk.py:finish", "walk.py:stop_late", "walk.py:stop"]
    assert read_sentence(capsys).startswith("walk.py:finish has the highest return: 5.")
    assert pd.read_csv("out/tables/outcome.csv").columns[1] == "return"


def test_capped_mmtc_is_reported_as_missed(run, capsys):
    shutil.copy(CASES / "cap_mmtc.py", ".")
    summary = run(f"{QOS} agent=cap_mmtc.py:act,proportional")
    assert get_mean(summary, "cap_mmtc.py:act", "deadline_miss.mmtc") > 0.3
    assert summary["agents"]["cap_mmtc.py:act"]["slas"]["mmtc"]["status"] == "missed"
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    (row,) = [row for row in rows if row[:1] == ["mmtc"] and "cap_mmtc.py:act" in row]
    assert row[-1] == "missed"


def test_starved_slices_miss_their_deadlines_in_the_terminal_and_the_tail_plot(run, capsys):
    shutil.copy(CASES / "starve.py", ".")
    summary = run(f"{QOS} agent=starve.py:act embb.queue_kb=20000 mmtc.queue_kb=20000")
    output = capsys.readouterr().out
    rows = {row[0]: row for row in map(str.split, output.splitlines()) if "starve.py:act" in row}
    for slice_name in ("embb", "mmtc"):
        assert float(rows[slice_name][4]) > 0.99
        assert rows[slice_name][-1] == "missed"
    assert "No agent met the SLA of embb, mmtc." in output
    (tails,) = [
        plot for plot in create_run_figures(Results(Path("out"))) if plot.title == "Delay tails"
    ]
    curve, budget, target = tails.figure.axes[0].lines
    sla = summary["agents"]["starve.py:act"]["slas"]["embb"]
    assert list(curve.get_ydata()) == [1, 1]
    assert (budget.get_xdata()[0], target.get_ydata()[0]) == (sla["budget_ms"], sla["target"])


def test_meeting_the_top_priority_sla_outranks_a_lower_cost(run, capsys):
    shutil.copy(CASES / "starve.py", ".")
    arguments = f"{QOS} agent=unsliced,starve.py:act urllc.sla_reliability=0.99"
    summary = run(arguments)
    statuses = [agent["slas"]["urllc"]["status"] for agent in summary["agents"].values()]
    assert statuses == ["missed", "met"]
    # The cost's weights make a conflict with the SLA rule rare, so the stored table creates one.
    episodes = pd.read_parquet("out/episodes.parquet")
    episodes.loc[episodes["agent"] == "unsliced", "sla_cost"] = 0.0
    episodes.to_parquet("out/episodes.parquet")
    assert Results(Path("out")).create_summary()["ranking"] == ["starve.py:act", "unsliced"]
    assert main(["report", "out"]) == 0
    sentence = read_sentence(capsys)
    assert sentence.startswith("starve.py:act ranks first with sla_cost")
    assert "unsliced has the lowest sla_cost, 0, but ranks lower because it missed" in sentence
    assert "the highest-priority SLA (urllc)." in sentence
    assert "significantly worse than unsliced in embb (deadline_miss.embb differs by" in sentence
    by_metric = run(f"{arguments} primary_metric=deadline_miss.embb", out="by_metric")
    assert by_metric["ranking"] == ["unsliced", "starve.py:act"]


def test_tenant_sla_metrics_and_sla_results_coexist(run):
    summary = run("scenario=crossslice cells=1 steps=5 episodes=2 agent=proportional")
    assert 0 < get_mean(summary, "proportional", "sla.mno1") <= 1
    assert set(summary["agents"]["proportional"]["slas"]) == {"mno1", "mno2"}


def test_short_run_has_too_few_packets_for_a_strict_target(run, capsys):
    summary = run("scenario=qos agent=unsliced steps=3 episodes=1 load.scale=0.1")
    sla = summary["agents"]["unsliced"]["slas"]["urllc"]
    assert 0 < sla["packet_count"] * sla["target"] < 3  # the rule of three
    assert sla["status"] == "too few packets"
    assert "with 95% confidence: there are too few packets" in read_sentence(capsys)


def test_episodes_without_a_value_are_counted_and_rank_lower(run, capsys):
    Path("flaky.py").write_text(
        "import numpy as np\n"
        "class StarveFirst:\n"
        "    def act(self, observations):\n"
        "        actions = np.tile([[1.0, 1, 1], [-1, -1, -1], [-1, -1, -1]], (3, 1, 1))\n"
        "        actions[0] = [[-1, -1, -1], [1, 1, 1], [-1, -1, -1]]\n"
        "        return actions\n"
    )
    agent, metric = "flaky.py:StarveFirst", "delay_ms.embb"
    keys = f"{QOS} steps=30 agent={agent},unsliced primary_metric={metric}"
    summary = run(keys)
    assert summary["agents"][agent]["metrics"][metric]["episode_count"] == 2
    assert summary["agents"][agent]["differences"][metric]["episode_count"] == 2
    assert get_mean(summary, agent, metric) < get_mean(summary, "unsliced", metric)
    assert summary["ranking"] == ["unsliced", agent]
    sentence = read_sentence(capsys)
    assert f"(2 of 3 episodes), but ranks lower because {metric} is undefined in more" in sentence
    assert read_cell("outcome", [agent], metric).endswith("(2 of 3 episodes)")
    assert main(f"sweep {keys} seed=1,2 workers=1 out=sweep".split()) == 0
    assert read_cell("outcome", ["all", agent], metric, "sweep").endswith("(4 of 6 episodes)")
    assert "(4 of 6 episodes)" in read_sentence(capsys)


def test_intervals_stay_within_the_metric_range(run):
    summary = run("scenario=qos agent=unsliced,random steps=20 episodes=2")
    ranges = json.loads(Path("out/description.json").read_text())["metrics"]
    assert ranges["deadline_miss.urllc"]["range"] == [0, 1]
    clipped_count = 0
    for agent, results in summary["agents"].items():
        for name in ("deadline_miss.urllc", "deadline_miss.embb", "sla_violation", "prb_use"):
            samples, estimate = read_episodes(name)[agent], results["metrics"][name]
            margin = scipy.stats.t.ppf(0.975, 1) * samples.sem()
            expected = [max(0, samples.mean() - margin), min(1, samples.mean() + margin)]
            assert [estimate["low"], estimate["high"]] == pytest.approx(expected)
            clipped_count += samples.mean() < margin
    assert clipped_count > 0


def test_clipped_actions_are_reported_only_if_there_are_any(run):
    Path("large.py").write_text("def act(observation): return [[-1, -1, 9]] * 3")
    summary = run(f"{QOS} steps=5 agent=large.py:act,unsliced")
    assert get_mean(summary, "large.py:act", "clipped_action_fraction") == 1
    assert "clipped_action_fraction" not in summary["agents"]["unsliced"]["metrics"]
    assert read_cell("outcome", ["large.py:act"], "clipped_action_fraction") == "1"
    run(f"{QOS} steps=5 agent=unsliced", out="valid")
    assert "clipped_action_fraction" not in Path("valid/tables/outcome.csv").read_text()


def test_sweep_selects_its_baseline_on_tuning_episodes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    keys = "preset=congested agent=fifo,greedy iot.price=1,2 primary_metric=revenue.iot"
    assert main(f"sweep {MULTITIER} {keys} workers=1 out=out".split()) == 0
    tuning = slicecosim.load("out").tuning_episodes
    assert tuning.groupby("agent")["revenue.iot"].mean().idxmax() == "fifo"  # not the first listed
    sentence = read_sentence(capsys)
    difference = read_cell("differences-and-variation", ["all", "greedy"], "minus fifo")
    assert sentence.startswith("Over all cases, fifo has the highest revenue.iot")
    assert (
        f"fifo is the baseline; the runner-up greedy differs from it by {difference}." in sentence
    )
    assert "The sweep has one training seed" in sentence


def test_sweep_has_an_sla_table_for_its_cases_with_packets(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "starve.py", ".")
    keys = "steps=20 agent=starve.py:act,unsliced fidelity=flow,packet seed=1,2"
    assert main(f"sweep {QOS} {keys} workers=1 out=out".split()) == 0
    slas = pd.read_csv("out/tables/slas.csv").set_index(["case", "slice", "agent"])
    assert len(slas) == 6
    assert slas["status"]["fidelity=packet", "embb", "starve.py:act"] == "missed"
    output = capsys.readouterr().out
    assert output.startswith("SLAs")
    assert "training seed" not in output
