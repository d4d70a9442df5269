"""What learners incurred while they were trained."""

import pandas as pd


def compute_training_means(training: pd.DataFrame) -> pd.DataFrame:
    """Return `steps`, `sla_cost` and each `deadline_miss` over one run's training, by agent."""
    means = {}
    for agent, rows in training.groupby("agent", sort=False) if "transitions" in training else ():
        if (rows := rows.dropna(subset="transitions")).empty:
            continue
        steps = rows["transitions"].diff().fillna(rows["transitions"])
        means[agent] = {"steps": steps.sum()}
        for name in rows.filter(regex=r"^(sla_cost$|deadline_miss)"):
            resolved = str(name).replace("deadline_miss", "packets_resolved")
            weights = steps * rows[resolved] if resolved != name and resolved in rows else steps
            if weights.sum() > 0:
                means[agent][str(name)] = (rows[name] * weights).sum() / weights.sum()
    return pd.DataFrame.from_dict(means, orient="index")
