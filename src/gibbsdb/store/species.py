"""Binding constants as the sources give them, and the sealed sets of species that runs use."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.chem.species import (
    CONSTANT_SD,
    NO_CONSTANT,
    SPECIES_FIELDS,
    SPECIES_NUMBERS,
    Constant,
    Species,
    SpeciesTable,
)
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.writing import analyse, column_names, insert_row, insert_rows, next_id, writing

OWN_CONSTANTS = "constants"  # the name of a release of a user's constants
# Of two sources that measured one constant, the earlier in this list counts.
_SOURCE_ORDER = [OWN_CONSTANTS, "textbook", "alberty", "dwar-ibond"]
_REUSABLE_SETS = 4  # models that have different catalogues train in turn, so the latest set may be a small one


def published_among(connection: Connection, source_ids: list[int]) -> list[int]:
    """Without the releases of users' own constants."""
    query = "SELECT source_id FROM sources WHERE name <> %s AND source_id = ANY(%s::int[]) ORDER BY 1"
    return [source_id for (source_id,) in connection.execute(query, [OWN_CONSTANTS, source_ids])]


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


class Derived(NamedTuple):
    """Compounds whose species a stored set holds."""

    set_id: int | None
    compound_ids: set[int]


def already_derived(connection: Connection, policy: str, pka_run_id: int, wanted: Collection[int]) -> Derived:
    """Of the last few sets of this policy and pka run, the one that has most of the wanted compounds."""
    best = connection.execute(
        """SELECT species_set_id, array_agg(DISTINCT compound_id) FROM species
           WHERE compound_id IN (SELECT unnest(%b::int[])) AND species_set_id = ANY(ARRAY(
               SELECT species_set_id FROM species_sets WHERE policy = %s AND pka_run_id = %s ORDER BY 1 DESC LIMIT %s))
           GROUP BY species_set_id ORDER BY count(*) DESC, species_set_id DESC LIMIT 1""",
        [list(wanted), policy, pka_run_id, _REUSABLE_SETS],
        binary=True,
    ).fetchone()
    set_id, compound_ids = best or (None, [])
    return Derived(set_id, set(compound_ids))


def _row(compound_id: int, species: Species) -> dict[str, Any]:
    row = species._asdict()
    constant = row.pop("constant")
    return row | {
        "compound_id": compound_id,
        "log_k": constant and constant.log_k,
        "source": constant and constant.evidence,
        "reference": constant and constant.reference,
        "constant_id": None if species.constant_id == NO_CONSTANT else species.constant_id,
        "constant_sd_kj_mol": constant and CONSTANT_SD[constant.block],
    }


def write_species_set(
    connection: Connection,
    checksum: str,
    policy: str,
    pka_run_id: int,
    species: Mapping[int, list[Species]],
    reused: Derived,
) -> int:
    """Seal a set of the new `species` and the `reused` ones, and return its id."""
    with writing(connection):
        if existing := find_species_set(connection, checksum):
            return existing
        set_id = next_id(connection, "species_sets", "species_set_id")
        rows = (_row(compound_id, one) for compound_id, own in species.items() for one in own)
        insert_rows(connection, "species", rows, species_set_id=set_id)
        columns = ", ".join(column_names("species", without=["species_set_id"]))
        connection.execute(
            f"""INSERT INTO species (species_set_id, {columns}) SELECT %s, {columns} FROM species
                WHERE species_set_id = %s AND compound_id = ANY(%b::int[]) ORDER BY compound_id""",
            [set_id, reused.set_id, list(reused.compound_ids)],
        )
        row = {"species_set_id": set_id, "checksum": checksum, "policy": policy, "pka_run_id": pka_run_id}
        insert_row(connection, "species_sets", row)
        analyse(connection, "species")
    return set_id


def read_species_set(connection: Connection, set_id: int) -> tuple[str, int]:
    """Its policy and its pka run."""
    row = connection.execute(
        "SELECT policy, pka_run_id FROM species_sets WHERE species_set_id = %s", [set_id]
    ).fetchone()
    assert row is not None
    policy, pka_run_id = row
    return policy, pka_run_id


def read_species(connection: Connection, set_id: int, compound_ids: Collection[int]) -> dict[int, SpeciesTable]:
    """By compound id, for those of the compounds that are in the set."""
    rows = connection.execute(
        f"""SELECT compound_id, {", ".join(SPECIES_NUMBERS)}, coalesce(constant_id, {NO_CONSTANT}) FROM species
            WHERE species_set_id = %s AND compound_id = ANY(%b::int[]) ORDER BY compound_id, protons, magnesiums""",
        [set_id, list(compound_ids)],
        binary=True,
    ).fetchall()
    owners, starts = np.unique([compound_id for compound_id, *_ in rows], return_index=True)
    table = np.array([row[1:] for row in rows], SPECIES_FIELDS)
    return dict(zip(owners.tolist(), np.split(table, starts[1:]), strict=False))
