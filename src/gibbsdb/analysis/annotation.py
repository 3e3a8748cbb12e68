"""Energies for every reaction of a genome-scale model, across compartments and membranes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from gibbsdb.analysis.compartments import (
    Compartments,
    Term,
    by_compartment,
    chemistry_of,
    potential_request,
)
from gibbsdb.analysis.concentrations import has_concentration, log_quotient_range, metabolite_bounds
from gibbsdb.analysis.directions import add_directions, add_notes
from gibbsdb.analysis.estimates import Estimated, blocking, estimate, is_exchange
from gibbsdb.analysis.metabolites import Match, match_metabolites
from gibbsdb.chem.carriers import protein_of, two_electron_proteins
from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, NORMAL_95, REFERENCE, Conditions, potential_from_energy
from gibbsdb.chem.supported_conditions import extrapolation_notes
from gibbsdb.errors import Refusal
from gibbsdb.ingest.metabolite_ids import Given, compartment_of
from gibbsdb.ingest.model_outline import ModelReaction, Outline
from gibbsdb.ingest.pathway_records import Bounds
from gibbsdb.ingest.sbml_notes import OWN_PREFIX
from gibbsdb.models.joint import JointModel
from gibbsdb.prediction.potentials import Potentials
from gibbsdb.prediction.predictor import (
    Answer,
    Answered,
    Columns,
    Extras,
    Predictor,
    at_reference,
    mark_extrapolated,
)
from gibbsdb.store.connection import Connection

if TYPE_CHECKING:
    import cobra

_WRITTEN_BACK = ("dg_prime_kj_mol", "sd_kj_mol", "dg_min_kj_mol", "dg_max_kj_mol", "direction", "status", "run_id")


class Options(NamedTuple):
    """What a user says of a model."""

    compartments: Compartments
    structures: Mapping[str, Given]
    default_bounds: Bounds | None
    bounds: Mapping[str, Bounds]
    potentials: Potentials


@dataclass
class Annotation:
    reactions: pd.DataFrame
    metabolites: pd.DataFrame
    # Arrays, and not the predictor: its connection and caches are only safe during a call of the database.
    fit: JointModel = field(repr=False)
    estimated: Estimated = field(repr=False)
    matches: dict[str, Match] = field(repr=False)
    chemistry_details: np.ndarray = field(repr=False)  # each `detail`, before the notes on directions
    compartments: Compartments = field(repr=False)

    @cached_property
    def covariance(self) -> pd.DataFrame:
        """In (kJ/mol)², by reaction id, of the reactions that have an estimate."""
        ids = pd.Index(self.reactions["reaction_id"].iloc[self.estimated.positions], name="reaction_id")
        return pd.DataFrame(self.estimated.covariance(self.fit), index=ids, columns=ids)

    def write_to(self, model: cobra.Model) -> None:
        """Put the values in the reactions' notes, under names that start with gibbsdb_."""
        for row in self.reactions.itertuples():
            reaction = model.reactions.get_by_id(row.reaction_id)
            values = {f"{OWN_PREFIX}{name}": getattr(row, name) for name in _WRITTEN_BACK}
            kept = {key: note for key, note in reaction.notes.items() if key not in values}
            reaction.notes = kept | {key: str(value) for key, value in values.items() if not pd.isna(value)}


def annotate(connection: Connection, predictor: Predictor, model: Outline, options: Options) -> Annotation:
    """Match the metabolites, estimate each reaction where it happens, and find the directions that are feasible."""
    compartments, structures, default_bounds, bounds, potentials = options
    matches = match_metabolites(predictor.resolver, model.metabolites, structures)
    levels = metabolite_bounds(model, matches, compartments, default_bounds, bounds)
    reactions = [_terms(reaction, matches) for reaction in model.reactions]
    answers, estimated = estimate(connection, predictor, reactions, compartments, predictor.supply(potentials))

    columns: Columns = {"reaction_id": [reaction.id for reaction in model.reactions]}
    columns |= predictor.columns(
        [one.equation for one in model.reactions],
        Answered(answers, at_reference(answers)),
        condition_rows([REFERENCE]),
        Extras(),
    )
    _move_to_compartments(columns, predictor, answers, estimated)
    columns |= _places(reactions, compartments)
    mark_extrapolated(columns, _extrapolation_notes(predictor, reactions, compartments))
    rows = pd.DataFrame(columns)
    _add_ranges(rows, estimated, levels, compartments)
    _ask_for_potentials(rows, estimated, compartments)
    add_directions(rows, model)
    metabolites = _match_rows(matches, reactions, levels)
    return Annotation(rows, metabolites, predictor.model, estimated, matches, columns["detail"], compartments)


def _move_to_compartments(columns: Columns, predictor: Predictor, answers: list[Answer], estimated: Estimated) -> None:
    """Replaces the energies and deviations, which are those of the reference conditions."""
    at, sd = estimated.positions, columns["sd_kj_mol"]
    columns["dg_prime_kj_mol"][at] = estimated.dg_prime_kj_mol
    electrons = np.array([answer.estimate.electrons for answer in answers], float)
    columns["e_prime_mv"] = potential_from_energy(columns["dg_prime_kj_mol"], electrons)
    of_chemistry = predictor.model.predict(estimated.chemistry).sd if predictor.has_entropies else sd[at]
    sd[at] = np.hypot(of_chemistry, np.linalg.norm(estimated.transport_errors, axis=1))


def _terms(reaction: ModelReaction, matches: dict[str, Match]) -> list[Term]:
    terms = [
        Term(
            one.id,
            compartment_of(one),
            matches[one.id],
            int(count) if float(count).is_integer() else Fraction(str(count)),
        )
        for one, count in reaction.metabolites.items()
    ]
    if not (doubled := two_electron_proteins(chemistry_of(terms))):
        return terms
    return [
        term._replace(multiple=2) if any(protein_of(one) in doubled for one, _ in term.participants) else term
        for term in terms
    ]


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


def _add_ranges(
    rows: pd.DataFrame, estimated: Estimated, levels: Mapping[str, Bounds], compartments: Compartments
) -> None:
    """Over the concentrations and, for a reaction within one compartment, over that compartment's pH."""
    at, reactions = estimated.positions, estimated.terms
    least, greatest = np.array([log_quotient_range(terms, levels) for terms in reactions]).reshape(-1, 2).T
    energies, rt = rows["dg_prime_kj_mol"].to_numpy()[at], GAS_CONSTANT * rows["temperature"].to_numpy()[at]
    stays = np.array([len(by_compartment(terms)) == 1 for terms in reactions], bool)
    of_ph = stays * NORMAL_95 * (np.abs(estimated.slopes.ph) @ [own.ph_sd for own in compartments.values()])
    for column, values in (
        ("dg_min_kj_mol", energies + rt * least - of_ph),
        ("dg_max_kj_mol", energies + rt * greatest + of_ph),
    ):
        rows[column] = pd.Series(values, index=at, dtype=float)


def _ask_for_potentials(rows: pd.DataFrame, estimated: Estimated, compartments: Compartments) -> None:
    """A reaction that needs a potential which was not given loses its range, and so gets no direction."""
    reactions = zip(estimated.positions, estimated.terms, strict=True)
    requests = {at: request for at, terms in reactions if (request := potential_request(terms, compartments))}
    add_notes(rows, requests)
    rows.loc[list(requests), ["dg_min_kj_mol", "dg_max_kj_mol"]] = np.nan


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


def _match_rows(matches: dict[str, Match], reactions: list[list[Term]], levels: Mapping[str, Bounds]) -> pd.DataFrame:
    blocked = Counter(term.metabolite_id for terms in reactions if not is_exchange(terms) for term in blocking(terms))
    blank = dict.fromkeys(["metabolite_id", "status", "matched_by", "compound_id", "name", "smiles", "detail"])
    rows = [blank | {"metabolite_id": name} | _match_row(match) for name, match in matches.items()]
    frame = pd.DataFrame(rows, columns=list(blank)).astype({"compound_id": "Int64"})
    bounds = [levels[name] if has_concentration(match) else (np.nan, np.nan) for name, match in matches.items()]
    least, greatest = np.array(bounds, float).reshape(-1, 2).T
    return frame.assign(reactions_blocked=[blocked[name] for name in matches], min_m=least, max_m=greatest)
