"""Reads redox pairs, their measured potentials, and what a run or a calculation says of them."""

from collections.abc import Collection
from typing import Any, NamedTuple

from gibbsdb.store.connection import Connection


class NetworkPair(NamedTuple):
    reaction_id: int
    oxidized_id: int
    reduced_id: int
    category: str


def read_pairs(connection: Connection, source_ids: list[int]) -> list[NetworkPair]:
    rows = connection.execute(
        """SELECT DISTINCT ON (reaction_id) reaction_id, oxidized_id, reduced_id, category FROM redox_pairs
           WHERE source_id = ANY(%s) ORDER BY reaction_id""",
        [source_ids],
        binary=True,
    )
    return list(map(NetworkPair._make, rows))


def read_half_reactions(connection: Connection, run_id: int) -> dict[int, tuple[float, float]]:
    """A run's E′° and its standard deviation, both in mV."""
    rows = connection.execute(
        """SELECT reaction_id, potential_mv(dg_prime_kj_mol, electrons), abs(potential_mv(sd_kj_mol, electrons))
           FROM prediction_records WHERE run_id = %s AND electrons IS NOT NULL""",
        [run_id],
        binary=True,
    )
    return {row[0]: row[1:] for row in rows}


def read_calibration(connection: Connection, source_ids: list[int]) -> list[tuple[Any, ...]]:
    """The published 80: observation id, reaction id, scale, E′° and their authors' estimates."""
    return connection.execute(
        """SELECT observation_id, reaction_id, scale, e_prime_mv, estimates FROM observation_records
           JOIN sources USING (source_id) WHERE source_id = ANY(%s) AND name = 'redox-calibration' ORDER BY 1""",
        [source_ids],
    ).fetchall()


def read_method_energies(connection: Connection, method: str, source_ids: Collection[int]) -> list[tuple[Any, ...]]:
    """Compound id, the SMILES of the species if known, and its energy."""
    return connection.execute(
        """SELECT compound_id, smiles, energy_kj_mol FROM qc_energies
           WHERE method = %s AND failure IS NULL AND (source_id IS NULL OR source_id = ANY(%s))
           ORDER BY calculation_id""",
        [method, list(source_ids)],
    ).fetchall()


def read_seeds(connection: Connection) -> list[str]:
    """The paper's seed metabolites if they are loaded, and otherwise the stored KEGG compounds."""
    queries = (
        "SELECT submitted FROM compound_records JOIN sources USING (source_id) WHERE active AND name = 'redox-seeds'",
        """SELECT smiles FROM compounds WHERE smiles IS NOT NULL AND compound_id IN (
               SELECT compound_id FROM compound_xrefs WHERE namespace = 'kegg' AND accession LIKE 'C%')""",
    )
    return [row[0] for row in connection.execute(queries[0]).fetchall() or connection.execute(queries[1])]
