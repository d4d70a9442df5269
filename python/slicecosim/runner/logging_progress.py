"""Progress for callers in Python, through `logging`."""

import logging

from slicecosim.runner.progress import Advance

_logger = logging.getLogger("slicecosim.progress")


class LoggingProgress:
    def begin_stage(self, label: str, total: int | None) -> Advance:
        _logger.info("%s", label)
        return lambda steps: None

    def show_note(self, text: str) -> None:
        """A note says how input was interpreted, so it is shown by default."""
        _logger.warning("%s", text)
