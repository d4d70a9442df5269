"""One module for each command. Its docstring is its help, and `describe_keys` lists its keys.

`run`, `list` and `show` import the settings' models while the simulator starts, and reject bad
input before they import pandas or torch.
"""
