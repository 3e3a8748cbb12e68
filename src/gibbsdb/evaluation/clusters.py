"""Scores gp on formation energies, with whole clusters of similar compounds held out.

A cluster leaves every table of formation energies, and the table of DFT energies too. Measured reactions stay, so only
the compounds that are in none of them are scored.
"""

import logging

import numpy as np
from rdkit import Chem

from gibbsdb.chem.identity import capped
from gibbsdb.models.folds import ALWAYS_TRAINS, compound_folds
from gibbsdb.models.protocols import Setup, cross_validate
from gibbsdb.models.scores import score_subsets
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store.connection import Connection
from gibbsdb.store.scores import add_scores
from gibbsdb.training.measurements import training_set_of

log = logging.getLogger(__name__)

CLUSTERS = "clusters"
_ORGANIC_CLASSES = {
    "organic": "[#6]",
    "halogen": "[F,Cl,Br,I]",
    "sulfur": "[#16]",
    "nitro_or_nitrile": "[$(N#C),$([N+](=O)[O-])]",
    "heteroaromatic": "[a;!c]",
    "strained_ring": "[r3,r4]",
}


def _formed_compounds(training: TrainingSet) -> dict[int, int]:
    """By unit, the column of the compound that it forms, if that has a structure."""
    units = np.flatnonzero(training.formation & training.structured)
    return dict(zip(units.tolist(), training.stoichiometry[units].indices.tolist(), strict=True))


def _folds(training: TrainingSet, formed: dict[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Those of the units and those of the calculations, from one clustering of their compounds."""
    computed = training.calculations.compounds.indices if training.calculations else np.empty(0, int)
    columns = np.union1d(list(formed.values()), computed)
    of_compound = np.full(len(training.compounds), ALWAYS_TRAINS)
    of_compound[columns] = compound_folds([training.compounds[column].smiles or "" for column in columns])
    of_unit = np.full(len(training.dg), ALWAYS_TRAINS)
    of_unit[list(formed)] = of_compound[list(formed.values())]
    return of_unit, of_compound[computed]


def _subsets(training: TrainingSet, formed: dict[int, int]) -> dict[str, np.ndarray]:
    """Masks over the units."""
    in_a_reaction = set(training.stoichiometry[np.flatnonzero(~training.formation)].indices.tolist())
    patterns = {name: Chem.MolFromSmarts(smarts) for name, smarts in _ORGANIC_CLASSES.items()}
    masks = {name: np.zeros(len(training.dg), bool) for name in (*patterns, "ion", "inorganic")}
    for unit, column in formed.items():
        if column not in in_a_reaction:
            mol = capped(training.compounds[column].smiles or "")
            is_organic = mol.HasSubstructMatch(patterns["organic"])
            for name, pattern in patterns.items():
                masks[name][unit] = is_organic and mol.HasSubstructMatch(pattern)
            masks["inorganic"][unit] = not is_organic
            masks["ion"][unit] = Chem.GetFormalCharge(mol) != 0
    return masks


def evaluate_clusters(connection: Connection, predictor: Predictor) -> None:
    """Stores a score for each class of compound."""
    run, training = predictor.run, training_set_of(connection, predictor)
    if not (formed := _formed_compounds(training)):
        return
    log.info("Evaluating %s (run %d): %s", run.model, run.run_id, CLUSTERS)
    compounds = predictor.features.design(training.compounds)
    (held,) = cross_validate([Setup(run.model, run.parameters)], training, compounds, *_folds(training, formed))
    subsets = _subsets(training, formed)
    add_scores(connection, run.run_id, score_subsets(run.model, CLUSTERS, subsets, training.dg, held.mean, held.sd))
