from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gibbsdb.chem.equations import format_equation, parse_equation
from gibbsdb.chem.reactions import Reactant, canonical, net
from gibbsdb.errors import Refusal

COMPOUNDS = [Reactant(None, key, key, key, None, None, {}, 0, 0) for key in "abcdef"]
coefficients = st.fractions(Fraction(1, 8), 12, max_denominator=8)
signed = st.builds(lambda size, sign: size * sign, coefficients, st.sampled_from([-1, 1]))


@pytest.mark.parametrize("arrow", ["=", "<=>", "->", "⇌"])
def test_arrows_coefficients_and_names_with_signs(arrow):
    terms = parse_equation(f"2 NAD+ + 0.5 O2 {arrow} 1/3 (+)-camphor + D-glucose 6-phosphate + smiles:C=C")
    assert terms == [
        (-2, "NAD+"),
        (Fraction(-1, 2), "O2"),
        (Fraction(1, 3), "(+)-camphor"),
        (1, "D-glucose 6-phosphate"),
        (1, "smiles:C=C"),
    ]


def test_reaction_smiles():
    assert parse_equation("CC=O.[HH]>>CCO") == [(-1, "smiles:CC=O"), (-1, "smiles:[HH]"), (1, "smiles:CCO")]


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("", "invalid", "empty"),
        ("A=B", "invalid", "no arrow"),
        ("A = B = C", "invalid", "2 arrows"),
        ("A + = B", "invalid", "no compound"),
        ("A =", "invalid", "right side"),
        ("0 A = B", "invalid", "coefficient"),
        ("-1 A = B", "invalid", "coefficient"),
        ("1/0 A = B", "invalid", "coefficient"),
        ("A + n C00001 = (n+1) B", "unsupported", "polymer"),
        ("C00039(n) + A = C00039(n+1)", "unsupported", "polymer"),
        ("A + " * 300 + "A = B", "unsupported", "terms"),
    ],
    ids=range(11),
)
def test_refusals(text, status, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        parse_equation(text)
    assert refused.value.status == status


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(["+", "=", "->", ">>", "2", "0.5", "1e99", "(", "(n)", "A", ".", "²", "٣"])
        | st.text(max_size=4)
    )
)
def test_any_text_is_parsed_or_refused(words):
    with suppress(Refusal):
        assert all(count and token for count, token in parse_equation(" ".join(words)))


@given(st.lists(coefficients, min_size=2, max_size=6))
def test_formatting_round_trips(sizes):
    terms = [(size if at else -size, f"compound {at}x") for at, size in enumerate(sizes)]
    assert parse_equation(format_equation(terms)) == terms


@given(st.lists(signed, min_size=1, max_size=6), signed, st.randoms())
def test_every_direction_scale_and_order_has_one_stored_form(counts, factor, random):
    terms = list(zip(COMPOUNDS, counts, strict=False))
    stored, scale = canonical(net(terms))
    assert [(reactant, count * scale) for reactant, count in stored] == terms
    random.shuffle(terms)
    assert canonical(net((reactant, count * factor) for reactant, count in terms)) == (stored, scale * factor)
