"""The whole schema against its snapshot. After adding a revision, run this with GIBBSDB_WRITE_SNAPSHOT=1."""

import os
import re
import subprocess

from conftest import ROOT

from gibbsdb.store import connection as connections
from gibbsdb.store import server


def test_the_migrations_give_the_snapshot_of_their_revision(postgres):
    command = [server.program("pg_dump"), "--schema-only", "--no-owner", "--no-privileges", "--no-comments"]
    dump = subprocess.run([*command, postgres.url()], capture_output=True, text=True, check=True).stdout
    schema = re.sub(r"(?m)^(--|SET |\\).*\n|^\n", "", dump)
    snapshot = ROOT / "tests" / "snapshots" / f"{connections.REVISIONS[-1]}.sql"
    if os.environ.get("GIBBSDB_WRITE_SNAPSHOT"):
        snapshot.write_text(schema)
    assert schema == snapshot.read_text()


def test_an_older_revision_is_refused_with_the_command(cli, monkeypatch):
    monkeypatch.setattr(connections, "REVISIONS", [*connections.REVISIONS, "next"])
    assert "upgrade it: gibbsdb build" in cli("runs").err
