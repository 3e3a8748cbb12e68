"""The species that a run uses, for stored compounds and new ones alike."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np

from gibbsdb.chem.conditions import REFERENCE, SLOPE_STEP_K
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import (
    PREDICTED,
    Constant,
    Species,
    SpeciesTable,
    build_species,
    species_in_form,
    species_table,
)
from gibbsdb.errors import Refusal
from gibbsdb.memory import Memory
from gibbsdb.prediction.run_cache import RunCache
from gibbsdb.store import runs, species
from gibbsdb.store.connection import Connection
from gibbsdb.store.transform import Transform, energies_at

_MAX_REMEMBERED = 200_000


class Speciation:
    """Species of any compound, as of one pka run: read from `set_id` where it has them, else worked out alike."""

    def __init__(
        self,
        connection: Connection,
        pka_run_id: int,
        policy: str,
        set_id: int | None = None,
        cache: RunCache | None = None,
    ) -> None:
        self.connection, self.transform, self._cache = connection, Transform(connection), cache
        self._pka_run_id = pka_run_id
        self._policy = policy
        self.set_id = set_id
        self._species: Memory[Reactant, SpeciesTable] = Memory(_MAX_REMEMBERED, key=attrgetter("species_key"))

    @classmethod
    def of_set(cls, connection: Connection, set_id: int, cache: RunCache | None = None) -> Speciation:
        policy, pka_run_id = species.read_species_set(connection, set_id)
        return cls(connection, pka_run_id, policy, set_id, cache)

    @cached_property
    def _pka_run(self) -> runs.Run:
        return runs.read_run(self.connection, self._pka_run_id)

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        return runs.read_arrays(self.connection, self._pka_run.fit_id)

    def constants(self, compounds: Sequence[Reactant], *, ignore_stored: bool = False) -> list[list[Constant]]:
        """For each compound, its complete ladder of pKa values and then its Mg²⁺ constants."""
        return self._constants_from([] if ignore_stored else self._pka_run.source_ids, compounds)

    def published_constants(self, compounds: Sequence[Reactant]) -> list[list[Constant]]:
        """The same, as they would be without any file of the user's."""
        return self._constants_from(species.published_among(self.connection, self._pka_run.source_ids), compounds)

    def _constants_from(self, source_ids: list[int], compounds: Sequence[Reactant]) -> list[list[Constant]]:
        from gibbsdb.models.ionisation import choose_constants

        drawn = [compound for compound in compounds if compound.smiles]
        stored = species.read_constants(self.connection, source_ids, [compound.energy_key for compound in drawn])
        known = [(compound.smiles or "", stored[compound.energy_key]) for compound in drawn]
        chosen = iter(choose_constants(self._weights, self._policy, known))
        return [next(chosen) if c.smiles else [Constant(c.charge, 0, None, PREDICTED)] for c in compounds]

    def major_species(self, compounds: Sequence[Reactant], ph: float) -> list[str]:
        """The SMILES of each compound's most abundant form at this pH."""
        from gibbsdb.models.ionisation import major_species

        if shapeless := next((compound for compound in compounds if not compound.smiles), None):
            raise Refusal("no_structure", f"{shapeless.name} has no structure")
        return major_species(
            self._weights, [compound.smiles or "" for compound in compounds], self.constants(compounds), ph
        )

    def _derive(self, compounds: Sequence[Reactant]) -> list[list[Species]]:
        """With energies and entropies set so that each compound's G′ and S′ are zero at the reference conditions."""
        constants = self.constants(compounds)
        raw = [build_species(own, compound) for compound, own in zip(compounds, constants, strict=True)]
        tables, t = [species_table(own) for own in raw], REFERENCE.temperature
        cooler, offsets, warmer = (
            energies_at(self.connection, tables, REFERENCE._replace(temperature=t + step))
            for step in (-SLOPE_STEP_K, 0, SLOPE_STEP_K)
        )
        entropies = t * (cooler - warmer) / (2 * SLOPE_STEP_K)
        return [
            [s._replace(dg_kj_mol=s.dg_kj_mol - offset, tds_kj_mol=s.tds_kj_mol - entropy) for s in own]
            for own, offset, entropy in zip(raw, offsets.tolist(), entropies.tolist(), strict=True)
        ]

    def seal(self, compounds: Collection[Reactant]) -> int:
        """Store the species of these compounds as a set, unless an equal one exists, and return its id."""
        known = {c.compound_id: c for c in compounds if c.compound_id and c.elements is not None}
        identity = json.dumps([self._policy, self._pka_run.checksum, sorted(known)])
        checksum = hashlib.sha256(identity.encode()).hexdigest()
        self.set_id = species.find_species_set(self.connection, checksum)
        if self.set_id is None:
            reused = species.already_derived(self.connection, self._policy, self._pka_run_id, known.keys())
            new = {compound_id: known[compound_id] for compound_id in sorted(known.keys() - reused.compound_ids)}
            unique = {compound.energy_key: compound for compound in new.values()}
            derived = dict(zip(unique, self._derive(list(unique.values())), strict=True))
            rows = {compound_id: derived[compound.energy_key] for compound_id, compound in new.items()}
            self.set_id = species.write_species_set(
                self.connection, checksum, self._policy, self._pka_run_id, rows, reused
            )
        return self.set_id

    def species(self, compounds: Sequence[Reactant]) -> list[SpeciesTable]:
        """A table for each compound. One without a structure has a single species, of zeros."""
        return self._species.recall(compounds, self._fetch, self._cached)

    def _cached(self, compound: Reactant) -> SpeciesTable | None:
        table = self._cache.species(compound) if self._cache else None
        return None if table is None else species_in_form(compound, table)

    def _fetch(self, compounds: list[Reactant]) -> Iterator[SpeciesTable]:
        ids = [compound.compound_id for compound in compounds if compound.compound_id]
        stored = species.read_species(self.connection, self.set_id, ids) if self.set_id else {}
        new = [compound for compound in compounds if compound.compound_id not in stored]
        derived = map(species_table, self._derive(new) if new else [])
        for compound in compounds:
            table = stored[compound.compound_id] if compound.compound_id in stored else next(derived)
            yield species_in_form(compound, table)
