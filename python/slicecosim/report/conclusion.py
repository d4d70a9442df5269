"""The summary sentence: the best agent, its difference from the baseline, and its SLA results."""

import collections
from collections.abc import Sequence

from slicecosim.analysis.comparison import Comparison
from slicecosim.analysis.results import ACTION_METRICS
from slicecosim.analysis.sla import SlaResult, SlaStatus
from slicecosim.report.table import format_cell


def summarize_comparison(comparison: Comparison, baseline: str) -> str:
    """Return the sentences that name the best agent and compare it with `baseline`."""
    ranking = comparison.rank_agents()
    if not comparison.select_defined_metrics([comparison.primary_metric]):
        sentences = [f"{comparison.primary_metric} is undefined in every episode."]
    else:
        sentences = [
            *_describe_best_agent(comparison, ranking),
            *_describe_differences(comparison, ranking, baseline),
            *_describe_worse_slices(comparison, ranking[0], baseline),
            *_describe_invalid_actions(comparison, ranking[0]),
        ]
    return " ".join([*sentences, *_describe_slas(comparison, ranking[0])])


def summarize_case(label: str, comparison: Comparison) -> str:
    """Return the sentence that names the best agent under the condition `label`."""
    best = comparison.rank_agents()[0]
    return f"At {label}, {best} ranks first with {_format_primary_mean(comparison, best)}."


def _format_primary_mean(comparison: Comparison, agent: str) -> str:
    return format_cell(comparison.compute_mean(agent, comparison.primary_metric))


def _describe_best_agent(comparison: Comparison, ranking: Sequence[str]) -> list[str]:
    best, metric = ranking[0], comparison.primary_metric
    value = _format_primary_mean(comparison, best)
    if len(ranking) == 1:
        return [f"{best} has {metric} {value}."]
    extreme = "lowest" if comparison.lower_is_better else "highest"
    keys = {agent: comparison.compute_rank_key(agent) for agent in ranking}
    best_by_mean = min(ranking, key=lambda agent: keys[agent].signed_mean)
    if best_by_mean == best:
        return [f"{best} has the {extreme} {metric}: {value}."]
    slas = comparison.select_top_priority_slas(best_by_mean)
    if keys[best_by_mean].missed_sla_count > keys[best].missed_sla_count:
        missed = _format_slices(slas, SlaStatus.MISSED)
        reason = f"it missed the highest-priority SLA ({missed})"
    elif keys[best_by_mean].undecided_sla_count > keys[best].undecided_sla_count:
        undecided = _format_slices(slas, SlaStatus.TOO_FEW_PACKETS)
        reason = f"it has too few packets to confirm the highest-priority SLA ({undecided})"
    else:
        reason = f"{metric} is undefined in more of its episodes"
    return [
        f"{best} ranks first with {metric} {value}.",
        f"{best_by_mean} has the {extreme} {metric}, "
        f"{_format_primary_mean(comparison, best_by_mean)}, but ranks lower because {reason}.",
    ]


def _describe_differences(
    comparison: Comparison, ranking: Sequence[str], baseline: str
) -> list[str]:
    best, *other_agents = ranking
    metric = comparison.primary_metric
    if best == baseline and not other_agents:
        return []
    compared = other_agents[0] if best == baseline else best
    difference = format_cell(comparison.compute_difference(compared, baseline, metric))
    sentences = [
        f"{best} is the baseline; the runner-up {compared} differs from it by {difference}."
        if best == baseline
        else f"{best} differs from the baseline {baseline} by {difference}."
    ]
    if comparison.sample_count < 2:
        return [*sentences, f"A confidence interval needs at least 2 {comparison.sample_unit}s."]
    differences = {
        agent: comparison.compute_difference(agent, best, metric) for agent in other_agents
    }
    if tied := [agent for agent, ci in differences.items() if not (ci.low > 0 or ci.high < 0)]:
        sentences.append(f"Not significantly different from {best}: {', '.join(tied)}.")
    return sentences


def _describe_worse_slices(comparison: Comparison, best: str, baseline: str) -> list[str]:
    primary_name = comparison.primary_metric.partition(".")[0]
    worse = []
    for slice_name in comparison.description["slice_names"]:
        candidates = [f"deadline_miss.{slice_name}", f"{primary_name}.{slice_name}"]
        for metric in comparison.select_defined_metrics(candidates)[:1]:
            lower_is_better = comparison.lower_is_better or metric == candidates[0]
            difference = comparison.compute_difference(best, baseline, metric)
            if difference.low > 0 if lower_is_better else difference.high < 0:
                worse.append(f"{slice_name} ({metric} differs by {format_cell(difference)})")
    return (
        [f"{best} is significantly worse than {baseline} in {', '.join(worse)}."] if worse else []
    )


def _describe_invalid_actions(comparison: Comparison, best: str) -> list[str]:
    return [
        f"{best} has {name} {format_cell(fraction)}."
        for name in comparison.select_metrics(list(ACTION_METRICS))
        if (fraction := comparison.compute_mean(best, name)).mean > 0
    ]


def _describe_slas(comparison: Comparison, best: str) -> list[str]:
    statuses = collections.defaultdict(set)
    for agent in comparison.competitors:
        for sla in comparison.evaluate_slas(agent):
            statuses[sla.case, sla.slice_name].add(sla.status)
    slas = comparison.evaluate_slas(best)
    missed_by_best, missed_by_all, undecided = [], [], []
    for sla in slas:
        observed = statuses[sla.case, sla.slice_name]
        if observed == {SlaStatus.MISSED}:
            missed_by_all.append(sla)
            continue
        if sla.status == SlaStatus.MISSED:
            missed_by_best.append(sla)
        if observed.isdisjoint({SlaStatus.MET, None}):
            undecided.append(sla)
    sentences = [
        (f"{best} missed the SLA of ", missed_by_best, "."),
        ("No agent met the SLA of ", missed_by_all, "."),
        ("No agent met the SLA of ", undecided, " with 95% confidence: there are too few packets."),
    ]
    return [
        start + _format_selection(selected, slas) + end
        for start, selected, end in sentences
        if selected
    ]


def _format_slices(slas: Sequence[SlaResult], status: SlaStatus) -> str:
    return _format_selection([sla for sla in slas if sla.status == status], slas)


def _format_selection(selected: Sequence[SlaResult], slas: Sequence[SlaResult]) -> str:
    """The slice names of `selected`; in a sweep, with the number of cases that they apply to."""
    case_count = len({sla.case for sla in slas})
    return ", ".join(
        f"{name} in {count} of {case_count} cases" if case_count > 1 else name
        for name, count in collections.Counter(sla.slice_name for sla in selected).items()
    )
