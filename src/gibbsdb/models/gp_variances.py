"""The variances of gp: what is expected of each, and the three stages in which GPflow fits them.

Each stage takes the rows that say most about its variances, and holds the others where they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, GP_BLOCKS, Block
from gibbsdb.matrices import compressed, scaled_rows
from gibbsdb.models.evidence import EQUILIBRIA, Kind
from gibbsdb.models.gp_hyperparameters import fit_variances, packed
from gibbsdb.models.gram import add_gram
from gibbsdb.models.noise import Scales
from gibbsdb.models.posterior import LinearProblem

# Medians in kJ/mol of the log-normal priors on the standard deviations.
_ENERGY_SD = dict.fromkeys(GP_BLOCKS, 2.0) | {
    Block.ELEMENT: 300,  # wide enough for a metal ion, and free, since a balanced reaction changes no element
    Block.MOLECULE: 30,
    Block.POLARITY: 50,
    Block.GEMINAL: 10,
    Block.BOND: 30,
    Block.CLASS_BOND: 30,
    Block.ATOM_BOND: 6,
    Block.RADIUS_1: 4,
    Block.ELEMENT_PAIR_2: 7,
    Block.RING_SIZE: 16,
    Block.RING: 16,
    Block.INORGANIC: 30,
    Block.STRUCTURELESS: 200,
}
_ENTROPY_SD = {  # of T·S at 298.15 K. Fewer entropies are measured, so they take only the coarser features.
    Block.ELEMENT: 20,
    Block.MOLECULE: 20,
    Block.BOND: 5,
    Block.ATOM: 5,
    Block.ATOM_BOND: 3,
    Block.GROUP: 3,
    Block.GROUP_BOND: 1,
    Block.ATOM_PAIR_2: 1,
    Block.ATOM_PAIR_3: 1,
    Block.RING_SIZE: 10,
    Block.RING: 3,
    Block.CIS_TRANS: 2,
    Block.DIASTEREOMER: 1,
    Block.COMPOUND: 3,
    Block.INORGANIC: 15,
    Block.STRUCTURELESS: 50,
}
_NOISE_SD = {  # of a paper, and of a row
    Kind.GRADE_A: (1.0, 0.6),
    Kind.GRADE_B: (1.5, 0.6),
    Kind.GRADE_C: (2.0, 0.6),
    Kind.UNGRADED: (1.5, 0.6),
    Kind.UNCURATED: (3.0, 0.6),
    Kind.POTENTIAL: (2.0, 0.6),
    Kind.TABULATED: (0.3, 0.1),
    Kind.FORMATION: (4.0, 0.6),
    Kind.COMPILED: (8.0, 1.5),
    Kind.ENTHALPY: (4.0, 1.5),
    Kind.TABULATED_ENTROPY: (0.5, 0.3),
    Kind.ENTROPY: (4.0, 2.0),
}
PM7_SHARE, _PM7_SHARE_SD, _PM7_DOUBT = 0.6, 0.2, 0.25
# Spreads of the priors, in the logarithm of a variance.
_VAGUE, _FIRM, _ALL_BUT_FIXED = 3.0, 1.0, 0.3
# Too few are measured to learn these from, and the likelihood would settle for zero.
_RARELY_MEASURED = (Block.ELEMENT, Block.CIS_TRANS, Block.STRUCTURELESS)
_MAX_ROWS = 900
_LOT_SCALE = 1000  # so that similar units draw unrelated lots
_ROWS_OF_A_PAPER = 3


@dataclass(frozen=True)
class Variances:
    energy: np.ndarray  # [blocks]
    entropy: np.ndarray  # [blocks]; zero for a block that entropy does not use
    noise: Scales
    pm7_doubt: float = _PM7_DOUBT  # γ
    pm7_share: float = PM7_SHARE  # β

    @classmethod
    def expected(cls) -> Variances:
        of_paper, of_row = np.array([_NOISE_SD.get(kind, (np.nan, np.nan)) for kind in Kind]).T ** 2
        energy, entropy = (
            np.array([table.get(block, 0.0) for block in GP_BLOCKS]) ** 2 for table in (_ENERGY_SD, _ENTROPY_SD)
        )
        return cls(energy, entropy, Scales(of_paper, of_row))


class _Part(NamedTuple):
    """A variance to fit, and the columns [rows, unknowns] whose unknowns have it."""

    columns: sparse.csr_array
    expected: float
    spread: float


def _gram(columns: sparse.csr_array, prior: np.ndarray | None = None) -> np.ndarray:
    total = np.zeros((columns.shape[0], columns.shape[0]))
    return add_gram(total, columns, np.ones(columns.shape[1]) if prior is None else prior)


def _fit(known: np.ndarray, targets: np.ndarray, parts: Sequence[_Part]) -> np.ndarray:
    """One variance for each part. One that these rows do not bear on stays as expected."""
    variances = np.array([part.expected for part in parts], float)
    free = [at for at, part in enumerate(parts) if part.columns.nnz]
    if free and len(targets):
        grams = np.empty((len(free), len(targets) * (len(targets) + 1) // 2))
        for gram, at in zip(grams, free, strict=True):
            gram[:] = packed(_gram(parts[at].columns))
        spreads = np.array([parts[at].spread for at in free])
        variances[free] = fit_variances(known, grams, targets, variances[free], spreads)
    return variances


def _some(linear: LinearProblem, rows: np.ndarray) -> np.ndarray:
    """Of these compressed rows. Each unit's lot follows from its features, so a new measurement hardly moves a fit."""
    design = linear.problem.energy.design
    lots = np.abs(design.matrix @ np.sin(design.ids % 2**31)) * _LOT_SCALE % 1
    return np.sort(rows[np.argsort(lots[linear.compression.unit[rows]], kind="stable")[:_MAX_ROWS]])


def _block_parts(design: sparse.csr_array, ids: np.ndarray, expected: np.ndarray) -> list[_Part]:
    return [
        _Part(
            design[:, np.flatnonzero(ids >> BLOCK_SHIFT == block)],
            expected[block],
            _ALL_BUT_FIXED if block in _RARELY_MEASURED else _VAGUE,
        )
        for block in GP_BLOCKS
    ]


def _paper_columns(linear: LinearProblem, kind: Kind, scales: Scales) -> sparse.csr_array:
    """[rows, papers]: the errors of the papers of one kind, each as large as it was found, over that kind's scale."""
    noise, is_of_kind = linear.noise, linear.problem.evidence.kind == kind
    columns = scaled_rows(noise.members, is_of_kind * np.sqrt(noise.of_paper[noise.paper] / scales.of_paper[kind]))
    columns = compressed(columns).copy()
    columns.eliminate_zeros()
    return columns


def _with(values: np.ndarray, places: Sequence[int], new: np.ndarray | float) -> np.ndarray:
    changed = values.copy()
    changed[list(places)] = new
    return changed


def _replicated_equilibria(linear: LinearProblem) -> np.ndarray:
    """A few rows from each paper, of some of the units whose equilibrium several papers give."""
    evidence, random = linear.problem.evidence, np.random.default_rng(0)
    rows = np.flatnonzero(np.isin(evidence.kind, EQUILIBRIA))
    rows = rows[np.lexsort((random.random(len(rows)), evidence.paper[rows]))]
    place_in_paper = np.arange(len(rows)) - np.searchsorted(evidence.paper[rows], evidence.paper[rows])
    papers = np.bincount(evidence.unit[rows[place_in_paper == 0]], minlength=len(evidence.unit_starts))
    rows = rows[(place_in_paper < _ROWS_OF_A_PAPER) & (papers[evidence.unit[rows]] > 1)]
    return np.sort(rows[np.argsort(random.random(len(papers))[evidence.unit[rows]], kind="stable")][:_MAX_ROWS])


def fit_noise(linear: LinearProblem, variances: Variances) -> Variances:
    """The errors of equilibria, from how far papers differ from one another, and a paper's rows from each other."""
    problem, rows, scales = linear.problem, _replicated_equilibria(linear), variances.noise
    questions = problem.evidence.questions.rows(rows)
    known = _gram(linear.sensitivities[rows], problem.constant_prior)
    for unknown, weights in ((problem.energy, questions.gibbs), (problem.entropy, questions.entropy)):
        add_gram(known, scaled_rows(unknown.design.matrix[questions.reaction], weights), unknown.prior)
    papers = [_Part(_paper_columns(linear, kind, scales)[rows], scales.of_paper[kind], _FIRM) for kind in EQUILIBRIA]
    row_scale = scales.of_row[Kind.UNGRADED]
    own = _Part(sparse.csr_array(np.diag(np.sqrt(linear.noise.of_row[rows] / row_scale))), row_scale, _FIRM)
    *of_papers, of_row = _fit(known, linear.targets[rows], [*papers, own])
    fitted = Scales(_with(scales.of_paper, EQUILIBRIA, np.array(of_papers)), _with(scales.of_row, EQUILIBRIA, of_row))
    return replace(variances, noise=fitted)


def _with_paper_noise(
    linear: LinearProblem, rows: np.ndarray, scales: Scales, kinds: dict[Kind, float]
) -> tuple[list[_Part], np.ndarray, Callable[[np.ndarray], Scales]]:
    """At some compressed rows: the parts of these kinds of paper, the other noise, and how to keep the result."""
    parts = [
        _Part(linear.compressed(_paper_columns(linear, kind, scales))[rows], scales.of_paper[kind], spread)
        for kind, spread in kinds.items()
    ]
    rest = np.eye(len(rows)) - sum(part.expected * _gram(part.columns) for part in parts)
    return parts, rest, lambda fitted: scales._replace(of_paper=_with(scales.of_paper, list(kinds), fitted))


def fit_entropy(linear: LinearProblem, variances: Variances) -> Variances:
    """From the secondary rows, which do not depend on any energy."""
    entropy, design = linear.problem.entropy, linear.conditions_design[: linear.compression.secondaries]
    features = len(entropy.prior)
    signal = design[:, :features].power(2) @ entropy.prior
    rows = _some(linear, np.flatnonzero(signal > 1))
    noises, known, keep = _with_paper_noise(linear, rows, variances.noise, {Kind.ENTROPY: _FIRM})
    add_gram(known, design[rows][:, features:], linear.problem.constant_prior)
    blocks = _block_parts(design[rows][:, :features], entropy.design.ids, variances.entropy)
    fitted = _fit(known, linear.compressed(linear.targets)[rows], [*blocks, *noises])
    return replace(variances, entropy=fitted[: len(blocks)], noise=keep(fitted[len(blocks) :]))


def fit_energy(
    linear: LinearProblem, variances: Variances, units: int, pm7_energies: np.ndarray, open_variance: np.ndarray
) -> Variances:
    """From the primary rows of the first `units`, given PM7's energy of each unit and its doubt about each feature."""
    rows = _some(linear, linear.compression.secondaries + np.arange(units))
    chosen = rows - linear.compression.secondaries
    design = linear.energy_design[chosen]
    # Noor's organic formation energies mostly derive from these same equilibria, and so agree with them too well.
    kinds = {Kind.FORMATION: _ALL_BUT_FIXED, Kind.COMPILED: _FIRM}
    noises, known, keep = _with_paper_noise(linear, rows, variances.noise, kinds)
    add_gram(known, linear.conditions_design[rows], linear.problem.conditions_prior)
    pm7 = linear.energy_weights[chosen] * pm7_energies[chosen]
    known += _PM7_SHARE_SD**2 * np.outer(pm7, pm7)
    blocks = _block_parts(design, linear.problem.energy.design.ids, variances.energy)
    doubt = _Part(sparse.csr_array(design.multiply(np.sqrt(open_variance))), variances.pm7_doubt, _VAGUE)
    parts, targets = [*blocks, doubt, *noises], linear.compressed(linear.targets)[rows]
    fitted = _fit(known, targets, parts)

    for part, variance in zip(parts, fitted, strict=True):
        add_gram(known, part.columns, np.full(part.columns.shape[1], variance))
    share = variances.pm7_share + _PM7_SHARE_SD**2 * pm7 @ np.linalg.solve(known, targets)
    energy, (pm7_doubt,), of_papers = np.split(fitted, [len(blocks), len(blocks) + 1])
    return replace(variances, energy=energy, pm7_doubt=pm7_doubt, pm7_share=share, noise=keep(of_papers))
