"""Counted substructures of a parent form: the input of the gp model.

A feature's id is its block in the top byte and a hash of the substructure below. Every feature is the same
for mirror images. A change to any of them needs a new feature set in models/registry.py, since stored runs rely on the ids.
"""

import zlib
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from gibbsdb.chem.identity import capped

BLOCK_SHIFT = 56


class Block(IntEnum):
    ELEMENT = 0
    BOND = 1
    ATOM = 2
    ATOM_BOND = 3
    RADIUS_1 = 4
    RADIUS_2 = 5
    PAIR_2 = 6
    PAIR_3 = 7
    PAIR_4 = 8
    RING = 9
    STEREO = 10
    COMPOUND = 11
    INORGANIC = 12
    STRUCTURELESS = 13


class Features(NamedTuple):
    ids: np.ndarray  # int64, ascending
    counts: np.ndarray


def feature_id(block: int, name: str) -> int:
    return block << BLOCK_SHIFT | zlib.crc32(name.encode()) << 24 | zlib.adler32(name.encode()) & 0xFFFFFF


def structureless_features(energy_key: str) -> Features:
    return Features(np.array([feature_id(Block.STRUCTURELESS, energy_key)]), np.ones(1))


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: sums of mixed values identify multisets."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def substructure_features(compound: tuple[str, str]) -> Features:
    """Features of a (parent SMILES, energy key)."""
    smiles, energy_key = compound
    mol = capped(smiles)
    atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
    number = np.array([a.GetAtomicNum() for a in atoms], np.uint64)
    hyd = sum(a.GetTotalNumHs() for a in atoms)
    types = _mix(np.array(rdMolDescriptors.GetConnectivityInvariants(mol, False), np.uint64))
    orders = (Chem.GetAdjacencyMatrix(mol, useBO=True) * 2).astype(np.uint64)
    distance = np.triu(Chem.GetDistanceMatrix(mol))
    hashed = {Block.ELEMENT: _mix(np.concatenate([number, np.ones(hyd, np.uint64)])), Block.ATOM: types}
    i, j = np.nonzero(distance == 1)
    hashed[Block.BOND] = _mix(_mix(number[i]) + _mix(number[j]) + orders[i, j])
    hashed[Block.ATOM_BOND] = _mix(types[i] + types[j] + orders[i, j])
    env = types
    for block in (Block.RADIUS_1, Block.RADIUS_2):
        env = hashed[block] = _mix(env + (_mix(env[None] + orders) * (orders > 0)).sum(axis=1))
    for block, d in ((Block.PAIR_2, 2), (Block.PAIR_3, 3), (Block.PAIR_4, 4)):
        i, j = np.nonzero(distance == d)
        hashed[block] = _mix(types[i] + types[j])
    ids = [
        (values >> np.uint64(64 - BLOCK_SHIFT)).astype(np.int64) | block << BLOCK_SHIFT
        for block, values in hashed.items()
    ]
    named = [feature_id(Block.COMPOUND, energy_key)]
    named += [
        feature_id(Block.RING, f"{len(r)}{all(atoms[a].GetIsAromatic() for a in r)}")
        for r in mol.GetRingInfo().AtomRings()
    ]
    if (number == 6).sum() < 2:
        named.append(feature_id(Block.INORGANIC, energy_key))
    unique, counts = np.unique(np.concatenate([*ids, named]), return_counts=True)
    return Features(unique, counts.astype(float))
