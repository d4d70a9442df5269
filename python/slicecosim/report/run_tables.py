"""A run's tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from slicecosim.analysis import statistics
from slicecosim.analysis.comparison import Comparison
from slicecosim.analysis.results import NETWORK_METRICS, Results, select_outcome_metrics
from slicecosim.analysis.training import compute_training_means
from slicecosim.report.table import Cell, Table


def create_outcome_table(results: Results) -> Table:
    """Return each agent's headline metrics, and their percentages of any bounds."""
    columns, rows = _tabulate_means(results, select_outcome_metrics(results.comparison))
    for name, bound in results.bounds.items():
        if name in columns:
            index = columns.index(name) + 1
            columns.insert(index, f"% of bound {bound:.4g}")
            for row, agent in zip(rows, results.agents, strict=True):
                mean = results.comparison.compute_mean(agent, name).mean
                row.insert(index, round(100 * mean / bound, 1) if bound else np.nan)
    return Table("Outcome", columns, rows)


def create_network_tables(results: Results) -> list[Table]:
    """Return the table of RAN metrics, if the scenario has any."""
    names = results.comparison.select_defined_metrics(NETWORK_METRICS)
    return [Table("Network", *_tabulate_means(results, names))] if names else []


def create_difference_tables(results: Results) -> list[Table]:
    """Return the paired differences from the baseline, if there are several agents."""
    versus, metrics = results.versus, results.description["headline_metrics"]
    rows: list[list[Cell]] = [
        [
            agent,
            *(results.comparison.compute_difference(agent, versus, name) for name in metrics),
            statistics.compute_interquartile_mean(results.select_episodes(agent)[metrics[0]]),
        ]
        for agent in results.agents
    ]
    caption = (
        f"Each agent minus {versus} on the same episodes, with 95% paired t intervals, and the "
        "agent's interquartile mean."
    )
    table = Table("Paired differences", ["agent", *metrics, f"IQM of {metrics[0]}"], rows, caption)
    return [table] if len(rows) > 1 else []


def create_fidelity_gap_tables(results: Results) -> list[Table]:
    """Return the means at the training and the evaluation fidelity, if those differ."""
    comparisons = {
        results.values["train_fidelity"]: results.train_fidelity_comparison,
        results.values.get("fidelity"): results.comparison,
    }
    names = results.train_fidelity_comparison.select_metrics(
        [*results.description["headline_metrics"], "throughput_mbps", "prb_use"]
    )
    if not names:
        return []
    rows: list[list[Cell]] = [
        [agent, fidelity, *(comparison.compute_mean(agent, name) for name in names)]
        for agent in results.agents
        for fidelity, comparison in comparisons.items()
    ]
    caption = "The same agents on the same seeds, at the fidelities of training and evaluation."
    return [Table("Fidelity gap", ["agent", "fidelity", *names], rows, caption)]


def create_training_tables(results: Results) -> list[Table]:
    """Return the SLA metrics that the learners incurred in training, if the scenario has any."""
    means = compute_training_means(results.tables.training)
    rows: list[list[Cell]] = [[str(agent), *values] for agent, values in means.iterrows()]
    caption = "Means over all training steps, including exploration, at the training's fidelity."
    table = Table("SLAs during training", ["agent", *means.columns], rows, caption)
    return [table] if len(means.columns) > 1 else []


def create_slice_tables(cases: Mapping[str, Comparison]) -> list[Table]:
    """Return a table for each slice. `cases` is keyed by label, which is empty if there is one."""
    description = next(iter(cases.values())).description
    headline = [name.partition(".")[0] for name in description["headline_metrics"]]
    tables = []
    for slice_name in description["slice_names"]:
        requested = dict.fromkeys(f"{name}.{slice_name}" for name in (*headline, *NETWORK_METRICS))
        defined = {
            label: case.select_defined_metrics(list(requested)) for label, case in cases.items()
        }
        names = [name for name in requested if any(name in metrics for metrics in defined.values())]
        rows: list[list[Cell]] = [
            [label, agent, *(case.compute_mean(agent, name) for name in names)]
            for label, case in cases.items()
            for agent in case.agents
            if defined[label]
        ]
        columns = ["case", "agent", *(name.removesuffix(f".{slice_name}") for name in names)]
        start = 0 if any(cases) else 1
        if rows:
            tables.append(
                Table(f"Slice {slice_name}", columns[start:], [row[start:] for row in rows])
            )
    return tables


def _tabulate_means(results: Results, names: Sequence[str]) -> tuple[list[str], list[list[Cell]]]:
    return ["agent", *names], [
        [agent, *(results.comparison.compute_mean(agent, name) for name in names)]
        for agent in results.agents
    ]
