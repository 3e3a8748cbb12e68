"""Bounds on a model's concentrations and on their ratios, and how far they let ΔG′ lie from ΔG′°."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gibbsdb.analysis.compartments import Compartment, Compartments, Term
from gibbsdb.analysis.metabolites import Match
from gibbsdb.chem.reactions import NO_CONCENTRATION, Reactant
from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.ingest.metabolite_ids import base_id, compartment_of
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.ingest.pathway_records import USUAL_BOUNDS, Bounds

log = logging.getLogger(__name__)

_ROUNDING = 1e-7
# All in M. A medium is richer than a cell in what it is fed, and a cell draws it lower in what it scavenges.
_OUTSIDE = (1e-9, 0.1)
_SALT = (1e-6, 0.5)
_TRACE = (1e-12, 1e-2)
_LEAST_GAS = 1e-10  # methanogens and their partners hold H₂ at a few nanomolar
# What 1 bar dissolves at 25 °C (Sander 2015), by formula. For CO₂ and H₂S it is more than the usual bound.
_SATURATED = {"H2": 8e-4, "O2": 1.3e-3, "N2": 7e-4, "CH4": 1.4e-3, "CO": 1e-3, "NO": 2e-3, "N2O": 0.025}
_SATURATED |= {"CO2": 0.034, "H2S": 0.1}
_SALTS = {"Na", "K", "Cl", "ClH"}
_REACTIVE = {"H2O2", "HO2", "CH2O"}
_TRACE_ELEMENTS = {"Fe", "Cu", "Zn", "Mn", "Co", "Ni", "Mo", "W", "Se", "Ca", "Cd", "Hg", "Ag", "As"}


class Ratio(NamedTuple):
    numerator: str
    denominator: str
    bounds: Bounds


def check_bounds(name: str, bounds: Bounds) -> Bounds:
    least, greatest = bounds
    if not 0 < least <= greatest <= 100:
        raise GibbsdbError(f"the concentration bounds of {name} must be in M, above 0 and in order, not {bounds}")
    return bounds


def readings_of_ratio(text: str, bounds: Bounds) -> list[Ratio]:
    """One for each slash in A/B, since a name may have slashes of its own."""
    least, greatest = bounds
    if not 0 < least <= greatest < math.inf:
        raise GibbsdbError(f"the bounds of the ratio {text} must be above 0 and in order, not {bounds}")
    slashes = [at for at, sign in enumerate(text) if sign == "/"]
    if not slashes:
        raise GibbsdbError(f"write a ratio as A/B, not {quoted(text)}")
    return [Ratio(text[:at].strip(), text[at + 1 :].strip(), (least, greatest)) for at in slashes]


def limiting_bounds(prices: np.ndarray) -> np.ndarray:
    """`min` or `max` where a bound limits an optimum, from what the optimum gains as each concentration rises."""
    return np.select([prices < -_ROUNDING, prices > _ROUNDING], ["min", "max"], np.array(None))


def has_concentration(match: Match) -> bool:
    """Water, protons and the units of a polymer have none."""
    if isinstance(match.found, Reactant):
        return match.found.key not in NO_CONCENTRATION and not match.shorter
    return match.as_written is not None


def _fitting_bounds(match: Match, place: Compartment) -> Bounds:
    usual = _OUTSIDE if place.is_outside else USUAL_BOUNDS
    compound = match.found if isinstance(match.found, Reactant) else match.as_written
    if compound is None:
        return usual
    if (formula := compound.formula) in _SATURATED and not compound.charge:
        return _LEAST_GAS, _SATURATED[formula]
    is_trace = formula in _REACTIVE or not _TRACE_ELEMENTS.isdisjoint(compound.elements or ())
    least, greatest = _SALT if formula in _SALTS else _TRACE if is_trace else usual
    return min(least, usual[0]), max(greatest, usual[1])


def metabolite_bounds(
    model: Outline,
    matches: Mapping[str, Match],
    compartments: Compartments,
    default: Bounds | None,
    given: Mapping[str, Bounds],
) -> dict[str, Bounds]:
    """In M, by metabolite id. `given` goes by id, with or without the compartment."""
    base_ids = {one.id: base_id(one) for one in model.metabolites} if given else {}
    if strays := given.keys() - {*base_ids, *base_ids.values()}:
        raise GibbsdbError(f"bounds are given for {min(strays)!r}, which is not the id of a metabolite of the model")
    bounds = {}
    for one in model.metabolites:
        chosen = given.get(one.id) or given.get(base_ids.get(one.id, "")) or default
        if given.keys() & {one.id, base_ids.get(one.id)} and not has_concentration(matches[one.id]):
            log.warning("The bounds of %s have no effect, since it has no concentration or no energy", one.id)
        bounds[one.id] = check_bounds(
            one.id, chosen or _fitting_bounds(matches[one.id], compartments[compartment_of(one)])
        )
    return bounds


def log_quotient_range(terms: Sequence[Term], bounds: Mapping[str, Bounds]) -> tuple[float, float]:
    """The least and the greatest ln Q of a reaction."""
    ends = [
        [float(term.coefficient) * math.log(level) for level in bounds[term.metabolite_id]]
        for term in terms
        if has_concentration(term.match)
    ]
    return sum(map(min, ends)), sum(map(max, ends))
