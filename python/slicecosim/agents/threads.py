"""Control of torch's intra-op threads."""

import contextlib
from collections.abc import Iterator

import torch


@contextlib.contextmanager
def use_single_thread() -> Iterator[None]:
    """Run torch on one thread: faster for small networks, and independent of the core count."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Adam's moments of unused weights decay to slow subnormals
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(thread_count)
