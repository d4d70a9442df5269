"""Prints the descriptor count and resident bytes after each series of resets and restores.

The lengths of the series are in `sys.argv`."""

import contextlib
import json
import sys
import time

import psutil

import slicecosim


def measure_usage(env, reset_count):
    for _ in range(reset_count):
        env.reset()
        env.restore_state(env.clone_state())
        env.step(0)
    env.reset()
    time.sleep(0.2)  # for the last state's processes to exit
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return (
        sum(process.num_fds() for process in processes),
        sum(process.memory_info().rss for process in processes),
    )


with contextlib.closing(slicecosim.make("multitier", fidelity="flow")) as env:
    print(json.dumps([measure_usage(env, int(argument)) for argument in sys.argv[1:]]))
