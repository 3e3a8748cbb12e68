"""Per-molecule work on all cores, with progress."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

log = logging.getLogger(__name__)
_chosen_pool: ContextVar[Executor | None] = ContextVar("pool", default=None)
_is_forked = False
_PARENT_CHECK_S = 0.2
_MAX_WAITING = 8
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"), "1"
)
# See mallopt(3). By default, glibc returns each large array to the kernel, which must then clear it for the next.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20)}


def _note_fork() -> None:
    global _is_forked
    _is_forked = True


os.register_at_fork(after_in_child=_note_fork)


@contextmanager
def using(pool: Executor) -> Iterator[None]:
    """Send the work to this pool in the place of local processes."""
    token = _chosen_pool.set(pool)
    try:
        yield
    finally:
        _chosen_pool.reset(token)


def worker_pool(most: int | None = None) -> Executor:
    """`most` limits the number of local processes."""
    from multiprocessing import current_process

    if chosen := _chosen_pool.get():
        return chosen
    # A forked child cannot use its parent's workers, and a worker of multiprocessing.Pool may not start any.
    if _is_forked or current_process().daemon:
        return ThreadPoolExecutor(max_workers=1)
    # loky, unlike multiprocessing, needs no `if __name__ == "__main__"` in the caller's script.
    from joblib import cpu_count
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(
        max_workers=min(cpu_count(), most or cpu_count()),
        timeout=60,
        env=_ONE_THREAD | _KEEP_FREED_MEMORY,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )


def _start_worker(parent_id: int) -> None:
    from joblib.externals.loky import process_executor

    # It would take a mapped model for a leak, and replace the worker with a warning. It has no setting for this.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    threading.Thread(target=_end_with_parent, args=(parent_id,), daemon=True).start()


def _end_with_parent(parent_id: int) -> None:
    """A killed parent cannot stop its workers, so each stops itself, and any program that it is running."""
    import psutil

    while os.getppid() == parent_id:
        time.sleep(_PARENT_CHECK_S)
    for program in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            program.kill()
    os._exit(1)


def progress_bar(total: int, label: str) -> Any:
    """Shown on a terminal, and only if progress messages are."""
    from tqdm import tqdm

    return tqdm(total=total, desc=label, leave=False, disable=None if log.isEnabledFor(logging.INFO) else True)


@contextmanager
def as_memory_allows(bytes_each: float) -> Iterator[None]:
    """For work of which each local worker needs this much."""
    import psutil

    with using(worker_pool(most=max(int(psutil.virtual_memory().available / bytes_each), 1))):
        yield


def stream_in_workers[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map in order, with few results waiting at any time. The function's own work stays in its worker."""
    # loky's own map takes every item at once.
    return Executor.map(worker_pool(), partial(_alone, function), items, buffersize=_MAX_WAITING)


def _alone[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    with ThreadPoolExecutor(max_workers=1) as pool, using(pool):
        return function(item)


def _apply[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def map_in_workers[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str, *, batch: int = 200, local_below: int = 1000
) -> list[Result]:
    """`function` of each item, in the items' order. See `map_batches` for where it runs."""
    return map_batches(partial(_apply, function), items, label, batch=batch, local_below=local_below)


def map_batches[Item, Result](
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
