"""A summary of the server and the database."""

from typing import Any

from gibbsdb.store import server
from gibbsdb.store.connection import (
    REVISIONS,
    external_url,
    open_connection,
    public_url,
    revision,
    revision_error,
    scalar,
)


def read_status() -> dict[str, Any]:
    status: dict[str, Any] = {"home": str(server.home()), "url": public_url()}
    if not external_url() and not server.is_running():
        return status | {"server": "stopped" if server.exists() else "not created; run: gibbsdb build"}
    with open_connection() as connection:
        status |= {"server": "running", "postgresql": scalar(connection, "SHOW server_version")}
        if (found := revision(connection)) != REVISIONS[-1]:
            return status | {"schema": str(revision_error(found))}
        status |= {"cartridge": scalar(connection, "SELECT rdkit_toolkit_version()"), "schema": found}
        status["size"] = scalar(connection, "SELECT pg_size_pretty(pg_database_size(current_database()))")
        for table in ("compounds", "reactions", "observations", "runs"):
            status[table] = scalar(connection, f"SELECT count(*) FROM {table}")
        promoted = connection.execute("SELECT 'promoted ' || model, run_id FROM promoted_runs")
        return status | dict(promoted.fetchall())
