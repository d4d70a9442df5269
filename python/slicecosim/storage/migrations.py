"""Format versions of stored files, and the conversion of older ones when they are read."""

from typing import Any

from slicecosim.errors import InputError

FORMAT = 2
"""Of JSON files and configs. Only `description.json` needs conversion from format 1."""

# By scenario: the headline metrics of format 1, primary first, and its default baseline.
_FORMAT_1_SCENARIOS = {
    "multitier": (("revenue", "utility", "queue_length", "normalized_delay", "blocking"), "fifo"),
    "qos": (("sla_violation", "fairness", "reward"), "static"),
    "crossslice": (("reward", "sla", "sla_p5", "utilization", "served"), "proportional"),
    "steering": (("accuracy", "f1", "utilization", "drop_rate", "deadline_miss"), "tree"),
    "joint": (("revenue", "blocking", "sla", "utilization", "accuracy"), "baseline"),
}
_FORMAT_1_CHARTS: dict[str, dict[str, Any]] = {
    "multitier": {"kpis": ["revenue", "utility", "queue_length", "normalized_delay"]},
    "qos": {
        "kpis": ["sla_violation", "fairness"],
        "slice_kpis": ["offered_mbps", "prb_use", "min_ratio"],
    },
    "crossslice": {
        "kpis": ["sla", "utilization", "served"],
        "slice_kpis": ["ratio"],
        "background_kpis": {"ratio": "load"},
        "tradeoffs": [["utilization", "sla"], ["utilization", "served"]],
    },
    "steering": {
        "kpis": ["utilization", "drop_rate", "deadline_miss"],
        "slice_kpis": ["utilization", "drop_rate"],
    },
    "joint": {"kpis": ["revenue", "sla", "utilization"], "slice_kpis": ["ratio"]},
}
_FORMAT_1_RAN_PREFIXES = (
    *("throughput_mbps", "offered_mbps", "prb_use", "packet_loss", "packets_", "handovers"),
    *("delay_ms", "delay_p50_ms", "delay_p99_ms"),
)
_FORMAT_1_FRACTIONS = (
    *("sla_violation", "fairness", "blocking", "sla", "sla_p5", "served", "utilization"),
    *("accuracy", "f1", "drop_rate", "deadline_miss"),
)
_FORMAT_1_NONNEGATIVE = ("revenue", "queue_length", "normalized_delay")


def check_format(version: object, source: str) -> None:
    """Raise an InputError that names `source` if this release cannot read format `version`."""
    if type(version) is not int or not 1 <= version <= FORMAT:
        raise InputError(f"{source}: has format {version}, and this release reads 1 to {FORMAT}")


def migrate_json(file_name: str, content: dict[str, Any]) -> dict[str, Any]:
    """Return the `content` of the stored file `file_name` in the current format."""
    if content["format"] == 1 and file_name == "description.json":
        return _migrate_description(content)
    return content


def _migrate_description(description: dict[str, Any]) -> dict[str, Any]:
    """Add the ranking criteria and charts that format 1 kept in code."""
    values = {key: setting["value"] for key, setting in description["settings"].items()}
    scenario, metrics = values["scenario"], description["metrics"]
    scenario_metrics = [
        name for name in metrics if "." not in name and not name.startswith(_FORMAT_1_RAN_PREFIXES)
    ]
    headline, baseline = _FORMAT_1_SCENARIOS.get(scenario, (scenario_metrics[:6], "random"))
    return description | {
        "format": FORMAT,
        "agents": values["agent"],
        "slice_names": [
            name.removeprefix("throughput_mbps.")
            for name in description["kpis"]
            if name.startswith("throughput_mbps.")
        ],
        "class_names": [
            key.removesuffix(".share")
            for key in values
            if key.endswith(".share") and scenario in ("steering", "joint")
        ],
        "charts": _create_charts(scenario, values),
        "plots": [],
        "plugin": None,
        "primary_metric": headline[0],
        "lower_is_better": scenario == "qos",
        "rank_by_sla": False,
        "headline_metrics": list(headline),
        "baselines": [baseline],
        "references": ["oracle"] if scenario == "steering" else [],
        "metrics": {
            name: metric | {"range": _infer_range(name.partition(".")[0], scenario)}
            for name, metric in metrics.items()
        },
    }


def _create_charts(scenario: str, values: dict[str, Any]) -> dict[str, Any]:
    time_axis = ["step", 1]
    if scenario == "qos":
        time_axis = ["time (s)", values["step_ms"] / 1000]
    elif scenario == "crossslice":
        time_axis = ["time (h)", 1 / 60]
    elif scenario == "steering":
        time_axis = ["time (h)", values["period_s"] / 3600]
    defaults = {"kpis": ["reward"], "slice_kpis": [], "background_kpis": {}, "tradeoffs": []}
    return defaults | _FORMAT_1_CHARTS.get(scenario, {}) | {"time_axis": time_axis}


def _infer_range(name: str, scenario: str) -> list[float | None]:
    """A plugin's metric may reuse the name of a built-in scenario's, so it stays unbounded."""
    is_built_in = scenario in _FORMAT_1_SCENARIOS
    if name in ("prb_use", "packet_loss") or (is_built_in and name in _FORMAT_1_FRACTIONS):
        return [0, 1]
    if name.startswith(_FORMAT_1_RAN_PREFIXES) or (is_built_in and name in _FORMAT_1_NONNEGATIVE):
        return [0, None]
    return [None, None]
