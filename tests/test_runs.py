import psycopg
import pytest
from conftest import one

from gibbsdb.store import runs, species

ATP = "ATP + H2O = ADP + Pi"


def test_another_run_leaves_the_first_readable_and_can_be_rolled_back(scratch, cli):
    first = scratch.predict(ATP, ph=6)
    first_id = first.run_id[0]
    assert cli("train", "gp", "-p", "species=imported").code == 0
    assert scratch.predict(ATP).run_id[0] > first_id
    assert scratch.predict(ATP, ph=6, run=first_id).equals(first)
    assert one(scratch, "SELECT count(DISTINCT run_id) FROM prediction_history WHERE model = 'gp'") == 2
    assert one(scratch, "SELECT count(DISTINCT run_id) FROM predictions WHERE model = 'gp'") == 1

    # With eQuilibrator's species, the shifts are those of eQuilibrator 0.8.1.
    assert cli("train", "cc", "-p", "species=imported").code == 0  # unlike gp, it corrects no constant
    reference = scratch.predict(ATP, model="cc").dg_prime_kj_mol[0]
    for conditions, theirs in [
        ({"ph": 6}, -27.77),
        ({"ph": 8}, -35.04),
        ({"ionic_strength": 0}, -32.43),
        ({"pmg": 3}, -27.37),
    ]:
        shifted = scratch.predict(ATP, model="cc", **conditions).dg_prime_kj_mol[0]
        assert shifted - reference == pytest.approx(theirs + 30.11, abs=0.05)

    count = one(scratch, "SELECT count(*) FROM runs")
    assert cli("train", "gp", "-p", "species=imported").code == 0
    assert one(scratch, "SELECT count(*) FROM runs") == count
    assert cli("promote", first_id).code == 0
    assert scratch.predict(ATP, ph=6).equals(first)
    assert "nothing to do" in cli("build").err


def test_a_sealed_run_cannot_change(connection):
    columns = {
        "runs": "seed",
        "prediction_records": "status",
        "scores": "mae",
        "fits": "summary",
        "fit_arrays": "name",
        "fit_features": "feature",
        "species": "charge",
        "species_sets": "policy",
        "promotions": "reason",
    }
    statements = [
        "INSERT INTO prediction_records (run_id, reaction_id, status) VALUES (1, 1, 'ok')",
        "INSERT INTO fit_arrays VALUES (1, 'more', '')",
        "TRUNCATE compounds CASCADE",
    ]
    for table, column in columns.items():
        statements += [f"UPDATE {table} SET {column} = {column}", f"DELETE FROM {table}", f"TRUNCATE {table} CASCADE"]
    for statement in statements:
        with pytest.raises(psycopg.IntegrityError, match="sealed"):
            connection.execute(statement)
    for view in ("predictions", "prediction_history", "evaluations"):
        with pytest.raises(psycopg.Error):
            connection.execute(f"DELETE FROM {view}")


def test_a_run_that_fails_midway_leaves_nothing(scratch, connection):
    def predictions():
        yield {"reaction_id": 1, "status": "ok"}
        raise RuntimeError("interrupted")

    before = one(scratch, "SELECT count(*) FROM prediction_records")
    with pytest.raises(RuntimeError):
        runs.write_run(connection, {"checksum": "new"}, 1, predictions())
    assert one(scratch, "SELECT count(*) FROM prediction_records") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "xyz"], "no model"),
        (["train", "gp", "-p", "depth=3"], "no parameter"),
        (["train", "gp", "-p", "noise_scale=lots"], "between"),
        (["promote", "99"], "no run 99"),
        (["predict", ATP, "--run", "1"], "does not predict"),
        (["predict", ATP, "--model", "cc"], "gibbsdb train cc"),
    ],
)
def test_mistakes_get_one_line(cli, arguments, cause):
    outcome = cli(*arguments)
    assert outcome.code == 1 and cause in outcome.err and outcome.err.count("\n") == 1


def test_species_are_reused_from_the_fullest_set_and_not_the_latest(connection):
    of_gp, of_fc = (runs.promoted_run(connection, model).species_set_id for model in ("gp", "fc"))
    held = connection.execute("SELECT compound_id FROM species WHERE species_set_id = %s", [of_gp])
    wanted = {compound_id for (compound_id,) in held}
    assert of_fc > of_gp
    assert species.already_derived(connection, *species.read_species_set(connection, of_gp), wanted) == (of_gp, wanted)
