"""Users' own pKa values and Mg²⁺ constants."""

import math

import pytest
from conftest import one
from hypothesis import given
from hypothesis import strategies as st

from gibbsdb.chem.conditions import PER_LOG_UNIT
from gibbsdb.chem.feature_ids import Block
from gibbsdb.chem.species import CONSTANT_SD, MEASURED, PREDICTED, Constant
from gibbsdb.models.placement import nearest_charges

NEW_ACID = "CC(C)(C)CCC(F)C(=O)O"
STORED = """SELECT b.protons - c.protons + c.charge AS charge, magnesiums, log_k FROM binding_constants b
            JOIN compounds c USING (compound_id) JOIN sources s USING (source_id)
            WHERE s.name = 'constants' ORDER BY 2, 1"""


def stored(database):
    return database.sql(STORED).to_numpy().tolist()


def test_constants_outrank_the_published_ones_and_a_run_keeps_them(scratch, cli, write):
    before, first = scratch.pka("acetate"), one(scratch, "SELECT run_id FROM promoted_runs WHERE model = 'gp'")
    text = f"""compound,pKa,log K (Mg),charge,reference
        acetate,5.2,,,notebook 3
        smiles:{NEW_ACID},3.9,,,notebook 4
        pyruvate,,2.0,-1,notebook 5"""
    assert "3 stored, none rejected" in cli("ingest", "constants", write("mine.csv", text)).err
    assert scratch.pka("acetate").equals(before)
    assert cli("train", "gp").code == 0
    run = one(scratch, "SELECT max(run_id) FROM runs WHERE model = 'gp'")

    rows = scratch.pka(["acetate", NEW_ACID], run=run)
    assert rows[["pka", "source", "detail"]].to_numpy().tolist() == [
        [5.2, MEASURED, "notebook 3"],
        [3.9, MEASURED, "notebook 4"],
    ]
    # With log K = pMg, half of the pyruvate is bound, which lowers its energy by RT ln 2. The fit may correct a
    # measured constant by a few times its deviation, and half of that reaches the energy.
    free, half_bound = (
        scratch.formation_energies("pyruvate", pmg=pmg, ionic_strength=0, run=run).dg_prime_kj_mol[0] for pmg in (14, 2)
    )
    assert free - half_bound == pytest.approx(PER_LOG_UNIT * math.log10(2), abs=CONSTANT_SD[Block.MEASURED_CONSTANT])

    others = ["succinate", "smiles:CCCC(F)C(=O)O"]
    assert scratch.pka(others, run=run).equals(scratch.pka(others, run=first))

    # A corrected file is checked against the published values, and not against the one that it replaces.
    outcome = cli("ingest", "constants", write("mine.csv", "compound,pKa\nacetate,3.4"))
    assert "acetate, charge 0: pKa 3.40 replaces 4.7" in outcome.err.replace("Acetate", "acetate")
    assert scratch.pka("acetate", run=run).pka.tolist() == [5.2]


def test_each_pka_without_a_charge_finds_its_step(scratch, cli, write):
    assert cli("ingest", "constants", write("c.csv", "Name;pKa\ncitrate;6,3\ncitrate;3,0\ncitrate;4,9\n")).code == 0
    assert stored(scratch) == [[-2, 0, 6.3], [-1, 0, 4.9], [0, 0, 3.0]]


def test_a_constant_is_brought_to_zero_ionic_strength(scratch, cli, write):
    # Alberty 2003, table 3.3: at 0.25 M, phosphate's 7.22 is 6.65, and acetate's 4.75 is 4.47.
    text = "compound,log_k,magnesiums,charge,I (mM)\nPi,6.65,0,-1,250\nacetate,4.47,0,0,250\nPi,1.566,1,2-,250\n"
    assert cli("ingest", "constants", write("c.csv", text)).code == 0
    # Screening takes 0.142 from log K for each unit by which the squared charges fall: 8 for Mg²⁺ and HPO₄²⁻.
    assert [log_k for *_, log_k in stored(scratch)] == pytest.approx([7.22, 4.75, 1.566 + 8 * 0.142], abs=0.01)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("acetate,9.5,,,", "give the charge of the acid"),
        ("citrate,5.6,,,", "give the charge of the acid"),
        ("succinate,4.2,,,\nsuccinate,4.25,,,", "may be a replicate"),
        ("fumarate,3.03,,-1,\nfumarate,4.44,,-2,", "charge must be that of the acid"),
        ("Pi,2.15,,-1,\nPi,7.2,,-2,\nPi,12.35,,-3,", "charge must be that of the acid"),
        ("malate,5.1,,0,\nmalate,3.4,,-1,", "would be above"),
        ("acetate,8.5,,0,", "from the published measurement"),
        ("ADP,,4.65,-1,", "charge were that of the complex"),
        ("smiles:CC(=O)[O-].[NH4+],4.5,,,", "is a salt"),
        (
            "acetate,4.7,,-1,",
            "that of the acid; the known pKa values are 4.8 (charge 0)",
        ),
        ("acetate,4.7,,4,", "a charge of 4 does not fit"),
        ("acetate,4.7,,0.5,", "whole number"),
        ("acetate,,1.2,,", "needs the charge of the species that binds"),
        ("acetate,,1.2,-3,", "does not fit the species that binds"),
        ("ATP,,15000,-4,", "is it a logarithm?"),
        ("acetate,4.7,1.2,0,", "must give one of"),
        ("acetate,4.7,,0,333", "must be measured between 293.15 and 303.15 K"),
        ("bicarbonate,6.35,,0,", "counts dissolved CO₂"),
        ("H2O,14,,0,", "take no constants"),
        ("unobtainium,4,,0,", "unobtainium"),
    ],
)
def test_a_constant_that_a_run_would_misplace_is_rejected(scratch, cli, write, rows, cause):
    text = f"compound,pka,log_k_mg,charge,temperature\nlactate,3.9,,,\n{rows}\n"
    outcome = cli("ingest", "constants", write("c.csv", text))
    assert cause in outcome.err and stored(scratch) == [[0, 0, 3.9]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("compound,log K\nacetate,4.7\n", "could be for H⁺ or Mg²⁺"),
        ("compound,pKa1,pKa2\nsuccinate,4.2,5.6\n", "one row for each value"),
        ("compound,value\nacetate,4.7\n", "none of the columns"),
    ],
)
def test_an_unclear_file_stores_nothing(scratch, cli, write, text, cause):
    outcome = cli("ingest", "constants", write("c.csv", text))
    assert outcome.code == 1 and cause in outcome.err
    assert one(scratch, "SELECT count(*) FROM sources WHERE name = 'constants'") == 0


@given(st.lists(st.floats(0, 14), max_size=4), st.lists(st.floats(0, 14), max_size=4))
def test_the_more_acidic_of_two_values_goes_to_the_more_protonated_species(known, values):
    ladder = [Constant(charge, 0, pka, PREDICTED) for charge, pka in enumerate([None, *sorted(known, reverse=True)])]
    charges = [charge for charge in nearest_charges(sorted(values), ladder[1:]) if charge is not None]
    steps = [ladder[charge].log_k for charge in charges]
    assert len(set(charges)) == len(charges)
    assert steps == pytest.approx(sorted(steps), abs=1e-6)


def test_a_replicate_without_a_charge_does_not_take_the_next_step(scratch, cli, write):
    cli("ingest", "constants", write("c.csv", "compound,pka,charge\nsuccinate,4.21,0\nsuccinate,4.25,\n"))
    assert stored(scratch) == [[0, 0, 4.21]]
