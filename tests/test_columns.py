"""Columns of conditions and values, titled as people type them, through each door that takes a table."""

import io
import json
import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsdb import GibbsdbError

ATP = "ATP + H2O = ADP + Pi"
DEFAULTS = {"ph": 7, "ionic_strength": 0.25, "pmg": 14, "temperature": 298.15}


@pytest.fixture
def predict_file(cli, write):
    def predict(text):
        outcome = cli("predict", "--file", write("in.csv", text), "--format", "csv")
        if outcome.code:
            raise GibbsdbError(outcome.err)
        return pd.read_csv(io.StringIO(outcome.out))

    return predict


@pytest.fixture(params=["file", "frame"])
def predict(request, db, predict_file):
    return db.predict if request.param == "frame" else lambda frame: predict_file(frame.to_csv(index=False))


def test_typed_titles_are_read_in_their_units(predict, db):
    frame = pd.DataFrame({"Equation": [ATP], "pH value": 9, "Temp. (°C)": 37, "I (mM)": 100, "[Mg2+] (mM)": 10})
    expected = db.predict(ATP, ph=9, temperature=310.15, ionic_strength=0.1, pmg=2)
    pd.testing.assert_frame_equal(predict(frame).drop(columns=["detail"]), expected.drop(columns=["detail"]))


@pytest.mark.parametrize(
    ("title", "value", "condition", "expected"),
    [
        *((title, 330, "temperature", 330) for title in ("T", "T (K)", "T/K", "Temperature [K]", "Reaction T")),
        *(
            (title, 37, "temperature", 310.15)
            for title in ("°C", "T°C", "t (℃)", "T (ºC)", "tempC", "temp_degC", "Assay temperature in degrees Celsius")
        ),
        ("Temperature (°F)", 98.6, "temperature", 310.15),
        *((title, 0.05, "ionic_strength", 0.05) for title in ("I", "I (M)", "IonicStrength", "I / mol L⁻¹")),
        *((title, 50, "ionic_strength", 0.05) for title in ("Ionic strength, mmol/l", "ionic_strength_mm", "IS (mM)")),
        *((title, 100, "pmg", 4) for title in ("free Mg (µM)", "[Mg²⁺]free (uM)", "Mg++ conc. (μM)")),
        ("p_mg", 3, "pmg", 3),
        *((title, 6, "ph", 6) for title in ("pH (-)", "Buffer pH", " PH ")),
    ],
)
def test_a_title_gives_its_condition_and_no_other(db, title, value, condition, expected):
    row = db.predict(pd.DataFrame({"reaction": [ATP], title: value})).iloc[0]
    assert row[list(DEFAULTS)].to_dict() == pytest.approx(DEFAULTS | {condition: expected})


@pytest.mark.parametrize(
    "titles",
    [
        "temperture",
        "ionic strenght (M)",
        "MgCl2 (mM)",
        "total Mg (mM)",
        "Mg (mM)",
        "[Mg2+]",
        "T (°R)",
        "I (mol/kg)",
        "[I] (µM)",
        "pH_in",
        "Exp. I (M)",
        "T (K) ±0.1",
        "growth temp",
        "T (K);Temp. (°C)",
        "T (K);temperture",
        "pMg;[Mg2+] (mM)",
        "pH;pH.1",
    ],
)
def test_an_unclear_condition_is_refused_by_name(predict, titles):
    with pytest.raises(GibbsdbError) as refusal:
        predict(pd.DataFrame({"reaction": [ATP]} | dict.fromkeys(titles.split(";"), 3)))
    assert repr(titles.split(";")[-1]) in str(refusal.value)


ORDINARY = [
    *("id", "name", "note", "phase", "pathway", "time", "template", "phenotype", "in", "i", "t", "t (min)", "T (h)"),
    *(
        "TF",
        "Tm",
        "PGM",
        "phi",
        "pHluorin",
        "protein (mg)",
        "mg/ml",
        "is_transport",
        "attempt",
        "E value",
        "ionic form",
    ),
    *("pH optimum", "dG at pH 7", "melting temperature", "MgCl2 note", "dG", "Flux (furlongs)", "Unnamed: 0"),
]


def test_ordinary_columns_pass_through_and_are_listed(db, cli, write, caplog, monkeypatch):
    frame = pd.DataFrame({"reaction": [ATP]} | dict.fromkeys(ORDINARY, 3))
    monkeypatch.setattr(logging.getLogger("gibbsdb"), "propagate", True)
    with caplog.at_level(logging.INFO, "gibbsdb"):
        rows = db.predict(frame)
    assert rows.iloc[0][[*DEFAULTS, *ORDINARY]].tolist() == [*DEFAULTS.values(), *[3] * len(ORDINARY)]
    (line,) = cli("predict", "--file", write("in.csv", frame.to_csv(index=False))).err.splitlines()
    assert all(repr(title) in line and repr(title) in caplog.text for title in ORDINARY)


def test_no_magnesium_is_not_a_blank(db):
    assert db.predict(pd.DataFrame({"reaction": ATP, "Mg2+ (mM)": [0, None]}), pmg=3).pmg.tolist() == [14, 3]


def test_a_row_of_units_is_not_passed_over(predict):
    with pytest.raises(GibbsdbError, match="'mM' stands below 'I'"):
        predict(pd.DataFrame({"reaction": [None, ATP], "I": ["mM", 2]}))
    assert predict(pd.DataFrame({"reaction": [None, ATP], "I (mM)": ["mM", 2]})).ionic_strength[1] == 0.002


def test_total_magnesium_may_stand_beside_pmg(predict):
    rows = predict(pd.DataFrame({"reaction": [ATP], "MgCl2 (mM)": 10, "pMg": 3}))
    assert rows.iloc[0][["pmg", "MgCl2 (mM)"]].tolist() == [3, 10]


def test_a_bad_cell_refuses_only_its_row(predict):
    frame = pd.DataFrame({"reaction": ATP, "pH": ["6,5", "high", None, "20", "7"], "Mg2+ (mM)": [1, 1, None, 1, -1]})
    rows = predict(frame)
    assert rows.status.tolist() == ["ok", "invalid", "ok", "invalid", "invalid"]
    assert rows.loc[[0, 2], ["ph", "pmg"]].to_numpy().tolist() == [[6.5, 3], [7, 14]]
    assert "'high' is not a number" in rows.detail[1] and "Mg2+ (mM) cannot be -1" in rows.detail[4]


def test_our_own_output_reads_again(cli, write, predict_file, tmp_path):
    asked = write("asked.csv", f"reaction,T (°C),status,dG (kcal/mol),K'\n{ATP},37,new,-7,2e5")
    cli("predict", "--file", asked, "--k-prime", "--millimolar", "-c", "ATP=0.01", "-o", tmp_path / "answers.csv")
    again = predict_file((tmp_path / "answers.csv").read_text()).iloc[0]
    assert (again.temperature, again.dg_prime_kj_mol) == pytest.approx((310.15, again.input_dg_prime_kj_mol))
    assert cli("pathway", tmp_path / "answers.csv", "-o", tmp_path / "pathway.csv").code == 0
    assert cli("pathway", tmp_path / "pathway.csv", "--file-energies").code == 0


@given(st.lists(st.none() | st.integers(0, 1000), min_size=1, max_size=5), st.sampled_from(".,"))
def test_numbers_and_their_texts_give_one_temperature(db, tenths, mark):
    celsius = np.array(tenths, float) / 10
    texts = [None if np.isnan(value) else f"{value:.1f}".replace(".", mark) for value in celsius]
    for cells in (celsius, texts, pd.array(celsius, "Float64")):
        rows = db.predict(pd.DataFrame({"reaction": ATP, "T (°C)": cells}), temperature=300)
        assert rows.temperature.tolist() == pytest.approx(np.nan_to_num(celsius + 273.15, nan=300))


def test_measurements_are_stored_in_our_units(scratch, cli, write):
    text = (
        "reaction,K',ΔG′° (kcal/mol),E (V),pH,Temp. (°C),I (mM),[Mg2+] (mM),reference,operator\n"
        f"{ATP},,-7.5,,7,37,100,1,Lab T,Ann\n"
        "G6P = F6P,0.3,0.74,,7,37,100,1,Lab T,Ann\n"
        "pyruvate = lactate,,,-0.19,7,37,100,1,Lab T,Ann\n"
        "DHAP = GAP,0.05,-1.8,,7,37,100,1,Lab T,Ann\n"
    )
    outcome = cli("ingest", "measurements", write("m.csv", text))
    assert "not used: 'operator'" in outcome.err and "line 5: its k_prime means 7.7 kJ/mol" in outcome.err
    stored = scratch.sql("SELECT * FROM observation_records WHERE reference = 'Lab T' ORDER BY observation_id")
    assert stored[["temperature", "ionic_strength", "pmg"]].to_numpy() == pytest.approx(
        np.tile([310.15, 0.1, 3], (3, 1))
    )
    assert (stored.dg_prime_kj_mol[0], stored.k_prime[1], stored.e_prime_mv[2]) == pytest.approx((-31.38, 0.3, -190))


def test_a_file_is_scored_at_its_own_conditions(db, cli, write):
    truth = db.predict(ATP, ph=8, temperature=310.15, ionic_strength=0.1, pmg=2).dg_prime_kj_mol[0]
    text = f"reaction,dg (J/mol),pH,T (K),I (M),[Mg2+] (mM),reference\n{ATP},{1000 * (truth + 2)},8,310.15,0.1,10,a"
    scores = json.loads(cli("evaluate", "--file", write("m.csv", text), "--format", "json").out)
    assert scores[0]["mae"] == pytest.approx(2)


def test_a_title_may_span_two_lines(predict_file):
    assert predict_file(f'"Temperature\n(°C)",reaction\n37,{ATP}').temperature[0] == 310.15
