"""Imputation, min-max scaling and one-hot encoding, fitted on the training rows only."""

from typing import NamedTuple, Self

import numpy as np

from slicecosim.agents.protocol import Array
from slicecosim.data.categories import CATEGORY_CODE_LIMIT

_MAX_CATEGORIES = 32


class Encoding(NamedTuple):
    """Scales each column, and also one-hot encodes the text and low-cardinality columns.

    A missing value is imputed with the column's median. An unknown category sets no indicator.
    The field names are the array names in a checkpoint.
    """

    medians: Array
    knees: Array
    """The magnitude above which a column's arcsinh transform is logarithmic."""
    lows: Array
    spans: Array
    flag_columns: Array
    """For each one-hot indicator, its column."""
    flag_values: Array
    """For each one-hot indicator, its category."""

    @classmethod
    def fit(cls, features: Array, channel_count: int) -> Self:
        """Estimate the encoding of `features`, which has a row for each example.

        If `channel_count` exceeds 1, a row is a sequence, and each channel has one scale.
        """
        is_tabular = channel_count == 1
        columns = features.T if is_tabular else features.reshape(-1, channel_count).T
        scales, flag_columns, flag_values = [], [], []
        for index, column in enumerate(columns):
            values, counts = np.unique(column, return_counts=True)
            if is_tabular and (len(values) <= _MAX_CATEGORIES or values[-1] < CATEGORY_CODE_LIMIT):
                categories = values[np.argsort(-counts, kind="stable")[: 2 * _MAX_CATEGORIES]]
                flag_columns += [index] * len(categories)
                flag_values += list(categories)
            numbers = (
                column[column > CATEGORY_CODE_LIMIT]
                if values[-1] > CATEGORY_CODE_LIMIT
                else np.zeros(1)
            )
            knee = np.percentile(np.abs(numbers[numbers != 0]), 5) if numbers.any() else 1
            low, high = np.arcsinh(np.array([numbers.min(), numbers.max()]) / knee)
            scales.append((np.median(numbers), knee, low, high - low or 1))
        repeats = features.shape[1] // len(columns)
        medians, knees, lows, spans = np.tile(np.array(scales, np.float32).T, repeats).copy()
        return cls(
            medians,
            knees,
            lows,
            spans,
            np.array(flag_columns, np.int64),
            np.array(flag_values, np.float32),
        )

    def transform(self, features: Array) -> Array:
        """Return the scaled columns followed by the one-hot indicators, as float32."""
        imputed = np.where(features > CATEGORY_CODE_LIMIT, features, self.medians)
        scaled = ((np.arcsinh(imputed / self.knees) - self.lows) / self.spans).clip(-1, 2)
        indicators = features[:, self.flag_columns] == self.flag_values
        return np.hstack([scaled, indicators], dtype=np.float32)

    def count_outputs(self) -> int:
        """Return the number of columns that `transform` returns."""
        return len(self.medians) + len(self.flag_columns)

    def to_arrays(self) -> dict[str, Array]:
        """Return the encoding as entries of a checkpoint."""
        return {f"encoding.{name}": array for name, array in self._asdict().items()}

    @classmethod
    def pop_from_arrays(cls, arrays: dict[str, Array]) -> Self:
        """Remove the entries of `to_arrays` from `arrays`, and return their encoding."""
        return cls(*(arrays.pop(f"encoding.{name}") for name in cls._fields))
