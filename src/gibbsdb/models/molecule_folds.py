"""Folds of molecules for the pka model, in which similar molecules are held out together."""

import zlib
from collections.abc import Sequence

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from rdkit.SimDivFilters import rdSimDivPickers

from gibbsdb.chem.identity import capped, parent_mol

_SIMILARITY = 0.5  # Tanimoto, as for the families of reactions
_METHYLENE = Chem.MolFromSmarts("[CX4H2;D2]")


def without_methylenes(mol: Chem.Mol) -> Chem.Mol:
    """What the members of an acyclic homologous series have in common."""
    short = Chem.RWMol(mol)
    Chem.RemoveStereochemistry(short)
    while match := short.GetSubstructMatch(_METHYLENE):
        one, other = (neighbour.GetIdx() for neighbour in short.GetAtomWithIdx(match[0]).GetNeighbors())
        short.AddBond(one, other, Chem.BondType.SINGLE)
        short.RemoveAtom(match[0])
        Chem.SanitizeMol(short)
    return short.GetMol()


def _cluster_leaders(chains: list[str]) -> dict[str, str]:
    """For each SMILES, the most similar of a set of leaders that are all dissimilar to one another."""
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    fingerprints = [morgan.GetFingerprint(parent_mol(smiles)) for smiles in chains]
    leaders = list(rdSimDivPickers.LeaderPicker().LazyBitVectorPick(fingerprints, len(chains), 1 - _SIMILARITY))
    of_leaders = [fingerprints[at] for at in leaders]
    nearest = (np.argmax(DataStructs.BulkTanimotoSimilarity(own, of_leaders)) for own in fingerprints)
    return {smiles: chains[leaders[at]] for smiles, at in zip(chains, nearest, strict=True)}


def similarity_folds(smiles: Sequence[str], folds: int) -> np.ndarray:
    """[molecules]: the fold of each. Those with rings go by their Murcko scaffold.

    The others lose their CH₂ groups, so that homologues are one, and are then clustered by similarity.
    """
    molecules = [capped(text) for text in smiles]
    scaffolds = [MurckoScaffoldSmiles(mol=mol) for mol in molecules]
    chains = {at: Chem.MolToSmiles(without_methylenes(mol)) for at, mol in enumerate(molecules) if not scaffolds[at]}
    leaders = _cluster_leaders(sorted(set(chains.values()), key=lambda text: (len(text), text))) if chains else {}
    groups = [scaffold or leaders[chains[at]] for at, scaffold in enumerate(scaffolds)]
    return np.array([zlib.crc32(group.encode()) % folds for group in groups], int)
