"""Runs the SQL script that pg_restore writes, inside the caller's transaction."""

from collections.abc import Iterator

import psycopg

from gibbsdb.store.connection import Connection

_BEGIN, _COMMIT, _END_OF_ROWS = b"BEGIN;\n", b"COMMIT;\n", b"\\.\n"
_BYTES_PER_WRITE = 1 << 17


def run_script(connection: Connection, lines: Iterator[bytes]) -> bool:
    """The script is that of --single-transaction. Its BEGIN, its COMMIT and what lies outside them are left out.

    Returns False if it was cut short, and then the caller must roll back.
    """
    for line in lines:
        if line == _BEGIN:
            break
    statements: list[bytes] = []
    for line in lines:
        if line.startswith(b"COPY ") and line.endswith(b" FROM stdin;\n"):
            connection.execute(b"".join(statements), prepare=False)
            statements.clear()
            with connection.cursor().copy(line) as copy:
                _copy_rows(lines, copy)
        elif not line.startswith(b"SET transaction_timeout"):  # PostgreSQL 15 does not have it
            statements.append(line)
    last_statements, commit, _ = b"".join(statements).rpartition(b"\n" + _COMMIT)
    connection.execute(last_statements, prepare=False)
    connection.execute("RESET ALL")  # the script empties the search path
    return bool(commit)


def _copy_rows(lines: Iterator[bytes], copy: psycopg.Copy) -> None:
    rows = bytearray()
    for line in lines:
        if line == _END_OF_ROWS:
            break
        rows += line
        if len(rows) > _BYTES_PER_WRITE:
            copy.write(rows)
            rows = bytearray()
    copy.write(rows)
