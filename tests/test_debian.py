"""The integration tests again, on Debian's older server and cartridge, and the roles of a shared server."""

import os
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
from conftest import Postgres, reachable_folder, run
from test_database import *  # noqa: F403
from test_predict import *  # noqa: F403
from test_promotion import test_diff_rollback_and_retirement  # noqa: F401
from test_runs import test_a_sealed_run_cannot_change  # noqa: F401
from test_search import *  # noqa: F403
from test_shared_server import *  # noqa: F403
from test_user_files import *  # noqa: F403

import gibbsdb
from gibbsdb.store.migrate import migrate

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
PASSWORD = "it's; a secret"


@pytest.fixture(scope="module")
def postgres(built):
    if not Path("/usr/share/postgresql/15/extension/rdkit.control").exists():
        pytest.skip("Debian's postgresql-15-rdkit is not installed")
    folder, user = reachable_folder(), "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)

    def as_server(program, *arguments):
        command = [PROGRAMS / program, "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    as_server("initdb", "-U", "gibbsdb", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8")
    (folder / "data/pg_hba.conf").write_text("local all gibbsdb trust\nlocal all all scram-sha-256\n")
    as_server("pg_ctl", "start", "-l", folder / "log", "-o", f"-k {folder} -c listen_addresses= -c log_statement=ddl")
    debian = Postgres(str(folder))
    try:
        debian.administer("CREATE DATABASE gibbsdb")
        run("restore", built / "backup", GIBBSDB_URL=debian.url())
        debian.keep_as_template()
        yield debian
    finally:
        as_server("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(folder)


def login(cli, monkeypatch, name, *options):
    monkeypatch.setenv("GIBBSDB_ROLE_PASSWORD", PASSWORD)
    assert cli("role", name, *options).code == 0
    return psycopg.conninfo.make_conninfo(os.environ["GIBBSDB_URL"], user=name, password=PASSWORD)


def test_the_migration_runs_here(postgres):
    with postgres.copy("template0") as url:
        migrate(url)
        with gibbsdb.connect(url) as empty:
            assert empty.sql("SELECT * FROM reactions_matching('ketone')").empty


def test_an_analyst_can_ask_everything_and_write_nothing(postgres, scratch, cli, monkeypatch, write):
    url = login(cli, monkeypatch, "analyst", "--timeout", 2)
    with gibbsdb.connect(url) as database:
        assert database.predict("smiles:CCCC(F)C=O = smiles:CCCC(=O)CF", ph=5).sd_kj_mol[0] > 0
        assert len(database.search("ATP", similarity=0.9, ph=6)) > 100
        with pytest.raises(gibbsdb.GibbsdbError, match="timeout"):
            database.sql("SELECT pg_sleep(20)")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("SET default_transaction_read_only = off")
        for statement in ("DELETE FROM rejections", "UPDATE sources SET active = false", "CREATE TABLE mine ()"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)
    monkeypatch.setenv("GIBBSDB_URL", url)
    refused = cli("ingest", "reactions", write("r.csv", "reaction\nG6P = F6P"))
    monkeypatch.setenv("GIBBSDB_URL", url.replace("secret", "secret too"))
    printed = refused.err + cli("runs").err + (Path(postgres.socket) / "log").read_text()
    assert refused.code == 1 and "authentication failed" in printed and "secret" not in printed


def test_a_writer_can_train_and_cannot_unseal(scratch, cli, monkeypatch, write, tmp_path):
    monkeypatch.setenv("GIBBSDB_ROLE_PASSWORD", PASSWORD)
    assert "owns the database" in cli("role", "gibbsdb").err
    monkeypatch.setenv("GIBBSDB_URL", login(cli, monkeypatch, "flows", "--writer"))
    assert cli("ingest", "reactions", write("r.csv", "reaction\nsmiles:CCCC(F)C=O = smiles:CCCC(=O)CF")).code == 0
    assert cli("train", "gp").code == cli("backup", tmp_path / "backup").code == 0
    assert "secret" not in cli("url").out + cli("status").out
    with psycopg.connect(os.environ["GIBBSDB_URL"], autocommit=True) as connection:
        for statement in ("ALTER TABLE runs DISABLE TRIGGER sealed", "DELETE FROM prediction_records"):
            with pytest.raises(psycopg.Error, match=r"owner|sealed"):
                connection.execute(statement)


def test_sql_is_refused_where_its_read_only_login_is_not_let_in(postgres, scratch, connection):
    rules = Path(postgres.socket, "data/pg_hba.conf")
    usual = rules.read_text()

    def apply(text):
        loaded = connection.execute("SELECT pg_conf_load_time()").fetchone()
        rules.write_text(text)
        connection.execute("SELECT pg_reload_conf()")
        while connection.execute("SELECT pg_conf_load_time()").fetchone() == loaded:
            pass

    apply("local all gibbsdb trust\n")
    try:
        with pytest.raises(gibbsdb.GibbsdbError, match=r"pg_hba\.conf.*gibbsdb role"):
            scratch.sql("SELECT 1")
    finally:
        apply(usual)
    assert len(scratch.sql("SELECT 1")) == 1


def test_a_server_without_the_cartridge(postgres, cli, monkeypatch):
    with postgres.copy("template0") as url:
        with psycopg.connect(url, autocommit=True) as connection:  # hide it, in this database alone
            connection.execute("SET allow_system_table_mods = on")
            connection.execute("ALTER VIEW pg_available_extensions RENAME TO every_extension")
            connection.execute(
                "CREATE VIEW pg_available_extensions AS SELECT * FROM every_extension WHERE name <> 'rdkit'"
            )
        monkeypatch.setenv("GIBBSDB_URL", url)
        assert "no RDKit cartridge" in cli("build").err
