"""One parent form and one key for a reactant, however it was drawn."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from gibbsdb.chem import sugars
from gibbsdb.chem.chelates import bind_metals, without_counter_ions
from gibbsdb.chem.reactions import R_GROUP, Reactant
from gibbsdb.chem.structure import KEY_LENGTH, PROTON, Structure
from gibbsdb.chem.tautomers import neutralise, restore_amides
from gibbsdb.errors import Refusal, quoted

RECIPE = "strip counter-ions, uncharge, rebuild from InChI, restore amides, close sugar rings, bind metals; version 3"
MAX_TEXT_LENGTH = 5000
MAX_HEAVY_ATOMS = 400
MAX_CAGE_ATOMS = 30  # atoms with three ring bonds; on a fullerene one substructure match can take hours

_CAGE_ATOM = Chem.MolFromSmarts("[x3,x4]")
_PROTON_LAYER = re.compile(r"/p[+-]\d+")
_MIRROR_LAYER = re.compile(r"/m[01.]+")
# Acids that share one anion but not one InChI.
_SAME_REACTANT = {"N=C=S": "SC#N", "N=C=O": "OC#N", "[C-]#[NH+]": "C#N", "O=[PH](O)O": "OP(O)O"}


def parse_structure(text: str) -> Structure:
    """Standardise an InChI or a SMILES. Raises a Refusal that names what is wrong with it."""
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal("unsupported", f"a structure of {len(text)} characters is over the limit of {MAX_TEXT_LENGTH}")
    with rdBase.BlockLogs():
        if text in ("InChI=1S/p+1", PROTON.smiles):
            return PROTON
        is_inchi = text.startswith("InChI=")
        # RDKit would read what follows a space as the molecule's name.
        readable = text.isascii() and len(text.split()) == 1
        mol = (_from_inchi if is_inchi else Chem.MolFromSmiles)(text) if readable else None
        if mol is None or not mol.GetNumAtoms():
            raise Refusal("invalid", f"{quoted(text)} is not a valid {'InChI' if is_inchi else 'SMILES'}")
        _check_size(mol)
        if is_inchi:  # drops the E/Z marks that an InChI has on a porphyrin's aromatic bonds, and no SMILES has
            mol = Chem.MolFromSmiles(Chem.MolToSmiles(mol)) or mol
        try:
            return _standardise(mol)
        except (ValueError, RuntimeError) as error:
            raise Refusal("unsupported", f"{quoted(text)} cannot be standardised: {error}") from error


def try_structure(text: str) -> Structure | Refusal:
    try:
        return parse_structure(text)
    except Refusal as refusal:
        return refusal


def drawn_key(text: str) -> str | None:
    """The key of a valid structure just as it is drawn, which is what other databases list it under."""
    with rdBase.BlockLogs():
        inchi = text if text.startswith("InChI=") else "*" not in text and Chem.MolToInchi(Chem.MolFromSmiles(text))
        return (Chem.InchiToInchiKey(inchi) or "")[:KEY_LENGTH] or None if inchi else None


def _check_size(mol: Chem.Mol) -> None:
    if (atoms := mol.GetNumHeavyAtoms()) > MAX_HEAVY_ATOMS:
        raise Refusal("unsupported", f"a molecule of {atoms} heavy atoms is over the limit of {MAX_HEAVY_ATOMS}")
    if (atoms := len(mol.GetSubstructMatches(_CAGE_ATOM))) > MAX_CAGE_ATOMS:
        raise Refusal("unsupported", f"a cage of {atoms} ring-fusion atoms is over the limit of {MAX_CAGE_ATOMS}")


def _standardise(mol: Chem.Mol) -> Structure:
    drawn = Chem.MolToSmiles(mol, canonical=False)
    if ":" in drawn:  # atom maps of a reaction SMILES
        for atom in mol.GetAtoms():
            atom.SetAtomMapNum(0)
    mol = neutralise(without_counter_ions(mol) if "." in drawn else mol)
    if "*" in drawn:
        return _generic(bind_metals(mol) if "." in drawn else mol)
    if mol.GetNumAtoms() <= 4 and (same := _SAME_REACTANT.get(Chem.MolToSmiles(mol))):
        mol = Chem.MolFromSmiles(same)
    mol, inchi = _rebuild(mol)
    if opened := sugars.open_chain(mol):
        mol, inchi = _rebuild(opened)
    if closed := sugars.ring_form(mol):
        mol, inchi = _rebuild(closed)
    if "." in inchi:
        mol = bind_metals(mol)
    inchikey = Chem.InchiToInchiKey(inchi)
    energy_key = Chem.InchiToInchiKey(_MIRROR_LAYER.sub("/m0", inchi))[:KEY_LENGTH]
    return Structure(inchikey[:KEY_LENGTH], energy_key, Chem.MolToSmiles(mol), inchikey, *_composition(mol))


_read_inchi = lru_cache(maxsize=1)(Chem.MolFromInchi)  # a given InChI is mostly the one that is rebuilt from


def _from_inchi(inchi: str) -> Chem.Mol | None:
    mol = _read_inchi(inchi)
    return None if mol is None else Chem.Mol(mol)


def _rebuild(mol: Chem.Mol) -> tuple[Chem.Mol, str]:
    """The molecule as its InChI gives it back, which is the same for every spelling."""
    inchi = Chem.MolToInchi(mol)
    if not inchi:
        raise ValueError("it has no InChI")
    rebuilt = _from_inchi(inchi)
    if rebuilt is not None:
        rebuilt = restore_amides(neutralise(rebuilt), inchi)
        is_unchanged = Chem.MolToSmiles(rebuilt) == Chem.MolToSmiles(mol)  # which is quicker to see than its InChI
        if is_unchanged or _PROTON_LAYER.sub("", Chem.MolToInchi(rebuilt)) == _PROTON_LAYER.sub("", inchi):
            return rebuilt, inchi
    # Some metal complexes and radicals do not survive the round trip.
    if Chem.MolFromSmiles(Chem.MolToSmiles(mol)) is None:
        raise ValueError("its neutral form has an impossible valence")
    return mol, inchi


def _generic(mol: Chem.Mol) -> Structure:
    for atom in mol.GetAtoms():
        if not atom.GetAtomicNum():
            atom.SetIsotope(0)
    elements, protons, charge = _composition(mol)
    if set(elements) == {R_GROUP}:
        raise Refusal("no_structure", "a bare R group has no structure")
    smiles = Chem.MolToSmiles(mol)
    for atom in mol.GetAtoms():
        atom.InvertChirality()
    mirror_smiles = Chem.MolToSmiles(Chem.MolFromSmiles(Chem.MolToSmiles(mol)))
    return Structure(f"smiles:{smiles}", f"smiles:{min(smiles, mirror_smiles)}", smiles, "", elements, protons, charge)


def _composition(mol: Chem.Mol) -> tuple[dict[str, int], int, int]:
    counts: Counter[str] = Counter()
    for count_text in re.finditer(r"([A-Z][a-z]?|\*)(\d*)", rdMolDescriptors.CalcMolFormula(mol)):
        counts[count_text[1].replace("*", R_GROUP)] += int(count_text[2] or 1)
    protons = counts.pop("H", 0)
    return dict(counts), protons, Chem.GetFormalCharge(mol)


@lru_cache(maxsize=10_000)
def are_compatible(one: str | None, other: str | None) -> bool:
    """Whether one of two parent forms only states more of the stereochemistry than the other."""
    if not one or not other:
        return False
    first, second = parent_mol(one), parent_mol(other)
    return first.GetNumAtoms() == second.GetNumAtoms() and (
        first.HasSubstructMatch(second, useChirality=True) or second.HasSubstructMatch(first, useChirality=True)
    )


def is_same_compound(one: Structure | Reactant, other: Structure | Reactant) -> bool:
    """But for what one leaves open about its stereochemistry, or for being the other's mirror image."""
    return one.energy_key == other.energy_key or are_compatible(one.smiles, other.smiles)


def with_metals_bound(reactant: Reactant) -> Reactant:
    """A stored compound with its metals bound; the same object if that changes nothing."""
    mol = parent_mol(reactant.smiles or "")
    if mol is None or (bound := bind_metals(mol)) is mol:
        return reactant
    _, protons, charge = _composition(bound)
    return replace(reactant, smiles=Chem.MolToSmiles(bound), protons=protons, charge=charge)


def parent_mol(smiles: str) -> Chem.Mol:
    with rdBase.BlockLogs():  # a lone hydrogen draws a warning
        return Chem.MolFromSmiles(smiles)


@lru_cache(maxsize=1)
def capped_to_read(smiles: str) -> Chem.Mol:
    """For steps that follow one another, and that do not change the molecule."""
    return capped(smiles)


def capped(smiles: str) -> Chem.Mol:
    """A parent form as a molecule, with a carbon in the place of each R group."""
    mol = parent_mol(smiles)
    if "*" in smiles:
        for atom in mol.GetAtoms():
            if not atom.GetAtomicNum():
                atom.SetAtomicNum(6)
                atom.SetNoImplicit(False)
        Chem.SanitizeMol(mol, catchErrors=True)
    return mol
