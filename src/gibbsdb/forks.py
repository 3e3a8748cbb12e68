"""A lock that a forked child does not inherit from a thread that it does not have."""

import os
import threading
from weakref import WeakKeyDictionary

_LONGEST_WAIT_S = 10  # the holder may itself be waiting for the child


class ForkSafeLock:
    """A reentrant lock. A fork waits for its holder, so that the child starts from finished work."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks[self] = None

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


# Oldest first, which is the order in which they nest: a database's lock, then those of its models.
_locks: WeakKeyDictionary[ForkSafeLock, None] = WeakKeyDictionary()
_forking = threading.local()


def _living_locks() -> list[ForkSafeLock]:
    return [lock for reference in _locks.keyrefs() if (lock := reference())]


def _take_locks() -> None:
    _forking.taken = [one for one in _living_locks() if one._lock.acquire(timeout=_LONGEST_WAIT_S)]


def _release_locks() -> None:
    while _forking.taken:
        _forking.taken.pop()._lock.release()


def _free_locks_in_child() -> None:
    for one in _living_locks():
        if one not in _forking.taken:
            one._lock = threading.RLock()
    _release_locks()


os.register_at_fork(before=_take_locks, after_in_parent=_release_locks, after_in_child=_free_locks_in_child)
