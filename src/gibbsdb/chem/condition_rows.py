"""The conditions of many rows at once: a NumPy array whose fields are those of Conditions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gibbsdb.chem.conditions import Conditions

ConditionRows = np.ndarray  # [rows], or [1] for the same conditions in every row
_FIELDS = np.dtype([(name, float) for name in Conditions._fields])


def condition_rows(rows: Iterable[Sequence[float]]) -> ConditionRows:
    return np.array([tuple(row) for row in rows], _FIELDS)


def condition_columns(columns: Sequence[Any]) -> ConditionRows:
    """From one value or one array for each field of Conditions."""
    rows = np.empty(np.broadcast(*columns).shape or 1, _FIELDS)
    for name, column in zip(Conditions._fields, columns, strict=True):
        rows[name] = column
    return rows
