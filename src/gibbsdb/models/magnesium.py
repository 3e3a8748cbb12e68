"""Mg²⁺ association constants of phosphates and carboxylates, by ridge regression on their binding groups.

The regression fills in the constants that no source has, and checks those that were fitted or copied by others.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.identity import capped_to_read
from gibbsdb.chem.species import COMPILED, IMPORTED, MEASURED, PREDICTED, SAME_CHAIN, Constant, ladder_of


class Motifs(NamedTuple):
    """Whether a compound has each of the groups that Mg²⁺ binds to. Stored fits rely on their order."""

    free_phosphate: bool
    any_phosphate: bool
    free_polyphosphate: bool
    diphosphate: bool
    triphosphate: bool
    carboxylate: bool
    amino_acid: bool
    hydroxy_or_oxo_acid: bool
    succinate: bool


_MOTIF_SMARTS = {
    "free_phosphate": "[PX4]([OH])[OH]",
    "any_phosphate": "[PX4][OH]",
    "free_polyphosphate": "[OH][PX4]O[PX4]([OH])[OH]",
    "diphosphate": "[OH][PX4]O[PX4][OH]",
    "triphosphate": "[OH][PX4]O[PX4]O[PX4][OH]",
    "carboxylate": "[CX3](=O)[OH]",
    "amino_acid": "[OH]C(=O)[#6][NX3;!$(NC=O)]",
    "hydroxy_or_oxo_acid": "[OH]C(=O)[#6]~[OX1,OH]",
    "succinate": "[OH]C(=O)[#6][#6]C(=O)[OH]",
}
_MOTIF_PATTERNS = {name: Chem.MolFromSmarts(smarts) for name, smarts in _MOTIF_SMARTS.items()}
_LIGAND = Chem.MolFromSmarts("[OH][$([PX4]),$([CX3]=O)]")
_AMINE = Chem.MolFromSmarts("[NX3;+0;!$(N[!#6]);!$(N[#6]=,:,#*)]")
_PENALTY = 0.3
_WEIGHTS = {MEASURED: 10.0, COMPILED: 3.0, IMPORTED: 1.0}
# In log K. No measured constant of Alberty's table is this far from the regression. One that is further belongs to
# another species, as oxaloacetate's 7.06 does to its enolate, or was fitted to make up for some other error.
_TOLERANCE = 1.5
_REFITS = 3
_WEAKEST = -0.5  # a weaker complex does not form at any pMg in range


class BindingGroups(NamedTuple):
    ligands: int  # acid groups on phosphorus and carbon
    ionised_charge: int  # with all of those ionised, and the amines protonated
    motifs: Motifs

    def numbers(self) -> list[float]:
        """Every field as a number, which is how a fit stores the groups."""
        return [self.ligands, self.ionised_charge, *self.motifs]

    def has_ionised_ligand(self, charge: int) -> bool:
        return charge - self.ionised_charge < self.ligands


def binding_groups(smiles: str) -> BindingGroups | None:
    """None if the compound has nothing that binds."""
    mol = capped_to_read(smiles) if "P" in smiles or "=O" in smiles or "O=" in smiles else None
    if mol is None or not (ligands := len(mol.GetSubstructMatches(_LIGAND))):
        return None
    ionised_charge = Chem.GetFormalCharge(mol) - ligands + len(mol.GetSubstructMatches(_AMINE))
    motifs = Motifs(**{name: mol.HasSubstructMatch(pattern) for name, pattern in _MOTIF_PATTERNS.items()})
    return BindingGroups(ligands, ionised_charge, motifs)


def _regressors(groups: BindingGroups, charge: int) -> np.ndarray:
    """Binding weakens with each proton on the ligands, and strengthens once an amine has lost its own.

    A stored fit has one weight for each of these, in this order.
    """
    motifs, protons = groups.motifs, charge - groups.ionised_charge
    free_ligands = groups.ligands - max(protons, 0)
    phosphates = (
        motifs.free_phosphate,
        motifs.any_phosphate,
        motifs.free_polyphosphate,
        motifs.diphosphate,
        motifs.triphosphate,
    )
    intercept = 1
    ligand_counts = [min(free_ligands, cap) for cap in (1, 2, 3, 4, 8)]
    protonation = [protons > 0, protons > 1, protons < 0]
    protonated_phosphates = [motif and protons > 0 for motif in phosphates]
    chelating_amine = motifs.amino_acid and protons < 0
    repelling_charges = max(charge + free_ligands, 0)
    return np.array(
        [intercept, *motifs, *ligand_counts, *protonation, *protonated_phosphates, chelating_amine, repelling_charges],
        float,
    )


class Complex(NamedTuple):
    """A sourced constant of Mg²⁺ or of a proton, with the binding groups of its compound."""

    groups: BindingGroups
    constant: Constant


def fit_magnesium(complexes: Sequence[Complex]) -> dict[str, np.ndarray]:
    """The arrays that `MagnesiumModel.from_arrays` reads."""
    single = [(groups, c) for groups, c in complexes if c.magnesiums == 1 and groups.has_ionised_ligand(c.charge)]
    rows = np.array([_regressors(groups, constant.charge) for groups, constant in single])
    targets = np.array([constant.log_k for _, constant in single])
    trust = np.array([_WEIGHTS[constant.evidence] for _, constant in single])
    plausible = np.ones(len(targets), bool)
    for _ in range(_REFITS):
        weighted = rows.T * trust * plausible
        weights = np.linalg.solve(weighted @ rows + _PENALTY * np.eye(rows.shape[1]), weighted @ targets)
        plausible = np.abs(rows @ weights - targets) <= _TOLERANCE
    chains = [
        [*groups.numbers(), c.charge, c.magnesiums, c.log_k]
        for groups, c in complexes
        if c.evidence == MEASURED
        and groups.motifs.free_polyphosphate
        and (c.magnesiums or c.charge == groups.ionised_charge + 1)
    ]
    return {"magnesium": weights, "magnesium_tolerance": np.array(_TOLERANCE), "magnesium_chains": np.array(chains)}


class MagnesiumModel(NamedTuple):
    weights: np.ndarray
    tolerance: float  # in log K
    chains: np.ndarray  # a row for each measured constant of a polyphosphate: groups, charge, magnesiums, log K

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> MagnesiumModel:
        """A fit that stored no tolerance takes every sourced constant as it is."""
        tolerance = float(arrays.get("magnesium_tolerance", np.inf))
        return cls(arrays["magnesium"], tolerance, arrays.get("magnesium_chains", np.empty(0)))

    def _estimate(self, groups: BindingGroups, charge: int) -> float:
        return round(float(_regressors(groups, charge) @ self.weights), 2)

    def _complex(self, groups: BindingGroups, charge: int) -> Constant | None:
        """The 1:1 complex of a species, if it has an ionised ligand and binds at all."""
        log_k = self._estimate(groups, charge)
        return Constant(charge, 1, log_k, PREDICTED) if groups.has_ionised_ligand(charge) and log_k > _WEAKEST else None

    def predict(self, groups: BindingGroups | None, ladder: list[Constant]) -> list[Constant]:
        """The complexes of the ladder's species."""
        if groups is None:
            return []
        return [bound for step in ladder_of(ladder) if (bound := self._complex(groups, step.charge))]

    def by_analogy(self, groups: BindingGroups | None) -> list[Constant]:
        """The constants measured on another compound with the same polyphosphate chain.

        Mg²⁺ and the last proton bind to the chain whatever it is attached to, so GTP takes those of ATP. Two sources'
        values for the two would put their disagreement into every transfer of a phosphate between them.
        """
        if groups is None:
            return []
        same = [
            Constant(int(charge), int(magnesiums), log_k, PREDICTED, SAME_CHAIN)
            for *own_groups, charge, magnesiums, log_k in self.chains.tolist()
            if own_groups == groups.numbers()
        ]
        # A base that has lost its proton, as guanine does above pH 9, adds only its charge.
        ionised, anionic_base = groups.ionised_charge, groups.ionised_charge - 1
        gain = self._estimate(groups, anionic_base) - self._estimate(groups, ionised)
        return same + [
            one._replace(charge=anionic_base, log_k=round(one.log_k + gain, 2))
            for one in same
            if one.step == (ionised, 1) and one.log_k is not None
        ]

    def checked(self, groups: BindingGroups | None, lowest_charge: int, sourced: list[Constant]) -> list[Constant]:
        """The constants that the compound's groups can account for, and our estimates in the place of the others.

        `lowest_charge` is that of the compound with every acid ionised. A complex of a species beyond it is dropped.
        """
        if self.tolerance == np.inf:
            return sourced
        if groups is None:
            return []
        possible = [constant for constant in sourced if constant.charge >= lowest_charge]
        return [kept for constant in possible if (kept := self._or_estimate(groups, constant))]

    def _or_estimate(self, groups: BindingGroups, constant: Constant) -> Constant | None:
        """A complex of two ions is kept, since the regression knows none."""
        assert constant.log_k is not None
        estimate = self._estimate(groups, constant.charge)
        is_plausible = constant.magnesiums > 1 or abs(constant.log_k - estimate) <= self.tolerance
        return constant if is_plausible else self._complex(groups, constant.charge)
