"""The class labels of a table of requests."""

import re
import unicodedata

import pandas as pd

from slicecosim.data.numbers import MISSING_VALUES
from slicecosim.data.options import FILE_KEY, RequestOptions
from slicecosim.data.table import Table, normalize_name

MAX_CLASSES = 32
_STANDARD_SLICES = {"embb": "embb", "mmtc": "mmtc", "miot": "mmtc", "urll": "urllc"}
_DEEPSLICE_CODES = {"1": "embb", "2": "mmtc", "3": "urllc"}
_SST_VALUES = {"1": "embb", "2": "urllc", "3": "mmtc", "4": "v2x", "5": "hmtc"}  # TS 23.501
_LABEL_NAME = "(network|traffic|service|true)?(label|class|slice|target)(s|type|id|name)?|.*sst|y"
_SIGN = re.compile(r"[+<>]|(?<![^\W_])-|-(?![^\W_])")  # a hyphen between words is no sign
_SIGN_NAMES = {"+": "plus", "-": "minus", "<": "below", ">": "above"}
_RESERVED_NAMES = (
    "master",
    "none",
    "failure",
    "macro",
    "small",
    "radio",
    "uplink",
    "flow",
    "train",
)


def parse_labels(table: Table, options: RequestOptions) -> tuple[list[int], pd.Series[str]]:
    """Return the label columns and each row's class.

    Raises:
        InputError: The label column is not evident, a label is missing, or the number of classes
            is not within 2 to 32.
    """
    if not options.label and len(one_hot := _find_one_hot_columns(table)) > 1:
        return one_hot, _parse_one_hot_labels(table, one_hot)
    column = table.find_column(options.label) if options.label else _find_label_column(table)
    cells = table.cells[column].astype("category")
    labels = {text: _normalize_label(text) for text in cells.cat.categories}
    missing = [
        text for text, label in labels.items() if label in MISSING_VALUES and label != "none"
    ]
    table.reject_first_invalid(cells.isin(missing), column, "is not a class label")
    if len(distinct := set(labels.values())) > min(MAX_CLASSES, max(3, len(cells) // 2)):
        raise table.create_error(
            f"has no label column: {table.get_column_name(column)} has "
            f"{len(distinct)} distinct values; name one with label="
        )
    names = _name_classes(table, column, distinct, options.classes)
    if len(set(names.values())) < 2:
        raise table.create_error(
            f"has only one class, {cells.iloc[0]!r}, in {table.get_column_name(column)}"
        )
    table.inferences["classes"] = ",".join(
        f"{text}={names[label]}" for text, label in labels.items()
    )
    return [column], cells.map({text: names[label] for text, label in labels.items()})


def _normalize_label(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFC", text.strip()).casefold())


def _name_classes(
    table: Table, column: int, labels: set[str], pairs: tuple[str, ...]
) -> dict[str, str]:
    """Labels that differ in more than letter case, spaces and spelling of a slice stay apart."""
    names = {label: to_slice_name(label) for label in labels}
    if len(set(names.values())) < len(names):
        names = {
            label: to_slice_name(_SIGN.sub(lambda sign: f" {_SIGN_NAMES[sign[0]]} ", label))
            for label in labels
        }
    if (
        column in table.match_columns(".*sst|slice(service)?typesst")
        and labels <= _SST_VALUES.keys()
    ):
        names = {label: _SST_VALUES[label] for label in labels}
    elif labels == _DEEPSLICE_CODES.keys():
        names = dict(_DEEPSLICE_CODES)
    for label, _, name in (pair.rpartition("=") for pair in pairs):
        if _normalize_label(label) not in labels:
            raise table.create_error(
                f"has no label {label!r} for {FILE_KEY}.classes, only {', '.join(sorted(labels))}"
            )
        names[_normalize_label(label)] = to_slice_name(name)
    return names


def _parse_one_hot_labels(table: Table, columns: list[int]) -> pd.Series[str]:
    is_set = table.cells[columns].apply(lambda cells: cells.str.lower().isin(("1", "1.0", "true")))
    if (invalid_counts := is_set.sum(axis=1).loc[lambda counts: counts != 1]).size:
        raise table.create_error(
            f"line {invalid_counts.index[0]}: expected exactly one 1 in the one-hot label "
            f"columns {table.format_columns(columns)}; found {invalid_counts.iloc[0]}"
        )
    names = {index: to_slice_name(table.get_column_name(index)) for index in columns}
    labels: pd.Series = is_set.idxmax(axis=1).map(names).astype(str)
    return labels


def _find_label_column(table: Table) -> int:
    """Return the last column of slice names or with a label's name; without a header, the last."""

    def has_slice_names(column: int) -> bool:
        return all(
            to_slice_name(text) in _STANDARD_SLICES.values()
            for text in set(table.cells[column].head(50))
        )

    named = table.match_columns(_LABEL_NAME) if table.header else table.columns
    if not (candidates := list(filter(has_slice_names, table.columns)) or named):
        raise table.create_error(
            f"has no evident label column among {table.format_columns(table.columns)}; "
            "name one with label="
        )
    return candidates[-1]


def _find_one_hot_columns(table: Table) -> list[int]:
    """Return the trailing columns that are named after slices."""
    columns = []
    for column in reversed(table.columns):
        if to_slice_name(table.get_column_name(column)) not in _STANDARD_SLICES.values():
            break
        columns.append(column)
    return columns[::-1]


def to_slice_name(text: str) -> str:
    """Return the class label `text` as a name that is valid as the prefix of a key."""
    matches = [
        name for substring, name in _STANDARD_SLICES.items() if substring in normalize_name(text)
    ]
    if len(matches) == 1 and re.fullmatch(
        r"(slice)?(type)?(embb|mmtc|miot|urllc?)(slice)?", normalize_name(text)
    ):
        return matches[0]
    name = re.sub(r"[\W_]+", "_", text.casefold()).strip("_")
    return name if name[:1].isalpha() and name not in _RESERVED_NAMES else f"class_{name}"
