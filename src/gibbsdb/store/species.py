"""Binding constants as the sources give them, and the sealed sets of species that runs use."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from gibbsdb.chem.species import Constant, Species
from gibbsdb.store.connection import Connection, analyse, copy_rows, next_id, scalar, writing

# Of two sources that measured one constant, the earlier in this list counts.
_SOURCE_ORDER = ["textbook", "alberty", "dwar-ibond"]
_COLUMNS = "compound_id, protons, charge, magnesiums, dg_kj_mol, log_k, source, reference"


def read_constants(
    connection: Connection, source_ids: list[int], energy_keys: Collection[str] | None = None
) -> dict[str, list[Constant]]:
    """By energy key, so that mirror images share their constants."""
    rows = connection.execute(
        """SELECT energy_key, charge, magnesiums, log_k, evidence, reference FROM (
               SELECT c.energy_key, b.protons - c.protons + c.charge AS charge, b.magnesiums, b.log_k, b.evidence,
                      b.reference, CASE WHEN b.evidence <> 'imported'
                   THEN rank() OVER (PARTITION BY c.energy_key, b.evidence, b.protons, b.magnesiums
                                     ORDER BY array_position(%s::text[], s.name))
                   ELSE rank() OVER (PARTITION BY c.energy_key, b.evidence ORDER BY c.key COLLATE "C") END AS place
               FROM binding_constants b JOIN compounds c USING (compound_id) JOIN sources s USING (source_id)
               WHERE source_id = ANY(%s) AND (%s OR c.energy_key = ANY(%b::text[]))
           ) ranked WHERE place = 1 ORDER BY charge, magnesiums, log_k""",
        [_SOURCE_ORDER, source_ids, energy_keys is None, list(energy_keys or ())],
        prepare=False,
    )
    constants = defaultdict(list)
    for energy_key, *constant in rows:
        constants[energy_key].append(Constant(*constant))
    return constants


def find_species_set(connection: Connection, checksum: str) -> int | None:
    return scalar(connection, "SELECT species_set_id FROM species_sets WHERE checksum = %s", [checksum])


def already_derived(connection: Connection, policy: str, pka_run_id: int) -> dict[int, int]:
    """By compound: a set that holds its species under this policy and pka run."""
    query = """SELECT DISTINCT compound_id, species_set_id FROM species WHERE species_set_id = (
                   SELECT max(species_set_id) FROM species_sets WHERE policy = %s AND pka_run_id = %s)"""
    return dict(connection.execute(query, [policy, pka_run_id]).fetchall())


def write_species_set(
    connection: Connection,
    checksum: str,
    policy: str,
    pka_run_id: int,
    species: Mapping[int, list[Species]],
    copied: Mapping[int, int],
) -> int:
    """`copied` gives, for the compounds that are not in `species`, the set to take theirs from."""
    with writing(connection):
        if existing := find_species_set(connection, checksum):
            return existing
        set_id = next_id(connection, "species_sets", "species_set_id")
        copy_rows(
            connection,
            "species",
            f"species_set_id {_COLUMNS.replace(',', '')}",
            (
                (set_id, compound_id, *one[:4], *(one.constant[2:] if one.constant else (None, None, None)))
                for compound_id, own in species.items()
                for one in own
            ),
        )
        connection.execute(
            f"""INSERT INTO species (species_set_id, {_COLUMNS}) SELECT %s, {_COLUMNS} FROM species
                JOIN unnest(%b::int[], %b::int[]) AS copied (compound_id, species_set_id)
                USING (compound_id, species_set_id) ORDER BY compound_id""",
            [set_id, list(copied), list(copied.values())],
        )
        connection.execute("INSERT INTO species_sets VALUES (%s, %s, %s, %s)", [set_id, checksum, policy, pka_run_id])
        analyse(connection, "species")
    return set_id


def read_species_set(connection: Connection, set_id: int) -> tuple[str, int]:
    """Its policy and its pka run."""
    row = connection.execute(
        "SELECT policy, pka_run_id FROM species_sets WHERE species_set_id = %s", [set_id]
    ).fetchone()
    assert row is not None
    return row[0], row[1]


def read_species(connection: Connection, set_id: int, compound_ids: Collection[int]) -> dict[int, np.ndarray]:
    """Rows of protons, charge, magnesiums and energy, for those of the compounds that are in the set."""
    rows = connection.execute(
        """SELECT compound_id, protons, charge, magnesiums, dg_kj_mol FROM species
           WHERE species_set_id = %s AND compound_id = ANY(%b::int[]) ORDER BY 1, 2, 4""",
        [set_id, list(compound_ids)],
        binary=True,
    ).fetchall()
    table = np.array(rows, float).reshape(-1, 5)
    owners, starts = np.unique(table[:, 0], return_index=True)
    return dict(zip(owners.astype(int).tolist(), np.split(table[:, 1:], starts[1:]), strict=False))
