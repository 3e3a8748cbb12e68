"""Stored feature vectors."""

from collections.abc import Collection, Mapping

from gibbsdb.chem.feature_ids import Features
from gibbsdb.store.arrays import from_array_send
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.writing import insert_rows, writing


def read_fingerprints(
    connection: Connection, feature_set: str, energy_keys: Collection[str], as_of: int | None
) -> dict[str, Features]:
    """Those that are stored, by energy key as it was when the release `as_of` was the latest."""
    rows = connection.execute(
        """SELECT compound_id, energy_key, array_send(features), array_send(counts)
           FROM fingerprints JOIN compounds_as_of(%s::int) USING (compound_id)
           WHERE feature_set = %s AND energy_key = ANY(%b::text[])""",
        [as_of, feature_set, list(energy_keys)],
        binary=True,
    ).fetchall()
    rows.sort(reverse=True)  # of two compounds with one energy, the earlier counts
    return {key: Features(from_array_send(ids, ">i8"), from_array_send(counts, ">f8")) for _, key, ids, counts in rows}


def group_set(connection: Connection, source_ids: list[int]) -> str | None:
    """The feature set of Noor's group vectors: those published with TECRDB where they are loaded."""
    query = """SELECT 'noor-groups:' || source_id FROM sources WHERE source_id = ANY(%s)
               AND name IN ('noor', 'noor-groups') ORDER BY name DESC LIMIT 1"""
    return scalar(connection, query, [source_ids])


def write_fingerprints(connection: Connection, feature_set: str, vectors: Mapping[int, Features]) -> None:
    with writing(connection):
        query = "SELECT compound_id FROM fingerprints WHERE feature_set = %s AND compound_id = ANY(%b::int[])"
        present = {row[0] for row in connection.execute(query, [feature_set, list(vectors)])}
        rows = (
            {"compound_id": compound_id, "features": ids, "counts": counts}
            for compound_id, (ids, counts) in vectors.items()
            if compound_id not in present
        )
        insert_rows(connection, "fingerprints", rows, feature_set=feature_set)
