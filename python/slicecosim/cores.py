"""The number of CPU cores available to this process."""

import os


def count_usable_cores() -> int:
    """Return the minimum of the CPU affinity, cgroup quota, Slurm limit and SLICECOSIM_CORES."""
    import joblib  # slow to import, and `flow` does not need it

    limits = [os.environ.get(name, "") for name in ("SLICECOSIM_CORES", "SLURM_CPUS_PER_TASK")]
    return max(1, min([joblib.cpu_count(), *(int(text) for text in limits if text.isdecimal())]))
