"""Calls the Legendre transform of schema/sql/transform.sql for species held in Python.

At given conditions, a species' energy is linear in six of its numbers. So SQL is asked only for the six slopes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, REFERENCE, Conditions
from gibbsdb.chem.mixtures import boltzmann, ranges
from gibbsdb.chem.species import SPECIES_FIELDS, SPECIES_NUMBERS, Species, SpeciesTable, species_numbers, species_table
from gibbsdb.memory import Memory
from gibbsdb.store.arrays import from_array_send
from gibbsdb.store.connection import Connection, scalar

_MAX_REMEMBERED = 10_000
_CHARGE = SPECIES_NUMBERS.index("charge")
_ARGUMENTS = ("dg_kj_mol", "tds_kj_mol", "cp_j_mol_k", "protons", "charge", "magnesiums")  # of species_energy
_CONDITIONS = ", ".join(Conditions._fields)
_SLOPES = ", ".join(
    f"species_energy({', '.join(str(int(one == number)) for one in _ARGUMENTS)}, {_CONDITIONS})"
    for number in SPECIES_NUMBERS
)
_QUERY = f"SELECT array_send(ARRAY(SELECT unnest(ARRAY[{_SLOPES}]) FROM unnest(%b, %b, %b, %b) AS c ({_CONDITIONS})))"

type Setting = tuple[float, ...]  # the values of one Conditions


class Stacked(NamedTuple):
    """The tables of several compounds as one."""

    species: SpeciesTable
    sizes: np.ndarray  # [compounds]

    @classmethod
    def of(cls, tables: Sequence[SpeciesTable]) -> Stacked:
        joined = np.frombuffer(bytearray().join([table.tobytes() for table in tables]), SPECIES_FIELDS)
        return cls(joined, np.array([len(table) for table in tables], int))


class Transformed(NamedTuple):
    """The species of each pair of a compound and its conditions."""

    places: np.ndarray  # [species] in the stacked table
    starts: np.ndarray  # [pairs + 1]
    energies: np.ndarray  # [species] kJ/mol


def numbered(conditions: ConditionRows, settings: dict[Setting, int]) -> np.ndarray:
    """[rows]: the number of each row's conditions in `settings`, to which those that are new are added."""
    return np.array([settings.setdefault(row, len(settings)) for row in conditions.tolist()], int)


class Transform:
    """Remembers the slopes of the conditions that it has been asked for."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._slopes: Memory[Setting, list[float]] = Memory(_MAX_REMEMBERED)

    def _read_slopes(self, settings: list[Setting]) -> list[list[float]]:
        slopes = from_array_send(scalar(self._connection, _QUERY, list(np.transpose(settings)), binary=True), ">f8")
        return slopes.reshape(len(settings), -1).tolist()

    def species(
        self, stacked: Stacked, compounds: np.ndarray, settings: list[Setting], setting_of_pair: np.ndarray
    ) -> Transformed:
        """Each species of the compound `compounds[i]` at `settings[setting_of_pair[i]]`."""
        sizes = stacked.sizes[compounds]
        places = ranges((stacked.sizes.cumsum() - stacked.sizes)[compounds], sizes)
        slopes = np.array(self._slopes.recall(settings, self._read_slopes)).reshape(-1, len(SPECIES_NUMBERS))
        numbers = species_numbers(stacked.species)[places]
        numbers[:, _CHARGE] **= 2
        starts = np.zeros(len(sizes) + 1, int)
        sizes.cumsum(out=starts[1:])
        return Transformed(places, starts, np.vecdot(numbers, slopes[setting_of_pair.repeat(sizes)]))


def transform_species(
    connection: Connection, stacked: Stacked, compounds: np.ndarray, conditions: ConditionRows
) -> Transformed:
    """Each species of the compound `compounds[i]` at `conditions[i]`."""
    settings: dict[Setting, int] = {}
    setting_of_pair = numbered(conditions, settings)
    return Transform(connection).species(stacked, compounds, list(settings), setting_of_pair)


def transformed_energies(
    connection: Connection, species: Sequence[SpeciesTable], compounds: np.ndarray, conditions: ConditionRows
) -> np.ndarray:
    """[pairs]: G′ in kJ/mol of the compound with the species `species[compounds[i]]`, at `conditions[i]`."""
    transformed = transform_species(connection, Stacked.of(species), compounds, conditions)
    pooled, _ = boltzmann(transformed.energies, transformed.starts, GAS_CONSTANT * conditions["temperature"])
    return pooled


def energies_at(connection: Connection, species: Sequence[SpeciesTable], conditions: Conditions) -> np.ndarray:
    """[compounds]: G′ in kJ/mol, all at the same conditions."""
    everywhere = np.repeat(condition_rows([conditions]), len(species))
    return transformed_energies(connection, species, np.arange(len(species)), everywhere)


def reference_energies(connection: Connection, species: Sequence[Sequence[Species]]) -> np.ndarray:
    """[compounds] in kJ/mol: each table of species, transformed to the reference conditions."""
    return energies_at(connection, [species_table(own) for own in species], REFERENCE)
