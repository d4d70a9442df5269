"""Writes docs/settings.md from the declarations."""

from pathlib import Path

from slicecosim.config.resolution import resolve_config
from slicecosim.ns3gym.server import ServeOptions
from slicecosim.report.markdown import render_markdown
from slicecosim.report.page import Page
from slicecosim.report.table import Table
from slicecosim.scenarios.reproduce import ReproduceOptions
from slicecosim.scenarios.steering.classify import ClassifyOptions
from slicecosim.search.tune import TuneOptions
from slicecosim.search.workers import WorkerOptions
from slicecosim.settings import Setting, format_value
from slicecosim.simulator.describe import describe_scenario

PATH = Path(__file__).parents[1] / "docs/settings.md"
_SCENARIOS = ("multitier", "qos", "crossslice", "steering", "joint")
_ENABLING_SETTINGS = {
    "small.cells": 1,
    "mobility.speed_kmh": 3,
    "mobility.model": "ConstantVelocity",
    "embb.flash_factor": 2,
    "urllc.traffic": "on_off",
    "mmtc.traffic": "ftp",
}


def render_reference() -> str:
    """Return the Markdown of the settings reference."""
    configs = [resolve_config({"scenario": name}) for name in _SCENARIOS]
    sections = {config.values["scenario"]: dict(config.evaluation.settings) for config in configs}
    sections = {"Every scenario": _select_common_settings(list(sections.values())), **sections}
    sections["Keys that other keys enable"] = (
        dict(describe_scenario("qos", _ENABLING_SETTINGS).settings)
        | dict(describe_scenario("qos", {"preset": "link"}).settings)
        | dict(describe_scenario("steering", {"failure.slice": "embb"}).settings)
    )
    sections["Runs and agents"] = {
        key: setting
        for config in reversed(configs[:-1])
        for key, setting in config.settings.items()
        if key not in config.evaluation.settings and not key.startswith(("cnn-lstm", "cnn-rnn"))
    }
    commands = {
        "sweep": WorkerOptions,
        "tune": TuneOptions,
        "classify": ClassifyOptions,
        "reproduce": ReproduceOptions,
        "serve": ServeOptions,
    }
    sections |= {
        f"The {name} command": group().describe_settings() for name, group in commands.items()
    }
    tables, listed = [], set()
    for title, settings in sections.items():
        unlisted = {
            key: setting for key, setting in settings.items() if (key, setting.help) not in listed
        }
        listed |= {(key, setting.help) for key, setting in unlisted.items()}
        rows = [
            [
                key,
                format_value("" if setting.value is None else setting.value),
                setting.unit,
                setting.help,
                setting.allowed,
            ]
            for key, setting in unlisted.items()
        ]
        tables.append(Table(title, ["key", "default", "unit", "description", "allowed"], rows))
    note = (
        "A key is listed once, with the default of the section in which it first appears; "
        "`slicecosim show` prints a scenario's defaults. The agents' defaults are those of "
        "`multitier`. The keys of `cnn-gru` also exist for `cnn-lstm` and `cnn-rnn`."
    )
    page = Page("Settings", "Written by `python -m validation.reference`.", note, tables)
    return render_markdown(page, PATH)


def _select_common_settings(scenarios: list[dict[str, Setting]]) -> dict[str, Setting]:
    return {
        key: setting
        for key, setting in scenarios[0].items()
        if all(other.get(key) == setting for other in scenarios)
    }


if __name__ == "__main__":
    PATH.write_text(render_reference(), encoding="utf-8")
