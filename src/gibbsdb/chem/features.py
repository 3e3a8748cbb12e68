"""Counted substructures of a parent form: the input of the gp model.

Every feature is the same for mirror images. Stored runs rely on them: see docs/architecture.md before changing any.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.chelates import metals_of
from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block, Drawn, Features, feature_id
from gibbsdb.chem.identity import capped
from gibbsdb.chem.stereo import double_bond_geometries, relative_configurations

_PAULING = {1: 2.2, 5: 2.04, 6: 2.55, 7: 3.04, 8: 3.44, 9: 3.98, 15: 2.19, 16: 2.58, 17: 3.16, 33: 2.18, 34: 2.55}
_PAULING |= {35: 2.96, 53: 2.66}
_ELECTRONEGATIVITY = np.array([_PAULING.get(number, 1.8) for number in range(128)])  # by atomic number
_HYDROGEN, _CARBON, _NITROGEN = 1, 6, 7
_LIKE_NITROGEN = (8, 9, 16, 17, 34, 35, 53)  # in the blocks that take the electronegative elements as one class
_ELEMENT_CLASS = np.array([_NITROGEN if number in _LIKE_NITROGEN else number for number in range(128)], np.uint64)
# Alkyl groups add up three times as well as polar or unsaturated ones, by the marginal likelihood of the measurements.
ALKYL_WEIGHT = 0.3
_LARGEST_RING = 9  # a larger one counts as this
# An atom's properties are packed into one number before it is hashed, each at a multiple of its own.
_COORDINATION, _AROMATIC, _CHARGE = np.uint64(1 << 8), np.uint64(1 << 13), np.uint64(1 << 14)
_CHARGE_OFFSET = 16  # keeps a charge positive


def _mix(values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each value (SplitMix64's finaliser). A sum of hashes identifies a multiset."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


class _Graph:
    """A molecule's heavy atoms as arrays [atoms], so that all of them are described at once."""

    def __init__(self, mol: Chem.Mol) -> None:
        self.atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
        properties = [
            (atom.GetAtomicNum(), atom.GetTotalNumHs(), atom.GetIsAromatic(), atom.GetFormalCharge() + _CHARGE_OFFSET)
            for atom in self.atoms
        ]
        self.number, self.hydrogens, self.aromatic, self.charge = np.array(properties, np.uint64).T
        # Doubled, so that an aromatic bond's 1.5 is a whole number.
        self.doubled_orders = (Chem.GetAdjacencyMatrix(mol, useBO=True) * 2).astype(np.uint64)
        self.bonded = self.doubled_orders > 0
        distances = np.triu(Chem.GetDistanceMatrix(mol))
        self.pairs = {bonds_apart: np.nonzero(distances == bonds_apart) for bonds_apart in (1, 2, 3, 4)}
        self.bond_orders = self.doubled_orders[self.pairs[1]]  # [bonds]
        self.rings = [list(ring) for ring in mol.GetRingInfo().AtomRings()]

    def with_neighbours(self, own: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """[atoms]: a hash of each atom's own label, and of its bonds with the labels at their other ends."""
        return _mix(own + (_mix(neighbours + self.doubled_orders) * self.bonded).sum(axis=1))

    def paired(self, labels: np.ndarray, bonds_apart: int) -> np.ndarray:
        """[pairs]: the sum of the labels of each two atoms that are this far apart."""
        one, other = self.pairs[bonds_apart]
        return labels[one] + labels[other]


class _Labels(NamedTuple):
    """Hashes [atoms] that describe each atom, from the coarsest to the finest."""

    element_class: np.ndarray
    element: np.ndarray
    class_group: np.ndarray  # the class and shape of an atom, with the classes of its neighbours
    atom: np.ndarray  # element, coordination, aromaticity and charge
    group: np.ndarray  # that, its hydrogens and its neighbours' elements
    radius_1: np.ndarray  # the same, with its neighbours as atoms
    environment: np.ndarray  # the same, with its neighbours' hydrogens too


def _label_atoms(graph: _Graph) -> _Labels:
    coordination = graph.bonded.sum(axis=1).astype(np.uint64) + graph.hydrogens
    shape = _COORDINATION * coordination + _AROMATIC * graph.aromatic
    element_class, element = _mix(_ELEMENT_CLASS[graph.number]), _mix(graph.number)
    atom = _mix(graph.number + shape + _CHARGE * graph.charge)
    with_hydrogens = _mix(atom + graph.hydrogens + np.uint64(1))
    return _Labels(
        element_class=element_class,
        element=element,
        class_group=graph.with_neighbours(element_class + shape, element_class),
        atom=atom,
        group=graph.with_neighbours(with_hydrogens, element),
        radius_1=graph.with_neighbours(with_hydrogens, atom),
        environment=graph.with_neighbours(with_hydrogens, with_hydrogens),
    )


def _substructures(graph: _Graph, labels: _Labels) -> dict[Block, np.ndarray]:
    """The label of every atom, bond, pair and ring, once for each time that it occurs."""
    return {
        Block.ELEMENT: np.concatenate([graph.number, np.full(int(graph.hydrogens.sum()), _HYDROGEN, np.uint64)]),
        Block.BOND: graph.paired(labels.element, 1) + graph.bond_orders,
        Block.CLASS_BOND: graph.paired(labels.element_class, 1) + graph.bond_orders,
        Block.CLASS_GROUP: labels.class_group,
        Block.ATOM: labels.atom,
        Block.ATOM_BOND: graph.paired(labels.atom, 1) + graph.bond_orders,
        Block.GROUP: labels.group,
        Block.GROUP_BOND: graph.paired(labels.group, 1),
        Block.GROUP_PAIR_3: graph.paired(labels.group, 3),
        Block.RADIUS_1: labels.radius_1,
        Block.RADIUS_2: graph.with_neighbours(labels.environment, labels.environment),
        Block.ELEMENT_PAIR_2: graph.paired(labels.element, 2),
        Block.ELEMENT_PAIR_3: graph.paired(labels.element, 3),
        Block.ATOM_PAIR_2: graph.paired(labels.atom, 2),
        Block.ATOM_PAIR_3: graph.paired(labels.atom, 3),
        Block.ATOM_PAIR_4: graph.paired(labels.atom, 4),
        Block.RING: np.array([labels.atom[ring].sum() for ring in graph.rings], np.uint64),
    }


def _weights(graph: _Graph, occurrences: dict[Block, np.ndarray], alkyl_weight: float) -> np.ndarray:
    """[occurrences]: `alkyl_weight` for the finer features of a saturated carbon that has only carbons around it."""
    is_carbon = graph.number == _CARBON
    is_alkyl = is_carbon & (graph.doubled_orders <= 2).all(axis=1) & ~(graph.bonded @ ~is_carbon)
    alkyl = dict.fromkeys((Block.GROUP, Block.RADIUS_1, Block.RADIUS_2), is_alkyl)
    alkyl |= {Block.GROUP_BOND: graph.paired(is_alkyl, 1), Block.GROUP_PAIR_3: graph.paired(is_alkyl, 3)}
    masks = [alkyl.get(block, np.zeros(len(own), bool)) for block, own in occurrences.items()]
    return np.where(np.concatenate(masks), alkyl_weight, 1.0)


def _feature_ids(occurrences: dict[Block, np.ndarray]) -> np.ndarray:
    blocks = np.repeat(list(occurrences), [len(own) for own in occurrences.values()])
    hashes = _mix(np.concatenate(list(occurrences.values()))) >> np.uint64(64 - BLOCK_SHIFT)
    return hashes.astype(np.int64) | blocks << BLOCK_SHIFT


class _Named(NamedTuple):
    """A feature with a name, and what it adds to that feature's value."""

    block: Block
    name: str
    value: float


def _whole_molecule(graph: _Graph, energy_key: str) -> Iterator[_Named]:
    yield _Named(Block.MOLECULE, "", 1)
    yield _Named(Block.COMPOUND, energy_key, 1)
    yield _Named(Block.INORGANIC, energy_key, (graph.number == _CARBON).sum() < 2)
    for ring in graph.rings:
        yield _Named(Block.RING_SIZE, f"{min(len(ring), _LARGEST_RING)} {graph.aromatic[ring].all()}", 1)


def _electronegativity_terms(graph: _Graph) -> Iterator[_Named]:
    electronegativity = _ELECTRONEGATIVITY[graph.number]
    start, end = graph.pairs[1]
    polarity = (electronegativity[start] - electronegativity[end]) ** 2
    hydrogen_polarity = graph.hydrogens @ (electronegativity - _ELECTRONEGATIVITY[_HYDROGEN]) ** 2
    yield _Named(Block.POLARITY, "sigma", polarity.sum() + hydrogen_polarity)
    yield _Named(Block.POLARITY, "pi", polarity @ (graph.bond_orders / 2 - 1))

    pull = np.maximum(electronegativity - _ELECTRONEGATIVITY[_CARBON], 0)
    one, other = graph.pairs[2]
    yield _Named(Block.GEMINAL, "both", pull[one] @ pull[other])
    yield _Named(Block.GEMINAL, "either", graph.paired(pull, 2).sum())


def _stereochemistry(mol: Chem.Mol, graph: _Graph, labels: _Labels) -> Iterator[_Named]:
    environments = labels.environment.tolist()
    for name, sign in double_bond_geometries(mol, graph.atoms, environments):
        yield _Named(Block.CIS_TRANS, name, sign)
    for name, sign in relative_configurations(mol, graph.atoms, environments):
        yield _Named(Block.DIASTEREOMER, name, sign)


def substructure_features(compound: Drawn, alkyl_weight: float = 1) -> Features:
    """The features that are not zero."""
    mol = capped(compound.smiles)
    graph = _Graph(mol)
    labels = _label_atoms(graph)
    counted = _substructures(graph, labels)
    named = [
        *_whole_molecule(graph, compound.energy_key),
        *_electronegativity_terms(graph),
        *_stereochemistry(mol, graph, labels),
    ]

    every_id = np.concatenate([_feature_ids(counted), [feature_id(one.block, one.name) for one in named]])
    every_value = np.concatenate([_weights(graph, counted, alkyl_weight), [one.value for one in named]])
    ids, places = np.unique(every_id, return_inverse=True)
    counts = np.bincount(places, every_value).round(6)  # rounding removes what depends on the order of the atoms
    return Features(ids[counts != 0], counts[counts != 0])


def features_with_bound_metals(compound: Drawn, alkyl_weight: float = 1) -> Features:
    """The same, with each metal that stands beside a ligand as an element of its own.

    Such a drawing has no bond to count, so without this a complex would have the energy of its parts.
    """
    ids, counts = substructure_features(compound, alkyl_weight)
    smiles = compound.smiles
    bound = Counter(metal.GetSymbol() for metal in metals_of(capped(smiles))) if "." in smiles else {}
    if not bound:
        return Features(ids, counts)
    ids = np.append(ids, [feature_id(Block.ELEMENT, f"bound {symbol}") for symbol in bound])
    order = np.argsort(ids)
    return Features(ids[order], np.append(counts, list(bound.values()))[order])
