"""Conversions between NumPy arrays and the protocol's tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from slicecosim_native import wire_pb2 as wire

type Array = NDArray[Any]
type Reader = Callable[[wire.Tensor], Array]

_DTYPES: dict[int, np.dtype[Any]] = {
    wire.Tensor.FLOAT32: np.dtype("<f4"),
    wire.Tensor.FLOAT64: np.dtype("<f8"),
    wire.Tensor.INT8: np.dtype("i1"),
}


def to_array(tensor: wire.Tensor) -> Array:
    """Return a writable copy of the data."""
    return create_reader(tensor)(tensor)


def to_tensor(array: Array) -> wire.Tensor:
    """Return `array` as a float64 tensor."""
    data = array.astype("<f8").tobytes()
    return wire.Tensor(dtype=wire.Tensor.FLOAT64, shape=array.shape, data=data)


def create_reader(template: wire.Tensor) -> Reader:
    """Return a faster `to_array` for tensors with the dtype and shape of `template`."""
    shape, dtype = tuple(template.shape), _DTYPES[template.dtype]
    return lambda tensor: np.ndarray(shape, dtype, bytearray(tensor.data))
