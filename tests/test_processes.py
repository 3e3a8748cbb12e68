"""Forks, threads, kills, and connections that outlive a restore."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import cobra
import numpy as np
import psutil
import pytest
from conftest import GIBBSDB, one

import gibbsdb
from gibbsdb.collector import collector_paused
from gibbsdb.models import linear
from gibbsdb.prediction import features
from gibbsdb.prediction.session import Session
from gibbsdb.prediction.stoichiometry import stoichiometry_of

KINASE = "PEP + ADP = pyruvate + ATP"
PRELUDE = f"""
import multiprocessing, os, sys, threading
import pandas as pd
import gibbsdb

db = gibbsdb.connect()
EQUATIONS = ["{KINASE}", "G6P = F6P", "malate = fumarate + H2O", "pyruvate + NADH = lactate + NAD"]

def ask(number):
    row = db.predict(EQUATIONS[number % 4], ph=5 + number / 20).iloc[0]
    assert row.status == "ok", row.detail
    assert db.sql(f"SELECT {{number}}").iloc[0, 0] == pd.read_sql(f"SELECT {{number}}", db.engine).iloc[0, 0] == number
    return round(row.dg_prime_kj_mol, 6)
"""


def run_script(text):
    """In a process of its own, so that a hang is a failure."""
    python = [sys.executable, "-W", "ignore:This process:DeprecationWarning"]  # said of any fork beside BLAS's threads
    script = subprocess.Popen([*python, "-c", PRELUDE + text], stderr=subprocess.PIPE, start_new_session=True)
    try:
        errors = script.communicate(timeout=90)[1].decode()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(script.pid, signal.SIGKILL)
    assert (script.returncode, errors) == (0, "")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def test_forked_children_and_a_busy_parent_all_get_the_right_answers(db):
    run_script("""
ask(0)
done, own = threading.Event(), []
def keep_asking():
    while not done.is_set():
        own.append(ask(1))
busy = threading.Thread(target=keep_asking, daemon=True)
busy.start()
with multiprocessing.get_context("fork").Pool(3) as pool:
    answers = pool.map(ask, range(40), chunksize=1)
done.set()
busy.join()
assert answers == [ask(number) for number in range(40)] and set(own) == {answers[1]}
""")


def test_a_child_that_closes_and_exits_leaves_its_parents_connections_open(db):
    run_script("""
backend = "SELECT pg_backend_pid()"
before = db.sql(backend).iloc[0, 0], pd.read_sql(backend, db.engine).iloc[0, 0]
if not os.fork():
    db.close()
    sys.exit()
assert os.wait()[1] == 0
assert before == (db.sql(backend).iloc[0, 0], pd.read_sql(backend, db.engine).iloc[0, 0])
""")


def test_a_child_computes_fingerprints_after_its_parent_used_workers(db):
    run_script("""
def ester(carbons):
    acid = f"smiles:{'C' * carbons}C(F)C(=O)O"
    return round(db.predict(f"{acid}C + H2O = {acid} + methanol", model="fc").dg_prime_kj_mol[0], 6)
ester(3)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(ester, [4]) == [ester(4)]
""")


def test_a_connection_follows_a_restore(scratch, cli, built):
    assert cli("train", "gc").code == 0
    gone = scratch.predict(KINASE, model="gc").run_id[0]
    assert cli("restore", built / "backup", "--replace").code == 0
    with pytest.raises(gibbsdb.GibbsdbError, match=f"no run {gone}"):
        scratch.predict(KINASE, run=gone)
    assert scratch.predict(KINASE).status[0] == "ok"


def test_a_connection_notices_another_revision(scratch, connection):
    revision = one(scratch, "SELECT version_num FROM alembic_version")
    before = scratch.predict(KINASE)
    connection.execute("UPDATE alembic_version SET version_num = '9999'")
    for ask in (lambda: scratch.predict(KINASE), lambda: scratch.sql("SELECT 1")):
        with pytest.raises(gibbsdb.GibbsdbError, match="upgrade gibbsdb"):
            ask()
    connection.execute("UPDATE alembic_version SET version_num = %s", [revision])
    assert scratch.predict(KINASE).equals(before)


def test_a_call_that_spans_a_change_of_the_database_gives_no_answer(scratch, connection):
    class SlowLevels(dict):
        def __iter__(self):
            connection.execute("UPDATE alembic_version SET version_num = '9999'; SELECT pg_sleep(0.2)")
            return super().__iter__()

    with pytest.raises(gibbsdb.GibbsdbError, match="during this call"):
        scratch.predict(KINASE, concentrations=SlowLevels(ATP=1e-3))


def test_an_annotations_covariance_does_not_use_the_connection(db, monkeypatch):
    model = cobra.io.read_sbml_model(Path(cobra.__file__).parent / "data/textbook.xml.gz")
    monkeypatch.setattr(features, "_MAX_REMEMBERED", 1)  # as after many other compounds
    with gibbsdb.connect() as fresh:
        annotation = fresh.annotation(model)
    assert np.allclose(annotation.covariance, db.annotation(model).covariance)


def test_threads_get_the_same_covariances_as_one(db, monkeypatch):
    equations = db.sql("SELECT reaction FROM predictions WHERE model = 'gp' AND status = 'ok' LIMIT 400").reaction
    session = Session()
    with session.connection:
        predictor = session.predictor(None, None)
        reactions = [answer.reaction for answer in predictor.answers(list(equations))]
        designs = [predictor.estimator.design(stoichiometry_of(reactions[start::4])).features for start in range(4)]
    monkeypatch.setattr(linear, "_FEATURES_PER_PASS", 5)  # more chances to interleave
    untouched = linear.LinearModel.from_arrays(predictor.arrays)
    with ThreadPoolExecutor(4) as pool:
        for design, covariance in zip(designs, pool.map(untouched.covariance, designs), strict=True):
            assert np.allclose(covariance, predictor.estimator.model.covariance(design))


def test_threads_leave_the_collector_on(monkeypatch):
    """The second thread looks at the switch during the first's pause, and would flip it after that has ended."""
    looked, first_ended = threading.Event(), threading.Event()
    is_enabled = gc.isenabled

    def look_and_wait():
        enabled = is_enabled()
        looked.set()
        first_ended.wait()
        return enabled

    def pause():
        with collector_paused():
            pass

    second = threading.Thread(target=pause)
    with collector_paused():
        monkeypatch.setattr(gc, "isenabled", look_and_wait)
        second.start()
        looked.wait(5)
    first_ended.set()
    second.join()
    enabled = is_enabled()
    gc.enable()
    assert enabled


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def started(*arguments):
    """Yields a command's process, and a list for its children. None of them outlives the block."""
    command, children = psutil.Popen([GIBBSDB, *map(str, arguments)]), []
    try:
        yield command, children
    finally:
        for process in filter(is_alive, [command, *children]):
            process.kill()


@pytest.mark.parametrize("killer", [signal.SIGKILL, signal.SIGTERM], ids=lambda killer: killer.name)
def test_a_killed_ingest_leaves_no_workers(scratch, write, killer):
    chains = (f"{'C' * (1 + n % 20)}O{'C' * (1 + n // 20 % 20)}N{'C' * (n // 400)}" for n in range(8000))
    with started("ingest", "compounds", write("many.csv", "\n".join(["smiles", *chains]))) as (ingest, children):
        wait_until(lambda: any(sum(child.cpu_times()[:2]) > 0.5 for child in ingest.children()))
        children += ingest.children(recursive=True)
        ingest.send_signal(killer)
        assert ingest.wait() == -killer
        wait_until(lambda: not any(map(is_alive, children)), seconds=20)


@pytest.mark.parametrize("killer", [signal.SIGKILL, signal.SIGTERM], ids=lambda killer: killer.name)
def test_a_killed_backup_leaves_the_last_one_and_nothing_else(scratch, connection, write, tmp_path, killer):
    last = write("gibbsdb.dump", "the last backup")
    with connection.transaction(), started("backup", last) as (backup, children):
        connection.execute("LOCK TABLE rejections")  # which keeps pg_dump at work
        waiting = "SELECT FROM pg_locks WHERE relation = 'rejections'::regclass AND NOT granted"
        wait_until(lambda: connection.execute(waiting).rowcount)
        children += backup.children(recursive=True)
        backup.send_signal(killer)
        backup.wait()
        wait_until(lambda: not any(map(is_alive, children)), seconds=20)
    assert list(tmp_path.iterdir()) == [last] and last.read_text() == "the last backup"
