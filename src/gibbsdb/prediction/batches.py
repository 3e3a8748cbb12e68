"""Many equations at once, each with its own conditions and its own chance of being refused."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gibbsdb.chem.condition_rows import ConditionRows, condition_columns
from gibbsdb.chem.conditions import LIMITS, REFERENCE, Conditions, check_condition
from gibbsdb.errors import GibbsdbError, Refusal, quoted
from gibbsdb.ingest.columns import QUANTITY_KEYS, Column, check_first_cell, log_unused, read_header
from gibbsdb.ingest.numbers import cell_text, decimal_marks
from gibbsdb.prediction.predictor import Columns, Extras, Predictor, refusal_answer
from gibbsdb.store.frames import frame_of_arrays

_USED_COLUMNS = ("reaction", *Conditions._fields)
_ROWS_PER_PASS = 20_000

Cells = np.ndarray | list[str]  # numbers with NaN for a blank, or texts


class SplitFrame(NamedTuple):
    equations: pd.Series
    conditions: list[Any]  # as `checked_conditions` takes them
    refusals: dict[int, Refusal]  # of the rows with a cell that cannot be read
    passed: pd.DataFrame


def split_frame(frame: pd.DataFrame, defaults: Sequence[Any], equations: str | None = None) -> SplitFrame:
    """A DataFrame's columns, read as those of a file are. `equations` is the title of their column."""
    columns = read_header("the DataFrame", [str(title) for title in frame.columns], _USED_COLUMNS, equations)
    position = {column.key: at for at, column in enumerate(columns)}
    if "reaction" not in position:
        titles = ", ".join(quoted(column.title) for column in columns)
        raise GibbsdbError(f"the DataFrame has no column {equations or 'reaction'}; its columns are {titles}")
    cells = {columns[at]: _cells(frame.iloc[:, at]) for key, at in position.items() if key in QUANTITY_KEYS}
    texts = {column: own for column, own in cells.items() if isinstance(own, list) and own}
    for column, own in texts.items():
        if column.key in _USED_COLUMNS:
            check_first_cell("the DataFrame", column, own[0])
    marks = decimal_marks(text for own in texts.values() for text in own)
    conditions, refusals = stated_conditions(cells, marks, defaults)
    unused = [at for at, column in enumerate(columns) if column.key not in _USED_COLUMNS]
    log_unused("the DataFrame", [columns[at].title for at in unused])
    return SplitFrame(frame.iloc[:, position["reaction"]], conditions, refusals, frame.iloc[:, unused])


def _cells(column: pd.Series) -> Cells:
    if column.dtype.kind in "iuf":
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    return ["" if blank else cell_text(cell) for cell, blank in zip(column, column.isna(), strict=True)]


def stated_conditions(
    cells: Mapping[Column, Cells], marks: Collection[str], defaults: Sequence[Any]
) -> tuple[list[Any], dict[int, Refusal]]:
    """Each condition, with its default where no cell gives it, and the refusals of the rows with an unreadable cell."""
    conditions = dict(zip(Conditions._fields, defaults, strict=True))
    refusals: dict[int, Refusal] = {}
    for column, own in cells.items():
        if column.key in conditions:
            values, unreadable = _numbers(column, own, marks)
            values = np.where(np.isnan(values), _condition(column.key, conditions[column.key], len(own)), values)
            values[list(unreadable)] = np.nan
            conditions[column.key] = values
            refusals = unreadable | refusals
    return list(conditions.values()), refusals


def _numbers(column: Column, cells: Cells, marks: Collection[str]) -> tuple[np.ndarray, dict[int, Refusal]]:
    """The values in the unit of gibbsdb, with NaN for a blank or unreadable cell, and the refusals of the latter."""
    if isinstance(cells, list):
        values, to_read = np.full(len(cells), np.nan), dict(enumerate(cells))
    else:
        values = np.array(column.unit(cells))
        failed = np.flatnonzero(~np.isfinite(values) & ~np.isnan(cells))
        to_read = {row: cell_text(cells[row]) for row in failed.tolist()}
    refusals = {}
    read = cache(partial(column.number, marks=marks))  # a column of conditions has few distinct values
    for row, text in to_read.items():
        try:
            values[row] = read(text)
        except Refusal as refusal:
            refusals[row] = refusal
    return values, refusals


def _condition(name: str, value: Any, count: int) -> np.ndarray:
    """One checked number, or `count` numbers."""
    try:
        column = np.asarray(value, float)
    except TypeError, ValueError:
        raise GibbsdbError(f"{name} must be a number, or one for each equation") from None
    if not column.ndim:
        check_condition(name, float(column))
    elif column.shape != (count,):
        raise GibbsdbError(f"{name} has {column.size} values for {count} equations")
    return column


def checked_conditions(given: Sequence[Any], count: int) -> tuple[ConditionRows, dict[int, Refusal]]:
    """From a number or `count` numbers for each condition.

    A bad condition for all rows raises; one for a single row refuses that row.
    """
    columns, refusals = [], {}
    for name, value in zip(Conditions._fields, given, strict=True):
        column = _condition(name, value, count)
        if column.ndim:
            for row in np.flatnonzero(~((column >= LIMITS[name][0]) & (column <= LIMITS[name][1]))).tolist():
                try:
                    check_condition(name, column[row])
                except Refusal as refusal:
                    refusals[row] = refusal
        columns.append(column)
    return condition_columns(columns), refusals


def predict_rows(
    predictor: Predictor,
    equations: Sequence[str],
    conditions: ConditionRows,
    refusals: Mapping[int, Refusal],
    extras: Extras,
) -> Columns:
    """Prediction rows. `refusals` has, by position, the rows that are refused whatever their equation."""
    parts = []
    for start in range(0, max(len(equations), 1), _ROWS_PER_PASS):
        texts = equations[start : start + _ROWS_PER_PASS]
        own = conditions if len(conditions) == 1 else conditions[start : start + _ROWS_PER_PASS]
        refused = {row - start: refusal for row, refusal in refusals.items() if start <= row < start + len(texts)}
        usable = own.copy()
        if refused and len(usable) == len(texts):
            usable[list(refused)] = REFERENCE
        answers, values = answered = predictor.answer(texts, usable, extras.potentials)
        for row, refusal in refused.items():
            answers[row], values.mean[row], values.sd[row] = refusal_answer(refusal), np.nan, np.nan
        columns = predictor.columns(texts, answered, usable, extras)
        parts.append(
            columns | {name: np.resize(own[name], len(texts)) for name in Conditions._fields} if refusals else columns
        )
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def frame_of(columns: Columns, index: pd.Index | None = None, passed: pd.DataFrame | None = None) -> pd.DataFrame:
    """A passed-through column that has the name of one of ours gets the prefix input_."""
    frame = frame_of_arrays(columns, index)
    for name, column in passed.items() if passed is not None else ():
        while name in frame:
            name = f"input_{name}"
        frame[name] = column.to_numpy()
    return frame
