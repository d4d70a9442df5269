"""The readers that a scenario's file settings select by name."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any

from slicecosim.data import options
from slicecosim.data.capture import read_capture
from slicecosim.data.channel import read_channel
from slicecosim.data.dataset import Dataset
from slicecosim.data.load import read_load
from slicecosim.data.mobility import read_mobility
from slicecosim.data.requests import read_requests
from slicecosim.data.sites import read_sites
from slicecosim.errors import InputError, reject_unknown_keys
from slicecosim.options import Options

READERS: dict[str, tuple[Callable[..., Dataset], type[Options]]] = {
    "capture": (read_capture, options.CaptureOptions),
    "channel": (read_channel, options.ChannelOptions),
    "load": (read_load, options.LoadOptions),
    "load_shape": (functools.partial(read_load, rescale=True), options.LoadOptions),
    "mobility": (read_mobility, options.MobilityOptions),
    "requests": (read_requests, options.RequestOptions),
    "sites": (read_sites, options.SiteOptions),
}
"""Each takes the setting's text, its options and the context of the files read before it."""


def read_dataset(
    key: str, reader: str, text: str, values: Mapping[str, Any], context: Mapping[str, str]
) -> Dataset:
    """Read the file `text` that `key` names. `values` has the reader's options, by field name.

    Raises:
        InputError: An option is unknown or invalid, or the reader rejects the file.
    """
    read, model = READERS[reader]
    prefix = f"{key}."
    settings = {prefix + name: value for name, value in values.items()}
    reject_unknown_keys(settings, model.list_keys(prefix))
    reader_options = model.read(settings, prefix)
    try:
        dataset = read(text, reader_options, context)
    except InputError as error:
        raise InputError(f"{key}={error}".replace(options.FILE_KEY, key)) from None
    return dataclasses.replace(dataset, note=dataset.note.replace(options.FILE_KEY, key))
