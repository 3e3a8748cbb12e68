"""Restores and roles, for an owner who is no superuser. test_debian.py runs these on PostgreSQL 15 as well."""

import tempfile
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import psycopg
import pytest
from conftest import one, run
from psycopg.conninfo import make_conninfo

import gibbsdb
from gibbsdb.store.migrate import migrate

PASSWORD_OF_ALL = "open sesame"
NEWER_SCHEMA = """
    CREATE TABLE later_notes (run_id int REFERENCES runs, note text);
    ALTER TABLE runs ADD later_column int;
    CREATE VIEW later_view AS SELECT later_column FROM runs;
    CREATE FUNCTION later_function(runs) RETURNS int LANGUAGE sql AS 'SELECT 1';
    UPDATE alembic_version SET version_num = '9999'"""
LATER_OBJECTS = """SELECT (SELECT count(*) FROM pg_class WHERE relname LIKE 'later%')
                        + (SELECT count(*) FROM pg_proc WHERE proname LIKE 'later%')"""


class Shared(NamedTuple):
    superuser_url: str
    owner: str

    def url(self, user=None):
        return make_conninfo(self.superuser_url, user=user or self.owner, password=PASSWORD_OF_ALL)


def execute(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.fixture(scope="module")
def small_backup(postgres, tmp_path_factory):
    path = tmp_path_factory.mktemp("backup") / "small.dump"
    with postgres.copy("template0") as url:
        migrate(url)
        execute(url, "INSERT INTO qc_methods VALUES ('backed up', '{}')")
        run("backup", path, GIBBSDB_URL=url)
    return path


@pytest.fixture
def shared(db, postgres, monkeypatch):
    """An empty database whose cartridge a superuser made. GIBBSDB_URL is that of its owner."""
    owner = f"owner_{uuid4().hex}"
    with postgres.copy("template0") as url:
        name = execute(url, "SELECT current_database()")
        execute(url, f"CREATE ROLE {owner} LOGIN PASSWORD '{PASSWORD_OF_ALL}'; ALTER DATABASE {name} OWNER TO {owner}")
        execute(url, "CREATE EXTENSION rdkit")
        monkeypatch.setenv("GIBBSDB_URL", Shared(url, owner).url())
        monkeypatch.setenv("GIBBSDB_ROLE_PASSWORD", PASSWORD_OF_ALL)
        yield Shared(url, owner)


@pytest.fixture
def restored(shared, small_backup, cli):
    outcome = cli("restore", small_backup)
    assert outcome.code == 0, outcome.err
    return shared


def test_the_owner_restores_and_replaces(restored, small_backup, cli):
    execute(restored.url(), "DELETE FROM qc_methods")
    assert cli("restore", small_backup, "--replace").code == 0
    assert execute(restored.url(), "SELECT count(*) FROM qc_methods") == 1


def test_an_older_backup_replaces_a_newer_schema_wholly_or_not_at_all(shared, small_backup, cli, monkeypatch, write):
    monkeypatch.setenv("GIBBSDB_URL", url := shared.superuser_url)
    migrate(url)
    execute(url, NEWER_SCHEMA)
    cut = write("cut.dump", small_backup.read_bytes()[: small_backup.stat().st_size // 2])
    assert "as it was" in cli("restore", cut, "--replace").err
    assert execute(url, LATER_OBJECTS) == 3
    assert cli("restore", small_backup, "--replace").code == 0
    assert execute(url, LATER_OBJECTS) == 0 and cli("runs").code == 0


def test_a_backup_from_a_newer_gibbsdb_changes_nothing(shared, cli, monkeypatch, small_backup, tmp_path):
    monkeypatch.setenv("GIBBSDB_URL", url := shared.superuser_url)
    migrate(url)
    revision = execute(url, "SELECT version_num FROM alembic_version")
    execute(url, "UPDATE alembic_version SET version_num = '9999'")
    assert cli("backup", tmp_path / "newer.dump").code == 0
    execute(url, f"UPDATE alembic_version SET version_num = '{revision}'")
    assert "upgrade gibbsdb" in cli("restore", tmp_path / "newer.dump", "--replace").err
    assert cli("runs").code == 0


def test_a_restore_leaves_other_schemas_whole(restored, small_backup, cli):
    execute(restored.url(), "CREATE SCHEMA lab; CREATE TABLE lab.notes AS SELECT 1; CREATE VIEW lab.mine AS TABLE runs")
    assert "lab.mine" in cli("restore", small_backup, "--replace").err
    execute(restored.url(), "DROP VIEW lab.mine")
    assert cli("restore", small_backup, "--replace").code == 0
    assert execute(restored.url(), "TABLE lab.notes") == 1


def test_role_names_the_right_that_it_needs(shared, cli):
    migrate(shared.url())
    name = f"analyst_{uuid4().hex}"
    remedy = f'ALTER ROLE "{shared.owner}" CREATEROLE'
    assert remedy in cli("role", name).err
    execute(shared.superuser_url, f"{remedy}; CREATE ROLE {name}")
    if execute(shared.url(), "SELECT current_setting('server_version_num')::int >= 160000"):
        remedy = f'GRANT "{name}" TO "{shared.owner}" WITH ADMIN OPTION'
        assert remedy in cli("role", name).err
        execute(shared.superuser_url, remedy)
    assert cli("role", name).code == cli("role", name, "--writer").code == 0


def test_roles_and_the_owner_keep_their_rights_whoever_restores(restored, small_backup, cli, monkeypatch):
    reader, writer = f"reader_{uuid4().hex}", f"writer_{uuid4().hex}"
    execute(restored.superuser_url, f"ALTER ROLE {restored.owner} CREATEROLE")
    assert cli("role", reader, "--writer").code == cli("role", writer, "--writer").code == 0
    monkeypatch.setenv("GIBBSDB_URL", restored.superuser_url)
    assert cli("role", reader).code == 0
    for restorer in (restored.superuser_url, restored.url()):
        monkeypatch.setenv("GIBBSDB_URL", restorer)
        assert cli("restore", small_backup, "--replace").code == 0
        assert execute(restored.url(reader), "SELECT count(*) FROM predictions") == 0
        assert not execute(restored.url(reader), "SELECT has_table_privilege('qc_methods', 'DELETE')")
        execute(restored.url(writer), "DELETE FROM qc_methods")
        assert execute(restored.url(), "SELECT tableowner FROM pg_tables WHERE tablename = 'runs'") == restored.owner


def test_sql_of_an_owner_who_may_make_roles_writes_no_file(shared):
    migrate(shared.url())
    execute(shared.superuser_url, f"ALTER ROLE {shared.owner} CREATEROLE")
    with tempfile.TemporaryDirectory() as folder, gibbsdb.connect() as database:
        Path(folder).chmod(0o777)
        with pytest.raises(gibbsdb.GibbsdbError):
            database.sql(
                f"""DO $$ BEGIN RESET transaction_read_only; GRANT pg_write_server_files TO SESSION_USER;
                    COPY (SELECT 1) TO '{folder}/written'; END $$"""
            )
        assert not list(Path(folder).iterdir())
        assert one(database, "SELECT count(*) FROM runs") == 0


def test_sql_is_refused_for_a_login_with_file_rights_that_cannot_shed_them(shared):
    migrate(shared.url())
    with gibbsdb.connect() as database:
        assert one(database, "SELECT session_user::text") == shared.owner
        execute(shared.superuser_url, f"GRANT pg_write_server_files TO {shared.owner}")
        with pytest.raises(gibbsdb.GibbsdbError, match=r"server's files.*gibbsdb role"):
            database.sql("SELECT 1")


def test_nobody_else_can_use_the_login_of_a_superusers_sql(scratch):
    query = "SELECT rolsuper OR rolcanlogin FROM pg_roles WHERE rolname = session_user"
    assert not one(scratch, query)
