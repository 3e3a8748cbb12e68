"""What a sealed run makes of each of its compounds, in mapped files in the home.

The cache holds nothing that the database does not imply. Without it the answers are the same, and slower to start.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import MISSING, fields
from itertools import compress, starmap
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import Features
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import SpeciesTable
from gibbsdb.models.joint import CONDITIONS, Explained
from gibbsdb.store import server
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.mapped_arrays import map_folder
from gibbsdb.store.resolver import Xref
from gibbsdb.store.runs import Run

_LAYOUT = 2  # goes up whenever the files would be different
_COMPOUNDS, _IDS = "compounds.", "ids."
_stored_fields = attrgetter(*(one.name for one in fields(Reactant) if one.default is MISSING))


class CompoundArrays(NamedTuple):
    energy_keys: np.ndarray  # bytes: those of the compounds in UTF-8, with a NUL between two
    explained: np.ndarray  # [compounds, n]
    feature_starts: np.ndarray  # [compounds + 1] in the next two
    feature_ids: np.ndarray
    feature_counts: np.ndarray
    species_starts: np.ndarray  # [compounds + 1] in the next
    species: SpeciesTable

    def named(self) -> Iterator[tuple[str, np.ndarray]]:
        return ((_COMPOUNDS + name, array) for name, array in self._asdict().items())


class IdArrays(NamedTuple):
    """What some ids mean in the run."""

    ids: np.ndarray  # [ids] ascending, as namespace:accession in UTF-8
    meaning: np.ndarray  # [ids] which of the reactants
    reactant_starts: np.ndarray  # [reactants + 1] in the next
    reactants: np.ndarray  # bytes: the fields of each as a JSON list

    @classmethod
    def of(cls, meanings: Mapping[Xref, Reactant]) -> IdArrays:
        numbers = {reactant: at for at, reactant in enumerate(dict.fromkeys(meanings.values()))}
        texts = [json.dumps(_stored_fields(reactant)).encode() for reactant in numbers]
        ids, meaning = _encoded(meanings), np.array([numbers[reactant] for reactant in meanings.values()], int)
        order, starts = np.argsort(ids), np.cumsum([0, *map(len, texts)])
        return cls(ids[order], meaning[order], starts, np.frombuffer(b"".join(texts), np.uint8))

    def named(self) -> Iterator[tuple[str, np.ndarray]]:
        return ((_IDS + name, array) for name, array in self._asdict().items())

    def meanings(self, xrefs: Collection[Xref]) -> dict[Xref, Reactant]:
        """Of those that are here."""
        xrefs = [xref for xref in xrefs if len(xref[1]) < self.ids.itemsize]
        if not xrefs:
            return {}
        wanted = _encoded(xrefs)
        at = self.ids.searchsorted(wanted.astype(self.ids.dtype)).clip(max=len(self.ids) - 1)
        is_here = self.ids[at] == wanted
        meaning, data = self.meaning[at[is_here]], self.reactants.data
        starts, ends = self.reactant_starts[meaning].tolist(), self.reactant_starts[meaning + 1].tolist()
        found = json.loads(b"[%b]" % b",".join([data[start:end] for start, end in zip(starts, ends, strict=True)]))
        return dict(zip(compress(xrefs, is_here.tolist()), starmap(Reactant, found), strict=True))


def _encoded(xrefs: Collection[Xref]) -> np.ndarray:
    return np.array([f"{namespace}:{accession}".encode() for namespace, accession in xrefs], bytes)


def cache_folder(connection: Connection, run: Run) -> Path:
    """The moment of sealing tells apart two databases that have fitted the same inputs."""
    sealed = scalar(connection, "SELECT extract(epoch FROM created_at)::text FROM runs WHERE run_id = %s", [run.run_id])
    return server.home() / "cache" / "runs" / f"{run.run_id}-{run.checksum[:16]}-{sealed}-{_LAYOUT}"


class RunCache:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        def group(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        self.reference = {name: array for name, array in arrays.items() if "." not in name}
        self.conditions = group(CONDITIONS)
        self.ids = IdArrays(**group(_IDS))
        self._own = own = CompoundArrays(**group(_COMPOUNDS))
        self._slots = {key: at for at, key in enumerate(own.energy_keys.tobytes().decode().split("\0"))}
        self._feature_starts, self._species_starts = own.feature_starts.tolist(), own.species_starts.tolist()

    @classmethod
    def of(cls, connection: Connection, run: Run) -> RunCache | None:
        try:
            return cls(map_folder(cache_folder(connection, run)))
        except FileNotFoundError, PermissionError:
            return None

    def explained(self, compounds: Sequence[Reactant]) -> Explained:
        return Explained(self._own.explained, np.array([self._slots.get(one.energy_key, -1) for one in compounds], int))

    def features(self, compound: Reactant) -> Features | None:
        if (slot := self._slots.get(compound.energy_key)) is None:
            return None
        own = slice(self._feature_starts[slot], self._feature_starts[slot + 1])
        return Features(self._own.feature_ids[own], self._own.feature_counts[own])

    def species(self, compound: Reactant) -> SpeciesTable | None:
        """Those of the dissolved compound."""
        if (slot := self._slots.get(compound.energy_key)) is None:
            return None
        return self._own.species[self._species_starts[slot] : self._species_starts[slot + 1]]
