"""The atoms of a parent form that can lose or gain a proton, and the graph that the pKa model reads."""

from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.chelates import bound_nitrogens
from gibbsdb.chem.heat import CATION, OXYACID, WEAK_ACID
from gibbsdb.chem.identity import capped, capped_to_read, parent_mol
from gibbsdb.chem.tautomers import change_atom

ACID, BASE = -1, 1  # the charge that the site takes on
_ACYL = "$([#6]=[O,S])"
_WITHDRAWING = "$(C=O),$(C#N),$(S(=O)=O),$([N+](=O)[O-]),$([S+]),$([P+])"

_COMMON_ACID = Chem.MolFromSmarts(
    "[$([OH][#6,#7,P,S,Se,As]=O),$([OH][c,Mo,W]),$([OH]C=C),$([SX2;!H0]),$([F,Cl,Br,I;H1]),$([nH]c=O)]"
)
_NITROGEN = Chem.MolFromSmarts("[#7]")

# First atom of the pattern, its kind, and a typical pKa that the model corrects. The first match wins.
SITE_TYPES = [
    ("[OH1][CX3]=[O,S]", ACID, 4.0),
    ("[OH1,SH1][PX4,PX3]", ACID, 1.8),
    ("[OH1,SH1][SX4,ClX4,ClX3,$([N+](=O)[O-])]", ACID, -2.0),
    ("[OH1][SX3,Se,As,$(N=O),I,Te,Mo,W,V,Cr,$(C#N)]", ACID, 3.0),
    ("[OH1]c", ACID, 9.5),
    ("[OH1][CX3]=[#6][#6]=O", ACID, 5.0),
    ("[OH1][CX3]=[#6,#7]", ACID, 10.0),
    ("[OH1][#7,O,B,SX2,Si,ClX2,Br]", ACID, 10.0),
    ("[OH1][CX4;$(C([O,N])[O,N]),$(CC([F,Cl])[F,Cl])]", ACID, 12.5),
    ("[SH1][c,$(C=*)]", ACID, 5.0),
    ("[SX2;!H0]", ACID, 9.5),
    ("[SeX2;!H0]", ACID, 5.5),
    ("[F,Cl,Br,I;H1]", ACID, -3.0),
    ("[NX3;!H0][SX4]", ACID, 9.5),
    (f"[#7;!H0;+0]([{_ACYL}])[{_ACYL}]", ACID, 9.5),
    (f"[n;H1;+0][{_ACYL}]", ACID, 10.0),
    ("[n;H1;+0]", ACID, 13.0),
    (f"[NX3;!H0;+0]([{_ACYL}])[a,#7,#8,Cl,Br,$(C=*)]", ACID, 13.0),
    ("[NX3;!H0;+0][$(C=S),$(N=C[$(C=O),$(C#N)]),$(P(=O)[#7]a)]", ACID, 11.0),
    ("[NX3;!H0;+0][$(C#N),$([N+](=O)[O-]),$(c1c([N+](=O)[O-])cc([N+](=O)[O-])cc1)]", ACID, 9.0),
    (f"[CX4;!H0]([{_WITHDRAWING}])[{_WITHDRAWING}]", ACID, 13.0),
    ("[CX4;!H0][N+](=O)[O-]", ACID, 9.0),
    (f"[CX4;!H0](a)[{_WITHDRAWING};!$(C[OH1,N])]", ACID, 15.0),
    ("[$([CH1]#N),$([NH1]=[N+]=[N-])]", ACID, 7.0),
    ("[NX2;+0]=C([NX3])[NX3]", BASE, 12.0),
    ("[NX2;+0]=C[NX3]", BASE, 10.0),
    ("[NX2;+0;!$(N[O,N])]=C", BASE, 6.0),
    ("[NX2;+0]=[C,N;+0]", BASE, 0.0),
    ("[NX2;+0]=c", BASE, 9.0),
    ("[nX2;r5;+0]", BASE, 3.0),
    ("[nX2;+0]", BASE, 3.0),
    ("[NX3;+0;!$(N[!#6]);!$(N[#6]=,:,#*)]", BASE, 9.8),
    ("[NX3;+0;!$(N[S,P]);!$(N[#6,#7]=[O,S,N]);!$(Nc:n);!$(NC#N);$(N[#7,#8])]", BASE, 5.0),
    ("[NX3;+0;!$(N[S,P]);!$(N[#6,#7]=[O,S,N]);!$(Nc:n);!$(NC#N)]", BASE, 3.5),
    ("[O-][#7+;!$([#7]=O)]", BASE, 2.5),
    ("[O;$(O=c1ccncc1),$(O=C[#6]=[#6][NX3])]", BASE, 1.5),
    ("[PX3;!$(P[!#6])]", BASE, 6.0),
]
_PATTERNS = [Chem.MolFromSmarts(smarts) for smarts, _, _ in SITE_TYPES]
SITE_CHARGE = np.array([charge for _, charge, _ in SITE_TYPES])
_OXYACIDS = 4  # the first types
SITE_KIND = [
    CATION if charge == BASE else OXYACID if place < _OXYACIDS else WEAK_ACID
    for place, (_, charge, _) in enumerate(SITE_TYPES)
]
TYPICAL_PKA = np.array([pka for _, _, pka in SITE_TYPES])

_ELEMENTS = {number: index for index, number in enumerate((6, 7, 8, 16, 15, 9, 17, 35, 53, 34, 5), start=1)}
_BOND_TYPES = {1.0: 0, 1.5: 1, 2.0: 2, 3.0: 3}
# Columns of a one-hot atom description: element, degree, hydrogens, charge, hybridisation, ring size, aromatic.
_FIELD_START = np.cumsum([0, len(_ELEMENTS) + 1, 5, 4, 3, 5, 7, 2])
ATOM_FEATURES = int(_FIELD_START[-1])
BOND_TYPES = len(_BOND_TYPES)
FARTHEST = 10  # bonds; any greater distance counts as this one

_AMIDE = Chem.MolFromSmarts("[$([#7;!H0][#6]=[O,S]),$([nH]:*:*:c=O)]")


class SiteGraph(NamedTuple):
    atoms: np.ndarray  # [atoms, 7] columns of the one-hot description
    bonds: np.ndarray  # [2 * bonds, 3] from, to, type
    site_atoms: np.ndarray  # [sites]
    site_types: np.ndarray  # [sites] places in SITE_TYPES
    distances: np.ndarray  # [sites, atoms]
    charge: int  # of the parent form
    has_amide: bool


def site_graph(smiles: str) -> SiteGraph:
    """The atoms, bonds and ionisable sites of a parent form, as the pKa network reads them."""
    mol = capped_to_read(smiles)
    sites: dict[tuple[int, int], int] = {}
    taken = bound_nitrogens(mol) if "-]" in smiles and "." in smiles else ()
    for kind, pattern in enumerate(_PATTERNS):
        for atom, *_ in mol.GetSubstructMatches(pattern, uniquify=False):
            if atom not in taken:
                sites.setdefault((atom, SITE_CHARGE[kind]), kind)
    site_atoms, site_types = (
        np.array(sorted((atom, kind) for (atom, _), kind in sites.items()), np.int32).reshape(-1, 2).T
    )
    rings = mol.GetRingInfo()
    atoms = [
        (
            _ELEMENTS.get(atom.GetAtomicNum(), 0),
            min(atom.GetDegree(), 4),
            min(atom.GetTotalNumHs(), 3),
            min(max(atom.GetFormalCharge(), -1), 1) + 1,
            min(int(atom.GetHybridization()), 4),
            min(max(rings.MinAtomRingSize(index) - 2, 0), 6),
            atom.GetIsAromatic(),
        )
        for index, atom in enumerate(map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())))
    ]
    orders = Chem.GetAdjacencyMatrix(mol, useBO=True)
    begin, end = np.nonzero(orders)
    bond_types = np.searchsorted(list(_BOND_TYPES), np.minimum(orders[begin, end], 3.0))
    return SiteGraph(
        (np.array(atoms) + _FIELD_START[:-1]).astype(np.int32),
        np.column_stack([begin, end, bond_types]).astype(np.int32),
        site_atoms,
        site_types,
        np.minimum(Chem.GetDistanceMatrix(mol)[site_atoms], FARTHEST).astype(np.int8),
        Chem.GetFormalCharge(mol),
        mol.HasSubstructMatch(_AMIDE),
    )


def charge_range(graph: SiteGraph) -> tuple[int, int]:
    """Net charge with every site deprotonated, and with every site protonated."""
    charges = SITE_CHARGE[graph.site_types]
    return graph.charge - int((charges == ACID).sum()), graph.charge + int((charges == BASE).sum())


def ionised(smiles: str, graph: SiteGraph, protonated: np.ndarray) -> str:
    """The SMILES of the microstate in which these sites hold a proton, and the others do not."""
    mol = parent_mol(smiles)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    for index, kind, has_proton in zip(graph.site_atoms.tolist(), graph.site_types, protonated.tolist(), strict=True):
        change = int(has_proton) - int(SITE_CHARGE[kind] == ACID)
        if change:
            change_atom(mol, index, hydrogens=change, charge=change)
    Chem.SanitizeMol(mol, catchErrors=True)
    return Chem.MolToSmiles(mol)


def can_have_charge(smiles: str, charge: int) -> bool:
    """Whether a parent form has the acids or the nitrogens to take on this charge near neutral pH."""
    mol = capped(smiles)
    gained = charge - Chem.GetFormalCharge(mol)
    return abs(gained) <= len(mol.GetSubstructMatches(_NITROGEN if gained > 0 else _COMMON_ACID))
