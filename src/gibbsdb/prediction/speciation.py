"""The species that a run uses, and how they move its energies away from the reference conditions."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np
from cachetools import LRUCache

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import REFERENCE, Conditions
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.chem.species import (
    PREDICTED,
    Constant,
    Species,
    SpeciesTable,
    build_species,
    species_table,
    with_dissolved_co2,
)
from gibbsdb.errors import Refusal
from gibbsdb.memory import Memory
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.store import runs, species
from gibbsdb.store.connection import Connection
from gibbsdb.store.transform import energies_at, reference_energies, transformed_energies

_MAX_REMEMBERED, _REMEMBERED_CONDITIONS = 200_000, 4


class Speciation:
    """Species of any compound, as of one pka run: read from `set_id` where it has them, else worked out alike."""

    def __init__(self, connection: Connection, pka_run_id: int, policy: str, set_id: int | None = None) -> None:
        self._connection = connection
        self._pka_run_id = pka_run_id
        self._policy = policy
        self.set_id = set_id
        self._species: Memory[Reactant, SpeciesTable] = Memory(_MAX_REMEMBERED, key=attrgetter("species_key"))
        # A script asks for many reactions at the same conditions.
        self._energies_by_conditions: LRUCache[Conditions, Memory[Reactant, float]] = LRUCache(_REMEMBERED_CONDITIONS)

    @classmethod
    def of_set(cls, connection: Connection, set_id: int) -> "Speciation":
        policy, pka_run_id = species.read_species_set(connection, set_id)
        return cls(connection, pka_run_id, policy, set_id)

    @cached_property
    def _pka_run(self) -> runs.Run:
        return runs.read_run(self._connection, self._pka_run_id)

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        return runs.read_arrays(self._connection, self._pka_run.fit_id)

    def constants(self, compounds: Sequence[Reactant], *, ignore_stored: bool = False) -> list[list[Constant]]:
        """For each compound, its complete ladder of pKa values and then its Mg²⁺ constants."""
        return self._constants_from([] if ignore_stored else self._pka_run.source_ids, compounds)

    def published_constants(self, compounds: Sequence[Reactant]) -> list[list[Constant]]:
        """The same, as they would be without any file of the user's."""
        return self._constants_from(species.published_among(self._connection, self._pka_run.source_ids), compounds)

    def _constants_from(self, source_ids: list[int], compounds: Sequence[Reactant]) -> list[list[Constant]]:
        from gibbsdb.models.ionisation import choose_constants

        drawn = [compound for compound in compounds if compound.smiles]
        stored = species.read_constants(self._connection, source_ids, [compound.energy_key for compound in drawn])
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
        """With energies set so that each compound's G′ is zero at the reference conditions."""
        constants = self.constants(compounds)
        raw = [build_species(own, c.neutral_protons) for c, own in zip(compounds, constants, strict=True)]
        offsets = reference_energies(self._connection, raw).tolist()
        return [
            [s._replace(dg_kj_mol=s.dg_kj_mol - offset) for s in own] for own, offset in zip(raw, offsets, strict=True)
        ]

    def seal(self, compounds: Collection[Reactant]) -> int:
        """Store the species of these compounds as a set, unless an equal one exists, and return its id."""
        known = {c.compound_id: c for c in compounds if c.compound_id and c.elements is not None}
        identity = json.dumps([self._policy, self._pka_run.checksum, sorted(known)])
        checksum = hashlib.sha256(identity.encode()).hexdigest()
        self.set_id = species.find_species_set(self._connection, checksum)
        if self.set_id is None:
            reused = species.already_derived(self._connection, self._policy, self._pka_run_id, known.keys())
            new = {compound_id: known[compound_id] for compound_id in sorted(known.keys() - reused.compound_ids)}
            unique = {compound.energy_key: compound for compound in new.values()}
            derived = dict(zip(unique, self._derive(list(unique.values())), strict=True))
            rows = {compound_id: derived[compound.energy_key] for compound_id, compound in new.items()}
            self.set_id = species.write_species_set(
                self._connection, checksum, self._policy, self._pka_run_id, rows, reused
            )
        return self.set_id

    def species(self, compounds: Sequence[Reactant]) -> list[SpeciesTable]:
        """A table for each compound. One without a structure has a single species, of zeros."""
        return self._species.recall(compounds, self._fetch)

    def _fetch(self, compounds: list[Reactant]) -> Iterator[SpeciesTable]:
        ids = [compound.compound_id for compound in compounds if compound.compound_id]
        stored = species.read_species(self._connection, self.set_id, ids) if self.set_id else {}
        new = [compound for compound in compounds if compound.compound_id not in stored]
        derived = map(species_table, self._derive(new) if new else [])
        for compound in compounds:
            table = stored[compound.compound_id] if compound.compound_id in stored else next(derived)
            yield with_dissolved_co2(table) if compound.total else table

    def energies_at(self, compounds: Sequence[Reactant], conditions: Conditions) -> np.ndarray:
        """[compounds]: how far each one's G′ in kJ/mol lies from that at the reference conditions."""
        known = self._energies_by_conditions.setdefault(conditions, Memory(_MAX_REMEMBERED, attrgetter("species_key")))
        return np.array(
            known.recall(compounds, lambda new: energies_at(self._connection, self.species(new), conditions))
        )

    def shifts(self, reactions: Sequence[Reaction], conditions: ConditionRows) -> np.ndarray:
        """[reactions]: ΔG′° in kJ/mol at each one's conditions, less the model's value at the reference conditions."""
        stoichiometry, compounds = stoichiometry_of(reactions)
        at_reference = (conditions == condition_rows([REFERENCE])).all() and not any(c.total for c in compounds)
        if not stoichiometry.nnz or at_reference:
            return np.zeros(len(reactions))
        if len(conditions) == 1:
            return stoichiometry @ self.energies_at(compounds, Conditions(*conditions[0].tolist()))
        # Each compound is transformed once for each of the distinct conditions that it is wanted at.
        distinct, condition_of_row = np.unique(conditions, return_inverse=True)
        row_of_entry = np.repeat(np.arange(len(reactions)), np.diff(stoichiometry.indptr))
        pair_numbers = condition_of_row[row_of_entry] * len(compounds) + stoichiometry.indices
        pairs, pair_of_entry = np.unique(pair_numbers, return_inverse=True)
        condition_of_pair, compound_of_pair = np.divmod(pairs, len(compounds))
        tables = self.species(compounds)
        energies = transformed_energies(self._connection, tables, compound_of_pair, distinct[condition_of_pair])
        return np.bincount(row_of_entry, stoichiometry.data * energies[pair_of_entry], minlength=len(reactions))
