"""Spreads the work on many molecules over a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from gibbsdb import parallel
from gibbsdb.errors import Transient

_WAIT_S = 30


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """The workers get molecules and give back numbers: they need gibbsdb, and no database or Prefect server."""
    if not address:
        yield
        return
    from prefect_dask import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs={"timeout": _WAIT_S}) as runner:
        try:
            runner.client.wait_for_workers(1, timeout=_WAIT_S)
        except (OSError, ValueError) as error:
            raise Transient(f"cannot use the Dask scheduler at {address}: {error}") from error
        with parallel.using(runner.client.get_executor(pure=False)):
            yield
