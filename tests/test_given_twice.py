"""Of two values for one thing, neither is chosen in silence."""

import pytest
import typer

from gibbsdb import GibbsdbError
from gibbsdb.cli.options import app

ATP = "ATP + H2O = ADP + Pi"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["predict", ATP, "--ph", 6, "--ph=8"], "--ph"),
        (["predict", ATP, "-c", "ATP=1", "--concentration", "ATP =2"], "ATP"),
        (["predict", ATP, "-c", "Pi=0.01", "-c", "phosphate=0.02"], "phosphate"),
        (["pathway", "p.csv", "--bound", "ATP=0.001", "--bound", "ATP=0.002"], "ATP"),
        (["train", "-p", "noise_scale=1", "-p", "noise_scale=2"], "noise_scale"),
        (["annotate", "m.xml", "--compartment", "c:ph=7", "--compartment", "c:ph=8"], "ph"),
        (["annotate", "m.xml", "--compartment", "c:ph=7,ph=8"], "ph"),
    ],
)
def test_an_option_given_twice_is_refused(cli, arguments, named):
    outcome = cli(*arguments)
    assert outcome.code and named in outcome.err and "given twice" in outcome.err


def test_every_command_refuses_every_single_option_twice():
    for name, command in typer.main.get_command(app).commands.items():
        for option in command.params:
            if option.param_type_name == "option" and not option.multiple:
                once = option.opts[:1] if option.is_flag else [option.opts[0], "1"]
                with pytest.raises(Exception, match=f"{option.opts[0]}.* is given twice"):
                    command.make_context(name, once * 2)


def test_two_spellings_of_a_compound_cannot_have_two_bounds(db, write):
    with pytest.raises(GibbsdbError, match="bound of ATP is given twice"):
        db.pathway(write("p.csv", f"reaction\n{ATP}"), bounds={"ATP": (1e-3, 1e-3), "C00002": (1e-4, 1e-4)})


def test_a_metabolite_cannot_have_two_structures(cli, write):
    model = write(
        "m.json", '{"id": "m", "metabolites": [{"id": "x", "compartment": "c"}], "reactions": [], "genes": []}'
    )
    outcome = cli("annotate", model, "--structures", write("s.csv", "id,smiles\nx,CCO\nx,CCO\nx,COC"))
    assert "line 4: the structure of x is given twice" in outcome.err
