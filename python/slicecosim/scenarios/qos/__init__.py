"""The `qos` scenario."""
