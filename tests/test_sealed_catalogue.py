"""A run answers from the catalogue that it was made with."""

import hashlib

from conftest import ROOT, one

from gibbsdb.store.connection import connect

AMIDASE = "C00241 + H2O = smiles:*C(=O)O + NH3"


def test_a_reaction_id_keeps_its_meaning(scratch, cli, write):
    assert cli("ingest", "reactions", write("r.csv", "id,reaction\nr1,ATP + H2O = ADP + Pi")).code == 0
    assert cli("train", "gp").code == 0
    ids, stored = ["user:r1", "bigg:PGK"], "SELECT * FROM source_predictions WHERE model = 'gp' ORDER BY 1, 2"
    before, stored_before = scratch.predict(ids, ph=6), scratch.sql(stored)
    assert cli("ingest", "reactions", write("r.csv", "id,reaction\nr1,G6P = F6P\nr2,DHAP = GAP")).code == 0
    assert cli("withdraw", one(scratch, "SELECT source_id FROM sources WHERE name = 'ijo1366'")).code == 0
    assert scratch.predict(ids, ph=6, run=before.run_id[0]).equals(before)
    assert scratch.sql(stored).equals(stored_before)
    assert scratch.predict("user:r2").status[0] == "ok"  # new, and nothing that the run knew is in its way


def test_a_compound_keeps_its_structure_and_a_name_its_compound(scratch, cli, write):
    texts = [AMIDASE, "elements = vitamin K", "elements = CCCCCCCF", "elements = FBP"]
    before = scratch.predict(texts)
    assert before.status[0] == "no_structure"
    vitamin_k = "SELECT accession FROM compound_names JOIN compounds USING (compound_id) JOIN compound_xrefs USING "
    vitamin_k += "(compound_id) WHERE folded = 'vitamin k' AND smiles IS NULL AND namespace = 'kegg'"
    structures = f"C00241\t*C(N)=O\n{one(scratch, vitamin_k)}\tCC1=C(*)C(=O)c2ccccc2C1=O\n"
    assert cli("ingest", "kegg-compounds", write("structures.txt", structures)).code == 0
    assert cli("ingest", "compounds", write("c.csv", "name,smiles\nodd,FBP\nmine,CCCC(F)CF")).code == 0
    assert scratch.predict(texts).equals(before)
    assert scratch.predict("elements = mine").dg_prime_kj_mol.notna().all()

    assert cli("train", "gp").code == 0
    assert scratch.predict(AMIDASE).status[0] == "ok"
    assert scratch.predict(texts, run=before.run_id[0]).equals(before)


def test_a_changed_file_of_structures_replaces_the_last(scratch, cli, write):
    for extra in ("", "C99998\tCCF\n"):
        assert cli("ingest", "kegg-compounds", write("structures.txt", f"C99999\t*CCCF\n{extra}")).code == 0
    assert one(scratch, "SELECT count(*) FROM compounds WHERE key = 'kegg:C99999'") == 1


def test_the_shipped_energies_are_part_of_a_run(db):
    shipped = hashlib.sha256((ROOT / "src/gibbsdb/models/data/pm7_energies.csv").read_bytes()).hexdigest()
    with connect() as connection:
        (versions,) = connection.execute("SELECT versions FROM runs WHERE model = 'gp'").fetchone()
    assert shipped in versions.values()
