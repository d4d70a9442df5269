"""Scenario plots, figures over seeds, notebook display, and the CSV and LaTeX tables."""

import base64
import contextlib
import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from slicecosim.analysis.results import Results
from slicecosim.analysis.statistics import Estimate
from slicecosim.cli.main import main
from slicecosim.report.notebook import DisplayableResults
from slicecosim.report.page import write_page
from slicecosim.report.run_page import create_run_page
from slicecosim.report.sweep_page import create_sweep_page
from slicecosim.report.table import Table

LEARNER = """
import numpy as np

class Learner:
    def act(self, observations): return np.zeros(len(observations), int)
    def learn(self, training):
        envs = training.envs(1)
        envs.reset()
        for step in range(20):
            envs.step(np.array([step % 3]))
            training.log({"loss": 1 / (step + 1)})
"""
AGENT = "learner.py:Learner"


@pytest.fixture(scope="module")
def sweep_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    (directory / "learner.py").write_text(LEARNER)
    keys = f"scenario=qos steps=20 episodes=2 agent={AGENT},unsliced seed=1,2,3"
    with contextlib.chdir(directory):
        assert main(f"sweep {keys} workers=1 out=out".split()) == 0
    return directory / "out"


@pytest.fixture
def run_directory(sweep_directory, tmp_path):
    return shutil.copytree(next(sweep_directory.glob("0001-*")), tmp_path / "run")


def index_sections(page):
    return {section.title: section for section in page.details}


def get_band_limits(axes, x):
    vertices = axes.collections[0].get_paths()[0].vertices
    values = vertices[vertices[:, 0] == x, 1]
    return values.min(), values.max()


def load_learner_runs(sweep_directory):
    return [DisplayableResults(path) for path in sweep_directory.glob("*learner*")]


def test_seed_sweep_draws_the_mean_and_range_of_the_learning_curves(sweep_directory):
    sections = index_sections(create_sweep_page(sweep_directory))
    rewards = np.array([run.training["reward"] for run in load_learner_runs(sweep_directory)])
    axes = sections["Learning curves"].figure.axes[0]
    assert axes.lines[0].get_ydata() == pytest.approx(rewards.mean(axis=0))
    index = np.ptp(rewards, axis=0).argmax()
    low, high = get_band_limits(axes, axes.lines[0].get_xdata()[index])
    assert low == rewards[:, index].min() < rewards[:, index].max() == high
    (losses,) = sections["Learner metrics"].figure.axes[0].lines
    assert losses.get_ydata() == pytest.approx(1 / np.arange(1, 21))


def test_seed_sweep_draws_the_pooled_delay_tail_and_its_range(sweep_directory):
    axes = index_sections(create_sweep_page(sweep_directory))["Delay tails"].figure.axes[0]
    delay, pooled_fraction = axes.lines[0].get_xydata()[3]
    late_counts, totals = [], []
    for run in load_learner_runs(sweep_directory):
        counts = np.sum(run.episodes["delay_counts.embb"].tolist(), axis=0)
        undelivered_count = np.sum(run.episodes["undelivered.embb"].tolist())
        is_late = run.episodes["delay_edges_ms"][0][:-1] >= delay
        late_counts.append(counts[is_late].sum() + undelivered_count)
        totals.append(counts.sum() + undelivered_count)
    assert pooled_fraction == pytest.approx(sum(late_counts) / sum(totals))
    fractions = np.divide(late_counts, totals)
    assert get_band_limits(axes, delay) == pytest.approx((fractions.min(), fractions.max()))


def test_seed_sweep_has_a_table_for_each_slice(sweep_directory):
    table = pd.read_csv(sweep_directory / "tables/slice-urllc.csv", index_col="agent")
    episodes = DisplayableResults(sweep_directory).episodes
    expected = episodes.groupby("agent")["throughput_mbps.urllc"].mean()
    assert table["throughput_mbps"].to_dict() == pytest.approx(expected.to_dict())


def test_run_draws_its_learners_metrics(run_directory):
    sections = index_sections(create_run_page(Results(run_directory)))
    (axes,) = sections["Learner metrics"].figure.axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("training steps", "loss")
    assert axes.lines[0].get_ydata()[0] == 1


def test_scenario_plots_are_added_and_a_failing_one_loses_nothing(run_directory, caplog):
    def plot_rewards(tables):
        figure = Figure()
        figure.add_subplot().semilogy(tables.steps["throughput_mbps"])
        return figure

    def plot_invalid_math(tables):
        figure = Figure()
        figure.suptitle(r"$\unknown$")
        return figure

    def modify_and_fail(tables):
        del tables.episodes["reward"]
        return 1 / 0

    plots = {
        "fails": modify_and_fail,
        "<b>rates</b>": plot_rewards,
        "Means": lambda tables: tables.episodes.groupby("agent")[["reward"]].mean(),
        "Ranking": lambda tables: Table("", ["agent"], [tables.summary["ranking"]]),
        "Omitted": lambda tables: None,
        "Number": lambda tables: 3,
        "Math": plot_invalid_math,
    }
    (run_directory / "summary.json").unlink()  # as during a run
    results = Results(run_directory, plots)
    write_page(run_directory, page := create_run_page(results))
    assert list(index_sections(page))[-3:] == ["<b>rates</b>", "Means", "Ranking"]
    assert "<h2>&lt;b&gt;rates&lt;/b&gt;</h2>" in (run_directory / "report.html").read_text()
    assert (run_directory / "figures/b-rates-b.pdf").is_file()
    means = pd.read_csv(run_directory / "tables/means.csv", index_col="agent")
    expected = results.create_summary()["agents"][AGENT]["metrics"]["reward"]["mean"]
    assert means["reward"][AGENT] == pytest.approx(expected)
    failed, number, math = page.notes[-3:]
    assert failed.startswith("The plot 'fails' failed: ZeroDivisionError")
    assert number.endswith("expected a matplotlib Figure, a DataFrame or None; got int")
    assert math.startswith("The plot 'Math' failed: ValueError")
    assert "in modify_and_fail" in caplog.text


def test_report_names_the_key_for_a_plugins_plots_and_does_not_execute_it(
    run_directory, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("plugin").mkdir()
    Path("plugin/CMakeLists.txt").touch()
    Path("plugin/scenario.py").write_text("open('executed', 'w').close()")
    description = json.loads(Path("run/description.json").read_text())
    description["settings"]["scenario"]["value"] = "plugin"
    description |= {"plugin": "plugin", "plots": ["Queues"]}
    Path("run/description.json").write_text(json.dumps(description))
    assert main(["report", "run"]) == 0
    assert not Path("executed").exists()
    assert (
        "Queues. If you trust that code, add scenario=plugin" in Path("run/report.html").read_text()
    )
    assert Path("run/figures/each-slice.pdf").is_file()  # from the stored charts of qos


def test_notebook_display_of_a_run_and_a_sweep(sweep_directory, run_directory):
    sweep, run = DisplayableResults(sweep_directory), DisplayableResults(run_directory)
    assert repr(sweep).endswith(": 6 finished points>")
    assert repr(run).endswith(f": agents {AGENT}>")
    assert sweep.description["agents"] == [AGENT, "unsliced"]
    assert create_sweep_page(sweep_directory).conclusion in sweep._repr_html_()
    assert f"{AGENT} has sla_cost" in run._repr_html_()
    assert "<b>Outcome</b>" in run._repr_html_()


def test_notebook_display_of_an_unfinished_run_is_escaped(run_directory):
    path = run_directory / "description.json"
    description = json.loads(path.read_text())
    path.write_text(json.dumps(description | {"agents": [AGENT, "<script>"]}))
    assert "Not finished: &lt;script&gt;." in DisplayableResults(run_directory)._repr_html_()
    (run_directory / "episodes.parquet").unlink()
    assert "no agent has finished" in DisplayableResults(run_directory)._repr_html_()


def test_csv_keeps_text_integers_and_every_digit():
    table = Table(
        "", ["name", "n", "x"], [["=1", 2**60 + 1, Estimate(0.1 + 0.2, 0, 1)], ["007", 1.5, "a,b"]]
    )
    assert list(csv.reader(io.StringIO(table.format_csv()))) == [
        ["name", "n", "x", "x low", "x high"],
        ["'=1", str(2**60 + 1), str(0.1 + 0.2), "0.0", "1.0"],
        ["007", "1.5", "a,b", "", ""],
    ]


def test_latex_uses_booktabs_and_escapes_repeated_headers_and_cells():
    table = Table("", ["a_b", "<%", "<%"], [["[x]", Estimate(1, 0.5, 1.5), "{&}"]])
    assert table.format_latex().splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"a\_b & \textless{}\% & \textless{}\% \\",
        r"\midrule",
        r"{[}x{]} & 1.00 $\pm$ 0.50 & \{\&\} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.figures
def test_long_and_cjk_slice_names_are_readable_in_figures(run):
    run(f"scenario=qos slices=视频,{'long' * 40} steps=5 episodes=1 agent=unsliced")
    encoded = re.findall(r"svg\+xml;base64,([^\"]+)", Path("out/report.html").read_text())
    figures = "".join(base64.b64decode(text).decode() for text in encoded)
    assert "视频</text>" in figures
    assert "longlonglonglo…" in figures
    assert "long" * 10 not in figures


def test_slice_with_the_name_of_a_run_key_is_rejected(run_expecting_error):
    line = run_expecting_error("scenario=qos slices=train,car train.users=3")
    assert "train. starts keys of a run" in line
