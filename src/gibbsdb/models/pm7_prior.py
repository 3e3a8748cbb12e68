"""What PM7 says of each substructure: ridge regression on the heats of formation of small metabolites.

The energies ship in data/pm7_energies.csv, which `gibbsdb qc --prior FILE` regenerates. The regression makes
them speak for any molecule, so a prediction never waits for MOPAC. pm7_regression.py writes its weights.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, GP_BLOCKS, Block
from gibbsdb.models.registry import PM7_WEIGHTS

# In kJ/mol, by maximum marginal likelihood on 1,500 of the PM7 energies. No measurement went into them.
NOISE_SD = 10.0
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


@cache
def pm7_prior() -> Pm7Prior:
    return Pm7Prior(*np.loadtxt(PM7_WEIGHTS, "i8,f8,i8", delimiter=",", skiprows=1, unpack=True))
