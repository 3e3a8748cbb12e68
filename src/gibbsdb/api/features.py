"""Feature vectors of compounds: read where they are stored, computed where they are not."""

from collections.abc import Collection, Sequence

from gibbsdb.chem.features import Features, structureless_features, substructure_features
from gibbsdb.chem.reactions import Reactant
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.linear import Design, stack
from gibbsdb.models.registry import FINGERPRINTS, SUBSTRUCTURES
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.connection import Connection
from gibbsdb.store.fingerprints import read_fingerprints, write_fingerprints

_MAX_REMEMBERED = 200_000


class FeatureSource:
    def __init__(self, connection: Connection, feature_set: str, *, store: bool = False) -> None:
        self._connection = connection
        self._feature_set = feature_set
        self._store = store
        self._known: dict[str, Features] = {}

    def design(self, compounds: Sequence[Reactant]) -> Design:
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        if missing := [compound for compound in compounds if compound.energy_key not in self._known]:
            self._fetch(missing)
        return stack([self._known[compound.energy_key] for compound in compounds])

    def _fetch(self, compounds: Collection[Reactant]) -> None:
        stored = read_fingerprints(
            self._connection, self._feature_set, [c.compound_id for c in compounds if c.compound_id]
        )
        drawn = []
        for compound in compounds:
            if compound.compound_id in stored:
                self._known[compound.energy_key] = stored[compound.compound_id]
            elif compound.smiles:
                drawn.append((compound, (compound.smiles, compound.energy_key)))
            else:
                self._known[compound.energy_key] = structureless_features(compound.energy_key)
        computed = list(zip((compound for compound, _ in drawn), self._compute([job for _, job in drawn]), strict=True))
        self._known |= {compound.energy_key: features for compound, features in computed}
        if self._store and computed:
            write_fingerprints(
                self._connection, self._feature_set, {c.compound_id: f for c, f in computed if c.compound_id}
            )

    def _compute(self, jobs: list[tuple[str, str]]) -> list[Features]:
        if not jobs:
            return []
        if self._feature_set == SUBSTRUCTURES:
            return map_in_workers(substructure_features, jobs, "Counting substructures", local_below=3000)
        if self._feature_set == FINGERPRINTS:
            from gibbsdb.chem.fingerprints import paper_features

            return map_in_workers(paper_features, jobs, "Computing fingerprints", batch=50, local_below=0)
        raise GibbsdbError(f"this gibbsdb cannot compute the features {self._feature_set}; upgrade it")
