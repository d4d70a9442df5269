"""A user's table: its header and its rows, without titles, comments and totals."""

import dataclasses
import hashlib
import itertools
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from slicecosim.data.cache import read_cached
from slicecosim.data.cells import read_cells
from slicecosim.data.content import read_content
from slicecosim.data.options import FILE_KEY, TableOptions
from slicecosim.errors import InputError
from slicecosim.files import compute_sha256, resolve_path

_VALUE = re.compile(r"[-+]?[.,]?\d[\d\s.,:/+%TZe_-]*(AM|PM|UTC)?", re.IGNORECASE)
_COMMENT = r"#(?:$|[^A-Z]|[A-Z][a-z ])"  # a spreadsheet's errors, such as #N/A, start with # too
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_UNIT = re.compile(r"(-|\(.*\)|\[.*])?")
_MAX_TITLE_LINES = 50


@dataclasses.dataclass(frozen=True)
class Table:
    path: Path
    sha256: str
    cells: pd.DataFrame
    """Trimmed text. Columns count from 1, and the index is the line in the file."""
    header: list[str] | None
    inferences: dict[str, str]
    """By option, the value that was used. Readers add to it."""
    remarks: list[str]
    """What was skipped, merged or filled in. Readers add to it."""

    def get_column_name(self, column: int) -> str:
        return (self.header[column - 1] if self.header else "") or f"column {column}"

    def match_columns(self, pattern: str) -> list[int]:
        """Return the columns whose `normalize_name` matches `pattern` in full."""
        names = map(normalize_name, self.header or [])
        return [index for index, name in enumerate(names, 1) if re.fullmatch(pattern, name)]

    def find_column(self, name: str) -> int:
        """Return the column called `name`, ignoring case and punctuation, or with that number.

        Raises:
            InputError: No column or several columns match.
        """
        names = {index: self.get_column_name(index) for index in self.columns}
        matches = [index for index, text in names.items() if text == name] or [
            index for index, text in names.items() if normalize_name(text) == normalize_name(name)
        ]
        if len(matches) > 1:
            raise self.create_error(
                f"has {len(matches)} columns named {name!r}; select one by its number"
            )
        if matches:
            return matches[0]
        if name.isdecimal() and int(name) in self.columns:
            return int(name)
        raise self.create_error(f"has no column {name!r}, only {self.format_columns(self.columns)}")

    @property
    def columns(self) -> list[int]:
        return list(range(1, self.cells.shape[1] + 1))

    def format_columns(self, columns: list[int]) -> str:
        names = ", ".join(map(self.get_column_name, columns[:20]))
        return f"{names}, ..." if len(columns) > 20 else names

    def replace_cells(self, column: int, cells: pd.Series[str]) -> Table:
        """Return the lines that `cells` has, with `cells` as the content of `column`."""
        frame = self.cells.loc[cells.index]
        frame[column] = cells
        return dataclasses.replace(self, cells=frame)

    def create_note(self, summary: str) -> str:
        """Return `summary`, followed by the remarks and the inferences."""
        values = "; ".join(f"{name}={value}" for name, value in self.inferences.items())
        return f"{'; '.join([summary, *self.remarks])}. Read with {FILE_KEY}.{values}"

    def create_error(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}")

    def reject_first_invalid(self, is_invalid: pd.Series[bool], column: int, cause: str) -> None:
        """Raise an InputError with `cause` for the first line in `is_invalid`, if there is one."""
        if is_invalid.any():
            line = is_invalid.index[is_invalid][0]
            text = self.cells.loc[line, column]
            raise self.create_error(
                f"line {line}: {text!r} in {self.get_column_name(column)} {cause}"
            )


def normalize_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def split_column_reference(text: str) -> tuple[str, str]:
    """Return the two parts of `FILE:COLUMN`; the second is empty for `FILE`."""
    name, _, column_name = text.rpartition(":")
    return (text, "") if not name or resolve_path(text).exists() else (name, column_name)


def read_table(path: Path, options: TableOptions) -> Table:
    """Read a file, and parse it with `parse_table`.

    Raises:
        InputError: `path` is unreadable, is too large, or does not hold a table.
    """
    shared = TableOptions(**{name: getattr(options, name) for name in TableOptions.model_fields})
    table = read_cached(_load_table, path, shared)
    return dataclasses.replace(table, inferences={**table.inferences}, remarks=[*table.remarks])


def parse_table(path: Path, content: bytes | Path, options: TableOptions) -> Table:
    """Parse `content`. The suffix of `path` selects the format, and error messages name it.

    Raises:
        InputError: `content` does not hold a table.
    """
    frame, inferences = read_cells(path, content, options)
    is_filled = frame.ne("")
    counts = pd.Series(is_filled.to_numpy().sum(axis=1, dtype="i2"), index=frame.index)
    width = counts[counts > 0].head(1000).mode().max()
    is_comment = frame[0].str.match(_COMMENT) if frame.size else counts > 0
    is_comment &= (counts == 1) | (counts < width) | (counts > width + 1)
    lines = frame.index[(counts > 0) & ~is_comment]
    if lines.empty:
        raise InputError(f"{path}: holds no rows")
    header_option = options.header or (1 if "header" in inferences else None)
    header_line, first_line = _find_header(
        frame.loc[lines[:_MAX_TITLE_LINES]], width, header_option
    )
    if header_line is not None and header_line not in frame.index:
        raise InputError(f"{path}: has no line {header_line} for {FILE_KEY}.header")
    is_kept = (counts > 0) & ~is_comment & (frame.index >= first_line)
    if _TOTAL.fullmatch(next(filter(None, frame.loc[lines[-1]]))):
        is_kept[lines[-1]] = False
    header = None if header_line is None else frame.loc[header_line]
    if header is not None:  # concatenated files repeat it
        is_kept[
            (frame[frame[0] == header[0]] == header).all(axis=1).loc[lambda rows: rows].index
        ] = False
    if not is_kept.any():
        raise InputError(f"{path}: holds no rows below its header")
    used = is_filled[is_kept].any() | (header is not None and header.ne(""))
    rows = frame.loc[is_kept.idxmax() : is_kept[::-1].idxmax(), used]  # a slice is not a copy
    cells = (rows if len(rows) == is_kept.sum() else rows[is_kept.loc[rows.index]]).set_axis(
        range(1, used.sum() + 1), axis=1
    )
    inferences |= {"header": str(header_line or "none")} | (
        {"decimal": options.decimal} if options.decimal else {}
    )
    skipped = frame.index[(counts > 0) & ~is_kept].difference([header_line or 0])
    table = Table(
        path,
        compute_sha256(content)
        if isinstance(content, Path)
        else hashlib.sha256(content).hexdigest(),
        cells,
        None if header is None else header[used].tolist(),
        inferences,
        [f"skipped {_format_lines(skipped)} (title, comment, unit or total)"]
        if len(skipped)
        else [],
    )
    if table.header and not table.header[-1] and "separator" in inferences:
        last = table.columns[-1]
        table.reject_first_invalid(cells[last].ne(""), last, "is beyond the header's columns")
    return _filter_rows(table, options.where)


def _load_table(path: Path, options: TableOptions) -> Table:
    is_partitioned = path.suffix.lower() == ".parquet" and path.is_dir()
    return parse_table(path, path if is_partitioned else read_content(path), options)


def _find_header(
    head: pd.DataFrame, width: int, option: int | str | None
) -> tuple[int | None, int]:
    """Return the line of the header, and the first line that can be a row."""
    if isinstance(option, int):
        return option, option + 1
    rows = dict(zip(head.index, head.to_numpy().tolist(), strict=True))

    def is_title(line: int) -> bool:
        return sum(map(bool, rows[line])) <= width / 2 and not _VALUE.fullmatch(rows[line][0])

    lines = list(itertools.dropwhile(is_title, rows)) or list(rows)
    if option == "none":
        return None, lines[0]
    # A title may be as wide as the table; the header is the last line of text above the values.
    text_lines = list(
        itertools.takewhile(lambda line: not any(map(_VALUE.fullmatch, rows[line])), lines[:10])
    )
    if len(text_lines) == min(10, len(lines)):
        text_lines = text_lines[:1]
    names = [line for line in text_lines if not all(map(_UNIT.fullmatch, rows[line]))]
    return (
        (names[-1], text_lines[-1] + 1)
        if names
        else (None, lines[len(text_lines)] if lines[len(text_lines) :] else lines[-1] + 1)
    )


def _filter_rows(table: Table, conditions: Iterable[str]) -> Table:
    for condition in conditions:
        name, _, value = map(str.strip, condition.partition("="))
        cells = table.cells[table.find_column(name)]
        is_selected = cells.str.casefold() == value.casefold()
        if not is_selected.any():
            examples = ", ".join(cells.unique()[:5])
            raise table.create_error(f"no row has {condition}; {name} has {examples}")
        table.remarks.append(f"{is_selected.sum()} of {len(cells)} rows have {condition}")
        table = dataclasses.replace(table, cells=table.cells[is_selected])
    return table


def _format_lines(lines: pd.Index[int]) -> str:
    listed = ", ".join(map(str, lines[:5]))
    return f"line {listed}" + (f" and {len(lines) - 5} more" if len(lines) > 5 else "")
