"""Running the benchmark, and joining its results with the shipped ones."""

from pathlib import Path

import pandas as pd

from slicecosim.benchmark.page import create_benchmark_page
from slicecosim.benchmark.plan import BenchmarkOptions, Plan
from slicecosim.benchmark.protocol import QUICK_EPISODES, VERSION
from slicecosim.benchmark.records import RESULTS_FILE, collect_records, select_shipped_records
from slicecosim.files import write_frame
from slicecosim.report.page import Page, write_page
from slicecosim.runner.progress import Progress
from slicecosim.search.batch import Batch
from slicecosim.search.workers import WorkerOptions
from slicecosim.settings import Settings, flatten_settings
from slicecosim.simulator.session import share_simulator
from slicecosim.storage.run_directory import format_json, lock_run_directory


def run_benchmark(overrides: Settings, progress: Progress) -> tuple[Path, Page, int]:
    """Run the missing entries. Return the output directory, its page and the failed run count."""
    workers, out, keys = WorkerOptions.split_settings(flatten_settings(overrides))
    options = BenchmarkOptions.read(keys)
    agents = keys.pop("agent", [])
    agent_keys = {
        key: value for key, value in keys.items() if key not in BenchmarkOptions.list_keys()
    }
    with share_simulator():
        plan = Plan(options, agents, agent_keys)
    checks = [] if agents == "all" else list(map(plan.create_check, plan.task_names))
    # Further tasks and agents can be added to a directory, since each run has a unique name.
    identity = format_json({"protocol": VERSION, "mode": options.mode, "keys": agent_keys})
    with lock_run_directory(out, "benchmark", {"benchmark.json": identity}) as output_directory:
        batch = Batch(
            output_directory, [entry.point for entry in (*plan.entries, *checks)], progress
        )
        batch.execute(workers)
        progress.begin_stage("write the report", None)
        records = collect_records(output_directory, plan.entries, options.mode)
        write_frame(output_directory / RESULTS_FILE, records)
        notes = [
            f"{agent} does not fit {task}: {cause}."
            for (task, agent), cause in plan.skipped.items()
        ]
        notes += [f"{name} failed: {error}." for name, error in batch.errors.items()]
        records = records.assign(source="this run")
        if checks:
            shipped = select_shipped_records(collect_records(output_directory, checks, "quick"))
            if other_tasks := [
                task for task in plan.task_names if task not in set(shipped["task"])
            ]:
                notes.append(
                    f"The shipped results of {', '.join(other_tasks)} are of another protocol or "
                    "model, and are omitted; agent=all computes them."
                )
            if options.mode == "quick":
                shipped = shipped[shipped["episode"] < QUICK_EPISODES]
            records = _join_records(records, shipped)
        write_page(output_directory, page := create_benchmark_page(records, options.mode, notes))
    return output_directory, page, len(batch.errors)


def _join_records(records: pd.DataFrame, shipped: pd.DataFrame) -> pd.DataFrame:
    """An agent with the name of a shipped one is shown beside it."""
    names = records["agent"]
    records = records.assign(
        agent=names.where(~names.isin(shipped["agent"]), names + " (this run)")
    )
    return pd.concat([records, shipped.assign(source="shipped")], ignore_index=True)
