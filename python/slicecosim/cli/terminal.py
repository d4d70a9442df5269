"""Progress on standard error, and a page's headline on standard output."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

import rich.box
import rich.console
import rich.progress
import rich.table
from rich.text import Text

from slicecosim.report.page import Page
from slicecosim.report.table import Table
from slicecosim.runner.progress import Advance, Progress


@contextlib.contextmanager
def show_progress() -> Iterator[Progress]:
    console = rich.console.Console(stderr=True, markup=False, highlight=False, emoji=False)
    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bars:
        yield _ProgressBars(bars)


def print_page(output_directory: Path, page: Page) -> None:
    # Wide enough that no number is truncated or wrapped.
    output = rich.console.Console(width=1000, markup=False, highlight=False, emoji=False)
    for table in page.headline:
        output.print(_convert_table(table))
    output.print(page.conclusion.strip(), soft_wrap=True)
    output.print(f"Report: {output_directory / 'report.html'}")


class _ProgressBars:
    """One bar at a time on a terminal; one line for each stage in a log."""

    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars
        self._label = ""

    def begin_stage(self, label: str, total: int | None) -> Advance:
        for previous_task in self._bars.task_ids:
            self._bars.update(previous_task, visible=False)
        if self._bars.disable and label != self._label:
            self.show_note(label)
        self._label = label
        task = self._bars.add_task(label, total=total)
        completed_steps, update_time = 0, 0.0

        def advance(steps: int) -> None:
            nonlocal completed_steps, update_time
            completed_steps += steps
            if time.monotonic() - update_time > 0.1:  # an update costs as much as a step
                update_time = time.monotonic()
                self._bars.update(task, completed=completed_steps)

        return advance

    def show_note(self, text: str) -> None:
        self._bars.console.print(text, soft_wrap=True)


def _convert_table(table: Table) -> rich.table.Table:
    result = rich.table.Table(
        title=Text(table.title),
        title_justify="left",
        box=rich.box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for index, column in enumerate(table.columns):
        result.add_column(Text(column), justify="right" if index else "left")
    for row in table.text_rows:
        result.add_row(*map(Text, row))
    return result
