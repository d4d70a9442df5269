"""Layered settings: defaults, preset, file and overrides."""
