import numpy as np
import pytest
import scipy.stats

from slicecosim.analysis import statistics
from slicecosim.analysis.sla import SlaResult
from slicecosim.report.table import format_cell
from slicecosim.runner.seeds import RunSeeds


@pytest.mark.parametrize("episode_count", [2, 4, 8, 30])
def test_intervals_have_95_percent_coverage(episode_count):
    rng = np.random.default_rng(episode_count)
    differences = rng.normal(3, 2, (1000, episode_count))
    baselines = rng.normal(0, 50, differences.shape)
    for estimates in (
        map(statistics.compute_mean_ci, differences),
        map(statistics.compute_paired_ci, baselines + differences, baselines, strict=True),
    ):
        coverage = np.mean([estimate.low <= 3 <= estimate.high for estimate in estimates])
        assert coverage == pytest.approx(0.95, abs=0.02)


def test_paired_intervals_keep_their_coverage_for_skewed_differences():
    rng = np.random.default_rng(0)
    estimates = [statistics.compute_paired_ci(rng.gamma(4, 1, 8), np.zeros(8)) for _ in range(1000)]
    assert np.mean([estimate.low <= 4 <= estimate.high for estimate in estimates]) > 0.92


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("offset", [0, 0.1])
def test_constant_difference_has_an_interval_of_zero_width(offset):
    baseline = np.array([0.1, 0.2, 0.7])
    estimate = statistics.compute_paired_ci(baseline + offset, baseline)
    assert estimate.low == estimate.high == pytest.approx(offset)


def test_clipped_interval_is_printed_by_its_ends():
    estimate = statistics.Estimate(0.5, -0.01, 1.01, episode_count=3, total_episode_count=4)
    assert format_cell(estimate) == "0.50 ± 0.51 (3 of 4 episodes)"
    assert format_cell(estimate.clip_interval(0, 1)) == "0.50 (0.00 to 1.00) (3 of 4 episodes)"


@pytest.mark.parametrize(("miss_count", "packet_count"), [(0, 50), (3, 1000), (7, 7)])
def test_binomial_bounds_match_scipys_exact_test(miss_count, packet_count):
    lower, upper = (
        scipy.stats.binomtest(miss_count, packet_count, alternative=side).proportion_ci()
        for side in ("greater", "less")
    )
    bounds = statistics.compute_binomial_bounds(miss_count / packet_count, packet_count)
    assert bounds == pytest.approx((lower.low, upper.high))


@pytest.mark.parametrize(
    ("deadline_miss", "packet_count", "target", "expected"),
    [
        (0, 2995, 0.001, "met"),  # 0.999 ** 2995 is just below 0.05
        (0, 2994, 0.001, "too few packets"),
        (0.002, 1000, 0.001, "too few packets"),
        (0.002, 100_000, 0.001, "missed"),
        (np.nan, 0, 0.001, "too few packets"),
        (0.5, 1000, np.nan, None),
    ],
)
def test_sla_status(deadline_miss, packet_count, target, expected):
    sla = SlaResult("", "urllc", 10, target, 1, packet_count, statistics.Estimate(deadline_miss))
    assert sla.status == expected


def test_variance_is_decomposed_into_seeds_and_episodes():
    rng = np.random.default_rng(0)
    by_seed = list(rng.normal(0, 2, (2000, 1)) + rng.normal(0, 5, (2000, 8)))
    assert statistics.compute_deviations(by_seed) == pytest.approx((2, 5), rel=0.06)


def test_interquartile_mean_ignores_outliers_and_missing_values():
    assert statistics.compute_interquartile_mean([-100, 1, 2, 3, 4, 5, 6, 900, np.nan]) == 3.5


def test_training_tuning_and_evaluation_seeds_never_overlap_within_or_between_roots():
    seeds = []
    for run_seeds in map(RunSeeds, range(1, 21)):
        seeds += [
            *run_seeds.get_tuning_seeds(100),
            *run_seeds.get_evaluation_seeds(100),
            *range(run_seeds.get_training_seed(0), run_seeds.get_training_seed(0) + 4096),
        ]
    assert len(set(seeds)) == len(seeds)
