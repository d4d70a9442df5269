"""Run it with `pytest` in this directory."""

from contextlib import closing
from pathlib import Path

import slicecosim


def measure_video_throughput(action: int) -> float:
    with closing(slicecosim.make(str(Path(__file__).parent), load_mbps=100)) as env:
        _, info = env.reset(seed=1)
        while "summary" not in info:
            info = env.step(action)[-1]
    return float(info["summary"]["metrics"]["throughput_mbps.video"])


def test_more_prbs_carry_more_video() -> None:
    assert measure_video_throughput(8) > 2 * measure_video_throughput(0)
