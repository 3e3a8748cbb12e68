"""Quantum-chemical results, and the selections of compounds to compute."""

from dataclasses import asdict

from gibbsdb.chem.mopac import Calculation, Settings, calculate
from gibbsdb.chem.reactions import Reactant
from gibbsdb.store import server
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.resolver import REACTANT_COLUMNS
from gibbsdb.store.writing import insert_row, next_id, writing


def run_mopac(smiles: str, settings: Settings) -> Calculation:
    """With the MOPAC of whichever machine the worker is on."""
    return calculate(smiles, server.program("mopac"), settings)


def register_method(connection: Connection, settings: Settings) -> str:
    """Returns the method's name."""
    deciding = {name: value for name, value in asdict(settings).items() if name != "timeout_s"}
    insert_row(connection, "qc_methods", {"method": settings.name, "settings": deciding}, unless_present=True)
    return settings.name


def attempted(connection: Connection, method: str, *, failures_too: bool) -> set[str]:
    """The SMILES of the species that the method has computed, and perhaps of those on which it failed."""
    query = "SELECT smiles FROM qc_energies WHERE method = %s AND (failure IS NULL OR %s)"
    return {row[0] for row in connection.execute(query, [method, failures_too])}


def read_energies(connection: Connection, method: str) -> dict[str, float]:
    """By the SMILES of the species."""
    query = "SELECT smiles, energy_kj_mol FROM qc_energies WHERE method = %s AND failure IS NULL"
    return dict(connection.execute(query, [method]).fetchall())


def write_calculation(connection: Connection, method: str, compound_id: int, smiles: str, result: Calculation) -> None:
    with writing(connection):
        calculation_id = next_id(connection, "qc_energies", "calculation_id")
        row = {"calculation_id": calculation_id, "method": method, "compound_id": compound_id, "smiles": smiles}
        insert_row(connection, "qc_energies", row | asdict(result), unless_present=True)


def small_metabolites(connection: Connection) -> list[Reactant]:
    """The compounds behind the gp model's prior: one for each energy key, from the default sources alone."""
    rows = connection.execute(
        f"""SELECT DISTINCT ON (energy_key) {REACTANT_COLUMNS} FROM compounds c,
                LATERAL (SELECT sum(value::int) AS atoms FROM jsonb_each_text(elements)) size
            WHERE inchikey = key || right(inchikey, 2) AND position('.' IN smiles) = 0 AND (
                atoms <= 20 AND compound_id IN (
                    SELECT compound_id FROM compound_xrefs JOIN sources USING (source_id) WHERE name = 'equilibrator'
                    AND (namespace = 'bigg' OR namespace = 'kegg' AND accession LIKE 'C%'))
                OR atoms <= 30 AND compound_id IN (
                    SELECT compound_id FROM compound_records JOIN sources USING (source_id) WHERE name = 'noor'))
            ORDER BY energy_key, key COLLATE "C" """
    )
    return [Reactant(*row) for row in rows]


def count_computed(connection: Connection) -> int:
    """Results are only ever added, so their number says which there are."""
    return scalar(connection, "SELECT count(*) FROM qc_energies WHERE source_id IS NULL AND failure IS NULL")


def network_compounds(connection: Connection, pattern: str | None, limit: int | None) -> list[int]:
    """In an order that is random, and the same every time."""
    rows = connection.execute(
        """SELECT compound_id FROM compounds WHERE compound_id IN (
               SELECT unnest(ARRAY[oxidized_id, reduced_id]) FROM redox_pairs JOIN sources USING (source_id)
               WHERE active AND (%(pattern)s::text IS NULL
                   OR oxidized_id IN (SELECT * FROM compounds_matching(%(pattern)s)))
           ) ORDER BY md5(key) LIMIT %(limit)s""",
        {"pattern": pattern, "limit": limit},
    )
    return [row[0] for row in rows]


def waiting_compounds(connection: Connection, method: str, count: int) -> list[int]:
    """The network's compounds that have not been tried, a seed's family at a time, the smallest seeds first."""
    rows = connection.execute(
        """SELECT c.compound_id FROM redox_pairs JOIN sources USING (source_id)
           JOIN compounds seed ON seed.compound_id = seed_id, unnest(ARRAY[oxidized_id, reduced_id]) AS one (member)
           JOIN compounds c ON c.compound_id = member
           WHERE active AND c.compound_id NOT IN (SELECT compound_id FROM qc_energies WHERE method = %s)
           GROUP BY c.compound_id ORDER BY min(ARRAY[length(seed.smiles), seed_id]), 1 LIMIT %s""",
        [method, count],
    )
    return [row[0] for row in rows]
