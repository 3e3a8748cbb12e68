"""Keeps Python's search for reference cycles out of work that makes many objects and no garbage."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The collector's switch is shared by all threads. Whoever holds this has turned it off, and will turn it on.
_pausing = threading.Lock()


@contextmanager
def collector_paused() -> Iterator[None]:
    """The search took a quarter of the time of a batch, and a tenth of that of the imports.

    A pause that starts during another does not prolong it, so busy threads cannot keep the collector off.
    """
    pausing = _pausing
    if not (gc.isenabled() and pausing.acquire(blocking=False)):
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()
        pausing.release()


def _resume_in_child() -> None:
    """The thread that would end the pause may not exist in a forked child."""
    global _pausing
    if _pausing.locked():
        _pausing = threading.Lock()
        gc.enable()


os.register_at_fork(after_in_child=_resume_in_child)
