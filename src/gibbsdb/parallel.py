"""Per-molecule work on all cores, with progress."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger(__name__)
_chosen_pool: ContextVar[Executor | None] = ContextVar("pool", default=None)


@contextmanager
def using(pool: Executor) -> Iterator[None]:
    """Send the work to this pool in the place of local processes."""
    token = _chosen_pool.set(pool)
    try:
        yield
    finally:
        _chosen_pool.reset(token)


def worker_pool() -> Executor:
    if chosen := _chosen_pool.get():
        return chosen
    # loky, unlike multiprocessing, needs no `if __name__ == "__main__"` in the caller's script.
    from joblib import cpu_count
    from joblib.externals.loky import get_reusable_executor

    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return get_reusable_executor(max_workers=cpu_count(), timeout=60, env=one_thread)


def progress_bar(total: int, label: str) -> Any:
    """Shown on a terminal, and only if progress messages are."""
    from tqdm import tqdm

    return tqdm(total=total, desc=label, leave=False, disable=None if log.isEnabledFor(logging.INFO) else True)


def _apply(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def map_in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], label: str, *, batch: int = 200, local_below: int = 1000
) -> list[Result]:
    return map_batches(partial(_apply, function), items, label, batch=batch, local_below=local_below)


def map_batches(
    function: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    label: str,
    *,
    batch: int,
    local_below: int,
) -> list[Result]:
    """Map in order. Fewer than `local_below` items are not worth a process start, and stay in this one."""
    if not items or len(items) < local_below:
        return function(items)
    if len(items) > batch:
        log.info("%s: %d", label, len(items))
    workers = worker_pool()
    jobs = [workers.submit(function, items[at : at + batch]) for at in range(0, len(items), batch)]
    results: list[Result] = []
    try:
        with progress_bar(len(items), label) as progress:
            for job in jobs:
                part = job.result()
                results += part
                progress.update(len(part))
    finally:
        for job in jobs:
            job.cancel()
    return results
