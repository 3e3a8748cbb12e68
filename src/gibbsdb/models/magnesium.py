"""Mg²⁺ association constants of phosphates and carboxylates, by ridge regression on their binding groups."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem

from gibbsdb.chem.identity import capped
from gibbsdb.chem.species import MEASURED, PREDICTED, Constant, ladder_of

_MOTIFS = [
    Chem.MolFromSmarts(smarts)
    for smarts in (
        "[PX4]([OH])[OH]",
        "[PX4][OH]",
        "[OH][PX4]O[PX4]([OH])[OH]",
        "[OH][PX4]O[PX4][OH]",
        "[OH][PX4]O[PX4]O[PX4][OH]",
        "[CX3](=O)[OH]",
        "[OH]C(=O)[#6][NX3;!$(NC=O)]",
        "[OH]C(=O)[#6]~[OX1,OH]",
        "[OH]C(=O)[#6][#6]C(=O)[OH]",
    )
]
_LIGAND = Chem.MolFromSmarts("[OH][$([PX4]),$([CX3]=O)]")
_AMINE = Chem.MolFromSmarts("[NX3;+0;!$(N[!#6]);!$(N[#6]=,:,#*)]")
_PENALTY = 0.3
_MEASURED_WEIGHT = 3.0
_WEAKEST = -0.5  # a weaker complex does not form at any pMg in range


def binding_groups(smiles: str) -> np.ndarray | None:
    """Ligand count, the charge with those ionised and amines protonated, and motif flags. None if nothing binds."""
    mol = capped(smiles) if "P" in smiles or "=O" in smiles or "O=" in smiles else None
    if mol is None or not (ligands := len(mol.GetSubstructMatches(_LIGAND))):
        return None
    ionised = Chem.GetFormalCharge(mol) - ligands + len(mol.GetSubstructMatches(_AMINE))
    return np.array([ligands, ionised, *map(mol.HasSubstructMatch, _MOTIFS)], float)


def _row(groups: np.ndarray, charge: int) -> np.ndarray:
    """Binding weakens with each proton on the ligands, and strengthens once an amine has lost its own."""
    ligands, ionised, *motifs = groups
    protons = charge - ionised
    free = ligands - max(protons, 0)
    return np.array(
        [1, *motifs, *(min(free, cap) for cap in (1, 2, 3, 4, 8)), protons > 0, protons > 1, protons < 0]
        + [motif * (protons > 0) for motif in motifs[:5]]
        + [motifs[6] * (protons < 0), max(charge + free, 0)]
    )


def fit_magnesium(examples: Sequence[tuple[np.ndarray, Constant]]) -> np.ndarray:
    usable = [(groups, c) for groups, c in examples if c.magnesiums == 1 and c.charge - groups[1] < groups[0]]
    rows = np.array([_row(groups, constant.charge) for groups, constant in usable])
    weighted = rows.T * [_MEASURED_WEIGHT if constant.evidence == MEASURED else 1.0 for _, constant in usable]
    targets = np.array([constant.log_k for _, constant in usable])
    return np.linalg.solve(weighted @ rows + _PENALTY * np.eye(rows.shape[1]), weighted @ targets)


def predict_magnesium(weights: np.ndarray, groups: np.ndarray | None, ladder: list[Constant]) -> list[Constant]:
    """The 1:1 complexes of the species that have an ionised ligand."""
    if groups is None:
        return []
    charges = [step.charge for step in ladder_of(ladder) if step.charge - groups[1] < groups[0]]
    estimates = [(charge, round(float(_row(groups, charge) @ weights), 2)) for charge in charges]
    return [Constant(charge, 1, log_k, PREDICTED) for charge, log_k in estimates if log_k > _WEAKEST]
