"""The ring and open-chain forms of a sugar, which are one reactant unless the anomer is stated."""

from rdkit import Chem

_CARBONYL = "O=[C;$([CH1][#6]),$(C([#6])[#6]);!R]"
_LINK = "[CX4;!R]"
_CLOSURES = [Chem.MolFromSmarts(f"{_CARBONYL}{_LINK * length}[OH1]") for length in (4, 3)]  # pyranose first
_HEMIACETAL = Chem.MolFromSmarts("[OH1][CX4;R1;$([CH1][#6]),$(C([#6])[#6])]@[OX2;r5,r6]")


def _closure(mol: Chem.Mol) -> tuple[int, ...] | None:
    """Atoms from the carbonyl oxygen to the hydroxyl that closes the ring, if the chain is a sugar's."""
    for pattern in _CLOSURES:
        matches = mol.GetSubstructMatches(pattern)
        # An aldehyde closes before a ketone; atom order settles the rest.
        for match in sorted(matches, key=lambda atoms: (mol.GetAtomWithIdx(atoms[1]).GetDegree(), atoms)):
            chain = [mol.GetAtomWithIdx(index) for index in match[2:-1]]
            deoxy = sum(all(other.GetAtomicNum() not in (7, 8) for other in c.GetNeighbors()) for c in chain)
            # A chain without stereochemistry is no particular sugar, and stays as drawn.
            if deoxy <= 1 and any(c.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED for c in chain):
                return match
    return None


def _rebond(mol: Chem.Mol, oxo: int, carbon: int, ring_oxygen: int, *, close: bool) -> Chem.Mol:
    edited = Chem.RWMol(mol)
    edited.GetBondBetweenAtoms(oxo, carbon).SetBondType(Chem.BondType.SINGLE if close else Chem.BondType.DOUBLE)
    if close:
        edited.AddBond(carbon, ring_oxygen, Chem.BondType.SINGLE)
    else:
        edited.RemoveBond(carbon, ring_oxygen)
    for index in (oxo, ring_oxygen):
        edited.GetAtomWithIdx(index).SetNumExplicitHs(0)
        edited.GetAtomWithIdx(index).SetNoImplicit(False)
    Chem.SanitizeMol(edited)
    return edited.GetMol()


def open_chain(mol: Chem.Mol) -> Chem.Mol | None:
    """The open form of a reducing sugar whose anomer is not stated; None for any other molecule."""
    for hydroxyl, carbon, ring_oxygen in mol.GetSubstructMatches(_HEMIACETAL):
        if mol.GetAtomWithIdx(carbon).GetChiralTag() == Chem.ChiralType.CHI_UNSPECIFIED:
            opened = _rebond(mol, hydroxyl, carbon, ring_oxygen, close=False)
            if _closure(opened):
                return opened
    return None


def ring_form(mol: Chem.Mol) -> Chem.Mol | None:
    """The pyranose, or else the furanose, of an open-chain sugar; None for any other molecule."""
    match = _closure(mol)
    return _rebond(mol, match[0], match[1], match[-1], close=True) if match else None
