"""The energies, entropies and constants that the evidence gives, for given variances.

    value = a·ΔG′°[unit] + b·TΔS′°[unit] + shift(θ) + error of the paper + error of the row

The shift is not linear in the corrections θ, and the errors are not normal. So `settle` solves a linear, normal problem
again and again, each time around the last one's corrections and with its revised noise.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.matrices import scaled_columns, scaled_rows
from gibbsdb.models.calculations import ComputedRows
from gibbsdb.models.compression import Compression, compress
from gibbsdb.models.design import Design
from gibbsdb.models.evidence import NEVER_BLUNDERS, Evidence
from gibbsdb.models.gram import add_gram, whiten
from gibbsdb.models.noise import BUFFER_HEAT, Noise, heavy_tailed

_TYPICAL_TDS_KJ_MOL = 15.0  # how well the entropy of a reaction is known before it is measured
_FIRST_PAPER_SD_KJ_MOL = 1.5
_STEP = 0.75  # of each Gauss–Newton step, since whole ones can swing to and fro


class Unknown(NamedTuple):
    """The energies or the entropies of the units, as sums of feature weights."""

    design: Design  # [units, features]
    mean: np.ndarray  # [units] before any measurement
    prior: np.ndarray  # [features] variances


class Problem(NamedTuple):
    evidence: Evidence
    energy: Unknown
    entropy: Unknown
    constant_prior: np.ndarray  # [constants] variances
    usual_noise: Noise
    computed: ComputedRows

    @property
    def conditions_prior(self) -> np.ndarray:
        return np.concatenate([self.entropy.prior, self.constant_prior])


class Guess(NamedTuple):
    """What one solution hands to the next."""

    corrections: np.ndarray
    noise: Noise
    computed_variance: np.ndarray  # of each calculation's chance error


def first_guess(problem: Problem) -> Guess:
    """No value starts out so precise that it makes blunders of all the others."""
    usual = problem.usual_noise
    can_blunder = ~np.isin(problem.evidence.kind[problem.evidence.paper_starts], NEVER_BLUNDERS)
    cautious = replace(usual, of_paper=np.maximum(usual.of_paper, can_blunder * _FIRST_PAPER_SD_KJ_MOL**2))
    return Guess(np.zeros(len(problem.constant_prior)), cautious, problem.computed.usual_variance)


@dataclass(frozen=True)
class LinearProblem:
    """Around a guess, the `targets` are a·(energy − mean) + b·(entropy − mean) + sensitivities·θ + noise."""

    problem: Problem
    noise: Noise
    targets: np.ndarray  # [rows]
    sensitivities: sparse.csr_array  # [rows, constants]
    computed_variance: np.ndarray

    @classmethod
    def around(cls, problem: Problem, guess: Guess) -> LinearProblem:
        evidence, questions = problem.evidence, problem.evidence.questions
        shift, sensitivities = questions.mixtures.pool(guess.corrections)
        expected = (
            questions.gibbs * problem.energy.mean[evidence.unit]
            + questions.entropy * problem.entropy.mean[evidence.unit]
            + (shift - sensitivities @ guess.corrections)
            + BUFFER_HEAT * evidence.buffer_protons
        )
        return cls(problem, guess.noise, evidence.values - expected, sensitivities, guess.computed_variance)

    @cached_property
    def compression(self) -> Compression:
        evidence, whitened = self.problem.evidence, self.noise.whiten
        entropy = sparse.csr_array(_TYPICAL_TDS_KJ_MOL * evidence.questions.entropy[:, None])
        constants = scaled_columns(self.sensitivities, np.sqrt(self.problem.constant_prior))
        others = whitened(sparse.csr_array(sparse.hstack([entropy, constants], format="csr")))
        return compress(whitened(evidence.questions.gibbs), others, evidence.unit_starts)

    def compressed(self, rows: np.ndarray | sparse.csr_array) -> np.ndarray | sparse.csr_array:
        return self.compression.rotation @ self.noise.whiten(rows)

    @cached_property
    def energy_weights(self) -> np.ndarray:
        """[primary rows]: each one's multiple of its unit's energy, which is one over its deviation."""
        return self.compressed(self.problem.evidence.questions.gibbs)[self.compression.secondaries :]

    @cached_property
    def energy_design(self) -> sparse.csr_array:
        """[primary rows, features of the energy]."""
        units = self.compression.unit[self.compression.secondaries :]
        return scaled_rows(self.problem.energy.design.matrix[units], self.energy_weights)

    @cached_property
    def energy_and_computed_design(self) -> sparse.csr_array:
        """[primary rows and then calculations, features of the energy]."""
        return sparse.csr_array(sparse.vstack([self.energy_design, self.problem.computed.design], format="csr"))

    @cached_property
    def conditions_design(self) -> sparse.csr_array:
        """[compressed rows, features of the entropy and then constants]."""
        of_units = self.problem.entropy.design.matrix[self.compression.unit]
        entropy = scaled_rows(of_units, self.compressed(self.problem.evidence.questions.entropy))
        design = sparse.csr_array(sparse.hstack([entropy, self.compressed(self.sensitivities)], format="csr"))
        design.eliminate_zeros()
        return design


class Posterior:
    """The solution of a linear problem. Its rows are the secondary ones, the primary ones and the calculations."""

    def __init__(self, linear: LinearProblem) -> None:
        self.linear = linear
        problem, questions = linear.problem, linear.problem.evidence.questions
        of_energy = slice(linear.compression.secondaries, None)
        measured, self._computed = slice(len(linear.compression.unit)), slice(len(linear.compression.unit), None)

        covariance = np.diag(np.append(np.ones(measured.stop), linear.computed_variance))
        covariance[self._computed, self._computed] += problem.computed.bias_covariance
        add_gram(covariance[measured, measured], linear.conditions_design, problem.conditions_prior, upper=True)
        add_gram(covariance[of_energy, of_energy], linear.energy_and_computed_design, problem.energy.prior, upper=True)
        self.whitener = whiten(covariance)
        targets = np.append(linear.compressed(linear.targets), problem.computed.targets)
        self.dual = self.whitener.T @ (self.whitener @ targets)

        self.energy_weights = problem.energy.prior * (linear.energy_and_computed_design.T @ self.dual[of_energy])
        further = problem.conditions_prior * (linear.conditions_design.T @ self.dual[measured])
        self.entropy_weights, self.corrections = np.split(further, [len(problem.entropy.prior)])
        self.residuals = linear.targets - (  # [rows] measured less fitted
            questions.gibbs * (problem.energy.design.matrix @ self.energy_weights)[questions.reaction]
            + questions.entropy * (problem.entropy.design.matrix @ self.entropy_weights)[questions.reaction]
            + linear.sensitivities @ self.corrections
        )

    @cached_property
    def expansion(self) -> sparse.csr_array:
        """[rows, compressed rows]: how the fitted rows move with the compressed ones."""
        return self.linear.noise.unwhiten(sparse.csr_array(self.linear.compression.rotation.T))

    def unit_blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each unit, its compressed rows and their block of WᵀW. The fit's covariance there is I less that."""
        for own in self.linear.compression.by_unit(self.linear.problem.evidence.stoichiometry.shape[0]):
            columns = self.whitener[:, own]
            yield own, columns.T @ columns

    def next_guess(self, last: Guess) -> Guess:
        rows, columns, entries = [], [], []
        by_size = defaultdict(list)
        for own, precision in self.unit_blocks():
            by_size[len(own)].append((own, precision))
        for size, blocks in by_size.items():
            own, precision = map(np.array, zip(*blocks, strict=True))
            shares, directions = np.linalg.eigh(precision)
            rows.append(np.repeat(own, size))
            columns.append(np.tile(own, size).ravel())
            entries.append((directions * np.sqrt(np.maximum(1 - shares, 0))[:, None]).ravel())
        places = np.concatenate(rows), np.concatenate(columns)
        shape = (self.expansion.shape[1],) * 2
        doubt = self.expansion @ sparse.csr_array((np.concatenate(entries), places), shape=shape)
        problem = self.linear.problem
        noise = self.linear.noise.revised(problem.usual_noise, problem.evidence.kind, self.residuals, doubt)
        corrections = last.corrections + _STEP * (self.corrections - last.corrections)
        return Guess(corrections, noise, self._revised_computed_variance())

    def _revised_computed_variance(self) -> np.ndarray:
        """A calculation can blunder too, as when the compound is another tautomer in water."""
        variance, own = self.linear.computed_variance, self.whitener[self._computed, self._computed]
        error, resolved = variance * self.dual[self._computed], variance**2 * np.einsum("ij,ij->j", own, own)
        return heavy_tailed(self.linear.problem.computed.usual_variance, error**2 + variance - resolved)


def settle(problem: Problem, guess: Guess, rounds: int) -> Guess:
    for _ in range(rounds):
        guess = Posterior(LinearProblem.around(problem, guess)).next_guess(guess)
    return guess
