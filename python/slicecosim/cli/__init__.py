"""The `slicecosim` command."""
