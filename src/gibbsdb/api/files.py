"""Predictions and pKa values for the rows of a user's file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gibbsdb.api import acidity
from gibbsdb.api.batches import frame_of, predict_rows
from gibbsdb.api.predictor import Extras, Predictor
from gibbsdb.chem.conditions import Conditions
from gibbsdb.collector import collector_paused
from gibbsdb.errors import Refusal
from gibbsdb.ingest.tables import Row, Table, read_table

_ROWS_PER_FRAME = 50_000


def _passed(table: Table, rows: list[Row], used: set[str]) -> pd.DataFrame:
    kept = [at for at, key in enumerate(table.keys) if key not in used and (key or table.has_values(at))]
    cells = [[row.cells[at] if at < len(row.cells) else "" for at in kept] for row in rows]
    return pd.DataFrame(cells, columns=[table.titles[at] or f"column_{at + 1}" for at in kept], dtype=object)


def predict_file(predictor: Predictor, path: Path, defaults: Conditions, extras: Extras) -> Iterator[pd.DataFrame]:
    """One row out for each row in, a part at a time."""
    with collector_paused():
        table = read_table(path, "reaction")
    own_conditions = any(name in table for name in Conditions._fields)
    for start in range(0, max(len(table.rows), 1), _ROWS_PER_FRAME):
        rows = table.rows[start : start + _ROWS_PER_FRAME]
        conditions = np.tile(defaults, (len(rows) if own_conditions else 1, 1))
        refusals = {}
        for at, row in enumerate(rows):
            try:
                table.check_width(row)
                if own_conditions:
                    given = table.conditions(row)
                    conditions[at] = [
                        default if value is None else value for value, default in zip(given, defaults, strict=True)
                    ]
            except Refusal as refusal:
                refusals[at] = refusal
                if own_conditions:
                    conditions[at] = np.nan
        equations = [table.cell(row, "reaction") for row in rows]
        with collector_paused():
            columns = predict_rows(predictor, equations, conditions, refusals, extras)
        yield frame_of(columns, passed=_passed(table, rows, {"reaction", *Conditions._fields}))


def pka_file(predictor: Predictor, path: Path, predicted: bool) -> pd.DataFrame:
    table = read_table(path, "compound")
    groups = acidity.pka_groups(predictor, [table.cell(row, "compound") for row in table.rows], predicted)
    for at, row in enumerate(table.rows):
        try:
            table.check_width(row)
        except Refusal as refusal:
            groups[at] = [(row.text, None, None, None, refusal.status, refusal.detail)]
    frame = pd.DataFrame([one for own in groups for one in own], columns=acidity.COLUMNS)
    repeated = [row for row, own in zip(table.rows, groups, strict=True) for _ in own]
    return frame_of(dict(frame.items()), passed=_passed(table, repeated, {"compound"}))
