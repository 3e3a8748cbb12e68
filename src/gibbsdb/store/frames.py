"""Rows of a query as a DataFrame."""

from typing import Any

import pandas as pd
import psycopg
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
