"""The pka model against measured constants, and in KEGG's pH shifts, on molecules unlike those that it has seen."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import Constant, SpeciesTable, build_species, ladder_of, species_table
from gibbsdb.models.ionisation import choose_constants
from gibbsdb.models.molecule_folds import similarity_folds
from gibbsdb.models.pka import PKA_RANGE, predict_ladders
from gibbsdb.models.registry import DEFAULT_MODEL
from gibbsdb.models.scores import Score, score, score_subsets
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store.catalogue import read_reactions
from gibbsdb.store.connection import Connection
from gibbsdb.store.runs import Run, kegg_statuses, promoted_run
from gibbsdb.store.scores import add_scores
from gibbsdb.store.transform import energies_at
from gibbsdb.training.pka import Known, fit_weights, known_constants

log = logging.getLogger(__name__)

FOLDS = 5
_SCORED_RANGE = (2, 12)
_WHOLE = ("ok", "extrapolated")
_PROTOCOL = "scaffold"


class _Scored(NamedTuple):
    """One measured pKa, and what it is held against."""

    measured: float
    same_step: float  # ours for the same step of the ladder
    nearest: float  # the nearest of ours
    nearest_imported: float  # NaN if the compound has no imported ladder


def _same_step(ladder: list[Constant], charge: int) -> float:
    """A step that the ladder lacks counts as lying at the end of the scale."""
    missing = PKA_RANGE[1] if charge <= ladder[0].charge else PKA_RANGE[0]
    return next((step.log_k for step in ladder if step.charge == charge and step.log_k is not None), missing)


def _nearest(ladder: list[Constant], measured: float) -> float:
    values = [step.log_k for step in ladder if step.log_k is not None] or list(PKA_RANGE)
    return min(values, key=lambda value: abs(value - measured))


def _scored(held: list[Known], weights: dict[str, np.ndarray]) -> Iterator[_Scored]:
    low, high = _SCORED_RANGE
    for one, ladder in zip(held, predict_ladders(weights, [one.described.graph for one in held]), strict=True):
        imported = ladder_of(one.imported)
        for step in ladder_of(one.measured):
            if step.log_k is not None and low <= step.log_k <= high:
                theirs = _nearest(imported, step.log_k) if len(imported) > 1 else np.nan
                yield _Scored(step.log_k, _same_step(ladder, step.charge), _nearest(ladder, step.log_k), theirs)


def _predicted_species(compounds: list[Reactant], weights: dict[str, np.ndarray]) -> dict[Reactant, SpeciesTable]:
    constants = choose_constants(weights, "best", [(compound.smiles or "", []) for compound in compounds])
    return {c: species_table(build_species(own, c)) for c, own in zip(compounds, constants, strict=True)}


def _pka_scores(model: str, scored: list[_Scored]) -> list[Score]:
    measured, same_step, nearest, imported = np.array(scored).T
    metabolites = ~np.isnan(imported)
    every = np.ones(len(scored), bool)
    return [
        *score_subsets(model, _PROTOCOL, {"all": every, "metabolites": metabolites}, measured, same_step),
        *score_subsets(model, _PROTOCOL, {"metabolites_nearest": metabolites}, measured, nearest),
        *score_subsets("chemaxon", _PROTOCOL, {"metabolites_nearest": metabolites}, measured, imported),
    ]


def evaluate_pka(connection: Connection, run: Run) -> None:
    """Store the errors of held-out pKa values, and in kJ/mol those of the pH shifts of KEGG's reactions."""
    known = known_constants(connection, run.source_ids)
    gp_run = promoted_run(connection, DEFAULT_MODEL)
    answered = [key for key, status in kegg_statuses(connection, gp_run) if status in _WHOLE] if gp_run else []
    stoichiometry, compounds = stoichiometry_of(list(read_reactions(connection, answered).values()))
    drawn = [compound for compound in compounds if compound.smiles]
    every = [one.compound for one in known] + drawn
    fold_of = dict(zip(every, similarity_folds([one.smiles or "" for one in every], FOLDS), strict=True))

    scored: list[_Scored] = []
    predicted: dict[Reactant, SpeciesTable] = {}
    for fold in range(FOLDS):
        log.info("Evaluating pka (run %d): fold %d of %d", run.run_id, fold + 1, FOLDS)
        weights = fit_weights(
            [one for one in known if fold_of[one.compound] != fold], run.parameters["epochs"], run.seed
        )
        scored += _scored([one for one in known if fold_of[one.compound] == fold and one.measured], weights)
        predicted |= _predicted_species([compound for compound in drawn if fold_of[compound] == fold], weights)
    scores = _pka_scores(run.model, scored)

    if gp_run and answered:
        stored = Predictor(connection, gp_run).speciation.species(compounds)
        replaced = [predicted.get(compound, own) for compound, own in zip(compounds, stored, strict=True)]
        for ph in (6, 8):
            before, after = (stoichiometry @ _ph_shifts(connection, own, ph) for own in (stored, replaced))
            scores.append(score((run.model, _PROTOCOL, f"kegg_shift_to_ph_{ph}"), before, after))
    add_scores(connection, run.run_id, scores)


def _ph_shifts(connection: Connection, species: list[SpeciesTable], ph: float) -> np.ndarray:
    """[compounds]: how far each one's G′ moves from the reference conditions to this pH."""
    return energies_at(connection, species, REFERENCE._replace(ph=ph)) - energies_at(connection, species, REFERENCE)
