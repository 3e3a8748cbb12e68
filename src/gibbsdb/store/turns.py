"""Keeps two runs of one scheduled job from overlapping."""

from collections.abc import Iterator
from contextlib import contextmanager

from gibbsdb.store.connection import connect, scalar

_JOB_LOCKS = 0x6769626A  # an arbitrary first key for pg_try_advisory_lock


@contextmanager
def turn_of(job: str) -> Iterator[bool]:
    """Yields False if another run has the turn. The server frees a turn when its process ends, however it ends."""
    connection = connect()
    try:
        connection.execute("SET idle_session_timeout = 0")
        yield scalar(connection, "SELECT pg_try_advisory_lock(%s, hashtext(%s))", [_JOB_LOCKS, job])
    finally:
        connection.close()
