"""Means with their 95% confidence intervals. Samples that are not finite are excluded."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit

from slicecosim.simulator.tensors import Array


@dataclass(frozen=True)
class Estimate:
    """A mean and its confidence interval; NaN where there are too few samples."""

    mean: float
    low: float = math.nan
    high: float = math.nan
    episode_count: int = 0
    """Episodes that contribute to the mean."""
    total_episode_count: int = 0
    """Evaluated episodes, including those in which the metric is undefined."""
    is_clipped: bool = False

    @property
    def excludes_episodes(self) -> bool:
        return 0 < self.episode_count < self.total_episode_count

    def clip_interval(self, minimum: float, maximum: float) -> Self:
        """The clipped interval always contains the mean."""
        low = min(self.mean, minimum) if self.low < minimum else self.low
        high = max(self.mean, maximum) if self.high > maximum else self.high
        is_clipped = self.low < minimum or self.high > maximum
        return dataclasses.replace(self, low=low, high=high, is_clipped=is_clipped)

    def to_json(self) -> dict[str, float | None]:
        return {
            "mean": to_optional(self.mean),
            "low": to_optional(self.low),
            "high": to_optional(self.high),
            "episode_count": self.episode_count,
        }


def to_optional(value: float) -> float | None:
    """Return `value`, or None for NaN and infinity, which JSON cannot represent."""
    return float(value) if math.isfinite(value) else None


def compute_mean_ci(samples: ArrayLike) -> Estimate:
    """Return the mean of `samples` and Student's t interval, which needs at least 2 of them."""
    values = _select_finite(samples)
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan)
    mean = float(values.mean())
    margin = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5)
    return Estimate(mean, mean - margin, mean + margin)


def compute_paired_ci(samples: Array, baseline_samples: Array) -> Estimate:
    """Return the paired t interval of `samples - baseline_samples`. Both must be finite."""
    differences = samples - baseline_samples
    if len(differences) < 2:
        return compute_mean_ci(differences)
    mean = float(differences.mean())
    if np.ptp(differences) <= 1e-12 * abs(mean):  # the t statistic is undefined at zero variance
        return Estimate(mean, mean, mean)
    return compute_mean_ci(differences)


def compute_proportion_ci(success_count: int, trial_count: int) -> Estimate:
    """Return Wilson's score interval of `success_count / trial_count`, within [0, 1]."""
    from scipy import stats  # slow to import, and a run does not need it

    low, high = stats.binomtest(success_count, trial_count).proportion_ci(method="wilson")
    return Estimate(success_count / trial_count, float(low), float(high))


def compute_binomial_bounds(fraction: float, trial_count: float) -> tuple[float, float]:
    """Return the lower and the upper one-sided 95% Clopper-Pearson bound of `fraction`."""
    if not trial_count or math.isnan(fraction):
        return 0.0, 1.0
    success_count, failure_count = fraction * trial_count, (1 - fraction) * trial_count
    lower = betaincinv(success_count, failure_count + 1, 0.05) if success_count > 0 else 0
    upper = betaincinv(success_count + 1, failure_count, 0.95) if failure_count > 0 else 1
    return float(lower), float(upper)


def compute_interquartile_mean(samples: ArrayLike) -> float:
    """Return the mean of the middle half of `samples`."""
    values = np.sort(_select_finite(samples))
    quarter = len(values) // 4
    return float(values[quarter : len(values) - quarter].mean()) if len(values) else np.nan


def compute_deviations(samples_by_seed: list[Array]) -> tuple[float, float]:
    """Return the standard deviations between seeds and between episodes (random effects ANOVA)."""
    groups = [group for group in map(_select_finite, samples_by_seed) if len(group) > 1]
    if not groups:
        return np.nan, np.nan
    within = float(np.mean([group.var(ddof=1) for group in groups]))
    if len(groups) < 2:
        return np.nan, within**0.5
    sampling_variance = within * np.mean([1 / len(group) for group in groups])
    between = np.var([group.mean() for group in groups], ddof=1) - sampling_variance
    return max(0.0, float(between)) ** 0.5, within**0.5


def _select_finite(samples: ArrayLike) -> Array:
    values = np.asarray(samples, float)
    finite: Array = values[np.isfinite(values)]
    return finite
