"""The `steering` scenario."""
