"""The CPU time of the learners' Adam wrapper, beside that of fused `torch.optim.Adam`."""

import functools
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator

import torch

from benchmarks.timing import Row, measure_interleaved
from slicecosim.agents.dqn.network import QNetwork
from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.agents.optimizer import Optimizer
from slicecosim.agents.threads import use_single_thread

_STEP_COUNT = 200
_BASELINE_NAME = "torch.optim.Adam"


def measure_rows() -> Iterator[Row]:
    """Yield the cost of a gradient step of the default DQN, and of the first step in a process."""
    with use_single_thread():
        steps = [_create_step(use_wrapper) for use_wrapper in (True, False)]
        wrapper, baseline = measure_interleaved(
            *(functools.partial(_time_steps, step) for step in steps)
        )
    yield Row("DQN gradient step", 1e6 * wrapper, "µs", 1e6 * baseline, _BASELINE_NAME)
    wrapper, baseline = (_time_first_step(use_wrapper) for use_wrapper in (True, False))
    yield Row("first step in a process", 1e3 * wrapper, "ms", 1e3 * baseline, _BASELINE_NAME)


def _create_step(use_wrapper: bool) -> Callable[[], None]:
    options = DqnOptions()
    network = QNetwork(input_size=26, action_count=7, options=options)  # as in multitier
    observations = torch.rand(options.batch, network.input_size)

    def compute_loss() -> torch.Tensor:
        return network.forward(observations).square().mean()

    if use_wrapper:
        wrapper = Optimizer(network)
        return lambda: wrapper.step(compute_loss(), options.learning_rate)
    adam = torch.optim.Adam(network.parameters(), options.learning_rate, fused=True)

    def step_adam() -> None:
        adam.zero_grad()
        torch.autograd.backward(compute_loss())
        adam.step()

    return step_adam


def _time_steps(step: Callable[[], None]) -> float:
    return timeit.timeit(step, timer=time.process_time, number=_STEP_COUNT) / _STEP_COUNT


def _time_first_step(use_wrapper: bool) -> float:
    code = (
        f"import time; from {__name__} import _create_step; start = time.process_time(); "
        f"_create_step({use_wrapper})(); print(time.process_time() - start)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))
