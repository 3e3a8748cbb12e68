"""The quick readers of models against COBRApy."""

import gzip
import json
from pathlib import Path

import cobra
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest import outline_readers
from gibbsdb.ingest.metabolic_models import read_model, read_outline
from gibbsdb.ingest.metabolite_ids import candidate_tokens
from gibbsdb.ingest.model_outline import outline_of

MODELS = Path(cobra.__file__).parent / "data"
TEXTBOOK = gzip.decompress((MODELS / "textbook.xml.gz").read_bytes()).decode()


def gist(model):
    return (
        [
            (one.id, one.name, one.compartment, one.formula, one.charge, candidate_tokens(one))
            for one in model.metabolites
        ],
        [(one.id, one.name, one.bounds, one.equation) for one in model.reactions],
        {one.compartment: model.compartments.get(one.compartment, "") for one in model.metabolites},
        model.objective,
        model.minimises,
    )


@pytest.mark.parametrize("name", ["textbook", "salmonella"])
def test_sbml_and_json_are_read_as_cobrapy_reads_them(name):
    model = read_model(path := MODELS / f"{name}.xml.gz")
    quick = outline_readers.from_sbml(gzip.decompress(path.read_bytes()).decode())
    assert gist(quick) == gist(outline_of(model)) == gist(outline_readers.from_json(cobra.io.to_json(model)))
    assert [one.equation for one in quick.reactions] == [one.reaction for one in model.reactions]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ('boundaryCondition="false"', 'boundaryCondition="true"'),
        ('fbc:type="maximize"', 'fbc:type="minimize"'),
        ("M_13dpg_c", "M_13__45__dpg_c"),
        (' fbc:charge="-4"', ""),
        (' fbc:lowerFluxBound="cobra_0_bound"', ""),
        ('stoichiometry="2"', 'stoichiometry="0"'),
    ],
)
def test_other_ways_to_write_a_model(usual, other, write):
    assert usual in TEXTBOOK
    path = write("model.xml", TEXTBOOK.replace(usual, other))
    assert gist(read_outline(path)) == gist(outline_of(read_model(path)))


def test_a_damaged_model_is_named(write):
    stray = json.loads(cobra.io.to_json(read_model(MODELS / "textbook.xml.gz")))
    stray["reactions"][0]["metabolites"]["nothing_c"] = 1
    for path in (write("cut.xml", TEXTBOOK[:50_000]), write("stray.json", json.dumps(stray)), write("list.json", "[]")):
        with pytest.raises(GibbsdbError, match=f"{path.name} is not a readable model"):
            read_outline(path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.xml", TEXTBOOK.replace('stoichiometry="2"', 'stoichiometry="NaN"'), "has a coefficient that is missing"),
        ("m.json", '{"metabolites": [{"id": "a", "charge": "high"}], "reactions": []}', "the charge of a must be"),
    ],
    ids=["coefficient", "charge"],
)
def test_a_value_that_is_no_number_is_named(name, text, cause, write):
    with pytest.raises(GibbsdbError, match=cause):
        outline_of(read_outline(write(name, text)))


@given(st.integers(0, len(TEXTBOOK)), st.integers(0, 40), st.text('<>/="_ 09eMR', max_size=6))
def test_a_changed_file_is_read_or_left_to_cobrapy(start, length, new):
    try:
        model = outline_readers.from_sbml(TEXTBOOK[:start] + new + TEXTBOOK[start + length :])
    except outline_readers.UNUSUAL:
        return
    assert {one for reaction in model.reactions for one in reaction.metabolites} <= set(model.metabolites)
