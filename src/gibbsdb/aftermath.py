"""Tidying up after a signal such as SIGKILL, which lets no `finally` run."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The read fails if the pipe closes with no line in it, as it does when the process at its other end dies.
_WATCH = 'read -r finished || "$@"'


@contextmanager
def if_killed(*command: str | Path) -> Iterator[None]:
    """A watcher runs the command if this process dies inside the block. A signal to the whole group spares it."""
    watcher = subprocess.Popen(
        ["/bin/sh", "-c", _WATCH, "gibbsdb-watcher", *command], stdin=subprocess.PIPE, start_new_session=True
    )
    try:
        yield
    finally:
        watcher.communicate(b"\n")
