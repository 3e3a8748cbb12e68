"""The species that a run uses, and how they move its energies away from the reference conditions."""

import hashlib
import json
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from gibbsdb.chem.conditions import PER_LOG_UNIT, REFERENCE
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import PREDICTED, TOTAL_CO2_PKA, Constant, Species, build_species
from gibbsdb.errors import Refusal
from gibbsdb.store import runs, species
from gibbsdb.store.connection import Connection
from gibbsdb.store.transform import reference_energies, species_array, transformed_energies

_MAX_REMEMBERED = 200_000


def _with_dissolved_co2(carbonic_acid: np.ndarray) -> np.ndarray:
    """The species of total CO₂. Those that it shares with carbonic acid keep their energy."""
    free = carbonic_acid[:, 2] == 0
    acid, bicarbonate = free & (carbonic_acid[:, 1] == 0), free & (carbonic_acid[:, 1] == -1)
    total = carbonic_acid.copy()
    total[acid, 3] = carbonic_acid[bicarbonate, 3] - PER_LOG_UNIT * TOTAL_CO2_PKA
    return total


class Speciation:
    """Species of any compound, as of one pka run: read from `set_id` where it has them, else worked out alike."""

    def __init__(self, connection: Connection, pka_run_id: int, policy: str, set_id: int | None = None) -> None:
        self._connection = connection
        self._pka_run_id = pka_run_id
        self._policy = policy
        self.set_id = set_id
        self._known: dict[str, np.ndarray] = {}
        self._last_conditions: list[float] = []
        self._last_energies: dict[str, float] = {}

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
        from gibbsdb.models.ionisation import choose_constants

        drawn = [compound for compound in compounds if compound.smiles]
        keys = [] if ignore_stored else [compound.energy_key for compound in drawn]
        stored = species.read_constants(self._connection, self._pka_run.source_ids, keys)
        known = [(compound.smiles or "", stored[compound.energy_key]) for compound in drawn]
        chosen = iter(choose_constants(self._weights, self._policy, known))
        return [next(chosen) if c.smiles else [Constant(c.charge, 0, None, PREDICTED)] for c in compounds]

    def major_species(self, compounds: Sequence[Reactant], ph: float) -> list[str]:
        from gibbsdb.models.ionisation import major_species

        if shapeless := next((compound for compound in compounds if not compound.smiles), None):
            raise Refusal("no_structure", f"{shapeless.name} has no structure")
        return major_species(
            self._weights, [compound.smiles or "" for compound in compounds], self.constants(compounds), ph
        )

    def _derive(self, compounds: Sequence[Reactant]) -> list[list[Species]]:
        """With energies set so that each compound's G′ is zero at the reference conditions."""
        constants = self.constants(compounds)
        raw = [build_species(own, c.protons - c.charge) for c, own in zip(compounds, constants, strict=True)]
        offsets = reference_energies(self._connection, raw).tolist()
        return [
            [s._replace(dg_kj_mol=s.dg_kj_mol - offset) for s in own] for own, offset in zip(raw, offsets, strict=True)
        ]

    def seal(self, compounds: Collection[Reactant]) -> int:
        """Store the species of these compounds as a set, unless an equal one exists."""
        known = {c.compound_id: c for c in compounds if c.compound_id and c.elements is not None}
        identity = json.dumps([self._policy, self._pka_run.checksum, sorted(known)])
        checksum = hashlib.sha256(identity.encode()).hexdigest()
        self.set_id = species.find_species_set(self._connection, checksum)
        if self.set_id is None:
            earlier = species.already_derived(self._connection, self._policy, self._pka_run_id)
            copied = {compound_id: earlier[compound_id] for compound_id in known if compound_id in earlier}
            new = {compound_id: known[compound_id] for compound_id in sorted(known.keys() - copied.keys())}
            unique = {compound.energy_key: compound for compound in new.values()}
            derived = dict(zip(unique, self._derive(list(unique.values())), strict=True))
            rows = {compound_id: derived[compound.energy_key] for compound_id, compound in new.items()}
            self.set_id = species.write_species_set(
                self._connection, checksum, self._policy, self._pka_run_id, rows, copied
            )
        return self.set_id

    def species(self, compounds: Sequence[Reactant]) -> list[np.ndarray]:
        """Rows of protons, charge, magnesiums and energy. A compound without a structure has one, of zeros."""
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        if missing := [compound for compound in compounds if compound.energy_key not in self._known]:
            ids = [compound.compound_id for compound in missing if compound.compound_id]
            stored = species.read_species(self._connection, self.set_id, ids) if self.set_id else {}
            self._known |= {c.energy_key: stored[c.compound_id] for c in missing if c.compound_id in stored}
            if new := [compound for compound in missing if compound.compound_id not in stored]:
                self._known |= {c.energy_key: species_array(own) for c, own in zip(new, self._derive(new), strict=True)}
        return [_with_dissolved_co2(own) if c.total else own for c in compounds for own in [self._known[c.energy_key]]]

    def _energies_at(self, compounds: Sequence[Reactant], conditions: list[float]) -> np.ndarray:
        """Remembered for the last conditions, since a script asks for many reactions at the same ones."""
        if conditions != self._last_conditions or len(self._last_energies) > _MAX_REMEMBERED:
            self._last_conditions, self._last_energies = conditions, {}
        if new := [compound for compound in compounds if compound.species_key not in self._last_energies]:
            everywhere = np.broadcast_to(conditions, (len(new), 4))
            energies = transformed_energies(self._connection, self.species(new), np.arange(len(new)), everywhere)
            self._last_energies.update(zip((compound.species_key for compound in new), energies.tolist(), strict=True))
        return np.array([self._last_energies[compound.species_key] for compound in compounds])

    def shifts(
        self, stoichiometry: sparse.csr_array, compounds: Sequence[Reactant], conditions: np.ndarray
    ) -> np.ndarray:
        """ΔG′° of each row at its conditions ([rows, 4], or [1, 4] for all), less that at the reference conditions."""
        if not stoichiometry.nnz or ((conditions == REFERENCE).all() and not any(c.total for c in compounds)):
            return np.zeros(stoichiometry.shape[0])
        if len(conditions) == 1:
            return stoichiometry @ self._energies_at(compounds, conditions[0].tolist())
        own = self.species(compounds)
        distinct, condition_of = np.unique(conditions, axis=0, return_inverse=True)
        row_of = np.repeat(np.arange(len(conditions)), np.diff(stoichiometry.indptr))
        pairs, pair_of = np.unique(condition_of[row_of] * len(own) + stoichiometry.indices, return_inverse=True)
        energies = transformed_energies(self._connection, own, pairs % len(own), distinct[pairs // len(own)])
        return np.bincount(row_of, stoichiometry.data * energies[pair_of], minlength=len(conditions))
