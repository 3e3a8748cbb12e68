"""Per-molecule work on all cores, with progress."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


def _apply(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def map_in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], label: str, *, batch: int = 200, local_below: int = 1000
) -> list[Result]:
    """Map in order. Fewer than `local_below` items are not worth a process start, and stay in this one."""
    if not items or len(items) < local_below:
        return _apply(function, items)
    # loky, unlike multiprocessing, needs no `if __name__ == "__main__"` in the caller's script.
    from joblib import cpu_count
    from joblib.externals.loky import get_reusable_executor
    from tqdm import tqdm

    if len(items) > batch:
        log.info("%s: %d", label, len(items))
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    workers = get_reusable_executor(max_workers=cpu_count(), timeout=60, env=one_thread)
    jobs = [workers.submit(_apply, function, items[at : at + batch]) for at in range(0, len(items), batch)]
    results: list[Result] = []
    hidden = None if log.isEnabledFor(logging.INFO) else True  # None: shown on a terminal only
    try:
        with tqdm(total=len(items), desc=label, leave=False, disable=hidden) as progress:
            for job in jobs:
                results += job.result()
                progress.update(len(results) - progress.n)
    finally:
        for job in jobs:
            job.cancel()
    return results
