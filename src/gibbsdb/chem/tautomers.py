"""Where a molecule's movable protons go: its neutral form, and the tautomer that a chemist would draw."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

_UNCHARGER = rdMolStandardize.Uncharger(force=True, protonationOnly=True)
_LEFTOVER_ANION = Chem.MolFromSmarts("[#7,#8,#16,#34;-,-2]")
_PROTONATED_OXIDE = Chem.MolFromSmarts("[OH1][#7+]")
_CONJUGATED_CATION = Chem.MolFromSmarts("[#7+,#8+;H0]")
_MOBILE_GROUP = re.compile(r"\(H\d*-?\d*,([\d,]+)\)")
_HYDROXYL_OR_THIOL = Chem.MolFromSmarts("[O,S;H1;$(*-[#6]=,:*)]")
_ENOL = Chem.MolFromSmarts("[O;H1;$(O[#6]=[#6])]")
_EXOCYCLIC_IMINE = Chem.MolFromSmarts("[NX2;!R;+0]=[#6]")
_RING_NH = Chem.MolFromSmarts("[#7;H1;R;+0]")
_LACTAM = Chem.MolFromSmarts("[#7;H1][#6]=[O,S]")
_AROMATIC_BOND = Chem.MolFromSmarts("*:*")
_LONGEST_SHIFT = 8  # bonds; a 1,9-shift crosses a pterin
_SINGLE, _DOUBLE = Chem.BondType.SINGLE, Chem.BondType.DOUBLE


def neutralise(mol: Chem.Mol) -> Chem.Mol:
    """Protonate every acid and deprotonate every base, so that only permanent charges remain."""
    mol = _UNCHARGER.uncharge(mol)
    if not Chem.GetFormalCharge(mol):
        return mol
    # What RDKit leaves: sulfide, azide, protonated N-oxides, and cations drawn on the atom without the proton.
    mol = _kekule(mol)
    while Chem.GetFormalCharge(mol) < 0 and (match := mol.GetSubstructMatch(_LEFTOVER_ANION)):
        change_atom(mol, match[0], hydrogens=1, charge=1)
    while Chem.GetFormalCharge(mol) > 0 and (match := mol.GetSubstructMatch(_PROTONATED_OXIDE)):
        change_atom(mol, match[0], hydrogens=-1, charge=-1)
    for (cation,) in mol.GetSubstructMatches(_CONJUGATED_CATION):
        for path in _alternating_paths(mol, cation, _DOUBLE):
            end = mol.GetAtomWithIdx(path[-1])
            if end.GetAtomicNum() == 7 and end.GetTotalNumHs() and Chem.GetFormalCharge(mol) > 0:
                _flip_bonds(mol, path)
                change_atom(mol, cation, charge=-1)
                change_atom(mol, path[-1], hydrogens=-1)
                break
    return _sanitised(mol)


def restore_amides(mol: Chem.Mol, inchi: str) -> Chem.Mol:
    """Undo the imidic acids, imines and odd ring tautomers of a molecule rebuilt from `inchi`."""
    groups = _mobile_groups(inchi, mol)
    if not groups or not any(map(mol.HasSubstructMatch, (_HYDROXYL_OR_THIOL, _EXOCYCLIC_IMINE, _RING_NH))):
        return mol
    donors = sorted(mol.GetSubstructMatches(_HYDROXYL_OR_THIOL))
    mol = _kekule(mol)
    for (donor,) in donors:
        if path := next(_paths_to_nitrogen(mol, groups, donor, _SINGLE), None):
            _shift_hydrogen(mol, path)
    for imine, _ in sorted(mol.GetSubstructMatches(_EXOCYCLIC_IMINE)):
        for path in _paths_to_nitrogen(mol, groups, imine, _DOUBLE):
            end = mol.GetAtomWithIdx(path[-1])
            if end.IsInRing() and end.GetTotalNumHs():
                _shift_hydrogen(mol, path[::-1])
                break
    while better := _better_ring_tautomer(mol, groups):
        mol = better
    return _sanitised(mol)


def enols_conjugated_with(mol: Chem.Mol, nitrogens: set[int]) -> list[int]:
    """The enol oxygens whose hydrogen could as well be drawn on one of these nitrogens."""
    mol = _kekule(mol)
    enols = [oxygen for (oxygen,) in mol.GetSubstructMatches(_ENOL)]
    return [oxygen for oxygen in enols if any(_paths_to_nitrogen(mol, [{oxygen, *nitrogens}], oxygen, _SINGLE))]


def _better_ring_tautomer(mol: Chem.Mol, groups: list[set[int]]) -> Chem.Mol | None:
    for (donor,) in sorted(mol.GetSubstructMatches(_RING_NH)):
        for path in _paths_to_nitrogen(mol, groups, donor, _SINGLE):
            if mol.GetAtomWithIdx(path[-1]).IsInRing():
                shifted = Chem.RWMol(mol)
                _shift_hydrogen(shifted, path)
                if _stability(shifted) > _stability(mol):
                    return shifted
    return None


def _stability(mol: Chem.Mol) -> tuple[int, int]:
    aromatic = _sanitised(mol)
    return len(aromatic.GetSubstructMatches(_AROMATIC_BOND)), len(aromatic.GetSubstructMatches(_LACTAM))


def _mobile_groups(inchi: str, mol: Chem.Mol) -> list[set[int]]:
    """Sets of atoms that share hydrogens. RDKit keeps InChI's atom order, component after component."""
    layer = next((part[1:] for part in inchi.split("/")[2:] if part.startswith("h")), "")
    components: list[str] = []
    for component in layer.split(";"):
        repeats, _, text = component.rpartition("*")
        components += [text] * int(repeats or 1)
    return [
        {min(atoms) + int(number) - 1 for number in group.split(",")}
        for text, atoms in zip(components, Chem.GetMolFrags(mol), strict=False)
        for group in _MOBILE_GROUP.findall(text)
    ]


def _paths_to_nitrogen(mol: Chem.Mol, groups: list[set[int]], start: int, first: Chem.BondType) -> Iterator[list[int]]:
    partners = next((group for group in groups if start in group), ())
    for path in _alternating_paths(mol, start, first) if partners else ():
        end = mol.GetAtomWithIdx(path[-1])
        if path[-1] in partners and end.GetAtomicNum() == 7 and not end.GetFormalCharge():
            yield path


def _alternating_paths(mol: Chem.Mol, start: int, first: Chem.BondType) -> Iterator[list[int]]:
    """Paths of an even number of alternating bonds, shortest first: those a hydrogen can shift along."""
    paths = [[start]]
    for step in range(_LONGEST_SHIFT):
        wanted = _SINGLE if (first == _SINGLE) == (step % 2 == 0) else _DOUBLE
        paths = [
            [*path, bond.GetOtherAtomIdx(path[-1])]
            for path in paths
            for bond in mol.GetAtomWithIdx(path[-1]).GetBonds()
            if bond.GetBondType() == wanted and bond.GetOtherAtomIdx(path[-1]) not in path
        ]
        if step % 2:
            yield from paths


def _shift_hydrogen(mol: Chem.Mol, path: list[int]) -> None:
    _flip_bonds(mol, path)
    change_atom(mol, path[0], hydrogens=-1)
    change_atom(mol, path[-1], hydrogens=1)


def _flip_bonds(mol: Chem.Mol, path: list[int]) -> None:
    for begin, end in pairwise(path):
        bond = mol.GetBondBetweenAtoms(begin, end)
        bond.SetBondType(_DOUBLE if bond.GetBondType() == _SINGLE else _SINGLE)
        bond.SetStereo(Chem.BondStereo.STEREONONE)


def change_atom(mol: Chem.Mol, index: int, *, hydrogens: int = 0, charge: int = 0) -> None:
    atom = mol.GetAtomWithIdx(index)
    atom.SetNumExplicitHs(atom.GetTotalNumHs() + hydrogens)
    atom.SetFormalCharge(atom.GetFormalCharge() + charge)
    atom.SetNoImplicit(True)
    atom.UpdatePropertyCache(strict=False)


def _kekule(mol: Chem.Mol) -> Chem.Mol:
    copy = Chem.RWMol(mol)
    Chem.Kekulize(copy, clearAromaticFlags=True)
    return copy


def _sanitised(mol: Chem.Mol) -> Chem.Mol:
    copy = Chem.Mol(mol)
    Chem.SanitizeMol(copy)
    return copy
