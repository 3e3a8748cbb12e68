"""The pka model against measured constants, and in KEGG's pH shifts, on scaffolds that it has not seen."""

import logging
import zlib

import numpy as np
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.identity import capped
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import Constant, build_species, ladder_of
from gibbsdb.models.ionisation import choose_constants
from gibbsdb.models.pka import PKA_RANGE, predict_ladders
from gibbsdb.models.registry import DEFAULT_MODEL
from gibbsdb.models.scores import Score, score, score_subsets
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store.catalogue import read_reactions
from gibbsdb.store.connection import Connection
from gibbsdb.store.runs import Run, kegg_statuses, promoted_run_id, read_run
from gibbsdb.store.transform import species_array, transformed_energies
from gibbsdb.training.pka import fit_weights, known_constants

log = logging.getLogger(__name__)

FOLDS = 5
_SCORED_RANGE = (2, 12)


def scaffold_fold(compound: Reactant) -> int:
    """By Murcko scaffold; a molecule without rings is a scaffold of its own."""
    scaffold = MurckoScaffoldSmiles(mol=capped(compound.smiles or "")) or compound.energy_key[:14]
    return zlib.crc32(scaffold.encode()) % FOLDS


def _same_step(ladder: list[Constant], charge: int) -> float:
    """A step that the ladder lacks counts as lying at the end of the scale."""
    missing = PKA_RANGE[1] if charge <= ladder[0].charge else PKA_RANGE[0]
    return next((step.log_k for step in ladder if step.charge == charge and step.log_k is not None), missing)


def _nearest(ladder: list[Constant], measured: float) -> float:
    values = [step.log_k for step in ladder if step.log_k is not None] or list(PKA_RANGE)
    return min(values, key=lambda value: abs(value - measured))


def _shifts(connection: Connection, species: list[np.ndarray], ph: float) -> np.ndarray:
    """How far each compound's G′ moves from the reference conditions to this pH."""
    conditions = np.repeat([REFERENCE._replace(ph=ph), REFERENCE], len(species), axis=0)
    energies = transformed_energies(connection, species, np.tile(np.arange(len(species)), 2), conditions)
    return energies[: len(species)] - energies[len(species) :]


def evaluate_pka(connection: Connection, run: Run) -> list[Score]:
    known = known_constants(connection, run.source_ids)
    folds = [scaffold_fold(one.compound) for one in known]
    gp_run = read_run(connection, promoted_run_id(connection, DEFAULT_MODEL) or 0)
    answered = [key for key, status in kegg_statuses(connection, gp_run) if status in ("ok", "extrapolated")]
    stoichiometry, compounds = stoichiometry_of(list(read_reactions(connection, answered).values()))
    compound_folds = np.array(list(map(scaffold_fold, compounds)))
    rows, predicted = [], {}
    for fold in range(FOLDS):
        log.info("Evaluating pka (run %d): fold %d of %d", run.run_id, fold + 1, FOLDS)
        rest = [one for one, own in zip(known, folds, strict=True) if own != fold]
        held = [one for one, own in zip(known, folds, strict=True) if own == fold and one.measured]
        weights = fit_weights(rest, run.parameters["epochs"], run.seed)
        unseen = [compounds[at] for at in np.flatnonzero(compound_folds == fold) if compounds[at].smiles]
        for compound, constants in zip(
            unseen, choose_constants(weights, "best", [(c.smiles or "", []) for c in unseen]), strict=True
        ):
            predicted[compound] = species_array(build_species(constants, compound.protons - compound.charge))
        for one, ladder in zip(held, predict_ladders(weights, [one.described.graph for one in held]), strict=True):
            imported = ladder_of(one.imported)
            for step in ladder_of(one.measured):
                if step.log_k is not None and _SCORED_RANGE[0] <= step.log_k <= _SCORED_RANGE[1]:
                    theirs = _nearest(imported, step.log_k) if len(imported) > 1 else np.nan
                    rows.append((step.log_k, _same_step(ladder, step.charge), _nearest(ladder, step.log_k), theirs))
    measured, same_step, nearest, chemaxon = np.array(rows).T
    both = ~np.isnan(chemaxon)
    stored = Speciation.of_set(connection, gp_run.species_set_id or 0).species(compounds)
    replaced = [predicted.get(compound, own) for compound, own in zip(compounds, stored, strict=True)]
    shifts = [
        score(
            (run.model, "scaffold", f"kegg_shift_to_ph_{ph}"),
            *(stoichiometry @ _shifts(connection, own, ph) for own in (stored, replaced)),
        )
        for ph in ((6, 8) if answered else ())
    ]
    return [
        *shifts,
        *score_subsets(
            run.model, "scaffold", {"all": np.ones(len(rows), bool), "metabolites": both}, measured, same_step
        ),
        *score_subsets(run.model, "scaffold", {"metabolites_nearest": both}, measured, nearest),
        *score_subsets("chemaxon", "scaffold", {"metabolites_nearest": both}, measured, chemaxon),
    ]
