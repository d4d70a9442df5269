"""The `crossslice` scenario."""
