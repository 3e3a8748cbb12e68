"""DataFrames, from the rows of a query or from arrays."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import psycopg
from pandas.core.internals import BlockManager, make_block
from psycopg import sql

from gibbsdb.errors import GibbsdbError
from gibbsdb.store.connection import Connection


def read_frame(connection: Connection, query: str | sql.Composed, parameters: Any = None) -> pd.DataFrame:
    try:
        cursor = connection.execute(query, parameters, prepare=False)
    except psycopg.DataError as error:
        raise GibbsdbError(error.diag.message_primary or str(error)) from error
    return cursor_frame(cursor)


def cursor_frame(cursor: psycopg.Cursor[Any]) -> pd.DataFrame:
    described = cursor.description or []
    rows = cursor.fetchall() if described else []
    frame = pd.DataFrame(rows, columns=range(len(described)), dtype=object)
    for at, column in enumerate(described):
        if column.type_display in ("float8", "float4"):
            frame[at] = frame[at].astype(float)
        elif column.type_display in ("int2", "int4", "int8"):
            frame[at] = frame[at].astype("Int64" if frame[at].isna().any() else "int64")
    return frame.infer_objects().set_axis([column.name for column in described], axis=1)


@lru_cache(maxsize=100)
def _titles(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def frame_of_arrays(columns: Mapping[str, np.ndarray], index: pd.Index | None = None) -> pd.DataFrame:
    """Built from blocks as PyArrow builds one, since the constructor's checks take as long as a whole prediction."""
    arrays, places = list(columns.values()), defaultdict(list)
    for at, array in enumerate(arrays):
        places[array.dtype].append(at)
    blocks = [make_block(np.array([arrays[at] for at in own]), np.array(own), ndim=2) for own in places.values()]
    axes = [_titles(tuple(columns)).view(), pd.RangeIndex(len(arrays[0])) if index is None else index.view()]
    return pd.DataFrame._from_mgr(BlockManager(blocks, axes, verify_integrity=False), axes)
