"""Calls the Legendre transform of schema/sql/transform.sql on species held in Python."""

from collections.abc import Sequence

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import REFERENCE, Conditions
from gibbsdb.chem.species import SPECIES_FIELDS, Species, SpeciesTable, species_table
from gibbsdb.store.arrays import from_array_send
from gibbsdb.store.connection import Connection, scalar

_PAIRS_PER_QUERY = 200_000
_QUERY = """
    SELECT array_send(array_agg(energy ORDER BY pair)) FROM (
        SELECT pair,
               legendre(dg, protons::int, charge::int, magnesiums::int, ph, ionic_strength, pmg, temperature) AS energy
        FROM unnest(%(owner)b, %(protons)b, %(charge)b, %(magnesiums)b, %(dg_kj_mol)b)
             AS s (compound, protons, charge, magnesiums, dg)
        JOIN unnest(%(compound)b, %(ph)b, %(ionic_strength)b, %(pmg)b, %(temperature)b) WITH ORDINALITY
             AS p (compound, ph, ionic_strength, pmg, temperature, pair) USING (compound)
        GROUP BY pair) pooled"""


def transformed_energies(
    connection: Connection, species: Sequence[SpeciesTable], compounds: np.ndarray, conditions: ConditionRows
) -> np.ndarray:
    """[pairs]: G′ in kJ/mol of the compound with the species `species[compounds[i]]`, at `conditions[i]`."""
    energies = np.empty(len(compounds))
    for start in range(0, len(compounds), _PAIRS_PER_QUERY):
        part = slice(start, start + _PAIRS_PER_QUERY)
        used = np.unique(compounds[part])
        table = np.frombuffer(b"".join(species[index].tobytes() for index in used), SPECIES_FIELDS)
        columns = {"owner": np.repeat(used, [len(species[index]) for index in used]), "compound": compounds[part]}
        columns |= {name: table[name] for name in SPECIES_FIELDS.names or ()}
        columns |= {name: conditions[name][part] for name in Conditions._fields}
        energies[part] = from_array_send(scalar(connection, _QUERY, columns, binary=True), ">f8")
    return energies


def energies_at(connection: Connection, species: Sequence[SpeciesTable], conditions: Conditions) -> np.ndarray:
    """[compounds]: G′ in kJ/mol, all at the same conditions."""
    everywhere = np.repeat(condition_rows([conditions]), len(species))
    return transformed_energies(connection, species, np.arange(len(species)), everywhere)


def reference_energies(connection: Connection, species: Sequence[Sequence[Species]]) -> np.ndarray:
    """[compounds] in kJ/mol: each table of species, transformed to the reference conditions."""
    return energies_at(connection, [species_table(own) for own in species], REFERENCE)
