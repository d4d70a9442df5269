"""Prints a Markdown table of the parts named as arguments, or of all."""

import argparse
import functools

from benchmarks import bridge, commands, features, optimizer, packets, release, scaling

PARTS = {
    "packets": packets.measure_rows,
    "scaling": scaling.measure_rows,
    "bridge": bridge.measure_rows,
    "features": features.measure_rows,
    "answers": commands.measure_latencies,
    "optimizer": optimizer.measure_rows,
    "jobs": commands.measure_jobs,
    "sweeps": commands.measure_sweeps,
}


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


parser = argparse.ArgumentParser("scripts/bench")
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}")
parser.add_argument("--released", help="the Python of another installation, for the part `release`")
arguments = parser.parse_args()
if arguments.released:
    PARTS["release"] = functools.partial(release.measure_rows, arguments.released)
selected_parts = arguments.parts or list(PARTS)
if not set(selected_parts) <= PARTS.keys():
    parser.error(f"choose from {', '.join(PARTS)}")
for part in selected_parts:
    print(f"\n## {part.capitalize()}\n")
    print("| Case | Measured | Baseline | Ratio |\n| --- | --- | --- | --- |")
    for case, value, unit, baseline, name in PARTS[part]():
        ratio = format_number(value / baseline)
        measured, reference = f"{format_number(value)} {unit}", f"{format_number(baseline)}, {name}"
        print(f"| {case} | {measured} | {reference} | {ratio} |", flush=True)
