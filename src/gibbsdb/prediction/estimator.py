"""A fitted model's answers at the reference conditions. Stored and unstored reactions both come through here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.reactions import R_GROUP, Reactant, Reaction, electrons_taken_up
from gibbsdb.errors import Refusal
from gibbsdb.models.linear import Design, LinearModel
from gibbsdb.prediction.features import FeatureSource

# For each molecule turned over. An error bar this wide spans every ΔG′° that metabolism has.
MAX_SD_KJ_MOL = 150.0
_EXTRAPOLATED_SD_KJ_MOL = 25.0  # the measurements may touch every feature and still not pin this combination
_REACTIONS_PER_PASS = 20_000
_EXTRAPOLATED = "no measurement constrains this chemistry"


class Estimate(NamedTuple):
    """The columns of prediction_records after the ids."""

    dg_prime_kj_mol: float | None
    sd_kj_mol: float | None
    electrons: float | None
    status: str
    detail: str | None


def refused(refusal: Refusal) -> Estimate:
    return Estimate(None, None, None, refusal.status, refusal.detail)


def stoichiometry_of(reactions: Sequence[Reaction]) -> tuple[sparse.csr_array, list[Reactant]]:
    """[reactions, compounds], with one column for each species key."""
    columns: dict[str, int] = {}
    compounds: list[Reactant] = []
    indices, coefficients, starts = [], [], [0]
    for reaction in reactions:
        for reactant, coefficient in reaction.terms:
            column = columns.setdefault(reactant.species_key, len(compounds))
            if column == len(compounds):
                compounds.append(reactant)
            indices.append(column)
            coefficients.append(coefficient)
        starts.append(len(indices))
    parts = (np.array(coefficients, float), np.array(indices, np.int64), np.array(starts))
    matrix = sparse.csr_array(parts, shape=(len(reactions), len(compounds)))
    matrix.sum_duplicates()  # so that mirror images cancel exactly
    return matrix, compounds


class Estimator:
    def __init__(self, model: LinearModel, features: FeatureSource) -> None:
        self.model = model
        self._features = features

    def design(self, reactions: Sequence[Reaction]) -> tuple[Design, np.ndarray]:
        """Feature vectors, and changes in hydrogen count less charge."""
        stoichiometry, compounds = stoichiometry_of(reactions)
        hydrogens = stoichiometry @ np.array([compound.neutral_protons for compound in compounds], float)
        return self._features.design(compounds).combine(stoichiometry), hydrogens

    def estimate(self, reactions: Sequence[Reaction]) -> list[Estimate]:
        """One for each reaction, in kJ/mol. One that does not balance gets a refusal."""
        estimates: dict[int, Estimate] = {}
        balanced: list[tuple[int, float]] = []
        for index, reaction in enumerate(reactions):
            try:
                balanced.append((index, float(electrons_taken_up(reaction))))
            except Refusal as refusal:
                estimates[index] = refused(refusal)
        for start in range(0, len(balanced), _REACTIONS_PER_PASS):
            some = balanced[start : start + _REACTIONS_PER_PASS]
            predicted = self.model.predict(*self.design([reactions[index] for index, _ in some]))
            for (index, electrons), *numbers in zip(some, *(column.tolist() for column in predicted), strict=True):
                estimates[index] = _judged(reactions[index], electrons, *numbers)
        return [estimates[index] for index in range(len(reactions))]


def _judged(reaction: Reaction, electrons: float, mean: float, sd: float, extrapolated: bool) -> Estimate:
    if not reaction.terms:
        return Estimate(0.0, 0.0, None, "ok", "both sides are the same compounds")
    generic = False
    for reactant, coefficient in reaction.terms:
        generic = generic or R_GROUP in (reactant.elements or ())
        if reactant.gas_kj_mol:
            mean += float(coefficient) * reactant.gas_kj_mol
    if generic and reaction.formation:
        return refused(Refusal("no_structure", "a compound with an R group has no formation energy"))
    turnover = max(abs(float(coefficient)) for _, coefficient in reaction.terms)
    extrapolated = extrapolated or sd > _EXTRAPOLATED_SD_KJ_MOL * turnover
    if sd > MAX_SD_KJ_MOL * turnover:
        return refused(Refusal("unsupported", f"its energy is unknown: {_EXTRAPOLATED}"))
    notes = [_EXTRAPOLATED] * extrapolated + ["R groups are taken to be alkyl and unchanged"] * generic
    status = "half_reaction" if electrons else "extrapolated" if extrapolated else "ok"
    if electrons:
        notes.insert(0, f"{'takes up' if electrons > 0 else 'gives off'} {abs(electrons):g} e-")
    return Estimate(mean, sd, electrons or None, status, "; ".join(notes) or None)
