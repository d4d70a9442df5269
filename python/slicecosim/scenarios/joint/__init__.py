"""The `joint` scenario."""
