"""Gymnasium's spaces and values to and from ns3-gym's messages, for both ends."""

import contextlib
import math
import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from gymnasium import spaces
from slicecosim_native import ns3gym_pb2 as pb

from slicecosim.errors import ActionError, SimulatorError

Space = spaces.Space[Any]
_MAX_ELEMENTS = 10**7
_MAX_DEPTH = 32
_ELEMENT_TYPES: dict[int, tuple[Any, str]] = {
    pb.INT: (np.int32, "ints"),
    pb.UINT: (np.uint32, "uints"),
    pb.FLOAT: (np.float32, "floats"),
    pb.DOUBLE: (np.float64, "doubles"),
}
_ELEMENT_TYPES_BY_DTYPE: dict[Any, Any] = {
    np.dtype(dtype): element for element, (dtype, _) in _ELEMENT_TYPES.items()
}


@contextlib.contextmanager
def wrap_decode_errors(message_name: str) -> Iterator[None]:
    """Convert the errors from decoding a peer's message to a SimulatorError."""
    try:
        yield
    except (DecodeError, ValueError) as error:
        raise SimulatorError(f"the ns3-gym peer's {message_name} is malformed: {error}") from None


def read_space(node: pb.Node, sample: pb.Node | None = None, depth: int = 0) -> Space:
    """Decode a space. ns3-gym validates nothing, so a `sample` overrides a Box's shape and type."""
    content = node.content.value
    sample = sample if sample is not None and sample.kind == node.kind else None
    if node.kind == pb.DISCRETE:
        if (choices := pb.DiscreteSpace.FromString(content).choices) < 1:
            raise ValueError(f"a Discrete space has {choices} choices")
        return spaces.Discrete(choices)
    if node.kind == pb.BOX:
        return _read_box(pb.BoxSpace.FromString(content), sample)
    if node.kind not in (pb.TUPLE, pb.DICT) or depth > _MAX_DEPTH:
        raise ValueError("a space is missing, of an unknown kind, or nested too deeply")
    samples = _read_children(sample) if sample else {}
    children = {
        key: read_space(child, samples.get(key), depth + 1)
        for key, child in _read_children(node).items()
    }
    if sum(math.prod(child.shape or ()) for child in children.values()) > _MAX_ELEMENTS:
        raise ValueError(f"a space has more than {_MAX_ELEMENTS} elements")
    return spaces.Dict(children) if node.kind == pb.DICT else spaces.Tuple(children.values())


def write_space(space: Space, node: pb.Node) -> None:
    """Encode `space` into `node`."""
    if isinstance(space, spaces.Discrete):
        _pack_node(node, pb.DISCRETE, pb.DiscreteSpace(choices=int(space.n)))
    elif isinstance(space, spaces.Box):
        low, high = float(space.low.min()), float(space.high.max())
        element = _ELEMENT_TYPES_BY_DTYPE[space.dtype]
        _pack_node(
            node, pb.BOX, pb.BoxSpace(low=low, high=high, element=element, shape=space.shape)
        )
    else:
        content = pb.DictSpace() if isinstance(space, spaces.Dict) else pb.TupleSpace()
        for key, child in get_subspaces(space).items():
            write_space(child, content.children.add(key=key if isinstance(key, str) else ""))
        _pack_node(node, pb.DICT if isinstance(space, spaces.Dict) else pb.TUPLE, content)


def read_value(space: Space, node: pb.Node) -> Any:
    """Decode a value, or raise ValueError if it does not fit `space`."""
    if isinstance(space, spaces.Discrete) and node.kind == pb.DISCRETE:
        return pb.DiscreteDataContainer.FromString(node.content.value).choice
    if isinstance(space, spaces.Box) and node.kind == pb.BOX:
        values = _read_elements(node)
        with np.errstate(all="ignore"):
            return values.astype(space.dtype, copy=False).reshape(space.shape)
    if (
        node.kind not in (pb.TUPLE, pb.DICT)
        or (children := _read_children(node)).keys() != get_subspaces(space).keys()
    ):
        raise ValueError(f"a value does not fit {space}")
    parts = {key: read_value(child, children[key]) for key, child in get_subspaces(space).items()}
    return parts if isinstance(space, spaces.Dict) else tuple(parts.values())


def write_value(space: Space, value: Any, node: pb.Node, doubles: bool = False) -> None:
    """Encode `value`. Without `doubles`, float64 is sent as float32, as by the stock client."""
    if isinstance(space, spaces.Discrete):
        (choice,) = _validate_numbers(value, 1, (0, int(space.n) - 1))
        _pack_node(node, pb.DISCRETE, pb.DiscreteDataContainer(choice=choice))
    elif isinstance(space, spaces.Box):
        element = _ELEMENT_TYPES_BY_DTYPE[space.dtype]
        element = pb.FLOAT if element == pb.DOUBLE and not doubles else element
        dtype, field = _ELEMENT_TYPES[element]
        limits = (
            (np.iinfo(dtype).min, np.iinfo(dtype).max) if element in (pb.INT, pb.UINT) else None
        )
        box = pb.BoxDataContainer(element=element, shape=[space.low.size])
        getattr(box, field).extend(_validate_numbers(value, space.low.size, limits))
        _pack_node(node, pb.BOX, box)
    else:
        is_dict = isinstance(space, spaces.Dict)
        parts = dict(enumerate(value)) if isinstance(value, tuple | list) else value
        if not isinstance(parts, dict) or parts.keys() != get_subspaces(space).keys():
            raise ActionError(f"the action {reprlib.repr(value)} does not fit {space}")
        content = pb.DictDataContainer() if is_dict else pb.TupleDataContainer()
        for key, child in parts.items():
            write_value(
                get_subspaces(space)[key],
                child,
                content.children.add(key=key if is_dict else ""),
                doubles,
            )
        _pack_node(node, pb.DICT if is_dict else pb.TUPLE, content)


def get_subspaces(space: Space) -> dict[Any, Space]:
    """Return the subspaces of a Dict by key, or of a Tuple by index."""
    if isinstance(space, spaces.Dict):
        return space.spaces
    return dict(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else {}


def _read_box(box: pb.BoxSpace, sample: pb.Node | None) -> spaces.Box:
    dtype, shape = _ELEMENT_TYPES.get(box.element, _ELEMENT_TYPES[pb.FLOAT])[0], tuple(box.shape)
    if sample is not None and (values := _read_elements(sample)).size:
        dtype = values.dtype.type
        shape = shape if shape and math.prod(shape) == values.size else values.shape
    if (
        not 1 <= math.prod(shape) <= _MAX_ELEMENTS
        or len(shape) > _MAX_DEPTH
        or not box.low <= box.high
    ):
        raise ValueError(
            f"a Box has the shape {reprlib.repr(shape)} and the bounds {box.low} and {box.high}"
        )
    # Bounds for each element do not survive the protocol: both arrive as 0.
    low, high = (-np.inf, np.inf) if box.low == box.high == 0 else (box.low, box.high)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        low, high = (int(min(max(bound, limits.min), limits.max)) for bound in (low, high))
    return spaces.Box(low, high, shape or (1,), dtype)


def _read_elements(node: pb.Node) -> Any:
    box = pb.BoxDataContainer.FromString(node.content.value)
    dtype, field = _ELEMENT_TYPES.get(box.element, _ELEMENT_TYPES[pb.FLOAT])
    return np.array(getattr(box, field)[:], dtype)


def _read_children(node: pb.Node) -> dict[Any, pb.Node]:
    # The four container messages share one layout.
    children = pb.TupleSpace.FromString(node.content.value).children
    return {
        child.key if node.kind == pb.DICT else index: child for index, child in enumerate(children)
    }


def _validate_numbers(value: Any, size: int, integer_range: tuple[int, int] | None) -> list[Any]:
    try:
        values: list[float] = np.asarray(value, float).ravel().tolist()
    except TypeError, ValueError:
        values = []
    if len(values) != size or not all(map(math.isfinite, values)):
        raise ActionError(f"the action {reprlib.repr(value)} is not {size} finite numbers")
    if integer_range is None:
        return values
    low, high = integer_range
    if not all(number.is_integer() and low <= number <= high for number in values):
        raise ActionError(f"the action {reprlib.repr(value)} needs integers from {low} to {high}")
    return list(map(int, values))


def _pack_node(node: pb.Node, kind: Any, content: Any) -> None:
    node.kind = kind
    node.content.Pack(content)
