"""Sharpens answers with the GFN2-xTB energies of their own compounds. The run stays as it is, and nothing is stored.

The shipped energies of compounds that the run knows well show the method's bias. With that, a new compound's energy is
one more noisy measurement, and the answer follows from it as any Gaussian does from what it is correlated with.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import linalg

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import CHEMICAL_STANDARD
from gibbsdb.chem.quantum.methods import METHODS, XTB
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.errors import GibbsdbError
from gibbsdb.memory import Memory
from gibbsdb.models.qc_errors import XTB_ERRORS, Species, describe_species
from gibbsdb.parallel import map_in_workers
from gibbsdb.prediction.computed_species import formations, species_to_compute
from gibbsdb.store import quantum, server
from gibbsdb.store.connection import Connection

if TYPE_CHECKING:
    from gibbsdb.prediction.predictor import Predictor

MAX_HEAVY_ATOMS = 40  # beyond which one conformer's energy says little
_LEAST_GAIN = 0.05  # share of a reaction's variance that its calculations must promise to take away
_REACTIONS_PER_PASS, _MAX_REMEMBERED = 200, 100_000


class Change(NamedTuple):
    """What the calculations do to one answer."""

    mean: float = 0.0
    variance: float = 0.0
    note: str | None = None


class _Energy(NamedTuple):
    formation: Reaction
    smiles: str


class _Belief(NamedTuple):
    """Given the shipped energies. The rows are the new compounds' computed energies, and then the reactions."""

    expected: np.ndarray  # of a reaction, only what the shipped energies add to its answer
    covariance: np.ndarray
    shipped_gain: np.ndarray  # the variance that they took away


class Computing:
    def __init__(self, connection: Connection, predictor: Predictor) -> None:
        self._predictor = predictor
        self._shipped = quantum.read_computed(connection, METHODS[XTB].name, predictor.run.source_ids, 0)
        if not (self._shipped and predictor.has_entropies):
            raise GibbsdbError(
                f"run {predictor.run.run_id} cannot use calculations. A gp run of this version can: gibbsdb build"
            )
        self._known = {one.compound.energy_key for one in self._shipped}
        self._elements = {element for one in self._shipped for element in one.compound.elements or ()}
        self._results: Memory[str, float] = Memory(_MAX_REMEMBERED)

    @cached_property
    def _calibration(self) -> tuple[list[_Energy], np.ndarray]:
        shipped = self._shipped
        formed = formations(self._predictor.speciation, [c.compound for c in shipped], [c.smiles for c in shipped])
        energies = [_Energy(formation, shipped[at].smiles) for at, formation in formed.items()]
        return energies, np.array([shipped[at].energy_kj_mol for at in formed])

    def _can_gain(self, compound: Reactant) -> bool:
        return bool(
            compound.inchikey
            and "." not in (compound.smiles or "")
            and compound.energy_key not in self._known
            and compound.heavy_atoms <= MAX_HEAVY_ATOMS
            and (compound.elements or {}).keys() <= self._elements
        )

    def changes(self, reactions: Sequence[Reaction], conditions: ConditionRows) -> list[Change]:
        """One for each reaction. It does not depend on the others."""
        every = np.resize(conditions, len(reactions))
        passes = (slice(at, at + _REACTIONS_PER_PASS) for at in range(0, len(reactions), _REACTIONS_PER_PASS))
        return [change for part in passes for change in self._changes(reactions[part], every[part])]

    def _changes(self, reactions: Sequence[Reaction], conditions: ConditionRows) -> list[Change]:
        plain = (compound.as_plain() for reaction in reactions for compound, _ in reaction.terms)
        compounds = list({one.energy_key: one for one in plain if self._can_gain(one)}.values())
        smiles = species_to_compute(self._predictor.speciation, compounds)
        formed = formations(self._predictor.speciation, compounds, smiles)
        new = [_Energy(formation, smiles[at]) for at, formation in formed.items()]
        belief = self._belief(new, reactions, conditions)

        row_of = {compounds[at].energy_key: row for row, at in enumerate(formed)}
        wanted = []
        for row, reaction in enumerate(reactions, len(new)):
            own = sorted({row_of[one.energy_key] for one, _ in reaction.terms if one.energy_key in row_of})
            gain = _weights(belief, row, own) @ belief.covariance[row, own]
            wanted.append(own if gain > _LEAST_GAIN * belief.covariance[row, row] else [])
        needed = sorted({row for own in wanted for row in own})
        energies = np.full(len(new), np.nan)
        energies[needed] = self._results.recall([new[row].smiles for row in needed], _calculate)
        return [_change(belief, row, own, energies) for row, own in enumerate(wanted, len(new))]

    def _belief(self, new: list[_Energy], reactions: Sequence[Reaction], conditions: ConditionRows) -> _Belief:
        predictor, (shipped, energies) = self._predictor, self._calibration
        formed = [one.formation for one in (*shipped, *new)]
        rows = predictor.linearise(
            [*formed, *reactions], np.concatenate([condition_rows([CHEMICAL_STANDARD] * len(formed)), conditions])
        )
        known, computed, rest = slice(len(shipped)), slice(len(formed)), slice(len(shipped), None)
        species: Species = describe_species([one.smiles for one in (*shipped, *new)])
        covariance = predictor.model.covariance(rows)
        covariance[computed, computed] += XTB_ERRORS.bias_covariance(species)
        covariance[computed, computed] += np.diag(XTB_ERRORS.chance_variance(species))

        expected = np.zeros(len(covariance))
        expected[computed] = predictor.estimator.predict(formed).mean
        expected[computed] += rows.shift[computed]
        expected[computed] += species.offsets(energies - expected[known])
        factor = linalg.cholesky(covariance[known, known], lower=True)
        explained = linalg.solve_triangular(factor, covariance[known, rest], lower=True)
        surprise = linalg.solve_triangular(factor, energies - expected[known], lower=True)
        gained = explained.T @ explained
        return _Belief(expected[rest] + surprise @ explained, covariance[rest, rest] - gained, gained.diagonal())


def _weights(belief: _Belief, row: int, own: list[int]) -> np.ndarray:
    """How far a reaction moves for each kJ/mol by which its compounds' energies differ from the expected."""
    return np.linalg.solve(belief.covariance[np.ix_(own, own)], belief.covariance[row, own])


def _change(belief: _Belief, row: int, wanted: list[int], energies: np.ndarray) -> Change:
    own = [one for one in wanted if not np.isnan(energies[one])]
    failed = f"GFN2-xTB failed on {len(wanted) - len(own)} of its compounds" if own != wanted else None
    if not own:
        return Change(note=failed)
    weights = _weights(belief, row, own)
    return Change(
        mean=float(belief.expected[row] + weights @ (energies[own] - belief.expected[own])),
        variance=-float(belief.shipped_gain[row] + weights @ belief.covariance[row, own]),
        note="; ".join(filter(None, [f"with the GFN2-xTB energies of {len(own)} of its compounds", failed])),
    )


def _calculate(smiles: list[str]) -> list[float]:
    """NaN for a failure."""
    server.program(METHODS[XTB].program)  # installed once, before the workers need it
    calculate = partial(quantum.run_method, method=METHODS[XTB])
    results = map_in_workers(calculate, smiles, "Computing with GFN2-xTB", batch=1, local_below=2)
    return [np.nan if one.energy_kj_mol is None else one.energy_kj_mol for one in results]
