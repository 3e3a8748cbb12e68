import io
import re

import numpy as np
import pandas as pd
import pytest
from conftest import one
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import AllChem

from gibbsdb.chem import redox
from gibbsdb.prediction.session import Session
from gibbsdb.training.measurements import training_set_of
from gibbsdb.training.redox_baselines import units_with_reduced_form
from gibbsdb.training.redox_potentials import measured_couples

SEEDS = """name,smiles
<script>alert(1)</script>,CC(=O)C1CCC(O)CC1
=1+1,O=CC(O)CC(=O)CF
pyruvate,CC(=O)C(=O)O
large,CCCCCCCCCCCCCCCCCC(=O)C1CCCCC1"""
_CARBONYL, _CARBON = "[CX3;$([CH1][#6]),$(C([#6])[#6]):1]", "[CX4;$([CH2][#6]),$([CH1]([#6])[#6]):1]"
TEMPLATES = {
    "reduction": [f"{_CARBONYL}=O>>[C:1]O", f"{_CARBONYL}=O>>[C:1]N"],
    "oxidation": [f"{_CARBON}[OX2H1,NX3H2]>>[C:1]=O"],
}


def with_templates(seed):
    pairs = set()
    for rule, templates in TEMPLATES.items():
        waiting = [seed]
        for smiles in waiting:
            for template in templates:
                for (product,) in AllChem.ReactionFromSmarts(template).RunReactants([Chem.MolFromSmiles(smiles)]):
                    Chem.SanitizeMol(product)
                    other = Chem.CanonSmiles(Chem.MolToSmiles(product))
                    pairs.add((smiles, other) if rule == "reduction" else (other, smiles))
                    waiting += [] if other in waiting else [other]
    return pairs


@given(
    st.lists(st.sampled_from(["C", "C(=O)", "C(O)", "C(N)", "C(C)(O)", "C1CC1", "C(C(=O)O)"]), min_size=2, max_size=4)
)
def test_expansion_equals_reaction_templates(units):
    seed = Chem.CanonSmiles("".join(units))
    assert {pair[:2] for pair in redox.expand([seed], 10**5)} == with_templates(seed)


def test_leaving_a_pair_out_takes_all_its_measurements(db):
    session = Session()
    gp = session.predictor(None, None)
    training = training_set_of(session.connection, gp)
    (lactate,) = (one for one in measured_couples(session.connection, gp).couples if one.reduced.name == "L-lactate")
    rest = training.stoichiometry[np.flatnonzero(~units_with_reduced_form(training, [lactate]))]
    assert not {"L-lactate", "D-lactate"} & {training.compounds[at].name for at in rest.indices}


def test_the_default_build_derives_its_own_potentials(db):
    assert one(db, "SELECT n FROM evaluations WHERE model = 'redox'") > 50


def test_a_users_network_from_seeds_to_quantum_chemistry_and_the_report(scratch, cli, write, tmp_path):
    seeds, sizes = write("seeds.csv", SEEDS), ["--max-carbons", 30]
    assert "more than 5 reactions" in cli("expand", "--seeds", seeds, "--max-reactions", 5).err
    assert cli("ingest", "compounds", seeds).code == cli("expand", "--seeds", seeds, *sizes).code == 0
    rows = scratch.sql("SELECT p.*, name, smiles FROM redox_potentials p JOIN compounds ON compound_id = reduced_id")
    assert len(rows) == one(scratch, "SELECT count(*) FROM redox_pairs") > 15
    assert set(rows.baseline) == {"gp"} and set(rows.rule) == {"reduction", "oxidation"}
    assert rows.sd_mv.between(5, 150).all()
    assert rows.set_index("smiles").e_prime_m_mv["CC(O)C(=O)O"] == pytest.approx(-190, abs=30)
    assert "already loaded" in cli("expand", "--seeds", seeds, *sizes).err

    assert cli("qc", "--matching", "ketone next to a ring").code == 0
    served = scratch.sql("SELECT baseline, count(*) FROM redox_potentials GROUP BY 1").set_index("baseline")["count"]
    assert served["gp+pm7"] >= 2 and served.sum() == len(rows)
    large = "SELECT e_prime_m_mv FROM redox_potentials JOIN compounds ON compound_id = reduced_id WHERE protons > 45"
    before = rows[rows.smiles.str.len() > 25].e_prime_m_mv
    assert sorted(scratch.sql(large).e_prime_m_mv) == pytest.approx(sorted(before), abs=15) and len(before) == 2
    assert " 0 to compute" in cli("qc", "--matching", "ketone next to a ring").err

    assert cli("report", "-o", tmp_path / "report.html").code == 0
    page = (tmp_path / "report.html").read_text()
    assert all(title in page for title in ("Sources", "Coverage", "Weights of fc", "Redox network"))
    assert "<script" not in page and not re.search(r'(src|href)="(?!data:|#)', page)
    named = (
        "SELECT name, smiles FROM compounds WHERE name ~ '^[<=]' AND compound_id IN (SELECT seed_id FROM redox_pairs)"
    )
    drawing = scratch.draw(scratch.sql(named)).html
    assert "&lt;script&gt;" in drawing and "<script" not in drawing and drawing.count("<svg") == 2
    assert "'=1+1" in pd.read_csv(io.StringIO(cli("sql", named, "--format", "csv").out)).name.tolist()
