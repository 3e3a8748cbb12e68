"""Reads the next sources while Prefect starts and PostgreSQL stores the last, which each keep one core busy."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager

from rdkit import rdBase

from gibbsdb.store.records import Provenance, Release

_MAX_WAITING_RECORDS = 60_000

_waiting: dict[Provenance, Future[Release]] = {}
_taken = threading.Condition()


@contextmanager
def reading_ahead(readers: Mapping[Provenance, Callable[[], Release]]) -> Iterator[None]:
    """Within this, `read_or_take` has these releases sooner. It should ask for them in their order."""
    _waiting.update({provenance: Future() for provenance in readers})
    # RDKit has one switch for all threads, and each of its blocks puts back what it found.
    with rdBase.BlockLogs():
        threading.Thread(target=_read_all, args=(readers,), daemon=True).start()
        try:
            yield
        finally:
            for provenance in readers:
                _take(provenance)


def _has_room() -> bool:
    read = [future.result() for future in _waiting.values() if future.done() and not future.exception()]
    return sum(map(len, read)) < _MAX_WAITING_RECORDS


def _read_all(readers: Mapping[Provenance, Callable[[], Release]]) -> None:
    for provenance, read in readers.items():
        with _taken:
            _taken.wait_for(_has_room)
            future = _waiting.get(provenance)
            if future is None or not future.set_running_or_notify_cancel():
                continue
        try:
            future.set_result(read())
        except Exception as error:  # it is raised where the release is taken
            future.set_exception(error)


def _take(provenance: Provenance) -> Future[Release] | None:
    """None unless it is being read, or has been."""
    with _taken:
        future = _waiting.pop(provenance, None)
        _taken.notify()
        return None if future is None or future.cancel() else future


def read_or_take(provenance: Provenance, read: Callable[[], Release]) -> Release:
    future = _take(provenance)
    return future.result() if future else read()
