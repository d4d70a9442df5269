"""Published and measured values that the models are compared with; README.md gives the sources."""

from pathlib import Path

import pandas as pd


def read_reference(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))
