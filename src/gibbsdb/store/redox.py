"""Reads redox pairs, their measured potentials, and what a run or a calculation says of them."""

from collections.abc import Collection
from typing import NamedTuple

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


class HalfReaction(NamedTuple):
    e_prime_mv: float
    sd_mv: float


class PublishedPotential(NamedTuple):
    observation_id: int
    reaction_id: int
    scale: float
    e_prime_mv: float
    estimates: dict[str, float | None]  # its authors' E′m in mV, by method


class ComputedEnergy(NamedTuple):
    compound_id: int
    smiles: str | None  # of the species, if the source names it
    energy_kj_mol: float


def read_half_reactions(connection: Connection, run_id: int) -> dict[int, HalfReaction]:
    """A run's answers, by reaction id."""
    rows = connection.execute(
        """SELECT reaction_id, potential_mv(dg_prime_kj_mol, electrons), abs(potential_mv(sd_kj_mol, electrons))
           FROM prediction_records WHERE run_id = %s AND electrons IS NOT NULL""",
        [run_id],
        binary=True,
    )
    return {reaction_id: HalfReaction(potential, sd) for reaction_id, potential, sd in rows}


def read_calibration(connection: Connection, source_ids: list[int]) -> list[PublishedPotential]:
    """The 80 potentials of Jinich et al. 2019, if they are among these releases."""
    query = f"""SELECT {", ".join(PublishedPotential._fields)} FROM observation_records JOIN sources USING (source_id)
                WHERE source_id = ANY(%s) AND name = 'redox-calibration' ORDER BY observation_id"""
    return list(map(PublishedPotential._make, connection.execute(query, [source_ids])))


def read_method_energies(connection: Connection, method: str, source_ids: Collection[int]) -> list[ComputedEnergy]:
    """Those that were computed here, and those that these releases publish."""
    query = f"""SELECT {", ".join(ComputedEnergy._fields)} FROM qc_energies
                WHERE method = %s AND failure IS NULL AND (source_id IS NULL OR source_id = ANY(%s))
                ORDER BY calculation_id"""
    return list(map(ComputedEnergy._make, connection.execute(query, [method, list(source_ids)])))


def read_seeds(connection: Connection) -> list[str]:
    """The paper's seed metabolites if they are loaded, and otherwise the stored KEGG compounds."""
    queries = (
        "SELECT submitted FROM compound_records JOIN sources USING (source_id) WHERE active AND name = 'redox-seeds'",
        """SELECT smiles FROM compounds WHERE smiles IS NOT NULL AND compound_id IN (
               SELECT compound_id FROM compound_xrefs WHERE namespace = 'kegg' AND accession LIKE 'C%')""",
    )
    return [row[0] for row in connection.execute(queries[0]).fetchall() or connection.execute(queries[1])]
