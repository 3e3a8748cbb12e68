"""Predictions and pKa values for the rows of a user's file."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from uuid import UUID, uuid4

import pandas as pd

from gibbsdb.chem.condition_rows import ConditionRows
from gibbsdb.chem.conditions import Conditions
from gibbsdb.collector import collector_paused
from gibbsdb.errors import Refusal
from gibbsdb.ingest.tables import Row, Table, read_table
from gibbsdb.parallel import stream_in_workers
from gibbsdb.prediction import acidity
from gibbsdb.prediction.batches import checked_conditions, frame_of, predict_rows, stated_conditions
from gibbsdb.prediction.predictor import Columns, Extras, Predictor
from gibbsdb.store.connection import connect, conninfo_of
from gibbsdb.store.runs import read_live_run

_ROWS_PER_FRAME, _ROWS_WORTH_WORKERS = 20_000, 40_000


def _passed(table: Table, rows: list[Row]) -> pd.DataFrame:
    cells = {at: [str(row.cell(at)) for row in rows] for at in table.unused}
    return pd.DataFrame(cells, dtype=object).set_axis(list(table.unused.values()), axis=1)


def _faults(table: Table, rows: list[Row]) -> dict[int, Refusal]:
    """By position, the refusals of the rows that are too wide or have a faulty cell."""
    refusals = {}
    for at, row in enumerate(rows):
        try:
            table.check_row(row)
        except Refusal as refusal:
            refusals[at] = refusal
    return refusals


class _Part(NamedTuple):
    equations: list[str]
    conditions: ConditionRows
    refusals: dict[int, Refusal]


def _part(table: Table, rows: list[Row], defaults: Conditions) -> _Part:
    cells = {
        own: [row.cell(at) for row in rows] for at, own in enumerate(table.columns) if own.key in Conditions._fields
    }
    given, unreadable = stated_conditions(cells, table.decimal_marks, defaults)
    conditions, refusals = checked_conditions(given, len(rows))
    return _Part(
        [table.cell(row, "reaction") for row in rows], conditions, refusals | unreadable | _faults(table, rows)
    )


def _predict_part(predictor: Predictor, extras: Extras, part: _Part) -> Columns:
    with collector_paused():
        return predict_rows(predictor, *part, extras)


class _Elsewhere(NamedTuple):
    """What a worker needs to have the same predictor."""

    conninfo: str
    run_id: int
    job: UUID


@lru_cache(maxsize=1)
def _own_predictor(where: _Elsewhere) -> Predictor:
    connection = connect(where.conninfo)
    return Predictor(connection, read_live_run(connection, where.run_id))


def _predict_in_worker(where: _Elsewhere, extras: Extras, part: _Part) -> Columns:
    return _predict_part(_own_predictor(where), extras, part)


def predict_file(
    predictor: Predictor, path: Path, defaults: Conditions, extras: Extras, column: str | None = None
) -> Iterator[pd.DataFrame]:
    """One row out for each row in, a part at a time."""
    with collector_paused():
        table = read_table(path, "reaction", optional=Conditions._fields, equations=column)
    groups = [table.rows[at : at + _ROWS_PER_FRAME] for at in range(0, max(len(table.rows), 1), _ROWS_PER_FRAME)]
    parts = (_part(table, rows, defaults) for rows in groups)
    # Without the cache, each worker would load a copy of the model.
    if len(table.rows) < _ROWS_WORTH_WORKERS or extras.compute or not predictor.is_shareable:
        answered: Iterator[Columns] = (_predict_part(predictor, extras, part) for part in parts)
    else:
        where = _Elsewhere(conninfo_of(predictor.speciation.connection), predictor.run.run_id, uuid4())
        answered = stream_in_workers(partial(_predict_in_worker, where, extras), parts)
    for rows, columns in zip(groups, answered, strict=True):
        yield frame_of(columns, passed=_passed(table, rows))


def pka_file(predictor: Predictor, path: Path, predicted: bool, temperature: float) -> pd.DataFrame:
    table = read_table(path, "compound")
    groups = acidity.pka_groups(predictor, [table.cell(row, "compound") for row in table.rows], predicted, temperature)
    for at, refusal in _faults(table, table.rows).items():
        groups[at] = [(table.rows[at].text, None, None, None, refusal.status, refusal.detail)]
    frame = pd.DataFrame([one for own in groups for one in own], columns=acidity.COLUMNS)
    repeated = [row for row, own in zip(table.rows, groups, strict=True) for _ in own]
    return frame_of({name: column.to_numpy() for name, column in frame.items()}, passed=_passed(table, repeated))
