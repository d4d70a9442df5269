"""Run directories, their formats and migrations."""
