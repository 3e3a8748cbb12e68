"""How a computed energy differs from the true one: by a bias that adds up over substructures, and by chance.

    computed = ΔfG°(species) + an energy for each element and for charge + z·b + ε        b_j ~ N(0, σ²_block(j))

z holds the features of the species as it was drawn. Each fit learns b, from the species that are also known otherwise.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors
from scipy import sparse

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, GP_BLOCKS, Block, Drawn, Features, feature_id
from gibbsdb.chem.features import ALKYL_WEIGHT, substructure_features
from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.model_compounds import ZWITTERION
from gibbsdb.models.design import Design, stack
from gibbsdb.models.gram import add_gram

_CHARGE = feature_id(Block.ELEMENT, "charge")
_POLAR_HYDROGENS = {symbol: Chem.MolFromSmarts(f"[{symbol};!H0]") for symbol in ("#7", "#8", "#16")}
_PHOSPHORUS = Chem.MolFromSmarts("P")


class Species(NamedTuple):
    """What the error of each calculation depends on."""

    features: Design
    torsions: np.ndarray  # [species] rotatable bonds, each of which hides conformers
    charges: np.ndarray  # [species] charged groups and phosphates, whose hydration is the least certain part

    def rows(self, rows: np.ndarray | slice) -> Species:
        return Species(self.features.rows(rows), self.torsions[rows], self.charges[rows])

    def offsets(self, differences: np.ndarray) -> np.ndarray:
        """[species]: the sum over atoms and charge that best fits these differences, which the first species have.

        It is millions of kJ/mol, and would cost digits if it were left to the bias.
        """
        counts = self.features.columns(self.features.ids >> BLOCK_SHIFT == Block.ELEMENT).sparse.toarray()
        per_atom, *_ = np.linalg.lstsq(counts[: len(differences)], differences, rcond=None)
        return counts @ per_atom


def _features(smiles: str, mol: Chem.Mol) -> Features:
    ids, counts = substructure_features(Drawn(smiles, smiles), ALKYL_WEIGHT)
    further = {
        _CHARGE: Chem.GetFormalCharge(mol),
        feature_id(Block.ATOM, "cation"): max(Chem.GetFormalCharge(mol), 0),
        feature_id(Block.ATOM, "zwitterion"): mol.HasSubstructMatch(ZWITTERION),
    }
    for symbol, pattern in _POLAR_HYDROGENS.items():
        atoms = (mol.GetAtomWithIdx(index) for (index,) in mol.GetSubstructMatches(pattern))
        further[feature_id(Block.ATOM, f"hydrogen on {symbol}")] = sum(atom.GetTotalNumHs() for atom in atoms)
    present = {key: count for key, count in further.items() if count}
    return Features(np.append(ids, np.array(list(present), np.int64)), np.append(counts, list(present.values())))


def describe_species(smiles: Sequence[str]) -> Species:
    mols = list(map(parent_mol, smiles))
    return Species(
        stack(list(map(_features, smiles, mols, strict=True))),
        np.array([rdMolDescriptors.CalcNumRotatableBonds(mol) for mol in mols], float),
        np.array([abs(Chem.GetFormalCharge(mol)) + len(mol.GetSubstructMatches(_PHOSPHORUS)) for mol in mols], float),
    )


class Errors(NamedTuple):
    """Those of one method, as standard deviations in kJ/mol."""

    bias: Mapping[Block, float]
    of_any: float
    of_a_torsion: float
    of_a_charge: float

    def bias_prior(self, species: Species) -> np.ndarray:
        """[features] variances."""
        return np.array([self.bias.get(block, 0.0) for block in GP_BLOCKS])[species.features.ids >> BLOCK_SHIFT] ** 2

    def bias_covariance(self, species: Species) -> np.ndarray:
        """[species, species]."""
        matrix: sparse.csr_array = species.features.matrix
        return add_gram(np.zeros((matrix.shape[0], matrix.shape[0])), matrix, self.bias_prior(species))

    def chance_variance(self, species: Species) -> np.ndarray:
        """[species]."""
        return self.of_any**2 + self.of_a_torsion**2 * species.torsions + self.of_a_charge**2 * species.charges


# Rounded from fits by maximum marginal likelihood, on the shipped energies of the compounds that are also measured.
_OFFSETS = {Block.ELEMENT: 300.0, Block.MOLECULE: 30.0}
DFT_ERRORS = Errors(
    _OFFSETS
    | {
        Block.POLARITY: 13,
        Block.GEMINAL: 9,
        Block.ATOM: 4,
        Block.ATOM_BOND: 8,
        Block.GROUP_BOND: 2,
        Block.RADIUS_1: 2.5,
        Block.ATOM_PAIR_2: 2,
        Block.RING: 3.5,
        Block.CIS_TRANS: 1.5,
        Block.DIASTEREOMER: 3,
        Block.INORGANIC: 7.5,
    },
    of_any=2,
    of_a_torsion=3,
    of_a_charge=6,
)
XTB_ERRORS = Errors(
    _OFFSETS
    | {
        Block.POLARITY: 5,
        Block.GEMINAL: 12,
        Block.BOND: 40,
        Block.CLASS_BOND: 55,
        Block.ATOM: 10,
        Block.ATOM_BOND: 18,
        Block.GROUP_BOND: 2.5,
        Block.RADIUS_1: 1.5,
        Block.ELEMENT_PAIR_2: 6,
        Block.ATOM_PAIR_2: 4.5,
        Block.RING_SIZE: 2.5,
        Block.RING: 6,
        Block.CIS_TRANS: 2,
        Block.DIASTEREOMER: 3,
        Block.INORGANIC: 7,
    },
    of_any=2,
    of_a_torsion=3,
    of_a_charge=6,
)
