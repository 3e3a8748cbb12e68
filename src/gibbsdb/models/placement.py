"""Which species a user's constant belongs to, judged against the constants that the compound has without it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from gibbsdb.chem.species import MEASURED, Constant, consensus
from gibbsdb.models.ionisation import PKA_TOLERANCE, expected_pka, with_measured_steps

_PREDICTION_ERROR = 0.75  # of a pKa
# Two equal and independent sites give steps that are log 4 = 0.6 apart. Closer values are more likely replicates.
CLOSEST_STEPS = 0.3


def nearest_charges(values: Sequence[float], free_steps: Sequence[Constant]) -> list[int | None]:
    """For each pKa, the charge of a step of its own: None unless it is near, and clearly nearer than any left over."""
    margin = 2 * _PREDICTION_ERROR
    distances = np.abs(np.subtract.outer(values, np.array([step.log_k for step in free_steps], float)))
    rows, columns = linear_sum_assignment(distances**2)
    to_nearest_rival = np.delete(distances, columns, axis=1).min(axis=1, initial=np.inf)
    charges: list[int | None] = [None] * len(values)
    for value, step in zip(rows, columns, strict=True):
        if distances[value, step] <= min(margin, to_nearest_rival[value] - margin):
            charges[value] = free_steps[step].charge
    return charges


def ladder_with(ladder: list[Constant], given: Sequence[Constant]) -> list[Constant]:
    """The ladder as a run would have it with these pKa values, of which replicates count by their median."""
    return with_measured_steps(ladder, consensus(given), PKA_TOLERANCE)


def objection_to_pkas(ladder: list[Constant], given: Sequence[Constant]) -> str | None:
    """Why these pKa values of one compound cannot all be right. They stand or fall together, as steps of one ladder."""
    steps = consensus(given)
    if not steps:
        return None

    def misfit(shift: int) -> float:
        return float(np.mean([abs(_value(step) - expected_pka(ladder, step.charge + shift)) for step in steps]))

    if misfit(0) - min(misfit(1), misfit(-1)) > _PREDICTION_ERROR:
        return "the compound's values would fit the neighbouring steps, and charge must be that of the acid"
    merged = ladder_with(ladder, given)
    if stray := next((step for step in steps if step not in merged), None):
        return f"a charge of {stray.charge} does not fit the acid of the pKa {_value(stray):.1f}"
    measured = {step.charge: _value(step) for step in ladder[1:] if step.evidence == MEASURED}
    if far := next((s for s in steps if abs(_value(s) - measured.get(s.charge, _value(s))) > PKA_TOLERANCE), None):
        return f"the pKa {_value(far):.1f} is more than {PKA_TOLERANCE:g} from the published measurement"
    for base, acid in pairwise(merged[1:]):
        if (base in steps or acid in steps) and _value(acid) > _value(base) + CLOSEST_STEPS:
            return f"the pKa at a charge of {acid.charge} would be above that at {base.charge}"
    return None


def objection_to_complex(known: Sequence[Constant], ladder: list[Constant], given: Constant) -> str | None:
    """Why a Mg²⁺ constant cannot be of the species that its charge names. `known` are the compound's constants."""
    if given.charge not in {step.charge for step in ladder}:
        return f"a charge of {given.charge} does not fit the species that binds"
    log_ks = {one.charge: _value(one) for one in known if one.magnesiums == given.magnesiums}
    as_named, as_complex = (
        abs(_value(given) - log_ks.get(charge, default))
        for charge, default in ((given.charge, 0), (given.charge - 2 * given.magnesiums, np.inf))
    )
    if as_named - as_complex > 2 * _PREDICTION_ERROR:
        return "it would fit if charge were that of the complex, and charge must be that of the species that binds"
    return None


def _value(constant: Constant) -> float:
    assert constant.log_k is not None
    return constant.log_k
