"""Features that are the first packets of a flow. Each packet has one value for each channel."""

import numpy as np

from slicecosim.agents.protocol import Array

_CHANNELS = ("bytes", "uplink", "gap_s")
_LOG_NOISE_STD = {"bytes": 0.15, "uplink": 0, "gap_s": 0.5}


def compute_flow_statistics(windows: Array) -> Array:
    """Return summary statistics of each row, since trees classify raw packets at chance level."""
    channels = dict(zip(_CHANNELS, _split_packets(windows).transpose(2, 1, 0), strict=True))
    sizes, uplink, gaps = channels["bytes"], channels["uplink"], channels["gap_s"]
    mean_size, mean_gap, gap_std = sizes.mean(axis=0), gaps.mean(axis=0), gaps.std(axis=0)
    return np.column_stack(
        [
            mean_size,
            uplink.mean(axis=0),
            mean_gap,
            (sizes * uplink).mean(axis=0),
            (sizes * (1 - uplink)).mean(axis=0),
            mean_size / (mean_gap + 1e-9),
            gap_std / (mean_gap + 1e-9),
            np.abs(np.diff(uplink, axis=0)).sum(axis=0),  # direction changes
            sizes.std(axis=0),
            gap_std,
            gaps.max(axis=0),
        ]
    )


def augment_packets(windows: Array, rng: np.random.Generator) -> Array:
    """Scale sizes and gaps by log-normal noise, so that a network cannot memorize a capture."""
    packets = _split_packets(windows)
    window_noise = rng.normal(size=(len(packets), 1, len(_CHANNELS)))
    noise = window_noise + 0.3 * rng.normal(size=packets.shape)
    factors = np.exp(np.array([_LOG_NOISE_STD[name] for name in _CHANNELS]) * noise)
    augmented: Array = (packets * factors).reshape(windows.shape)
    return augmented


def _split_packets(windows: Array) -> Array:
    return windows.reshape(len(windows), -1, len(_CHANNELS))
