"""One package for each built-in scenario, whose `scenario.py` registers it."""
