"""The pka model against measured constants, on scaffolds that it has not seen."""

import logging
import zlib

import numpy as np
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from gibbsdb.api.pka_training import Known, fit_weights, known_constants
from gibbsdb.chem.identity import capped
from gibbsdb.chem.species import Constant, ladder_of
from gibbsdb.models.pka import PKA_RANGE, predict_ladders
from gibbsdb.models.scores import Score, score_subsets
from gibbsdb.store.connection import Connection
from gibbsdb.store.runs import Run

log = logging.getLogger(__name__)

FOLDS = 5
_SCORED_RANGE = (2, 12)


def scaffold_fold(known: Known) -> int:
    """By Murcko scaffold; a molecule without rings is a scaffold of its own."""
    scaffold = MurckoScaffoldSmiles(mol=capped(known.compound.smiles or "")) or known.compound.energy_key[:14]
    return zlib.crc32(scaffold.encode()) % FOLDS


def _same_step(ladder: list[Constant], charge: int) -> float:
    """A step that the ladder lacks counts as lying at the end of the scale."""
    missing = PKA_RANGE[1] if charge <= ladder[0].charge else PKA_RANGE[0]
    return next((step.log_k for step in ladder if step.charge == charge and step.log_k is not None), missing)


def _nearest(ladder: list[Constant], measured: float) -> float:
    values = [step.log_k for step in ladder if step.log_k is not None] or list(PKA_RANGE)
    return min(values, key=lambda value: abs(value - measured))


def evaluate_pka(connection: Connection, run: Run) -> list[Score]:
    known = known_constants(connection, run.source_ids)
    folds = [scaffold_fold(one) for one in known]
    rows = []
    for fold in range(FOLDS):
        log.info("Evaluating pka (run %d): fold %d of %d", run.run_id, fold + 1, FOLDS)
        rest = [one for one, own in zip(known, folds, strict=True) if own != fold]
        held = [one for one, own in zip(known, folds, strict=True) if own == fold and one.measured]
        weights = fit_weights(rest, run.parameters["epochs"], run.seed)
        for one, ladder in zip(held, predict_ladders(weights, [one.described.graph for one in held]), strict=True):
            imported = ladder_of(one.imported)
            for step in ladder_of(one.measured):
                if step.log_k is not None and _SCORED_RANGE[0] <= step.log_k <= _SCORED_RANGE[1]:
                    theirs = _nearest(imported, step.log_k) if len(imported) > 1 else np.nan
                    rows.append((step.log_k, _same_step(ladder, step.charge), _nearest(ladder, step.log_k), theirs))
    measured, same_step, nearest, chemaxon = np.array(rows).T
    both = ~np.isnan(chemaxon)
    return [
        *score_subsets(
            run.model, "scaffold", {"all": np.ones(len(rows), bool), "metabolites": both}, measured, same_step
        ),
        *score_subsets(run.model, "scaffold", {"metabolites_nearest": both}, measured, nearest),
        *score_subsets("chemaxon", "scaffold", {"metabolites_nearest": both}, measured, chemaxon),
    ]
