"""Many equations at once, each with its own conditions and its own chance of being refused."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gibbsdb.api.predictor import Columns, Extras, Predictor, refusal_answer
from gibbsdb.chem.conditions import LIMITS, REFERENCE, Conditions, check_condition
from gibbsdb.errors import GibbsdbError, Refusal

_ROWS_PER_PASS = 50_000


def split_frame(frame: pd.DataFrame, defaults: Sequence[Any]) -> tuple[pd.Series, list[Any], pd.DataFrame]:
    """Equations, conditions with the defaults in their blanks, and the columns that pass through."""
    if "reaction" not in frame:
        raise GibbsdbError("the DataFrame has no column reaction")
    titles = {str(title).lower().replace(" ", "_"): title for title in frame}
    own = [titles.get(name) for name in Conditions._fields]
    conditions = [
        default if title is None else frame[title].fillna(default) for title, default in zip(own, defaults, strict=True)
    ]
    return frame["reaction"], conditions, frame.drop(columns=["reaction", *filter(None, own)])


def condition_rows(given: Sequence[Any], count: int) -> tuple[np.ndarray, dict[int, Refusal]]:
    """[1, 4] or [count, 4]. A bad condition for all rows raises; one for a single row refuses that row."""
    columns, refusals = [], {}
    for name, value in zip(Conditions._fields, given, strict=True):
        try:
            column = np.asarray(value, float)
        except (TypeError, ValueError):
            raise GibbsdbError(f"{name} must be a number, or one for each equation") from None
        if not column.ndim:
            check_condition(name, float(column))
        elif column.shape != (count,):
            raise GibbsdbError(f"{name} has {column.size} values for {count} equations")
        else:
            for row in np.flatnonzero(~((column >= LIMITS[name][0]) & (column <= LIMITS[name][1]))).tolist():
                try:
                    check_condition(name, column[row])
                except Refusal as refusal:
                    refusals[row] = refusal
        columns.append(column)
    if not any(column.ndim for column in columns):
        return np.array([columns]), refusals
    return np.column_stack(np.broadcast_arrays(*columns)), refusals


def predict_rows(
    predictor: Predictor,
    equations: Sequence[str],
    conditions: np.ndarray,
    refusals: Mapping[int, Refusal],
    extras: Extras,
) -> Columns:
    parts = []
    for start in range(0, max(len(equations), 1), _ROWS_PER_PASS):
        texts = equations[start : start + _ROWS_PER_PASS]
        answers = predictor.answers(texts)
        own = conditions if len(conditions) == 1 else conditions[start : start + _ROWS_PER_PASS]
        usable = own.copy()
        for row in range(len(texts)) if refusals else ():
            if refusal := refusals.get(start + row):
                answers[row] = refusal_answer(refusal)
                if len(usable) == len(texts):
                    usable[row] = REFERENCE
        columns = predictor.columns(texts, answers, usable, extras)
        parts.append(
            columns | {name: np.resize(own[:, at], len(texts)) for at, name in enumerate(Conditions._fields)}
            if refusals
            else columns
        )
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def frame_of(columns: Columns, index: pd.Index | None = None, passed: pd.DataFrame | None = None) -> pd.DataFrame:
    """A passed-through column that has the name of one of ours gets the prefix input_."""
    frame = pd.DataFrame(columns, index=index, copy=False)
    for name, column in passed.items() if passed is not None else ():
        while name in frame:
            name = f"input_{name}"
        frame[name] = column.to_numpy()
    return frame
