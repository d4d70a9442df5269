"""The page of one run."""

import dataclasses
from collections.abc import Sequence

from slicecosim.analysis.comparison import Comparison
from slicecosim.analysis.results import NETWORK_METRICS, Results, select_outcome_metrics
from slicecosim.report import run_tables
from slicecosim.report.conclusion import summarize_case, summarize_comparison
from slicecosim.report.page import Page, write_page
from slicecosim.report.run_figures import create_run_figures
from slicecosim.report.scenario_plots import create_scenario_plots
from slicecosim.report.sla_table import create_sla_tables
from slicecosim.report.table import Table
from slicecosim.settings import format_value

ONE_SEED_NOTE = "has one training seed, so the intervals exclude variation between seeds."


def create_run_headline(results: Results) -> Page:
    """Return the part of the page that the terminal and a notebook show. It draws nothing."""
    values, description = results.values, results.description
    settings = [f"{key} {values[key]}" for key in ("preset", "fidelity", "seed") if key in values]
    length = (
        f"{values['episodes']} held-out episodes of at most {description['steps']} steps, "
        f"including {description['warmup_steps']} of warm-up"
    )
    return Page(
        values["scenario"],
        " · ".join([*settings, length, f"ns-3 {description['ns3_version']}"]),
        _summarize_results(results),
        [
            *create_sla_tables([results.comparison]),
            run_tables.create_outcome_table(results),
            *run_tables.create_network_tables(results),
            *run_tables.create_fidelity_gap_tables(results),
        ],
    )


def create_run_page(results: Results, figures: bool = True) -> Page:
    """Return the complete page, with the scenario's plots; only its tables unless `figures`."""
    plots, plot_notes = create_scenario_plots(results)
    plotted_kpis = results.description["charts"]["kpis"]
    return dataclasses.replace(
        create_run_headline(results),
        notes=[*_create_notes(results), *plot_notes],
        details=[
            *run_tables.create_difference_tables(results),
            *run_tables.create_training_tables(results),
            *(create_run_figures(results) if figures else []),
            *run_tables.create_slice_tables({"": results.comparison}),
            *(plot for plot in plots if figures or isinstance(plot, Table)),
        ],
        glossaries=create_metric_glossary(results.comparison, plotted_kpis)
        | _create_setting_glossary(results),
    )


def create_metric_glossary(
    comparison: Comparison, plotted_kpis: Sequence[str] = ()
) -> dict[str, list[list[str]]]:
    """Return the description and unit of each metric in the tables and in `plotted_kpis`."""
    shown = {"reward", *select_outcome_metrics(comparison), *plotted_kpis, *NETWORK_METRICS}
    metrics = comparison.description["metrics"].items()
    rows = [[name, metric["help"], metric["unit"]] for name, metric in metrics if name in shown]
    return {"Metrics": rows}


def _create_setting_glossary(results: Results) -> dict[str, list[list[str]]]:
    rows = [
        [key, f"{format_value(setting['value'])} {setting['unit']}", setting["help"]]
        for key, setting in results.description["settings"].items()
        if setting["value"] is not None
    ]
    return {"Settings": rows}


def _summarize_results(results: Results) -> str:
    sentences = [summarize_comparison(results.comparison, results.versus)]
    training = results.train_fidelity_comparison
    if training.select_defined_metrics([training.primary_metric]) and training.competitors[1:]:
        sentences.append(summarize_case(results.values["train_fidelity"], training))
    if unfinished := [name for name in results.description["agents"] if name not in results.agents]:
        sentences.append(f"Not finished: {', '.join(unfinished)}.")
    if results.train_seconds:
        sentences.append(f"The run {ONE_SEED_NOTE}")
    return " ".join(sentences)


def _create_notes(results: Results) -> list[str]:
    notes = [
        "Means over episodes, with 95% intervals. Every agent is evaluated on the same traffic."
    ]
    if results.bounds:
        notes.append("A bound holds in the long run, so a finite run can exceed it by chance.")
    if seconds := {name: value for name, value in results.train_seconds.items() if value}:
        durations = ", ".join(f"{name} {value:.1f} s" for name, value in seconds.items())
        notes.append(f"Training: {durations}.")
        if results.tables.agents["resumed"].any():
            notes.append("A training resumed from a snapshot, so a replay will differ.")
    return [*results.description["notes"], " ".join(notes)]


def write_run_report(results: Results) -> None:
    write_page(results.directory, create_run_page(results))
