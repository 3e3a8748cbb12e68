"""Stored feature vectors."""

from collections.abc import Collection, Mapping

from gibbsdb.chem.features import Features
from gibbsdb.store.arrays import from_array_send
from gibbsdb.store.connection import Connection, copy_rows, writing


def read_fingerprints(connection: Connection, feature_set: str, compound_ids: Collection[int]) -> dict[int, Features]:
    rows = connection.execute(
        """SELECT compound_id, array_send(features), array_send(counts) FROM fingerprints
           WHERE feature_set = %s AND compound_id = ANY(%b::int[])""",
        [feature_set, list(compound_ids)],
        binary=True,
    ).fetchall()
    return {row[0]: Features(from_array_send(row[1], ">i8"), from_array_send(row[2], ">f8")) for row in rows}


def write_fingerprints(connection: Connection, feature_set: str, vectors: Mapping[int, Features]) -> None:
    with writing(connection):
        present = read_fingerprints(connection, feature_set, vectors)
        copy_rows(
            connection,
            "fingerprints",
            "feature_set compound_id features counts",
            (
                (feature_set, compound_id, _literal(ids.tolist()), _literal(counts.tolist()))
                for compound_id, (ids, counts) in vectors.items()
                if compound_id not in present
            ),
        )


def _literal(numbers: list[float]) -> str:
    return f"{{{str(numbers)[1:-1]}}}"  # many times faster than psycopg's list adapter
