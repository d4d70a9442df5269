"""Progress reporting for runs, sweeps and tuning."""

import time
from collections.abc import Callable
from typing import Any, Protocol

type Advance = Callable[[int], None]


class Progress(Protocol):
    def begin_stage(self, label: str, total: int | None) -> Advance:
        """Start a stage of `total` steps (None if unknown), and return its step counter."""

    def show_note(self, text: str) -> None:
        """Show a message to the user."""


class NullProgress:
    def begin_stage(self, label: str, total: int | None) -> Advance:
        return lambda steps: None

    def show_note(self, text: str) -> None:
        pass


class ProgressRelay:
    """Shows the progress of jobs that may run in other processes. Call it with their messages."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._advances: dict[object, Advance] = {}
        self.send: Callable[[Any], None] = lambda message: self(None, message)
        """A job replaces it with its connection to the parent."""

    def __call__(self, job: object, message: Any) -> None:
        match message:
            case ("stage", label, total):
                self._advances[job] = self._progress.begin_stage(label, total)
            case ("advance", steps):
                self._advances[job](steps)
            case ("note", text):
                self._progress.show_note(text)

    def begin_stage(self, label: str, total: int | None) -> Advance:
        self.send(("stage", label, total))
        unsent_steps, send_time = 0, 0.0

        def advance(steps: int) -> None:
            nonlocal unsent_steps, send_time
            unsent_steps += steps
            if time.monotonic() - send_time > 0.2:
                self.send(("advance", unsent_steps))
                unsent_steps, send_time = 0, time.monotonic()

        return advance

    def show_note(self, text: str) -> None:
        self.send(("note", text))
