"""Fits the weights of pm7_prior.py to the shipped PM7 energies.

After a change to those or to the features, write them again: python -m gibbsdb.models.pm7_regression
"""

import csv

import numpy as np
from scipy import linalg, sparse

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Drawn, Features
from gibbsdb.chem.features import ALKYL_WEIGHT, substructure_features
from gibbsdb.chem.identity import parent_mol
from gibbsdb.models.design import stack
from gibbsdb.models.pm7_prior import BLOCK_VARIANCE, NOISE_SD, Pm7Prior
from gibbsdb.models.registry import PM7_ENERGIES, PM7_WEIGHTS

_NON_METALS = {1, 5, 6, 7, 8, 9, 15, 16, 17, 33, 34, 35, 53}


def _features(compound: Drawn) -> Features | None:
    if not {atom.GetAtomicNum() for atom in parent_mol(compound.smiles).GetAtoms()} <= _NON_METALS:
        return None
    ids, counts = substructure_features(compound, ALKYL_WEIGHT)
    kept = BLOCK_VARIANCE[ids >> BLOCK_SHIFT] > 0
    return Features(ids[kept], counts[kept])


def fit_prior() -> Pm7Prior:
    with PM7_ENERGIES.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    vectors = [_features(Drawn(row["smiles"], row["energy_key"])) for row in rows]
    matrix, ids = design = stack([vector for vector in vectors if vector])
    energies = np.array([float(row["energy_kj_mol"]) for row, vector in zip(rows, vectors, strict=True) if vector])
    normal = (matrix.T @ matrix + sparse.diags(NOISE_SD**2 / BLOCK_VARIANCE[ids >> BLOCK_SHIFT])).toarray()
    weights = linalg.cho_solve(linalg.cho_factor(normal, overwrite_a=True), matrix.T @ energies)
    return Pm7Prior(ids, weights, np.bincount(design.sparse.indices))


if __name__ == "__main__":
    with PM7_WEIGHTS.open("w", encoding="utf-8") as table:
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(["feature", "weight_kj_mol", "molecules"])
        writer.writerows(zip(*(column.tolist() for column in fit_prior()), strict=True))
