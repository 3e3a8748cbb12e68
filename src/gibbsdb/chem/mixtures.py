"""Sums of the energies of compounds, each of which is a mixture of species, as a function of the binding constants.

The species' energies come from the transform in SQL. A correction to a constant adds to the energy of the species that
rest on it, so a fit can try corrections without the database:

    G′ = −RT·ln Σ_j exp(−(g′_j + Σ_k rests_jk·θ_k) / RT)        ∂G′/∂θ_k = Σ_j population_j·rests_jk
"""

from typing import NamedTuple

import numpy as np

from gibbsdb.chem.species import NO_CONSTANT, SpeciesTable
from gibbsdb.matrices import Matrix, from_entries, from_rows, is_dense, product, row_products

NEGLIGIBLE_SHARE = 1e-7


class Pooled(NamedTuple):
    energies: np.ndarray  # [rows] kJ/mol
    sensitivities: Matrix  # [rows, constants] their derivatives by the corrections


class Mixtures(NamedTuple):
    """A mixture is one compound at one set of conditions, and each row is a weighted sum of mixtures."""

    weights: Matrix  # [rows, mixtures]
    starts: np.ndarray  # [mixtures + 1] where each one's species begin
    rt: np.ndarray  # [mixtures]
    energies: np.ndarray  # [species] transformed
    rests_on: Matrix  # [species, constants]
    constant_ids: np.ndarray  # [constants] ascending

    def rows(self, rows: np.ndarray) -> Mixtures:
        return self._replace(weights=self.weights[rows])

    def pool(self, corrections: np.ndarray) -> Pooled:
        """With these corrections [constants] in kJ/mol."""
        pooled, populations = boltzmann(self.energies + self.rests_on @ corrections, self.starts, self.rt)
        sizes, species = self.starts[1:] - self.starts[:-1], len(populations)
        by_mixture = from_rows(populations, np.arange(species), sizes, species, dense=is_dense(self.weights))
        sensitivities = product(self.weights, by_mixture @ self.rests_on, least=NEGLIGIBLE_SHARE)
        return Pooled(row_products(self.weights, pooled), sensitivities)

    def uncorrected(self) -> np.ndarray:
        """[rows] in kJ/mol, with the constants as their sources give them."""
        pooled, _ = boltzmann(self.energies, self.starts, self.rt)
        return row_products(self.weights, pooled)


def boltzmann(energies: np.ndarray, starts: np.ndarray, rt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The energy of each mixture, and the population of each species within its own."""
    firsts, sizes = starts[:-1], starts[1:] - starts[:-1]
    lowest = np.minimum.reduceat(energies, firsts)
    factors = np.exp((lowest.repeat(sizes) - energies) / rt.repeat(sizes))
    totals = np.add.reduceat(factors, firsts)
    return lowest - rt * np.log(totals), factors / totals.repeat(sizes)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges of these starts and sizes, one after the other."""
    offsets = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return np.arange(len(offsets)) + offsets


def dependence(species: SpeciesTable, sizes: np.ndarray, *, dense: bool = False) -> tuple[Matrix, np.ndarray]:
    """Which constants each species rests on [species, constants], and their ids. `sizes` divides it into compounds.

    A species rests on its own constant, and on the pKa of each step by which the last base gains its protons.
    """
    siblings, protons, constant_ids = sizes.repeat(sizes), species["protons"], species["constant_id"]
    own = np.arange(len(species)).repeat(siblings)
    other = ranges((sizes.cumsum() - sizes).repeat(sizes), siblings)
    is_step_below = (species["magnesiums"] == 0)[other] & (protons[other] <= protons[own])
    has_constant = constant_ids != NO_CONSTANT
    rests = (is_step_below | (own == other)) & has_constant[other]
    ids = np.array(sorted(set(constant_ids[has_constant].tolist())), np.int64)
    columns = ids.searchsorted(constant_ids)[other[rests]]
    return from_entries(np.ones(len(columns)), own[rests], columns, (len(species), len(ids)), dense=dense), ids
