"""One real build for the whole session; tests that write get a copy of its database."""

import itertools
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import gibbsdb
from gibbsdb.cli.main import main
from gibbsdb.store import server
from gibbsdb.store.connection import connect, open_connection

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("GIBBSDB_TEST_DATA", ROOT.parent / "shared" / "data"))
GIBBSDB = str(Path(sys.executable).with_name("gibbsdb"))
_numbers = itertools.count()


def administer(statement):
    with open_connection(server.url("postgres")) as connection:
        connection.execute(statement)


def copy_database(template="built"):
    name = f"copy_{os.getpid()}_{next(_numbers)}"
    administer(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
    return name


@pytest.fixture(scope="session")
def home():
    """GIBBSDB_TEST_HOME keeps the build between sessions."""
    kept = os.environ.get("GIBBSDB_TEST_HOME")
    # Not pytest's own folder: the server's user could not enter it.
    folder = Path(kept or tempfile.mkdtemp(prefix="gibbsdb-test-"))
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIBBSDB_HOME", str(folder))
        for name in ("GIBBSDB_URL", "PREFECT_API_URL", "PREFECT_HOME", "PREFECT_PROFILE"):
            patch.delenv(name, raising=False)
        yield folder
        if not kept:
            server.stop()
            shutil.rmtree(folder)


@pytest.fixture(scope="session")
def built(home):
    build = subprocess.run([GIBBSDB, "build"], capture_output=True, text=True)
    assert build.returncode == 0, build.stderr
    administer("DROP DATABASE IF EXISTS built")
    administer("CREATE DATABASE built TEMPLATE gibbsdb STRATEGY FILE_COPY")


@pytest.fixture(scope="session")
def db(built):
    """The default build. Tests must not write to it."""
    with gibbsdb.connect(server.url()) as database:
        yield database


@pytest.fixture
def scratch(built, monkeypatch):
    """A copy of the default build, which GIBBSDB_URL points to."""
    name = copy_database()
    monkeypatch.setenv("GIBBSDB_URL", server.url(name))
    with gibbsdb.connect() as database:
        yield database
    administer(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def connection(scratch):
    with connect() as opened:
        yield opened


@pytest.fixture(scope="session")
def data():
    if not (DATA / "tecrdb").is_dir():
        pytest.skip(f"the published data files are not in {DATA}; set GIBBSDB_TEST_DATA")
    return DATA


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(built, capsys, monkeypatch):
    """Runs a command in this process, which spares each its imports."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gibbsdb", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        logging.getLogger("gibbsdb").handlers.clear()
        out, err = capsys.readouterr()
        code = stopped.value.code
        return Outcome(1, out, f"{err}{code}\n") if isinstance(code, str) else Outcome(code or 0, out, err)

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write_file


def one(database, query):
    return database.sql(query).iloc[0, 0]
