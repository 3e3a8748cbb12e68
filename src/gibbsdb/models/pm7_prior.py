"""What PM7 says of each substructure: ridge regression on the heats of formation of small metabolites.

The energies ship in data/pm7_energies.csv, which `gibbsdb qc --prior FILE` regenerates. The regression makes
them speak for any molecule, so a prediction never waits for MOPAC.
"""

import csv
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, GP_BLOCKS, Block, Drawn, Features
from gibbsdb.chem.features import ALKYL_WEIGHT, substructure_features
from gibbsdb.chem.identity import parent_mol
from gibbsdb.models.design import stack
from gibbsdb.models.registry import PM7_ENERGIES
from gibbsdb.parallel import map_in_workers

_NON_METALS = {1, 5, 6, 7, 8, 9, 15, 16, 17, 33, 34, 35, 53}

# In kJ/mol, by maximum marginal likelihood on 1,500 of the PM7 energies. No measurement went into them.
_NOISE_SD = 10.0
_BLOCK_SD = {
    Block.ELEMENT: 67,
    Block.MOLECULE: 10,
    Block.POLARITY: 59,
    Block.GEMINAL: 3.4,
    Block.BOND: 8.1,
    Block.CLASS_BOND: 3.4,
    Block.CLASS_GROUP: 2.8,
    Block.ATOM: 105,
    Block.ATOM_BOND: 62,
    Block.GROUP: 10,
    Block.RADIUS_1: 3.5,
    Block.ELEMENT_PAIR_2: 0.6,
    Block.ELEMENT_PAIR_3: 10,
    Block.ATOM_PAIR_2: 5.4,
    Block.ATOM_PAIR_3: 3.7,
    Block.RING_SIZE: 62,
    Block.RING: 13,
    Block.CIS_TRANS: 4.4,
    Block.DIASTEREOMER: 4.4,
    Block.INORGANIC: 70,
}
BLOCK_VARIANCE = np.array([_BLOCK_SD.get(block, 0.0) for block in GP_BLOCKS]) ** 2


class Pm7Prior(NamedTuple):
    ids: np.ndarray
    weights: np.ndarray
    molecules: np.ndarray  # how many have each feature

    def at(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights of these features, and how much PM7 leaves open about each, as a variance."""
        places = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        known = self.ids[places] == ids
        return self.weights[places] * known, BLOCK_VARIANCE[ids >> BLOCK_SHIFT] / (1 + self.molecules[places] * known)


def _features(compound: Drawn) -> Features | None:
    if not {atom.GetAtomicNum() for atom in parent_mol(compound.smiles).GetAtoms()} <= _NON_METALS:
        return None
    ids, counts = substructure_features(compound, ALKYL_WEIGHT)
    kept = BLOCK_VARIANCE[ids >> BLOCK_SHIFT] > 0
    return Features(ids[kept], counts[kept])


@cache
def pm7_prior() -> Pm7Prior:
    with PM7_ENERGIES.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    vectors = map_in_workers(
        _features, [Drawn(row["smiles"], row["energy_key"]) for row in rows], "Reading PM7 energies"
    )
    matrix, ids = design = stack([vector for vector in vectors if vector])
    energies = np.array([float(row["energy_kj_mol"]) for row, vector in zip(rows, vectors, strict=True) if vector])
    normal = (matrix.T @ matrix + sparse.diags(_NOISE_SD**2 / BLOCK_VARIANCE[ids >> BLOCK_SHIFT])).toarray()
    weights = linalg.cho_solve(linalg.cho_factor(normal, overwrite_a=True), matrix.T @ energies)
    return Pm7Prior(ids, weights, np.bincount(design.sparse.indices))
