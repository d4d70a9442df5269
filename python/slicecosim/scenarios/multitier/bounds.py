"""The upper bound on the revenue of slice admission."""

import numpy as np

from slicecosim.simulator.scenario_info import ScenarioInfo


def compute_revenue_bound(scenario_info: ScenarioInfo) -> dict[str, float]:
    """Solve the fluid relaxation, a linear program over the actions' admission rates.

    The constraints are the mean arrival rates, the mean load of each capacity pool, and one
    admission per step.

    Returns:
        The maximum mean revenue per step, under the key `revenue`.
    """
    from scipy.optimize import linprog  # slow to import, and `show` does not need it

    constants = scenario_info.constants
    duration, capacities = constants["mean_duration"].item(), constants["pool_capacities"]
    is_in_pool = constants["action_pools"] == np.arange(len(capacities))[:, None]
    pool_loads = is_in_pool * constants["action_loads"] * duration
    optimum = linprog(
        -duration * constants["action_revenues"],
        A_ub=np.vstack([pool_loads, np.ones(pool_loads.shape[1])]),
        b_ub=[*capacities, 1.0],
        bounds=[(0, rate) for rate in constants["action_arrival_rates"]],
    )
    return {"revenue": abs(float(optimum.fun or 0))}
