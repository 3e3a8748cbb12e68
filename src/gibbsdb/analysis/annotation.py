"""Energies for every reaction of a genome-scale model, across compartments and membranes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gibbsdb.analysis.compartments import (
    Compartments,
    Term,
    by_compartment,
    check_transport,
    local_shifts,
    potential_request,
    transport_work,
)
from gibbsdb.analysis.concentrations import log_quotient_range, metabolite_bounds
from gibbsdb.analysis.metabolites import Match, match_metabolites
from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, NORMAL_95, REFERENCE, Conditions, potential_from_energy
from gibbsdb.chem.reactions import Reaction, net
from gibbsdb.chem.supported_conditions import extrapolation_notes
from gibbsdb.errors import Refusal
from gibbsdb.ingest.pathway_records import Bounds
from gibbsdb.ingest.sbml_notes import OWN_PREFIX
from gibbsdb.models.linear import Design, LinearModel
from gibbsdb.prediction.predictor import Answer, Columns, Extras, Predictor, mark_extrapolated, refusal_answer
from gibbsdb.store.connection import Connection

if TYPE_CHECKING:
    import cobra

_ROUNDING_KJ_MOL = 1e-9  # what is left where equal terms cancel
_WRITTEN_BACK = ("dg_prime_kj_mol", "sd_kj_mol", "dg_min_kj_mol", "dg_max_kj_mol", "direction", "status", "run_id")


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


def annotate(
    connection: Connection,
    predictor: Predictor,
    model: "cobra.Model",
    compartments: Compartments,
    structures: Mapping[str, str],
    default_bounds: Bounds,
    bounds: Mapping[str, Bounds],
) -> Annotation:
    """Match the metabolites, estimate each reaction where it happens, and find the directions that are feasible."""
    matches = match_metabolites(predictor.resolver, model.metabolites, structures)
    levels = metabolite_bounds(model, default_bounds, bounds)
    reactions = [_terms(reaction, matches) for reaction in model.reactions]
    answers = _reference_answers(predictor, reactions, compartments)
    estimated = [at for at, answer in enumerate(answers) if answer.estimate.dg_prime_kj_mol is not None]

    columns: Columns = {"reaction_id": [reaction.id for reaction in model.reactions]}
    columns |= predictor.columns(
        [one.reaction for one in model.reactions], answers, condition_rows([REFERENCE]), Extras()
    )
    # These replace the energies and conditions above, which are those of the reference.
    columns |= _energies_in_place(connection, predictor, reactions, answers, estimated, compartments)
    columns |= _places(reactions, compartments)
    mark_extrapolated(columns, _extrapolation_notes(predictor, reactions, compartments))
    rows = pd.DataFrame(columns)
    _add_ranges(rows, reactions, levels)
    _ask_for_potentials(rows, reactions, estimated, compartments)
    _add_directions(rows, model)

    design, _ = predictor.estimator.design([answers[at].reaction for at in estimated])
    ids = pd.Index(rows["reaction_id"].iloc[estimated], name="reaction_id")
    return Annotation(rows, _match_rows(matches), predictor.estimator.model, design, ids)


def _terms(reaction: "cobra.Reaction", matches: dict[str, Match]) -> list[Term]:
    return [
        Term(
            one.id, one.compartment, matches[one.id], int(count) if float(count).is_integer() else Fraction(str(count))
        )
        for one, count in reaction.metabolites.items()
    ]


def _net_reaction(terms: list[Term], compartments: Compartments) -> Reaction:
    """The chemistry, as if it all happened in one place."""
    if len({term.coefficient > 0 for term in terms}) < 2:
        raise Refusal("unsupported", "it is an exchange with the outside")
    resolved = []
    for term in terms:
        if isinstance(term.match.found, Refusal):
            raise Refusal(term.match.found.status, term.match.found.detail)
        resolved.append((term.match.found, term.coefficient))
    check_transport(terms, compartments)
    return net(resolved)


def _reference_answers(predictor: Predictor, reactions: list[list[Term]], compartments: Compartments) -> list[Answer]:
    answers: dict[int, Answer] = {}
    chemistry: dict[int, Reaction] = {}
    for at, terms in enumerate(reactions):
        try:
            chemistry[at] = _net_reaction(terms, compartments)
        except Refusal as refusal:
            answers[at] = refusal_answer(refusal)
    estimates = predictor.estimator.estimate(list(chemistry.values()))
    for (at, reaction), estimate in zip(chemistry.items(), estimates, strict=True):
        if not reaction.terms and len(by_compartment(reactions[at])) > 1:
            estimate = estimate._replace(detail="transport alone")
        answers[at] = Answer(estimate, Reaction(()) if estimate.dg_prime_kj_mol is None else reaction)
    return [answers[at] for at in range(len(reactions))]


def _energies_in_place(
    connection: Connection,
    predictor: Predictor,
    reactions: list[list[Term]],
    answers: list[Answer],
    estimated: list[int],
    compartments: Compartments,
) -> Columns:
    """ΔG′° and E′° at the conditions and potentials of the compartments."""
    energies = np.array([answer.estimate.dg_prime_kj_mol for answer in answers], float)
    own = [reactions[at] for at in estimated]
    energies[estimated] += local_shifts(predictor.speciation, own, compartments)
    energies[estimated] += transport_work(connection, own, compartments)
    energies[np.abs(energies) < _ROUNDING_KJ_MOL] = 0
    electrons = np.array([answer.estimate.electrons for answer in answers], float)
    return {"dg_prime_kj_mol": energies, "e_prime_mv": potential_from_energy(energies, electrons)}


def _places(reactions: list[list[Term]], compartments: Compartments) -> Columns:
    """Each reaction's compartments and their conditions, with NaN for a condition in which they differ."""
    places = [list(by_compartment(terms)) for terms in reactions]
    columns: Columns = {}
    for condition in Conditions._fields:
        values = [{getattr(compartments[name].conditions, condition) for name in own} for own in places]
        columns[condition] = np.array([own.pop() if len(own) == 1 else np.nan for own in values])
    return columns | {"compartments": [" ".join(sorted(map(str, own))) for own in places]}


def _extrapolation_notes(
    predictor: Predictor, reactions: list[list[Term]], compartments: Compartments
) -> dict[int, str]:
    """By position, for the reactions that have a compartment with conditions beyond those that the run supports."""

    @cache
    def note(places: frozenset[str]) -> str:
        conditions = condition_rows(compartments[name].conditions for name in places)
        return "; ".join(one.note for one in predictor.supported if extrapolation_notes([one], conditions))

    notes = (note(frozenset(term.compartment for term in terms)) for terms in reactions)
    return {at: text for at, text in enumerate(notes) if text}


def _add_ranges(rows: pd.DataFrame, reactions: list[list[Term]], levels: Mapping[str, Bounds]) -> None:
    least, greatest = np.array([log_quotient_range(terms, levels) for terms in reactions]).reshape(-1, 2).T
    rt = GAS_CONSTANT * rows["temperature"]
    rows["dg_min_kj_mol"] = rows["dg_prime_kj_mol"] + rt * least
    rows["dg_max_kj_mol"] = rows["dg_prime_kj_mol"] + rt * greatest


def _ask_for_potentials(
    rows: pd.DataFrame, reactions: list[list[Term]], estimated: list[int], compartments: Compartments
) -> None:
    """A reaction that needs a potential which was not given loses its range, and so gets no direction."""
    requests = {at: request for at in estimated if (request := potential_request(reactions[at], compartments))}
    asking = list(requests)
    details = zip(requests.values(), rows["detail"][asking], strict=True)
    rows.loc[asking, "detail"] = ["; ".join(filter(None, both)) for both in details]
    rows.loc[asking, ["dg_min_kj_mol", "dg_max_kj_mol"]] = np.nan


def _add_directions(rows: pd.DataFrame, model: "cobra.Model") -> None:
    margin = NORMAL_95 * rows["sd_kj_mol"] + _ROUNDING_KJ_MOL
    has_direction = rows["dg_min_kj_mol"].notna() & (rows["status"] != "half_reaction")
    forward = has_direction & (rows["dg_max_kj_mol"] + margin < 0)
    reverse = has_direction & (rows["dg_min_kj_mol"] - margin > 0)
    direction = np.select([forward, reverse], ["forward", "reverse"], "reversible").astype(object)
    direction[~has_direction] = None
    rows["direction"] = direction
    lower, upper = np.array([reaction.bounds for reaction in model.reactions], float).reshape(-1, 2).T
    rows["bounds_disagree"] = (forward & (lower < 0)) | (reverse & (upper > 0))


def _match_row(match: Match) -> dict[str, Any]:
    found = match.found
    if isinstance(found, Refusal):
        return {"status": found.status, "detail": found.detail}
    return {
        "status": "ok",
        "matched_by": match.token,
        "compound_id": found.compound_id,
        "name": found.name,
        "smiles": found.smiles,
        "detail": found.note,
    }


def _match_rows(matches: dict[str, Match]) -> pd.DataFrame:
    blank = dict.fromkeys(["metabolite_id", "status", "matched_by", "compound_id", "name", "smiles", "detail"])
    rows = [blank | {"metabolite_id": name} | _match_row(match) for name, match in matches.items()]
    return pd.DataFrame(rows, columns=list(blank)).astype({"compound_id": "Int64"})
