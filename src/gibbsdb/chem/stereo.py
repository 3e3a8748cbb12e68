"""Relative stereochemistry: what tells diastereomers apart, and is the same for mirror images."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rdkit import Chem

_HAND = {Chem.ChiralType.CHI_TETRAHEDRAL_CW: 1, Chem.ChiralType.CHI_TETRAHEDRAL_CCW: -1}
_GEOMETRY = {Chem.BondStereo.STEREOZ: 1, Chem.BondStereo.STEREOE: -1}
_DOUBLE_BOND = Chem.MolFromSmarts("C=[C,N]")
_CENTRE_BOND = Chem.MolFromSmarts("[CX4;D3,D4]-!@[CX4;D3,D4]")


def _side(atom: Chem.Atom, fixed: Sequence[int], environments: Sequence[int]) -> tuple[int, int]:
    """±1 for the side that the atom's chief other substituent is on, seen from the fixed ones, and its element."""
    neighbours = [bond.GetOtherAtom(atom) for bond in atom.GetBonds()]  # the order that the chiral tag refers to
    ranks = {
        other.GetIdx(): (other.GetAtomicNum(), other.GetDegree(), environments[other.GetIdx()])
        for other in neighbours
        if other.GetIdx() not in fixed
    }
    if not ranks or len(set(ranks.values())) < len(ranks):
        return 0, 0
    order = [*fixed, *sorted(ranks, key=ranks.__getitem__, reverse=True)]
    places = [order.index(other.GetIdx()) for other in neighbours]
    swaps = sum(first > second for first, second in combinations(places, 2))
    return _HAND[atom.GetChiralTag()] * (-1) ** swaps, max(ranks.values())[0]


def double_bond_geometries(
    mol: Chem.Mol, atoms: Sequence[Chem.Atom], environments: Sequence[int]
) -> Iterator[tuple[str, int]]:
    """Named kinds of double bond, each +1 (Z) or −1 (E). One that is not stated lies between, at zero."""
    for begin, end in mol.GetSubstructMatches(_DOUBLE_BOND):
        if geometry := _GEOMETRY.get(mol.GetBondBetweenAtoms(begin, end).GetStereo()):
            yield f"double {sorted((atoms[begin].GetDegree(), atoms[end].GetDegree()))}", geometry
            yield f"double {environments[begin] + environments[end]}", geometry


def relative_configurations(
    mol: Chem.Mol, atoms: Sequence[Chem.Atom], environments: Sequence[int]
) -> Iterator[tuple[str, int]]:
    """Named relations of two stereocentres, each +1 (the same side) or −1."""
    centres = {index for index, atom in enumerate(atoms) if atom.GetChiralTag() in _HAND}
    if len(centres) < 2:
        return
    for ring in mol.GetRingInfo().AtomRings():
        if len(ring) > 7:
            continue
        sides = {
            at: _side(atoms[index], (ring[at - 1], ring[(at + 1) % len(ring)]), environments)
            for at, index in enumerate(ring)
            if index in centres
        }
        for (at, (side, element)), (other_at, (other_side, other_element)) in combinations(sides.items(), 2):
            place = f"ring {len(ring)} {min(other_at - at, len(ring) - other_at + at)}"
            yield f"{place} {sorted((element, other_element))}", side * other_side
            yield f"{place} {environments[ring[at]] + environments[ring[other_at]]}", side * other_side
    for begin, end in mol.GetSubstructMatches(_CENTRE_BOND):
        if begin in centres and end in centres:
            (side, element), (other_side, other_element) = (
                _side(atoms[one], (other,), environments) for one, other in ((begin, end), (end, begin))
            )
            yield f"chain {sorted((element, other_element))}", side * other_side
