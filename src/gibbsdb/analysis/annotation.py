"""Energies for every reaction of a genome-scale model, across compartments and membranes."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from gibbsdb.analysis.metabolites import Match, match_metabolites
from gibbsdb.chem.conditions import FARADAY, GAS_CONSTANT, Conditions, check_conditions
from gibbsdb.chem.equations import Coefficient
from gibbsdb.chem.reactions import ELECTRON_KEY, PROTON_KEY, WATER_KEY, Reactant, Reaction, net
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.ingest.metabolic_models import base_id
from gibbsdb.ingest.sbml_notes import OWN_PREFIX
from gibbsdb.models.linear import Design, LinearModel
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.prediction.predictor import Answer, Extras, Predictor, refusal_answer
from gibbsdb.store.connection import Connection
from gibbsdb.store.transform import transformed_energies

if TYPE_CHECKING:
    import cobra

_NO_CONCENTRATION = (WATER_KEY, PROTON_KEY, ELECTRON_KEY)
_MAX_POTENTIAL_MV = 500
_ROUNDING_KJ_MOL = 1e-9  # what is left where equal terms cancel
_WRITTEN_BACK = ("dg_prime_kj_mol", "sd_kj_mol", "dg_min_kj_mol", "dg_max_kj_mol", "direction", "status", "run_id")


class Compartment(NamedTuple):
    conditions: Conditions
    potential_mv: float  # zero unless it is given
    potential_is_given: bool


class _Term(NamedTuple):
    metabolite: "cobra.Metabolite"
    match: Match
    coefficient: Coefficient


@dataclass
class Annotation:
    reactions: pd.DataFrame
    metabolites: pd.DataFrame
    # Arrays, and not the predictor: its connection and caches are only safe during a call of the database.
    _model: LinearModel
    _design: Design  # of the reactions that have an estimate
    _ids: pd.Index
    _covariance: pd.DataFrame | None = field(default=None, init=False, repr=False)

    @property
    def covariance(self) -> pd.DataFrame:
        """In (kJ/mol)², by reaction id, of the reactions that have an estimate."""
        if self._covariance is None:
            self._covariance = pd.DataFrame(self._model.covariance(self._design), index=self._ids, columns=self._ids)
        return self._covariance

    def write_to(self, model: "cobra.Model") -> None:
        """Put the values in the reactions' notes, under names that start with gibbsdb_."""
        for row in self.reactions.itertuples():
            reaction = model.reactions.get_by_id(row.reaction_id)
            values = {f"{OWN_PREFIX}{name}": getattr(row, name) for name in _WRITTEN_BACK}
            kept = {key: note for key, note in reaction.notes.items() if key not in values}
            reaction.notes = kept | {key: str(value) for key, value in values.items() if not pd.isna(value)}


def compartments_of(
    model: "cobra.Model", defaults: Conditions, given: Mapping[str, Mapping[str, float]]
) -> dict[str, Compartment]:
    names = {metabolite.compartment for metabolite in model.metabolites}
    if strays := given.keys() - names:
        raise GibbsdbError(f"the model has no compartment {min(strays)!r}; it has {', '.join(sorted(map(str, names)))}")
    compartments = {}
    for name in names:
        own = dict(given.get(name, {}))
        potential = own.pop("potential_mv", 0.0)
        if strays := own.keys() - {"ph", "ionic_strength", "pmg"}:
            raise GibbsdbError(f"a compartment takes ph, ionic_strength, pmg and potential_mv, not {min(strays)!r}")
        if not abs(potential) <= _MAX_POTENTIAL_MV:
            raise GibbsdbError(f"potential_mv must be within ±{_MAX_POTENTIAL_MV}, not {potential:g}")
        compartments[name] = Compartment(defaults._replace(**own), potential, "potential_mv" in given.get(name, {}))
        check_conditions(compartments[name].conditions)
    return compartments


def check_bounds(name: str, bounds: tuple[float, float]) -> tuple[float, float]:
    if not 0 < bounds[0] <= bounds[1] <= 100:
        raise GibbsdbError(f"the concentration bounds of {name} must be in M, above 0 and in order, not {bounds}")
    return bounds


def annotate(
    connection: Connection,
    predictor: Predictor,
    model: "cobra.Model",
    compartments: dict[str, Compartment],
    structures: Mapping[str, str],
    default_bounds: tuple[float, float],
    bounds: Mapping[str, tuple[float, float]],
) -> Annotation:
    matches = match_metabolites(predictor.resolver, model.metabolites, structures)
    log_bounds = _log_bounds(model, default_bounds, bounds)
    terms = [
        [
            _Term(one, matches[one.id], int(n) if float(n).is_integer() else Fraction(str(n)))
            for one, n in reaction.metabolites.items()
        ]
        for reaction in model.reactions
    ]
    answers = _reference_answers(predictor, terms, compartments)
    energies = np.array([answer.estimate.dg_kj_mol for answer in answers], float)
    known = np.flatnonzero(~np.isnan(energies))
    energies[known] += _compartment_terms(connection, predictor, [terms[at] for at in known], compartments)
    energies[np.abs(energies) < _ROUNDING_KJ_MOL] = 0

    reference = np.array([Conditions()])
    columns = predictor.columns([reaction.reaction for reaction in model.reactions], answers, reference, Extras())
    electrons = np.array([answer.estimate.electrons for answer in answers], float)
    columns |= {"dg_prime_kj_mol": energies, "e_prime_mv": -1000 * energies / (electrons * FARADAY)}
    places = [sorted({str(term.metabolite.compartment) for term in own}) for own in terms]
    for at, name in enumerate(Conditions._fields):  # NaN where a reaction's compartments differ in it
        values = [{compartments[term.metabolite.compartment].conditions[at] for term in own} for own in terms]
        columns[name] = np.array([min(own) if len(own) == 1 else np.nan for own in values])

    rt = GAS_CONSTANT * columns["temperature"]
    low, high = energies + rt * np.array([_log_quotient_range(own, log_bounds) for own in terms]).reshape(-1, 2).T
    for at in known:
        if request := _potential_request(terms[at], compartments):
            low[at] = high[at] = np.nan
            columns["detail"][at] = "; ".join(filter(None, [request, columns["detail"][at]]))
    margin = 1.96 * columns["sd_kj_mol"] + _ROUNDING_KJ_MOL
    direction = np.select([high + margin < 0, low - margin > 0], ["forward", "reverse"], "reversible").astype(object)
    direction[np.isnan(low) | ~np.isnan(electrons)] = None
    lower, upper = np.array([reaction.bounds for reaction in model.reactions], float).reshape(-1, 2).T
    rows = pd.DataFrame(
        {"reaction_id": [reaction.id for reaction in model.reactions]}
        | columns
        | {"compartments": [" ".join(own) for own in places], "dg_min_kj_mol": low, "dg_max_kj_mol": high}
        | {
            "direction": direction,
            "bounds_disagree": (direction == "forward") & (lower < 0) | (direction == "reverse") & (upper > 0),
        }
    )
    design, _ = predictor.estimator.design([answers[at].reaction for at in known])
    ids = pd.Index(rows["reaction_id"].to_numpy()[known], name="reaction_id")
    return Annotation(rows, _match_rows(matches), predictor.estimator.model, design, ids)


def _crosses_gradient(terms: list[_Term], compartments: dict[str, Compartment]) -> bool:
    """Whether the reaction's compartments differ in their conditions or their potentials."""
    places = [compartments[term.metabolite.compartment] for term in terms]
    return len({(place.conditions, place.potential_mv) for place in places}) > 1


def _potential_request(terms: list[_Term], compartments: dict[str, Compartment]) -> str | None:
    """Returns what to ask of the user, if the reaction may move charge across a membrane of unknown potential.

    A given potential is relative to the compartments that have none. Between two of those, nothing is known.
    """
    places = {term.metabolite.compartment for term in terms}
    if len(places) == 1:
        return None
    gains = {name: _charge_gained(terms, name) for name in places if not compartments[name].potential_is_given}
    charged = [name for name, gain in gains.items() if gain != 0]
    has_reference = len(gains) < len(places)
    if not charged or (len(charged) == 1 and has_reference):
        return None
    sides = " and ".join(sorted(map(str, charged if len(charged) > 1 else places)))
    cause = f"it moves charge between {sides}"
    if None in gains.values():
        cause = f"it may move charge between {sides} (the model lacks a formula)"
    return f"{cause}, so its direction needs the membrane potential: give potential_mv for one side (ΔG′° is for 0 mV)"


def _charge_gained(terms: list[_Term], compartment: str) -> Coefficient | None:
    """Returns None if the model does not say which species take part."""
    gained: Coefficient = 0
    for term in terms:
        if term.metabolite.compartment == compartment:
            if (charge := term.match.species_charge) is None:
                return None
            gained += term.coefficient * charge
    return gained


def _log_bounds(
    model: "cobra.Model", default: tuple[float, float], given: Mapping[str, tuple[float, float]]
) -> dict[str, list[float]]:
    if strays := given.keys() - {name for one in model.metabolites for name in (one.id, base_id(one))}:
        raise GibbsdbError(f"bounds are given for {min(strays)!r}, which is not a metabolite of the model")
    return {
        one.id: [
            math.log(level)
            for level in check_bounds(one.id, given.get(one.id) or (given and given.get(base_id(one))) or default)
        ]
        for one in model.metabolites
    }


def _log_quotient_range(terms: list[_Term], log_bounds: dict[str, list[float]]) -> tuple[float, float]:
    ends = [
        [float(term.coefficient) * level for level in log_bounds[term.metabolite.id]]
        for term in terms
        if isinstance(term.match.found, Reactant) and term.match.found.key not in _NO_CONCENTRATION
    ]
    return sum(map(min, ends)), sum(map(max, ends))


def _net_reaction(terms: list[_Term], compartments: dict[str, Compartment]) -> Reaction:
    """The chemistry, as if it all happened in one place."""
    if len({term.coefficient > 0 for term in terms}) < 2:
        raise Refusal("unsupported", "it is an exchange with the outside")
    resolved = []
    for term in terms:
        if isinstance(term.match.found, Refusal):
            raise Refusal(term.match.found.status, term.match.found.detail)
        resolved.append((term.match.found, term.coefficient))
    if _crosses_gradient(terms, compartments):
        if vague := next((term for term in terms if term.match.protons is None or term.match.charge is None), None):
            raise Refusal("unsupported", f"it crosses a membrane, and {vague.metabolite.id} has no formula or charge")
        hydrogens = sum(term.coefficient * (term.match.protons or 0) for term in terms)
        if hydrogens or sum(term.coefficient * (term.match.charge or 0) for term in terms):
            raise Refusal(
                "unbalanced", "it crosses a membrane, and its hydrogens or charges do not balance in the model"
            )
    return net(resolved)


def _reference_answers(
    predictor: Predictor, terms: list[list[_Term]], compartments: dict[str, Compartment]
) -> list[Answer]:
    answers: dict[int, Answer] = {}
    reactions = {}
    for at, own in enumerate(terms):
        try:
            reactions[at] = _net_reaction(own, compartments)
        except Refusal as refusal:
            answers[at] = refusal_answer(refusal)
    for (at, reaction), estimate in zip(
        reactions.items(), predictor.estimator.estimate(list(reactions.values())), strict=True
    ):
        if not reaction.terms and len({term.metabolite.compartment for term in terms[at]}) > 1:
            estimate = estimate._replace(detail="transport alone")
        answers[at] = Answer(estimate, Reaction(()) if estimate.dg_kj_mol is None else reaction)
    return [answers[at] for at in range(len(terms))]


def _compartment_terms(
    connection: Connection, predictor: Predictor, terms: list[list[_Term]], compartments: dict[str, Compartment]
) -> np.ndarray:
    """Each compound transformed at its own compartment's conditions, and the work of moving protons and charge.

    A compartment that gains N hydrogen atoms (free or bound) and Q charges adds Q·F·ψ − N·RT·ln10·pH.
    """
    rows, parts, places = [], [], []
    gains = np.zeros((2, len(terms), len(compartments)))
    order = {name: at for at, name in enumerate(compartments)}
    for row, own in enumerate(terms):
        by_place = defaultdict(list)
        for term in own:
            by_place[term.metabolite.compartment].append(term)
        crossing = _crosses_gradient(own, compartments)
        for name, here in by_place.items():
            rows.append(row)
            places.append(compartments[name].conditions)
            parts.append(
                net((term.match.found, term.coefficient) for term in here if isinstance(term.match.found, Reactant))
            )
            for term in here if crossing else ():
                gains[:, row, order[name]] += float(term.coefficient) * np.array(
                    [term.match.protons, term.match.charge]
                )
    shifts = predictor.speciation.shifts(*stoichiometry_of(parts), np.array(places, float).reshape(-1, 4))
    conditions = np.array([compartment.conditions for compartment in compartments.values()], float).reshape(-1, 4)
    per_hydrogen = transformed_energies(connection, [np.array([[1.0, 0, 0, 0]])], np.zeros(len(order), int), conditions)
    per_charge = FARADAY * np.array([compartment.potential_mv for compartment in compartments.values()]) / 1000
    return np.bincount(np.array(rows, int), shifts, len(terms)) + gains[1] @ per_charge - gains[0] @ per_hydrogen


def _match_rows(matches: dict[str, Match]) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = [
        (name, "ok", token, found.compound_id, found.name, found.smiles, found.note)
        if isinstance(found, Reactant)
        else (name, found.status, None, None, None, None, found.detail)
        for name, (found, token, _, _) in matches.items()
    ]
    columns = ["metabolite_id", "status", "matched_by", "compound_id", "name", "smiles", "detail"]
    return pd.DataFrame(rows, columns=columns).astype({"compound_id": "Int64"})
