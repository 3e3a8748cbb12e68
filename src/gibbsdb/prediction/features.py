"""Feature vectors of compounds: read where they are stored, computed where they are not."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

import numpy as np

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block, Drawn, Features, feature_id, structureless_features
from gibbsdb.chem.reactions import Reactant
from gibbsdb.errors import GibbsdbError
from gibbsdb.memory import Memory
from gibbsdb.models.design import Design, stack
from gibbsdb.models.registry import FINGERPRINTS, NOOR_GROUPS, SUBSTRUCTURES
from gibbsdb.parallel import map_in_workers
from gibbsdb.prediction.run_cache import RunCache
from gibbsdb.store import server
from gibbsdb.store.connection import Connection
from gibbsdb.store.fingerprints import read_fingerprints, write_fingerprints

_MAX_REMEMBERED = 200_000
_FINGERPRINT_SETS = ("fingerprints-1", FINGERPRINTS)


class FeatureSource:
    """`as_of` is the latest release of the run that asks. With `store`, what is computed is written too."""

    def __init__(
        self,
        connection: Connection,
        feature_set: str,
        as_of: int | None,
        *,
        store: bool = False,
        cache: RunCache | None = None,
    ) -> None:
        self._as_of = as_of
        self._connection = connection
        self._feature_set = feature_set
        self._store, self._cache = store, cache
        self._known: Memory[Reactant, Features] = Memory(_MAX_REMEMBERED, key=attrgetter("energy_key"))

    def of(self, compounds: Sequence[Reactant]) -> list[Features]:
        return self._known.recall(compounds, self._fetch, self._cache.features if self._cache else None)

    def design(self, compounds: Sequence[Reactant]) -> Design:
        """[compounds, features]."""
        return stack(self.of(compounds))

    def _fetch(self, compounds: list[Reactant]) -> list[Features]:
        found = read_fingerprints(self._connection, self._feature_set, [c.energy_key for c in compounds], self._as_of)
        if self._feature_set.startswith(NOOR_GROUPS):
            return [_with_indicator(found.get(c.energy_key), c.energy_key) for c in compounds]
        found |= {c.energy_key: structureless_features(c.energy_key) for c in compounds if not c.smiles}
        new = [compound for compound in compounds if compound.energy_key not in found]
        computed = dict(zip(new, self._compute([Drawn(c.smiles or "", c.energy_key) for c in new]), strict=True))
        found |= {compound.energy_key: features for compound, features in computed.items()}
        if self._store and computed:
            vectors = {compound.compound_id: own for compound, own in computed.items() if compound.compound_id}
            write_fingerprints(self._connection, self._feature_set, vectors)
        return [found[compound.energy_key] for compound in compounds]

    def _compute(self, jobs: list[Drawn]) -> list[Features]:
        if not jobs:
            return []
        if count := _substructure_counter(self._feature_set):
            return map_in_workers(count, jobs, "Counting substructures", local_below=3000)
        if self._feature_set in _FINGERPRINT_SETS:
            _scikit_fingerprints()  # fetched once, before the workers need it
            return map_in_workers(_paper_features, jobs, "Computing fingerprints", batch=50, local_below=0)
        raise GibbsdbError(f"this gibbsdb cannot compute the features {self._feature_set}; upgrade it")


def _substructure_counter(feature_set: str) -> Callable[[Drawn], Features] | None:
    """A stored run names its feature set, and a new parent form of a stored compound needs a new one."""
    from gibbsdb.chem.features import ALKYL_WEIGHT, features_with_bound_metals, substructure_features

    counters: dict[str, Callable[[Drawn], Features]] = {
        "substructures-1": substructure_features,
        "substructures-2": features_with_bound_metals,
        SUBSTRUCTURES: partial(features_with_bound_metals, alkyl_weight=ALKYL_WEIGHT),
    }
    return counters.get(feature_set)


@cache
def _scikit_fingerprints() -> Path:
    from gibbsdb.wheels import SCIKIT_FINGERPRINTS

    return SCIKIT_FINGERPRINTS.fetched_into(server.folder("cache"))


def _paper_features(compound: Drawn) -> Features:
    """With the wheel of whichever machine the worker is on."""
    from gibbsdb.chem.fingerprints import paper_features

    return paper_features(compound, _scikit_fingerprints())


def _with_indicator(groups: Features | None, energy_key: str) -> Features:
    """As in Noor's work, a compound that has no groups is a group of its own."""
    ids, counts = (
        Features(groups.ids | Block.NOOR_GROUP << BLOCK_SHIFT, groups.counts)
        if groups
        else structureless_features(energy_key)
    )
    return Features(np.append(feature_id(Block.COMPOUND, energy_key), ids), np.append(1.0, counts))
