"""Which units are held out together. A unit already joins replicates, reversals, rescalings and mirror images."""

from collections import Counter

import numpy as np
from rdkit.Chem import rdFingerprintGenerator
from rdkit.ML.Cluster import Butina

from gibbsdb.chem.identity import capped
from gibbsdb.models.training_set import TrainingSet

FOLDS = 10
ALWAYS_TRAINS = -1
_SIMILARITY = 0.5


def random_folds(count: int, seed: int = 0) -> np.ndarray:
    """[count]: the fold of each item. The folds are of equal size."""
    return np.random.default_rng(seed).permutation(count) % FOLDS


def _changed_environments(training: TrainingSet, units: np.ndarray) -> list[set[int]]:
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=1)
    counts: list[dict[int, int]] = [
        morgan.GetSparseCountFingerprint(capped(compound.smiles)).GetNonzeroElements() if compound.smiles else {}
        for compound in training.compounds
    ]
    changed = []
    for unit in units:
        row = training.stoichiometry[[unit]]
        total: Counter[int] = Counter()
        for column, coefficient in zip(row.indices, row.data, strict=True):
            total.update({environment: coefficient * n for environment, n in counts[column].items()})
        changed.append({environment for environment, change in total.items() if change})
    return changed


def family_folds(training: TrainingSet) -> np.ndarray:
    """Kinds of chemistry: Butina clusters of what each structured reaction changes, dealt largest first."""
    units = np.flatnonzero(training.structured & ~training.formation)
    changed = _changed_environments(training, units)
    distances = [
        1 - len(one & other) / len(one | other) if one or other else 0.0
        for at, one in enumerate(changed)
        for other in changed[:at]
    ]
    clusters = Butina.ClusterData(distances, len(units), 1 - _SIMILARITY, isDistData=True)
    folds = np.full(len(training.dg), ALWAYS_TRAINS)
    for rank, cluster in enumerate(sorted(clusters, key=len, reverse=True)):
        folds[units[list(cluster)]] = rank % FOLDS
    return folds
