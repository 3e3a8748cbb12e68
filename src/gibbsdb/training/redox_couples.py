"""A carbonyl compound and its alcohol or amine: what the redox model predicts a potential for."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.conditions import dilution_energy, potential_from_energy
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.chem.redox import AMINE, FINGERPRINT_BITS, count_fingerprint
from gibbsdb.parallel import map_in_workers
from gibbsdb.prediction.predictor import Predictor

ELECTRONS = 2  # that every couple takes up


class Couple(NamedTuple):
    oxidized: Reactant
    reduced: Reactant
    category: str  # alcohol or amine


class Reagents(NamedTuple):
    """What a reduction needs besides the couple."""

    ammonia: Reactant
    water: Reactant
    hydrogen: Reactant

    @classmethod
    def of(cls, predictor: Predictor) -> "Reagents":
        return cls(*predictor.compounds(["C00014", "C00001", "C00282"]))

    def half_reaction(self, couple: Couple) -> Reaction:
        amination = ((self.ammonia, -1), (self.water, 1)) if couple.category == AMINE else ()
        return Reaction(((couple.oxidized, -1), (couple.reduced, 1), *amination))


def millimolar_offsets(couples: Sequence[Couple]) -> np.ndarray:
    """[couples]: E′m − E′° in mV. An amination binds ammonia, and so has one solute fewer after it."""
    solutes_formed = np.array([-1.0 if couple.category == AMINE else 0.0 for couple in couples])
    return potential_from_energy(dilution_energy(solutes_formed), ELECTRONS)


def millimolar_potentials(couples: Sequence[Couple], dg_prime_kj_mol: np.ndarray) -> np.ndarray:
    """[couples]: E′m in mV, from the ΔG′° of each half reaction."""
    return potential_from_energy(dg_prime_kj_mol, ELECTRONS) + millimolar_offsets(couples)


def deviation_mv(sd_kj_mol: np.ndarray) -> np.ndarray:
    return np.abs(potential_from_energy(sd_kj_mol, ELECTRONS))


def fingerprint_changes(couples: Sequence[Couple], kind: str, radius: int) -> sparse.csr_array:
    """[couples, bits]: the counts of the reduced form less those of the oxidised."""
    oxidized, reduced = [c.oxidized.smiles or "" for c in couples], [c.reduced.smiles or "" for c in couples]
    return smiles_changes(oxidized, reduced, kind, radius)


def smiles_changes(oxidized: Sequence[str], reduced: Sequence[str], kind: str, radius: int) -> sparse.csr_array:
    rows = {smiles: at for at, smiles in enumerate(dict.fromkeys([*oxidized, *reduced]))}
    fingerprint = partial(count_fingerprint, kind, radius)
    counted = map_in_workers(fingerprint, list(rows), "Computing fingerprints", local_below=8000)
    starts = np.cumsum([0, *(len(bits) for bits, _ in counted)])
    bits, counts = np.concatenate([np.empty((2, 0), np.int32), *counted], axis=1)
    matrix = sparse.csr_array((counts.astype(np.float32), bits, starts), shape=(len(rows), FINGERPRINT_BITS))
    after, before = (np.array([rows[smiles] for smiles in side], int) for side in (reduced, oxidized))
    return matrix[after] - matrix[before]
