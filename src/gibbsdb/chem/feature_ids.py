"""What a feature is: its id is its block in the top byte, and a hash of a substructure or a name below.

Stored runs rely on the ids: see docs/architecture.md before changing any.
"""

import zlib
from enum import IntEnum
from typing import NamedTuple

import numpy as np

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
    # The rest belong to other models: Noor's groups, and the families of fingerprints.py.
    NOOR_GROUP = 31
    PUBCHEM = 32
    FP4 = 33
    MACCS = 34
    DESCRIPTOR = 35
    CARRIER_SPREAD = 36  # how far a carrier protein's energy differs between organisms, in kJ/mol; no fit sees it
    # Not features of a compound, but corrections to its binding constants: see species.py.
    MEASURED_CONSTANT = 40
    ESTIMATED_CONSTANT = 41


GP_BLOCKS = [block for block in Block if block < Block.NOOR_GROUP]


class Drawn(NamedTuple):
    """What the features of a compound are computed from."""

    smiles: str  # of its parent form
    energy_key: str


class Features(NamedTuple):
    ids: np.ndarray  # int64, ascending
    counts: np.ndarray


def feature_id(block: int, name: str) -> int:
    """The id of a feature that has a name and is not a hashed substructure."""
    return block << BLOCK_SHIFT | zlib.crc32(name.encode()) << 24 | zlib.adler32(name.encode()) & 0xFFFFFF


def structureless_features(energy_key: str) -> Features:
    """One feature of its own, for a compound that is known by its measurements alone."""
    return Features(np.array([feature_id(Block.STRUCTURELESS, energy_key)]), np.ones(1))
