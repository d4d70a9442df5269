"""Users' names as readable text in figures."""

import contextlib
import functools
import re
from collections.abc import Iterator

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

_LONG_WORD = re.compile(r"(\S{14})\S{5,}(\S{14})")


@contextlib.contextmanager
def adapt_labels(figure: Figure, is_drawn_by_browser: bool) -> Iterator[bool]:
    """Shorten long words, and yield whether the figure's font lacks a character of its labels.

    A browser has fonts for those. For other files they are replaced by their code points.
    """
    originals = {label: label.get_text() for label in figure.findobj(Text)}
    for label, text in originals.items():
        shortened = _LONG_WORD.sub(r"\1…\2", text)
        label.set_text(
            shortened if is_drawn_by_browser else "".join(map(_spell_character, shortened))
        )
    try:
        yield any(_spell_character(letter) != letter for letter in "".join(originals.values()))
    finally:
        for label, text in originals.items():
            label.set_text(text)


@functools.cache
def _spell_character(letter: str) -> str:
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if letter.isascii() or font.get_char_index(ord(letter)):
        return letter
    return f"<U+{ord(letter):04X}>"
