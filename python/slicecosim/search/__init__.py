"""Experiments of many runs or trainings, on local processes or on a Dask cluster."""
