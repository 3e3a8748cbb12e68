"""The grammar of equations: text in, coefficients and compound tokens out."""

import re
from fractions import Fraction
from functools import lru_cache

from gibbsdb.chem.tokens import NOT_TEXT, is_storable
from gibbsdb.errors import Refusal, quoted

Coefficient = int | Fraction
Terms = list[tuple[Coefficient, str]]  # negative for a substrate

ELEMENTS = "elements"  # `elements = ATP` is a formation reaction
MAX_EQUATION_LENGTH = 20_000
MAX_TERMS = 200
MAX_COEFFICIENT = 10**6

_ARROWS = frozenset({"=", "<=>", "->", "⇌", "<->", "=>", "-->", "<-->", "→", "↔", "⇄", "⟷", "⟶"})
_NUMBER = re.compile(r"[+-]?(?:(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE][+-]?\d{1,2})?|\d{1,9}/\d{1,9})", re.ASCII)
_POLYMER_COEFFICIENT = re.compile(r"\d*[nmx]|\(\d*[nmx](?:[+-]\w+)*\)|\d*[nmx][+-]\d+")
_POLYMER_SUFFIX = re.compile(r"[CG]\d{5}\(\d*[nmx](?:[+-]\w+)*\)")
_REACTION_SMILES = re.compile(r"([^\s>]+) ?>[^\s>]*> ?([^\s>]+)")
_REACTION_ID = re.compile(r"(?:kegg:|kegg\.reaction:)?(R\d{5})|(bigg|user)(?:\.reaction)?:(\S.*)", re.IGNORECASE)


def reaction_id(text: str) -> tuple[str, str] | None:
    """Namespace and accession, if the text names a stored reaction instead of spelling one out."""
    found = _REACTION_ID.fullmatch(text.strip())
    if not found or _ARROWS.intersection(text.split()) or not is_storable(text):
        return None
    return ("kegg", found[1].upper()) if found[1] else (found[2].lower(), found[3])


def parse_equation(text: str) -> Terms:
    if len(text) > MAX_EQUATION_LENGTH:
        raise Refusal(
            "unsupported", f"an equation of {len(text)} characters is over the limit of {MAX_EQUATION_LENGTH}"
        )
    if not is_storable(text):
        raise Refusal("invalid", f"the equation {NOT_TEXT}")
    words = text.split()
    arrows = [at for at, word in enumerate(words) if word in _ARROWS]
    if len(arrows) == 1:
        terms = _side(words[: arrows[0]], -1) + _side(words[arrows[0] + 1 :], 1)
    elif arrows:
        raise Refusal("invalid", f"the equation has {len(arrows)} arrows, not one")
    elif sides := _REACTION_SMILES.fullmatch(" ".join(words)):
        terms = [(sign, f"smiles:{part}") for sign, side in ((-1, sides[1]), (1, sides[2])) for part in side.split(".")]
    elif words:
        raise Refusal("invalid", "the equation has no arrow: write =, <=>, -> or ⇌ with a space on each side")
    else:
        raise Refusal("invalid", "the equation is empty")
    if len(terms) > MAX_TERMS:
        raise Refusal("unsupported", f"an equation of {len(terms)} terms is over the limit of {MAX_TERMS}")
    return terms


def _side(words: list[str], sign: int) -> Terms:
    if not words:
        raise Refusal("invalid", f"the {'left' if sign < 0 else 'right'} side of the equation is empty")
    terms: Terms = []
    start = 0
    for end, word in enumerate([*words, "+"]):
        if word == "+":
            if end == start:
                raise Refusal("invalid", "a + has no compound beside it")
            terms.append(_term(tuple(words[start:end]), sign))
            start = end + 1
    return terms


@lru_cache(maxsize=20_000)
def _term(words: tuple[str, ...], sign: int) -> tuple[Coefficient, str]:
    first = words[0]
    if (len(words) > 1 and _POLYMER_COEFFICIENT.fullmatch(first)) or (
        words[-1][-1] == ")" and _POLYMER_SUFFIX.fullmatch(words[-1])
    ):
        raise Refusal("unsupported", f"{quoted(' '.join(words))} has a variable polymer length")
    if len(words) == 1:
        return sign, first
    number = first[1:-1] if first[0] == "(" and first[-1] == ")" else first
    if not _NUMBER.fullmatch(number):
        return sign, " ".join(words)
    try:
        value: Coefficient = int(number) if number.isdigit() else Fraction(number)
    except ZeroDivisionError:
        value = 0
    if not (value <= MAX_COEFFICIENT and value * MAX_COEFFICIENT >= 1):
        raise Refusal("invalid", f"a coefficient must be between 1e-6 and 1e6, not {first}")
    return sign * value, " ".join(words[1:])


def is_plain_token(text: str) -> bool:
    """Whether an equation would read this text back as one compound with no coefficient."""
    try:
        return parse_equation(f"{text} = {text}") == [(-1, text), (1, text)]
    except Refusal:
        return False


def format_equation(terms: Terms) -> str:
    def side(sign: int) -> str:
        shown = [(abs(coefficient), token) for coefficient, token in terms if coefficient * sign > 0]
        return " + ".join(token if count == 1 else f"{count} {token}" for count, token in shown) or ELEMENTS

    return f"{side(-1)} = {side(1)}"
