"""Results that are worked out a batch at a time, and kept for the next batch."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice


class Memory[Item, Result]:
    """Keeps up to `size` of the latest results. Items with the same `key` have the same result."""

    def __init__(self, size: int, key: Callable[[Item], Hashable] | None = None) -> None:
        self._results: dict[Hashable, Result] = {}
        self._size, self._key = size, key

    def recall(
        self,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Iterable[Result]],
        at_hand: Callable[[Item], Result | None] | None = None,
    ) -> list[Result]:
        """One result for each item. `compute` is called at most once, with the distinct ones that are still missing."""
        keys, results = list(map(self._key, items)) if self._key else items, self._results
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in results}
        if missing and at_hand:
            results.update({key: found for key, item in missing.items() if (found := at_hand(item)) is not None})
            missing = {key: item for key, item in missing.items() if key not in results}
        if missing:
            results.update(dict(zip(missing, compute(list(missing.values())), strict=True)))
        if len(results) > self._size:  # the older half goes at once, so that this is rare
            self._results = dict(islice(results.items(), len(results) - self._size // 2, None))
        return [results[key] for key in keys]
