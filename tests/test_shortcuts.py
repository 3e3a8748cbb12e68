"""Each quick way to an answer against the plain one: the cache, dense matrices, the workers, and the slopes."""

import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from conftest import GIBBSDB
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gibbsdb
from gibbsdb import matrices
from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import LIMITS
from gibbsdb.chem.species import Species, species_table
from gibbsdb.errors import GibbsdbError
from gibbsdb.jobs import reading_ahead
from gibbsdb.prediction import files
from gibbsdb.store import mapped_arrays
from gibbsdb.store.connection import connect, scalar
from gibbsdb.store.records import Release
from gibbsdb.store.transform import Stacked, transform_species

UNUSUAL = [
    "smiles:CC(F)C(=O)OCC + H2O = smiles:CC(F)C(=O)O + ethanol",
    "CO2(g) + H2O = CO2(total)",
    "2 reduced ferredoxin + NAD = 2 oxidized ferredoxin + NADH",
    "kegg:C00003 + 2 e- = bigg:nadh",
    "kegg:C99999 = kegg:C00001",
    "elements = ATP",
    "L-alanine = D-alanine",
    "ATP = ADP",
    "bigg:PGK",
]
CONDITIONS = [{}, {"ph": 5.5, "pmg": 2}, {"ph": 8, "temperature": 330, "enthalpy": True}]


def assert_same(one, other):
    """A variance is a difference of numbers up to 1e7, and a deviation of zero is the root of its rounding."""
    pd.testing.assert_frame_equal(one.reset_index(drop=True), other.reset_index(drop=True), atol=1e-5, rtol=1e-9)


@pytest.fixture(scope="module")
def equations(db):
    stored = db.sql("SELECT reaction FROM predictions WHERE model = 'gp' AND reaction_id % 10 = 0")
    return [*UNUSUAL, *stored.reaction]


@pytest.fixture(scope="module")
def cached_home(db, tmp_path_factory):
    """A home that holds nothing but the cache."""
    home = tmp_path_factory.mktemp("home")
    run = subprocess.run(["env", f"GIBBSDB_HOME={home}", GIBBSDB, "cache"], capture_output=True, text=True)
    assert run.returncode == 0 and len(list(home.glob("cache/runs/[!.]*"))) == 1, run.stderr
    return home


@pytest.fixture
def cached(cached_home, monkeypatch):
    monkeypatch.setenv("GIBBSDB_HOME", str(cached_home))
    with gibbsdb.connect() as database:
        yield database


def test_the_cache_changes_no_answer(cached, equations, tmp_path, monkeypatch):
    def answers(database):
        rows = [database.predict(equations, **conditions) for conditions in CONDITIONS]
        return [*rows, database.covariance(equations, ph=6, temperature=310), database.explain(UNUSUAL[:1], ph=6)]

    quick = answers(cached)
    monkeypatch.setenv("GIBBSDB_HOME", str(tmp_path))
    with gibbsdb.connect() as uncached:
        for one, other in zip(quick, answers(uncached), strict=True):
            pd.testing.assert_frame_equal(one, other, check_exact=True)
    assert not (tmp_path / "cache" / "runs").exists()


@pytest.mark.parametrize("conditions", CONDITIONS)
def test_an_equation_alone_has_the_answer_that_it_has_among_many(cached, equations, conditions):
    alone = pd.concat([cached.predict(equation, **conditions) for equation in equations[:60]])
    assert_same(alone, cached.predict(equations, **conditions)[:60])


def test_a_command_about_stored_compounds_imports_no_large_library(cached):
    script = """
import atexit, sys
from gibbsdb.cli.main import main
atexit.register(lambda: print(sorted({"pandas", "rdkit", "scipy", "sqlalchemy"} & set(sys.modules))))
sys.argv[1:] = ["predict", "ATP + H2O = ADP + Pi", "--ph", "6", "--temperature", "310"]
main()"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert " ok" in said and said.endswith("[]\n")


def test_workers_give_the_rows_of_one_process(cached, equations, write, monkeypatch):
    table = pd.DataFrame({"reaction": equations, "ph": np.linspace(4, 15, len(equations)).round(2), "note": "mine"})
    path = write("many.csv", table.to_csv(index=False))
    alone = pd.concat(cached.predict_file(path))
    monkeypatch.setattr(files, "_ROWS_PER_FRAME", 25)
    monkeypatch.setattr(files, "_ROWS_WORTH_WORKERS", 1)
    monkeypatch.setattr(files, "predict_rows", None)  # in this process alone
    assert_same(pd.concat(cached.predict_file(path)), alone)
    assert alone.status.iloc[-1] == "invalid"


def test_a_promotion_stands_if_its_run_cannot_be_cached(cli, tmp_path, monkeypatch, scratch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setenv("GIBBSDB_HOME", str(tmp_path))
    monkeypatch.setattr(mapped_arrays.os, "fsync", full)
    promoted = cli("promote", 2)
    assert promoted.code == 0 and "could not be cached" in promoted.err and "No space" in promoted.err
    assert not list(tmp_path.glob("cache/runs/**/*.npy"))
    assert scratch.predict("ATP + H2O = ADP + Pi").status[0] == "ok"


def test_only_the_newest_folders_are_kept_and_a_mapped_one_stays_whole(tmp_path):
    mapped = []
    for number in range(4):
        mapped_arrays.write_once(tmp_path / str(number), [("own", np.full(5, number))].copy, kept=1)
        mapped.append(mapped_arrays.map_folder(tmp_path / str(number))["own"])
        time.sleep(0.02)  # longer than a tick of the file system's clock
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["2", "3"]
    assert [array.sum() for array in mapped] == [0, 5, 10, 15]


def test_the_slopes_give_what_sql_gives(db):
    energies, counts = st.floats(-5000, 5000), st.integers(0, 60)
    species = st.tuples(counts, st.integers(-8, 8), st.integers(0, 2), energies, energies, energies).map(
        lambda own: Species(*own)
    )

    @given(species, st.tuples(*(st.floats(low + 1e-9, high) for low, high in LIMITS.values())))
    def check(one, conditions):
        numbers = one.dg_kj_mol, one.tds_kj_mol, one.cp_j_mol_k, one.protons, one.charge, one.magnesiums
        direct = scalar(connection, f"SELECT species_energy({', '.join(['%s'] * 10)})", [*numbers, *conditions])
        stacked = Stacked.of([species_table([one])])
        ours = transform_species(connection, stacked, np.zeros(1, int), condition_rows([conditions]))
        assert ours.energies.item() == pytest.approx(direct, abs=1e-8)

    with connect() as connection:
        check()


@given(
    arrays(float, (4, 6), elements=st.sampled_from([0, 0, 0, 1, -2, 0.5])), arrays(int, 6, elements=st.integers(-1, 2))
)
def test_dense_and_compressed_matrices_agree(dense, slots):
    table = np.arange(9.0).reshape(3, 3)

    def results(matrix):
        values, rows, columns = matrices.entries(matrix)
        return [
            matrices.from_entries(values, rows, columns, matrix.shape, dense=matrices.is_dense(matrix)),
            matrices.scaled_rows(matrix, np.arange(4.0)),
            matrices.scaled_columns(matrix, np.arange(6.0)),
            matrices.side_by_side(matrices.squared(matrix), matrix),
            matrices.product(matrix, matrix.T, least=1),
            matrices.rows_times_table(matrix, slots, table),
        ]

    for one, other in zip(results(dense), results(matrices.compressed(dense)), strict=True):
        np.testing.assert_array_equal(one, matrices.compressed(other).toarray())
    np.testing.assert_array_equal(results(dense)[-1], dense @ np.vstack([table, np.zeros(3)])[slots])


def test_a_source_is_read_once_and_its_fault_is_raised_where_it_is_loaded():
    reads, last_began = [], threading.Event()

    def reader(name):
        def read():
            reads.append(name)
            if name == "damaged":
                last_began.set()
                raise GibbsdbError("it is damaged")
            return Release(group_set=name)

        return read

    readers = {name: reader(name) for name in ("first", "second", "damaged")}
    with reading_ahead.reading_ahead(readers):
        assert last_began.wait(30)
        assert [reading_ahead.read_or_take(name, readers[name]).group_set for name in ("first", "second")] == reads[:2]
        with pytest.raises(GibbsdbError, match="damaged"):
            reading_ahead.read_or_take("damaged", readers["damaged"])
    assert reads == list(readers)
