"""The `multitier` scenario."""
