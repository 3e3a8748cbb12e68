"""Writes and reads runs. The database seals them: see schema/sql/sealing.sql."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from psycopg.rows import class_row

from gibbsdb.errors import GibbsdbError
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.scores import Result, add_scores, inherit_scores
from gibbsdb.store.writing import analyse, insert_row, insert_rows, next_id, writing


@dataclass(frozen=True)
class Run:
    run_id: int
    model: str
    parameters: dict[str, Any]
    seed: int
    source_ids: list[int]
    observation_ids: list[int]
    feature_set: str | None
    species_set_id: int | None
    fit_id: int
    versions: dict[str, str]
    checksum: str

    @property
    def last_source_id(self) -> int:
        """The run knows each compound as it was when this release was the latest."""
        return max(self.source_ids)


class NewFit(NamedTuple):
    checksum: str
    summary: dict[str, Any]
    arrays: Mapping[str, np.ndarray]
    named_weights: Mapping[str, float] = {}
    scores: Sequence[Result] = ()
    corrections: Mapping[int, float] = {}  # by the id of the constant


_BYTES_PER_PART = 1 << 26  # a value in PostgreSQL holds at most 1 GB, and is copied several times on its way
# For this transaction. The default method takes longer over the arrays than the fit does.
_QUICK_COMPRESSION = """SELECT set_config(name, 'lz4', true) FROM pg_settings
                        WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"""
_RUN_COLUMNS = ", ".join(Run.__annotations__)


def read_run(connection: Connection, run_id: int) -> Run:
    with connection.cursor(row_factory=class_row(Run)) as cursor:
        run = cursor.execute(f"SELECT {_RUN_COLUMNS} FROM runs WHERE run_id = %s", [run_id]).fetchone()
    if run is None:
        raise GibbsdbError(f"there is no run {run_id}; gibbsdb runs lists them")
    return run


def read_live_run(connection: Connection, run_id: int) -> Run:
    """Raises if the run is retired."""
    if scalar(connection, "SELECT true FROM retirements WHERE run_id = %s", [run_id]):
        raise GibbsdbError(f"run {run_id} is retired")
    return read_run(connection, run_id)


def promoted_run_id(connection: Connection, model: str) -> int | None:
    return scalar(connection, "SELECT run_id FROM promoted_runs WHERE model = %s", [model])


def promoted_run(connection: Connection, model: str) -> Run | None:
    run_id = promoted_run_id(connection, model)
    return read_run(connection, run_id) if run_id else None


def find_run(connection: Connection, checksum: str) -> int | None:
    """The id of the run with this checksum, if there is one."""
    query = "SELECT run_id FROM runs WHERE checksum = %s AND run_id NOT IN (SELECT run_id FROM retirements)"
    return scalar(connection, query, [checksum])


def find_fit(connection: Connection, checksum: str) -> int | None:
    """The id of the fit with this checksum, if there is one."""
    return scalar(connection, "SELECT fit_id FROM fits WHERE checksum = %s", [checksum])


def read_summary(connection: Connection, fit_id: int) -> dict[str, Any]:
    return scalar(connection, "SELECT summary FROM fits WHERE fit_id = %s", [fit_id])


def read_arrays(connection: Connection, fit_id: int, group: str = "") -> dict[str, np.ndarray]:
    """Those whose names begin with a group such as "rows.", without it; by default, those that are in no group."""
    query = """SELECT substr(name, length(%(group)s::text) + 1), data FROM fit_arrays
               WHERE fit_id = %(fit_id)s AND coalesce(substring(name FROM '^.*[.]'), '') = %(group)s
               ORDER BY name COLLATE "C" """
    parts = defaultdict(list)
    for name, data in connection.cursor().stream(query, {"fit_id": fit_id, "group": group}, binary=True):
        parts[name.partition("#")[0]].append(np.load(io.BytesIO(data), allow_pickle=False))
    return {name: own[0] if len(own) == 1 else np.concatenate(own, axis=-1) for name, own in parts.items()}


def _write_array(connection: Connection, fit_id: int, name: str, array: np.ndarray) -> None:
    """A large one is cut along its last axis, into name#001 and so on."""
    parts = {name: array}
    if array.nbytes > _BYTES_PER_PART:
        pieces = np.array_split(array, array.nbytes // _BYTES_PER_PART + 1, axis=-1)
        parts = {f"{name}#{number:03}": piece for number, piece in enumerate(pieces, start=1)}
    for part_name, part in parts.items():
        # The copy keeps the memory order of a view, which np.save would otherwise change.
        np.save(data := io.BytesIO(), part.copy(order="K"), allow_pickle=False)
        insert_row(connection, "fit_arrays", {"fit_id": fit_id, "name": part_name, "data": data.getvalue()})


def _write_fit(connection: Connection, fit: NewFit) -> int:
    fit_id = next_id(connection, "fits", "fit_id")
    connection.execute(_QUICK_COMPRESSION)
    for name, array in fit.arrays.items():
        _write_array(connection, fit_id, name, array)
    weights = ({"feature": name, "weight_kj_mol": weight} for name, weight in fit.named_weights.items())
    insert_rows(connection, "fit_features", weights, fit_id=fit_id)
    corrections = ({"constant_id": key, "correction_kj_mol": value} for key, value in fit.corrections.items())
    insert_rows(connection, "fit_constants", corrections, fit_id=fit_id)
    insert_row(connection, "fits", {"fit_id": fit_id, "checksum": fit.checksum, "summary": fit.summary})
    return fit_id


def write_run(
    connection: Connection,
    run: Mapping[str, Any],
    fit: NewFit | int,
    answers: Iterable[Mapping[str, Any]] = (),
    table: str = "prediction_records",
    residuals: Iterable[Mapping[str, Any]] = (),
) -> int:
    """Store and seal a run in one transaction, and return its id.

    `run` has the fields of Run but for the two ids. `fit` is a new fit or the id of a stored one. `answers` are rows
    of `table` without the run's id, and `residuals` likewise of residual_records.
    """
    with writing(connection):
        if existing := find_run(connection, run["checksum"]):
            return existing
        fit_id = fit if isinstance(fit, int) else find_fit(connection, fit.checksum) or _write_fit(connection, fit)
        run_id = next_id(connection, "runs", "run_id")
        insert_rows(connection, table, answers, run_id=run_id)
        insert_rows(connection, "residual_records", residuals, run_id=run_id)
        insert_row(connection, "runs", {**run, "run_id": run_id, "fit_id": fit_id})
        inherit_scores(connection, run_id, fit_id)
        if isinstance(fit, NewFit):
            add_scores(connection, run_id, fit.scores)
        analyse(connection, table, "runs")
    return run_id


def kegg_statuses(connection: Connection, run: Run) -> list[tuple[int, str]]:
    """The stored reaction and the status of each of KEGG's reactions."""
    return connection.execute(
        """SELECT reaction_id, status FROM prediction_records JOIN reaction_records USING (reaction_id)
           WHERE run_id = %s AND source_id = ANY(%s) AND namespace = 'kegg'""",
        [run.run_id, run.source_ids],
    ).fetchall()
