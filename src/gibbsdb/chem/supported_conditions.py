"""The conditions at which an answer can be vouched for. A run stores those of its own method, and keeps them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows
from gibbsdb.chem.conditions import LIMITS, Conditions


class Support(NamedTuple):
    """The range of one condition. SQL reads the same fields in `extrapolation_note`."""

    condition: str
    low: float
    high: float
    note: str  # for an answer outside it


_SOLUTION = [
    Support("ph", 3, 11, "outside pH 3 to 11, ionisations that are left out begin to count"),
    Support("ionic_strength", 0, 0.5, "above an ionic strength of 0.5 M, the Debye–Hückel equation fails"),
    Support("pmg", 1, LIMITS["pmg"][1], "below pMg 1, weak Mg²⁺ complexes that are left out begin to count"),
]
_WITH_ENTROPIES = Support("temperature", 273.15, 373.15, "outside 273.15 to 373.15 K, the heat capacities do not hold")
_WITHOUT_ENTROPIES = Support(
    "temperature", 283.15, 313.15, "outside 283.15 to 313.15 K, the entropies that are left out begin to count"
)


def supported_by(*, has_entropies: bool) -> list[Support]:
    return [*_SOLUTION, _WITH_ENTROPIES if has_entropies else _WITHOUT_ENTROPIES]


def extrapolation_notes(supported: Sequence[Support], conditions: ConditionRows) -> dict[int, str]:
    """By row, for the rows whose conditions are outside any of the ranges."""
    notes: dict[int, str] = {}
    if len(conditions) == 1:  # the usual case, in which NumPy would take ten times as long
        given = dict(zip(Conditions._fields, conditions.item(), strict=True))
        supported = [one for one in supported if not one.low <= given[one.condition] <= one.high]
    for support in supported:
        values = conditions[support.condition]
        for row in np.flatnonzero((values < support.low) | (values > support.high)).tolist():
            notes[row] = f"{notes[row]}; {support.note}" if row in notes else support.note
    return notes
