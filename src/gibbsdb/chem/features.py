"""Counted substructures of a parent form: the input of the gp model.

A feature's id is its block in the top byte and a hash of the substructure below. Every feature is the same
for mirror images. Stored runs rely on the ids, so a change to any needs a new feature set in models/registry.py.
"""

import zlib
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.chelates import metals_of
from gibbsdb.chem.identity import capped
from gibbsdb.chem.stereo import relative_configurations

BLOCK_SHIFT = 56


class Block(IntEnum):
    """The features of a block share one prior variance."""

    ELEMENT = 0
    MOLECULE = 1  # one for each compound: the entropy of being a separate particle
    POLARITY = 2  # Pauling's Σ(Δχ)² over bonds, which carries over to bonds never measured
    GEMINAL = 3  # electronegative atoms two bonds from another atom: the anomeric effect
    BOND = 4  # by element
    CLASS_BOND = 5  # with all electronegative elements as one
    CLASS_GROUP = 6
    ATOM = 7  # element, coordination, aromaticity and charge
    ATOM_BOND = 8
    GROUP = 9  # an atom, its hydrogens and its neighbours' elements, as in Benson's groups
    GROUP_BOND = 10
    GROUP_PAIR_3 = 11
    RADIUS_1 = 12
    RADIUS_2 = 13
    ELEMENT_PAIR_2 = 14
    ELEMENT_PAIR_3 = 15
    ATOM_PAIR_2 = 16
    ATOM_PAIR_3 = 17
    ATOM_PAIR_4 = 18
    RING_SIZE = 19
    RING = 20
    CIS_TRANS = 21
    DIASTEREOMER = 22
    COMPOUND = 23
    INORGANIC = 24  # a compound of fewer than two carbons
    STRUCTURELESS = 25


NOOR_GROUP_BLOCK = 31

_ELECTRONEGATIVITY = np.full(128, 1.8)
_ELECTRONEGATIVITY[[1, 5, 6, 7, 8, 9, 15, 16, 17, 33, 34, 35, 53]] = (
    *(2.2, 2.04, 2.55, 3.04, 3.44, 3.98),
    *(2.19, 2.58, 3.16, 2.18, 2.55, 2.96, 2.66),
)
_CLASS = np.arange(128, dtype=np.uint64)
_CLASS[[8, 9, 16, 17, 34, 35, 53]] = 7
_U = np.uint64


class Features(NamedTuple):
    ids: np.ndarray  # int64, ascending
    counts: np.ndarray


def feature_id(block: int, name: str) -> int:
    return block << BLOCK_SHIFT | zlib.crc32(name.encode()) << 24 | zlib.adler32(name.encode()) & 0xFFFFFF


def structureless_features(energy_key: str) -> Features:
    return Features(np.array([feature_id(Block.STRUCTURELESS, energy_key)]), np.ones(1))


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: sums of mixed values identify multisets."""
    values = (values ^ (values >> _U(30))) * _U(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> _U(27))) * _U(0x94D049BB133111EB)
    return values ^ (values >> _U(31))


def substructure_features(compound: tuple[str, str]) -> Features:
    """Features of a (parent SMILES, energy key)."""
    smiles, energy_key = compound
    mol = capped(smiles)
    atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
    number, hydrogens, aromatic, charge = np.array(
        [(a.GetAtomicNum(), a.GetTotalNumHs(), a.GetIsAromatic(), a.GetFormalCharge() + 16) for a in atoms], _U
    ).T
    orders = (Chem.GetAdjacencyMatrix(mol, useBO=True) * 2).astype(_U)
    distances = np.triu(Chem.GetDistanceMatrix(mol))
    pairs = {distance: np.nonzero(distances == distance) for distance in (1, 2, 3, 4)}
    bonded, bond_orders = orders > 0, orders[pairs[1]]

    def with_neighbours(own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return _mix(own + (_mix(others + orders) * bonded).sum(axis=1))

    def paired(kinds: np.ndarray, distance: int) -> np.ndarray:
        return kinds[pairs[distance][0]] + kinds[pairs[distance][1]]

    shape = _U(256) * (bonded.sum(axis=1).astype(_U) + hydrogens) + _U(8192) * aromatic
    element, kind, atom = _mix(number), _mix(_CLASS[number]), _mix(number + shape + _U(16384) * charge)
    with_hydrogens = _mix(atom + hydrogens + _U(1))
    group, radius_1 = with_neighbours(with_hydrogens, element), with_neighbours(with_hydrogens, with_hydrogens)
    rings = [list(ring) for ring in mol.GetRingInfo().AtomRings()]
    hashed = {
        Block.ELEMENT: np.concatenate([number, np.ones(int(hydrogens.sum()), _U)]),
        Block.BOND: paired(element, 1) + bond_orders,
        Block.CLASS_BOND: paired(kind, 1) + bond_orders,
        Block.CLASS_GROUP: with_neighbours(kind + shape, kind),
        Block.ATOM: atom,
        Block.ATOM_BOND: paired(atom, 1) + bond_orders,
        Block.GROUP: group,
        Block.GROUP_BOND: paired(group, 1),
        Block.GROUP_PAIR_3: paired(group, 3),
        Block.RADIUS_1: with_neighbours(with_hydrogens, atom),
        Block.RADIUS_2: with_neighbours(radius_1, radius_1),
        Block.ELEMENT_PAIR_2: paired(element, 2),
        Block.ELEMENT_PAIR_3: paired(element, 3),
        Block.ATOM_PAIR_2: paired(atom, 2),
        Block.ATOM_PAIR_3: paired(atom, 3),
        Block.ATOM_PAIR_4: paired(atom, 4),
        Block.RING: np.array([atom[ring].sum() for ring in rings], _U),
    }
    blocks = np.repeat(list(hashed), [len(values) for values in hashed.values()])
    counted = (_mix(np.concatenate(list(hashed.values()))) >> _U(64 - BLOCK_SHIFT)).astype(np.int64)

    chi = _ELECTRONEGATIVITY[number]
    polarity = (chi[pairs[1][0]] - chi[pairs[1][1]]) ** 2
    pull = np.maximum(chi - _ELECTRONEGATIVITY[6], 0)
    named = [
        (Block.MOLECULE, "", 1),
        (Block.COMPOUND, energy_key, 1),
        (Block.INORGANIC, energy_key, (number == 6).sum() < 2),
        (Block.POLARITY, "sigma", polarity.sum() + hydrogens @ (chi - _ELECTRONEGATIVITY[1]) ** 2),
        (Block.POLARITY, "pi", polarity @ (bond_orders / 2 - 1)),
        (Block.GEMINAL, "both", pull[pairs[2][0]] @ pull[pairs[2][1]]),
        (Block.GEMINAL, "either", paired(pull, 2).sum()),
        *((Block.RING_SIZE, f"{min(len(ring), 9)} {aromatic[ring].all()}", 1) for ring in rings),
        *(
            (Block.CIS_TRANS if name.startswith("double") else Block.DIASTEREOMER, name, sign)
            for name, sign in relative_configurations(mol, atoms, radius_1.tolist())
        ),
    ]
    every = np.concatenate([counted | blocks << BLOCK_SHIFT, [feature_id(block, name) for block, name, _ in named]])
    ids, places = np.unique(every, return_inverse=True)
    # Rounding removes what depends on the order of the atoms.
    counts = np.bincount(places, np.concatenate([np.ones(len(counted)), [value for _, _, value in named]])).round(6)
    return Features(ids[counts != 0], counts[counts != 0])


def features_with_bound_metals(compound: tuple[str, str]) -> Features:
    """The same, with each metal that stands beside a ligand as an element of its own.

    Such a drawing has no bond to count, so without this a complex would have the energy of its parts.
    """
    ids, counts = substructure_features(compound)
    smiles, _ = compound
    bound = Counter(metal.GetSymbol() for metal in metals_of(capped(smiles))) if "." in smiles else {}
    if not bound:
        return Features(ids, counts)
    ids = np.append(ids, [feature_id(Block.ELEMENT, f"bound {symbol}") for symbol in bound])
    order = np.argsort(ids)
    return Features(ids[order], np.append(counts, list(bound.values()))[order])
