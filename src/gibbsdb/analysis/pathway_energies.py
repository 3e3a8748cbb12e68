"""Our energies for the reactions of a pathway, which may cross membranes or be half reactions."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.analysis.compartments import Cell, Compartments, Settings, Term, potential_request, settle_compartments
from gibbsdb.analysis.estimates import estimate
from gibbsdb.analysis.metabolites import Match
from gibbsdb.analysis.pools import Pools
from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import Conditions, energy_from_potential
from gibbsdb.chem.equations import format_equation
from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.reactions import ANSWERED, ELECTRON_KEY, PROTON_KEY, Reactant
from gibbsdb.chem.supported_conditions import extrapolation_notes
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.metabolite_ids import compartment_in
from gibbsdb.ingest.pathway_records import Pathway
from gibbsdb.prediction.potentials import Potentials
from gibbsdb.prediction.predictor import Answer, Predictor
from gibbsdb.store.connection import Connection

log = logging.getLogger(__name__)

_CYTOSOL = "c"
_PH_OF_WHAT_CROSSES = 7  # as in BiGG's models


class Setting(NamedTuple):
    """Where a pathway runs."""

    conditions: Conditions
    compartments: Settings
    preset: Cell | None
    potentials: Potentials


class Energies(NamedTuple):
    """[reactions], each as it is written."""

    dg_prime_kj_mol: np.ndarray
    covariance: np.ndarray | None
    statuses: list[str]
    electrons: np.ndarray  # that a half reaction takes up, at a potential that is still open


def predicted_energies(
    connection: Connection, predictor: Predictor, pathway: Pathway, ids: list[str], pools: Pools, setting: Setting
) -> Energies:
    places = _places(pathway, ids, pools, setting)
    if setting.compartments or setting.preset or len(set(places.values()) - {""}) > 1:
        answers, energies, covariance = _across_compartments(connection, predictor, pathway, ids, places, setting)
    else:
        pools.check_no_protons_move()
        answers, energies, covariance = _in_one_place(predictor, pathway, ids, setting)
    electrons = np.array([answer.estimate.electrons or 0 for answer in answers], float)
    for row, one in enumerate(ids):
        for count, name in pathway.terms[one]:
            if name in pathway.potentials_mv and electrons[row]:
                energies[row] += energy_from_potential(pathway.potentials_mv[name], float(count))
                electrons[row] += float(count)
    return Energies(energies, covariance, [answer.estimate.status for answer in answers], electrons)


def _check(predictor: Predictor, ids: list[str], answers: Sequence[Answer], conditions: list[Conditions]) -> None:
    for name, answer in zip(ids, answers, strict=True):
        if (status := answer.estimate.status) not in ANSWERED:
            raise GibbsdbError(f"reaction {name} cannot be part of a pathway ({status}): {answer.estimate.detail}")
    for note in dict.fromkeys(extrapolation_notes(predictor.supported, condition_rows(conditions)).values()):
        log.warning("The energies are extrapolated: %s", note)


def _in_one_place(
    predictor: Predictor, pathway: Pathway, ids: list[str], setting: Setting
) -> tuple[list[Answer], np.ndarray, np.ndarray]:
    equations = [
        format_equation([(n, pathway.tokens.get(name, name)) for n, name in pathway.terms[one]]) for one in ids
    ]
    conditions = condition_rows([setting.conditions])
    answers, values = predictor.answer(equations, conditions, setting.potentials)
    _check(predictor, ids, answers, [setting.conditions])
    return answers, values.mean, predictor.covariance(answers, conditions)


def _places(pathway: Pathway, ids: list[str], pools: Pools, setting: Setting) -> dict[str, str]:
    """By name, its compartment; empty if it has none. The ending of a file's own id counts only if any are given."""
    places = {}
    for name in (name for one in ids for _, name in pathway.terms[one]):
        if name in pathway.tokens:
            written = compartment_in(name) if setting.compartments or setting.preset else ""
        else:
            written = (name in pools.known and pools.known[name].compartment) or ""
        places[name] = pathway.compartments.get(name, written)
    return places


def _matches(predictor: Predictor, pathway: Pathway, names: list[str]) -> dict[str, Match]:
    """Each compound as its most abundant species, which is the one that is taken to cross a membrane."""
    compounds = predictor.compounds([pathway.tokens.get(name, name) for name in names])
    drawn = [one for one in compounds if one.smiles and one.key != PROTON_KEY]
    species = predictor.speciation.major_species(drawn, _PH_OF_WHAT_CROSSES)
    charges = {one: Chem.GetFormalCharge(parent_mol(own)) for one, own in zip(drawn, species, strict=True)}

    def match(one: Reactant) -> Match:
        if one.key in (PROTON_KEY, ELECTRON_KEY):
            return Match(one, None, *((1, 1) if one.key == PROTON_KEY else (0, -1)))
        charge = charges.get(one, one.charge)
        return Match(one, None, one.neutral_protons + charge, charge)

    return {name: match(one) for name, one in zip(names, compounds, strict=True)}


def _with_balanced_hydrogen(terms: list[Term], proton: Match, compartments: Compartments) -> list[Term]:
    """An equation may leave out the protons of its chemistry. They are taken from where most of its compounds are."""
    sizes = Counter(term.compartment for term in terms if not term.is_proton)
    home = max(sizes or compartments, key=lambda name: (sizes[name], compartments[name].is_main))
    excess = sum(term.coefficient * (term.match.protons or 0) for term in terms)
    return [*terms, Term("H+", home, proton, -excess)] if excess else terms


def _across_compartments(
    connection: Connection,
    predictor: Predictor,
    pathway: Pathway,
    ids: list[str],
    places: dict[str, str],
    setting: Setting,
) -> tuple[list[Answer], np.ndarray, np.ndarray]:
    """A compound that is written without a compartment is in the main one."""
    sizes = Counter(filter(None, places.values()))
    if "" in places.values() and (not sizes or _CYTOSOL in setting.compartments):
        sizes[_CYTOSOL] += 1
    compartments = settle_compartments(sizes, {}, setting.conditions, setting.compartments, setting.preset)
    main = next(name for name, own in compartments.items() if own.is_main)
    matches = _matches(predictor, pathway, [*places, "H+"])
    reactions = [
        _with_balanced_hydrogen(
            [Term(name, places[name] or main, matches[name], count) for count, name in pathway.terms[one]],
            matches["H+"],
            compartments,
        )
        for one in ids
    ]
    answers, estimated = estimate(connection, predictor, reactions, compartments, predictor.supply(setting.potentials))
    _check(predictor, ids, answers, [own.conditions for own in compartments.values()])
    for name, terms in zip(ids, reactions, strict=True):
        if request := potential_request(terms, compartments):
            raise GibbsdbError(f"reaction {name}: {request.partition(' (')[0]}")
    return answers, estimated.dg_prime_kj_mol, estimated.covariance(predictor.model)
