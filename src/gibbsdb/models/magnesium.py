"""Mg²⁺ association constants of phosphates and carboxylates, by ridge regression on their binding groups.

The regression fills in the constants that no source has, and checks those that were fitted or copied by others.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.identity import capped
from gibbsdb.chem.species import COMPILED, IMPORTED, MEASURED, PREDICTED, Constant, ladder_of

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
_WEIGHTS = {MEASURED: 10.0, COMPILED: 3.0, IMPORTED: 1.0}
# In log K. No measured constant of Alberty's table is this far from the regression. One that is further belongs to
# another species, as oxaloacetate's 7.06 does to its enolate, or was fitted to make up for some other error.
_TOLERANCE = 1.5
_REFITS = 3
_POLYPHOSPHATE = 4  # the place in binding_groups of the flag for a chain that ends in a free phosphate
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


def _has_ionised_ligand(groups: np.ndarray, charge: int) -> bool:
    return bool(charge - groups[1] < groups[0])


class Complex(NamedTuple):
    """A sourced constant, with the binding groups of its compound."""

    groups: np.ndarray
    constant: Constant


def fit_magnesium(complexes: Sequence[Complex]) -> dict[str, np.ndarray]:
    """The arrays that `MagnesiumModel.from_arrays` reads."""
    single = [(groups, c) for groups, c in complexes if c.magnesiums == 1 and _has_ionised_ligand(groups, c.charge)]
    rows = np.array([_row(groups, constant.charge) for groups, constant in single])
    targets = np.array([constant.log_k for _, constant in single])
    trust = np.array([_WEIGHTS[constant.evidence] for _, constant in single])
    plausible = np.ones(len(targets), bool)
    for _ in range(_REFITS):
        weighted = rows.T * trust * plausible
        weights = np.linalg.solve(weighted @ rows + _PENALTY * np.eye(rows.shape[1]), weighted @ targets)
        plausible = np.abs(rows @ weights - targets) <= _TOLERANCE
    chains = [
        [*groups, c.charge, c.magnesiums, c.log_k]
        for groups, c in complexes
        if c.evidence == MEASURED and groups[_POLYPHOSPHATE]
    ]
    return {"magnesium": weights, "magnesium_tolerance": np.array(_TOLERANCE), "magnesium_chains": np.array(chains)}


class MagnesiumModel(NamedTuple):
    weights: np.ndarray
    tolerance: float  # in log K
    chains: np.ndarray  # a row for each measured constant of a polyphosphate: groups, charge, magnesiums, log K

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "MagnesiumModel":
        """A fit that stored no tolerance takes every sourced constant as it is."""
        tolerance = float(arrays.get("magnesium_tolerance", np.inf))
        return cls(arrays["magnesium"], tolerance, arrays.get("magnesium_chains", np.empty(0)))

    def _estimate(self, groups: np.ndarray, charge: int) -> float:
        return round(float(_row(groups, charge) @ self.weights), 2)

    def predict(self, groups: np.ndarray | None, ladder: list[Constant]) -> list[Constant]:
        """The 1:1 complexes of the species that have an ionised ligand."""
        if groups is None:
            return []
        charges = [step.charge for step in ladder_of(ladder) if _has_ionised_ligand(groups, step.charge)]
        estimates = {charge: self._estimate(groups, charge) for charge in charges}
        return [Constant(charge, 1, log_k, PREDICTED) for charge, log_k in estimates.items() if log_k > _WEAKEST]

    def by_analogy(self, groups: np.ndarray | None) -> list[Constant]:
        """The constants measured on another compound with the same polyphosphate chain.

        Mg²⁺ binds to the chain whatever it is attached to, so GTP takes those of ATP. Two sources' values for the
        two would put their disagreement into every transfer of a phosphate between them.
        """
        return [
            Constant(int(charge), int(magnesiums), log_k, PREDICTED, "as measured on the same phosphate chain")
            for *own_groups, charge, magnesiums, log_k in self.chains.tolist()
            if groups is not None and own_groups == groups.tolist()
        ]

    def checked(self, groups: np.ndarray | None, lowest_charge: int, sourced: list[Constant]) -> list[Constant]:
        """The constants that the compound's groups can account for, and our estimates in the place of the others.

        `lowest_charge` is that of the compound with every acid ionised. A complex of a species beyond it is dropped.
        """
        kept = []
        for constant in sourced:
            if groups is None or constant.charge < lowest_charge:
                estimate, misfit = None, np.inf
            else:
                estimate = self._estimate(groups, constant.charge)
                misfit = abs((constant.log_k or 0) - estimate) if constant.magnesiums == 1 else 0
            if misfit <= self.tolerance:
                kept.append(constant)
            elif estimate is not None:
                kept.append(Constant(constant.charge, 1, estimate, PREDICTED))
        return kept
