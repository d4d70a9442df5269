"""Each cell selects URLLC's min ratio and eMBB's scheduler, from local features and rewards."""

import numpy as np
from gymnasium import spaces

EMBB, URLLC = 0, 1
DEADLINE, PROPORTIONAL_FAIR = 0, 1  # description.actions.parts["scheduler"].names
URLLC_RATIOS = np.array([0, 20, 40, 60, 80])
WEIGHTS = np.array([1, 10, 1])


def observe(observation, info):
    backlog = np.log1p(info["cell.buffer_bytes"]) / 15
    neighbours = info["cell.neighbour_load"][..., None]
    return np.concatenate([info["cell.prb_use"], info["cell.cqi"] / 15, backlog, neighbours], -1)


def act(choice, info):
    min_ratio = np.zeros_like(info["cell.prb_use"])
    scheduler = np.full(min_ratio.shape, PROPORTIONAL_FAIR)
    min_ratio[..., URLLC] = URLLC_RATIOS[choice // 2]
    scheduler[..., EMBB] = np.where(choice % 2, DEADLINE, PROPORTIONAL_FAIR)
    return {"min_ratio": min_ratio, "scheduler": scheduler}


act.space = lambda description: spaces.MultiDiscrete([10] * description.values["macro.cells"])


def reward(info):
    return -info["cell.deadline_miss"] @ WEIGHTS
