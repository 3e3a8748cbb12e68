"""Writes and reads runs. The database seals them: see schema/sql/sealing.sql."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from gibbsdb.errors import GibbsdbError
from gibbsdb.store.connection import Connection, analyse, copy_rows, next_id, scalar, writing

PREDICTION_RECORDS = ("prediction_records", "run_id reaction_id dg_prime_kj_mol sd_kj_mol electrons status detail")
REDOX_RECORDS = ("redox_records", "run_id reaction_id e_prime_m_mv sd_mv baseline")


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
    named_weights: Mapping[str, float]
    scores: Sequence[Sequence[Any]]


_RUN_COLUMNS = ", ".join(Run.__annotations__)
_SCORE_COLUMNS = (
    "model, protocol, subset, n, mae, median_ae, rmse, pearson_r, spearman_r, r2, coverage_95, mae_low, mae_high"
)


def read_run(connection: Connection, run_id: int) -> Run:
    with connection.cursor(row_factory=class_row(Run)) as cursor:
        run = cursor.execute(f"SELECT {_RUN_COLUMNS} FROM runs WHERE run_id = %s", [run_id]).fetchone()
    if run is None:
        raise GibbsdbError(f"there is no run {run_id}; gibbsdb runs lists them")
    return run


def read_live_run(connection: Connection, run_id: int) -> Run:
    if scalar(connection, "SELECT true FROM retirements WHERE run_id = %s", [run_id]):
        raise GibbsdbError(f"run {run_id} is retired")
    return read_run(connection, run_id)


def promoted_run_id(connection: Connection, model: str) -> int | None:
    return scalar(connection, "SELECT run_id FROM promoted_runs WHERE model = %s", [model])


def find_run(connection: Connection, checksum: str) -> int | None:
    query = "SELECT run_id FROM runs WHERE checksum = %s AND run_id NOT IN (SELECT run_id FROM retirements)"
    return scalar(connection, query, [checksum])


def find_fit(connection: Connection, checksum: str) -> int | None:
    return scalar(connection, "SELECT fit_id FROM fits WHERE checksum = %s", [checksum])


def read_summary(connection: Connection, fit_id: int) -> dict[str, Any]:
    return scalar(connection, "SELECT summary FROM fits WHERE fit_id = %s", [fit_id])


def read_arrays(connection: Connection, fit_id: int) -> dict[str, np.ndarray]:
    rows = connection.execute("SELECT name, data FROM fit_arrays WHERE fit_id = %s", [fit_id], binary=True)
    return {name: np.load(io.BytesIO(data), allow_pickle=False) for name, data in rows}


def _write_fit(connection: Connection, fit: NewFit) -> int:
    fit_id = next_id(connection, "fits", "fit_id")
    for name, array in fit.arrays.items():
        np.save(data := io.BytesIO(), array, allow_pickle=False)
        connection.execute("INSERT INTO fit_arrays VALUES (%s, %s, %b)", [fit_id, name, data.getvalue()])
    copy_rows(
        connection,
        "fit_features",
        "fit_id feature weight_kj_mol",
        ((fit_id, *row) for row in fit.named_weights.items()),
    )
    connection.execute("INSERT INTO fits VALUES (%s, %s, %s)", [fit_id, fit.checksum, Jsonb(fit.summary)])
    return fit_id


def write_run(
    connection: Connection,
    run: dict[str, Any],
    fit: NewFit | int,
    predictions: Iterable[Sequence[Any]],
    table: tuple[str, str] = PREDICTION_RECORDS,
) -> int:
    """Store and seal a run in one transaction. `run` has the fields of Run but for its own id and its fit's."""
    with writing(connection):
        if existing := find_run(connection, run["checksum"]):
            return existing
        fit_id = fit if isinstance(fit, int) else find_fit(connection, fit.checksum) or _write_fit(connection, fit)
        run_id = next_id(connection, "runs", "run_id")
        copy_rows(connection, *table, ((run_id, *row) for row in predictions))
        values = run | {"run_id": run_id, "fit_id": fit_id}
        connection.execute(
            f"INSERT INTO runs ({_RUN_COLUMNS}) VALUES ({', '.join(f'%({name})s' for name in Run.__annotations__)})",
            {name: Jsonb(value) if isinstance(value, dict) else value for name, value in values.items()},
        )
        connection.execute(  # a shared fit has the same held-out errors
            f"""INSERT INTO scores (run_id, {_SCORE_COLUMNS}, edition)
                SELECT DISTINCT ON (model, protocol, subset) %s, {_SCORE_COLUMNS}, 1 FROM evaluations
                WHERE run_id IN (SELECT run_id FROM runs WHERE fit_id = %s)
                ORDER BY model, protocol, subset, run_id DESC""",
            [run_id, fit_id],
        )
        if isinstance(fit, NewFit):
            add_scores(connection, run_id, fit.scores)
        analyse(connection, f"{table[0]} runs")
    return run_id


def _add_edition(connection: Connection, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    """Results are never replaced: those computed again are added, and the views show the latest."""
    with writing(connection):
        edition = next_id(connection, table, "edition")
        copy_rows(connection, table, f"{columns} edition", ((*row, edition) for row in rows))


def add_scores(connection: Connection, run_id: int, scores: Iterable[Sequence[Any]]) -> None:
    columns = f"run_id {_SCORE_COLUMNS.replace(',', '')}"
    _add_edition(connection, "scores", columns, ((run_id, *score) for score in scores))


def add_comparisons(connection: Connection, rows: Iterable[Sequence[Any]]) -> None:
    columns = "run_id model protocol subset versus_run_id mae_difference difference_low difference_high"
    _add_edition(connection, "comparisons", columns, rows)


def add_statistics(connection: Connection, run_id: int, statistics: Mapping[str, float]) -> None:
    rows = ((run_id, *item) for item in statistics.items())
    _add_edition(connection, "statistic_records", "run_id statistic value", rows)


def kegg_statuses(connection: Connection, run: Run) -> list[tuple[int, str]]:
    """The stored reaction and the status of each of KEGG's reactions."""
    return connection.execute(
        """SELECT reaction_id, status FROM prediction_records JOIN reaction_records USING (reaction_id)
           WHERE run_id = %s AND source_id = ANY(%s) AND namespace = 'kegg'""",
        [run.run_id, run.source_ids],
    ).fetchall()
