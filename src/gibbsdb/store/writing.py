"""What every write shares: the lock, the ids, and inserts whose columns come from the tables in schema."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from gibbsdb.store.connection import WRITE_LOCK, Connection, scalar


def lock_for_writing(connection: Connection) -> None:
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])


@contextmanager
def writing(connection: Connection) -> Iterator[None]:
    """One transaction, and one writer at a time. Readers are never blocked."""
    with connection.transaction():
        lock_for_writing(connection)
        yield


def _columns_of(table: str) -> Any:
    from gibbsdb.schema.tables import (
        metadata,
    )  # here, since a query would wait longer for SQLAlchemy than for its answer

    return metadata.tables[table].c


def column_names(table: str, *, without: Collection[str] = ()) -> list[str]:
    return [column.name for column in _columns_of(table) if column.name not in without]


class _Columns:
    """The columns of a table that a row gives. A name that the table lacks is an error."""

    def __init__(self, table: str, given: Iterable[str]) -> None:
        columns = [_columns_of(table)[name] for name in given]
        self.names = [column.name for column in columns]
        self._json = [at for at, column in enumerate(columns) if str(column.type) == "JSONB"]

    def values(self, row: Mapping[str, Any]) -> list[Any]:
        values = [row[name] for name in self.names]
        for at in self._json:
            values[at] = None if values[at] is None else Jsonb(values[at])
        return values


def insert_rows(connection: Connection, table: str, rows: Iterable[Mapping[str, Any]], **shared: Any) -> None:
    """By COPY. Every row has the same keys, and also gets the `shared` values."""
    remaining = iter(rows)
    if (first := next(remaining, None)) is None:
        return
    own, common = _Columns(table, first), _Columns(table, shared)
    common_values = common.values(shared)
    with connection.cursor().copy(f"COPY {table} ({', '.join(own.names + common.names)}) FROM STDIN") as copy:
        for row in chain([first], remaining):
            copy.write_row(own.values(row) + common_values)


def insert_row(connection: Connection, table: str, row: Mapping[str, Any], *, unless_present: bool = False) -> None:
    columns = _Columns(table, row)
    statement = f"INSERT INTO {table} ({', '.join(columns.names)}) VALUES ({', '.join(['%s'] * len(row))})"
    connection.execute(statement + " ON CONFLICT DO NOTHING" * unless_present, columns.values(row))


def update_row(connection: Connection, table: str, key: Mapping[str, Any], row: Mapping[str, Any]) -> None:
    changed, matched = _Columns(table, row), _Columns(table, key)
    assignments, conditions = ([f"{name} = %s" for name in columns.names] for columns in (changed, matched))
    statement = f"UPDATE {table} SET {', '.join(assignments)} WHERE {' AND '.join(conditions)}"
    connection.execute(statement, changed.values(row) + matched.values(key))


def analyse(connection: Connection, *tables: str) -> None:
    """Refresh the planner's statistics, which must not wait for the transaction to end."""
    connection.execute("SELECT refresh_statistics(%s::regclass[])", [list(tables)])


def next_id(connection: Connection, table: str, column: str) -> int:
    """Ids have no gaps, so that a rerun after a crash gives the same ones. Needs the write lock."""
    query = sql.SQL("SELECT coalesce(max({}), 0) + 1 FROM {}").format(sql.Identifier(column), sql.Identifier(table))
    return int(scalar(connection, query.as_string()))
