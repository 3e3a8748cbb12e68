import pytest
from conftest import one

from gibbsdb import GibbsdbError


def ids(rows):
    return set(rows.reaction_id)


def test_every_named_group_finds_what_the_cartridge_finds(db):
    for name, smarts in db.sql("SELECT * FROM functional_groups WHERE name <> 'molecule'").to_numpy():
        named = db.sql(f"SELECT * FROM reactions_matching('{name}')")
        plain = db.sql(
            f"SELECT reaction_id FROM participants JOIN compounds USING (compound_id) WHERE mol @> '{smarts}'::qmol"
        )
        assert ids(named) == ids(plain), name


def test_exact_and_stereo(db):
    either, only_d = db.search("D-alanine", exact=True), db.search("D-alanine", exact=True, stereo=True)
    assert ids(only_d) < ids(either) and only_d.reaction.str.contains("D-alanine").all()
    backbone = "C[C@@H](N)C(=O)O"
    assert ids(only_d) <= ids(db.search(backbone, stereo=True)) < ids(db.search(backbone))


def test_similarity_is_ranked(db):
    rows = db.search("ATP", similarity=0.7)
    assert rows.similarity.is_monotonic_decreasing and rows.similarity.iloc[0] == 1 > rows.similarity.iloc[-1] >= 0.7


def test_a_changed_group_sets_the_direction(db):
    rows = db.search(consumed="thioester", formed="amide", status="ok", max_dg=-20, ph=8)
    assert len(rows) and (rows.dg_prime_kj_mol <= -20).all() and set(rows.direction) == {1, -1}
    assert db.predict(rows.reaction, ph=8).dg_prime_kj_mol.tolist() == pytest.approx(rows.dg_prime_kj_mol.tolist())
    assert ids(rows) <= ids(db.search(formed="Thioester"))


def test_nothing_found_is_an_empty_table(db):
    rows = db.search("[Pu]", ph=6, min_dg=0)
    assert rows.empty and "dg_prime_kj_mol" in rows
    assert db.search(consumed="[Pu]").empty
    assert one(db, "SELECT count(*) FROM reactions_matching('[Pu]')") == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give a pattern"),
        ({"pattern": "thioestre"}, "functional_groups"),
        ({"pattern": "C", "status": "x"}, "status"),
    ],
)
def test_mistakes(db, options, cause):
    with pytest.raises(GibbsdbError, match=cause):
        db.search(**options)
