"""The carbonyl redox network of Jinich et al. 2019: aldehydes and ketones, their alcohols and their primary amines."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from gibbsdb.chem.identity import parent_mol
from gibbsdb.errors import GibbsdbError

ALCOHOL, AMINE = "alcohol", "amine"
MAX_CARBONS = 21
FINGERPRINT_BITS = 2048

_CARBONYL = Chem.MolFromSmarts("O=[CX3;$([CH1][#6]),$(C([#6])[#6])]")
_REDUCED = Chem.MolFromSmarts("[OX2H1,NX3H2][CX4;$([CH2][#6]),$([CH1]([#6])[#6])]")
_LEFT_OUT = Chem.MolFromSmarts("[#0,#16,F,Cl,Br,I,Zn,$(*#*)]")
_CARBON = Chem.MolFromSmarts("[#6]")
# Element and bond order of the site's heteroatom.
_OXO, _HYDROXY, _AMINO = (8, Chem.BondType.DOUBLE), (8, Chem.BondType.SINGLE), (7, Chem.BondType.SINGLE)
_CATEGORIES = {_HYDROXY: ALCOHOL, _AMINO: AMINE}

State = tuple[int, Chem.BondType]


class Pair(NamedTuple):
    oxidized: str
    reduced: str
    category: str
    seed: int  # position among the seeds
    rule: str  # reduction or oxidation: how it was reached from the seed


def flat(smiles: str) -> Chem.Mol:
    """The parent form without its stereochemistry."""
    mol = parent_mol(smiles)
    Chem.RemoveStereochemistry(mol)
    return mol


def seed_form(smiles: str, max_carbons: int = MAX_CARBONS, *, like_paper: bool = True) -> str | None:
    """Without stereochemistry; None if it is no seed. The paper leaves out sulfur, halogens, zinc and triple bonds."""
    mol = None if "." in smiles or "*" in smiles else parent_mol(smiles)
    if mol is None or not 0 < len(mol.GetSubstructMatches(_CARBON, maxMatches=max_carbons + 1)) <= max_carbons:
        return None
    Chem.RemoveStereochemistry(mol)
    return None if like_paper and mol.HasSubstructMatch(_LEFT_OUT) else Chem.MolToSmiles(mol)


def _variants(
    mol: Chem.Mol, sites: list[tuple[int, int]], choices: list[tuple[State, ...]]
) -> dict[tuple[State, ...], str]:
    """The SMILES of every combination of states.

    The sites are independent, so one molecule is edited in place and written once for each combination, where
    applying reaction templates would build and sanitise it once for each reaction that leads to it.
    """
    mol = Chem.RWMol(mol)
    parts = [
        (mol.GetAtomWithIdx(end), mol.GetAtomWithIdx(carbon), mol.GetBondBetweenAtoms(end, carbon))
        for end, carbon in sites
    ]
    for end, carbon, _ in parts:
        for atom in (end, carbon):
            atom.SetNumExplicitHs(0)
            atom.SetNoImplicit(False)
    current: list[State | None] = [None] * len(sites)
    written = {}
    for states in itertools.product(*choices):
        for at, state in enumerate(states):
            if current[at] != state:
                end, carbon, bond = parts[at]
                end.SetAtomicNum(state[0])
                bond.SetBondType(state[1])
                end.UpdatePropertyCache()
                carbon.UpdatePropertyCache()
                current[at] = state
        written[states] = Chem.MolToSmiles(mol, isomericSmiles=False)
    return written


def _choices(mol: Chem.Mol, rule: str) -> tuple[list[tuple[int, int]], list[tuple[State, ...]]]:
    if rule == "reduction":
        sites = list(mol.GetSubstructMatches(_CARBONYL))
        return sites, [(_OXO, _HYDROXY, _AMINO)] * len(sites)
    sites = list(mol.GetSubstructMatches(_REDUCED))
    return sites, [(_OXO, _HYDROXY if mol.GetAtomWithIdx(end).GetAtomicNum() == 8 else _AMINO) for end, _ in sites]


def _pairs(written: dict[tuple[State, ...], str], choices: list[tuple[State, ...]]) -> Iterator[tuple[str, str, str]]:
    for states, oxidized in written.items():
        for at, state in enumerate(states):
            if state == _OXO:
                for other in choices[at][1:]:
                    yield oxidized, written[(*states[:at], other, *states[at + 1 :])], _CATEGORIES[other]


def expand(seeds: Iterable[str], max_reactions: int) -> list[Pair]:
    """Reduce each seed to exhaustion and, separately, oxidise it to exhaustion."""
    pairs: dict[tuple[str, str], Pair] = {}
    reached: dict[str, set[str]] = {"reduction": set(), "oxidation": set()}
    for index, seed in enumerate(seeds):
        mol = parent_mol(seed)
        for rule, seen in reached.items():
            if seed in seen:  # and so was everything that it leads to
                continue
            sites, choices = _choices(mol, rule)
            if sites and len(pairs) + len(choices[0]) ** len(sites) > 4 * max_reactions:
                raise _too_large(max_reactions)
            written = _variants(mol, sites, choices) if sites else {}
            seen.update(written.values())
            for oxidized, reduced, category in _pairs(written, choices):
                if (oxidized, reduced) not in pairs:
                    pairs[oxidized, reduced] = Pair(oxidized, reduced, category, index, rule)
            if len(pairs) > max_reactions:
                raise _too_large(max_reactions)
    return list(pairs.values())


def _too_large(max_reactions: int) -> GibbsdbError:
    return GibbsdbError(
        f"the network has more than {max_reactions} reactions; lower --max-carbons or raise --max-reactions"
    )


def single_reductions(smiles: str) -> dict[str, str]:
    """The category of each product of one reduction, by its SMILES without stereochemistry."""
    mol = flat(smiles)
    return {
        product: _CATEGORIES[state]
        for site in mol.GetSubstructMatches(_CARBONYL)
        for (state,), product in _variants(mol, [site], [(_HYDROXY, _AMINO)]).items()
    }


@cache
def fingerprint_generator(kind: str, radius: int) -> Any:
    if kind == "morgan":
        return rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=FINGERPRINT_BITS)
    return rdFingerprintGenerator.GetAtomPairGenerator(fpSize=FINGERPRINT_BITS)


def count_fingerprint(kind: str, radius: int, smiles: str) -> np.ndarray:
    """[2, set bits]: the bits and their counts."""
    counts = fingerprint_generator(kind, radius).GetCountFingerprint(parent_mol(smiles)).GetNonzeroElements()
    return np.array([list(counts), list(counts.values())], np.int32)
