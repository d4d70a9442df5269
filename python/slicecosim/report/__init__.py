"""Rendering of results as pages of tables and figures."""
