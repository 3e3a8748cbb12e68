"""Results of evaluations. None is ever replaced: one that is computed again is added, and the views show the latest."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from gibbsdb.store.connection import Connection
from gibbsdb.store.writing import column_names, insert_rows, next_id, writing


class Result(Protocol):
    """A Score or a Comparison of models/scores.py, whose fields are columns of its table."""

    def _asdict(self) -> dict[str, Any]: ...


def _add_edition(connection: Connection, table: str, run_id: int, rows: Iterable[Mapping[str, Any]]) -> None:
    with writing(connection):
        insert_rows(connection, table, rows, run_id=run_id, edition=next_id(connection, table, "edition"))


def add_scores(connection: Connection, run_id: int, scores: Iterable[Result]) -> None:
    _add_edition(connection, "scores", run_id, (score._asdict() for score in scores))


def add_comparisons(connection: Connection, run_id: int, comparisons: Iterable[Result]) -> None:
    _add_edition(connection, "comparisons", run_id, (comparison._asdict() for comparison in comparisons))


def add_statistics(connection: Connection, run_id: int, statistics: Mapping[str, float]) -> None:
    rows = ({"statistic": name, "value": value} for name, value in statistics.items())
    _add_edition(connection, "statistic_records", run_id, rows)


def inherit_scores(connection: Connection, run_id: int, fit_id: int) -> None:
    """Runs that share a fit have the same held-out errors."""
    columns = ", ".join(column_names("scores", without=["run_id", "edition"]))
    connection.execute(
        f"""INSERT INTO scores (run_id, edition, {columns})
            SELECT DISTINCT ON (model, protocol, subset) %s, 1, {columns} FROM evaluations
            WHERE run_id IN (SELECT run_id FROM runs WHERE fit_id = %s)
            ORDER BY model, protocol, subset, run_id DESC""",
        [run_id, fit_id],
    )
