"""Calls the Legendre transform of schema/sql/transform.sql on species held in Python."""

from collections.abc import Sequence

import numpy as np

from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.species import Species
from gibbsdb.store.arrays import from_array_send
from gibbsdb.store.connection import Connection

_PAIRS_PER_QUERY = 200_000
_QUERY = """
    SELECT array_send(array_agg(energy ORDER BY pair)) FROM (
        SELECT pair,
               legendre(dg, protons::int, charge::int, magnesiums::int, ph, ionic_strength, pmg, temperature) AS energy
        FROM unnest(%b::float8[], %b::float8[], %b::float8[], %b::float8[], %b::float8[])
             AS s (compound, protons, charge, magnesiums, dg)
        JOIN unnest(%b::float8[], %b::float8[], %b::float8[], %b::float8[], %b::float8[]) WITH ORDINALITY
             AS p (compound, ph, ionic_strength, pmg, temperature, pair) USING (compound)
        GROUP BY pair) pooled"""


def species_array(species: Sequence[Species]) -> np.ndarray:
    """Rows of protons, charge, magnesiums and energy."""
    return np.array([one[:4] for one in species], dtype=float)


def transformed_energies(
    connection: Connection, species: Sequence[np.ndarray], compounds: np.ndarray, conditions: np.ndarray
) -> np.ndarray:
    """G′ in kJ/mol of compound `compounds[i]` at `conditions[i]` (pH, ionic strength, pMg, temperature)."""
    energies = np.empty(len(compounds))
    for start in range(0, len(compounds), _PAIRS_PER_QUERY):
        part = slice(start, start + _PAIRS_PER_QUERY)
        used = np.unique(compounds[part])
        table = np.concatenate([species[index] for index in used])
        owners = np.repeat(used, [len(species[index]) for index in used])
        columns = [owners, *table.T, compounds[part], *conditions[part].T]
        row = connection.execute(_QUERY, columns, binary=True).fetchone()
        assert row is not None
        energies[part] = from_array_send(row[0], ">f8")
    return energies


def reference_energies(connection: Connection, species: Sequence[Sequence[Species]]) -> np.ndarray:
    conditions = np.tile(REFERENCE, (len(species), 1))
    return transformed_energies(
        connection, [species_array(one) for one in species], np.arange(len(species)), conditions
    )
