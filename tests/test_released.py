"""A database of each released format opens in this version, and its runs answer as they did."""

import numpy as np
import pandas as pd
import pytest
from conftest import one, run

import gibbsdb

CONDITIONS = ["ph", "ionic_strength", "pmg", "temperature"]
HEME = "SELECT protons FROM compounds JOIN compound_xrefs USING (compound_id) WHERE accession = 'C00032'"


def assert_gives_the_released_answers(database, released):
    expected = pd.read_csv(released / "0001-answers.csv")
    rows = database.predict(expected[["reaction", *CONDITIONS]], run=2)
    assert rows.status.tolist() == expected.status.tolist()
    for column in ("dg_prime_kj_mol", "sd_kj_mol"):
        np.testing.assert_allclose(rows[column], expected[column], atol=1e-3, rtol=0)


def test_revision_0001_is_migrated_and_then_built_on(postgres, released, cli, monkeypatch):
    with postgres.copy("template0") as url:
        monkeypatch.setenv("GIBBSDB_URL", url)
        run("restore", released / "0001.dump")
        with gibbsdb.connect() as database:
            assert_gives_the_released_answers(database, released)
            stored = "SELECT * FROM dg_prime_all(5, 0.1, 3, 320, run => 2) ORDER BY 1"
            before = database.sql(stored)
            asked = database.predict(before.reaction, ph=5, ionic_strength=0.1, pmg=3, temperature=320)
            np.testing.assert_allclose(asked.dg_prime_kj_mol, before.dg_prime_kj_mol, atol=1e-3)
            assert "run: gibbsdb build" in cli("train", "gp").err
            assert "another version" in cli("evaluate", "gp").err

            run("build")
            assert one(database, "SELECT min(run_id) FROM promoted_runs") > 4
            assert one(database, HEME) == 32
            assert database.predict("ATP + H2O = ADP + Pi").dg_prime_kj_mol[0] == pytest.approx(-30.1, abs=2.5)
            assert_gives_the_released_answers(database, released)
            pd.testing.assert_frame_equal(database.sql(stored), before)
            again = database.predict(before.reaction, ph=5, ionic_strength=0.1, pmg=3, temperature=320, run=2)
            pd.testing.assert_frame_equal(again, asked, atol=1e-6)
