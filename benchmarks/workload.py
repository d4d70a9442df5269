"""Prints the seconds of one step of a vector environment. It also runs under a released version."""

import contextlib
import json
import sys
import time

import numpy as np

import slicecosim

scenario, replicas, step_count, settings = json.loads(sys.argv[1])
with contextlib.closing(slicecosim.make_vec(scenario, replicas, steps=10**8, **settings)) as envs:
    envs.reset(seed=1)
    envs.action_space.seed(1)
    # In qos, action 0 is no slicing, which means the same in every version.
    actions = [envs.action_space.sample() * (scenario != "qos") for _ in range(97)]
    envs.step(np.zeros_like(actions[0]))
    start_time = time.perf_counter()
    for index in range(step_count):
        envs.step(actions[index % len(actions)])
    print((time.perf_counter() - start_time) / step_count)
