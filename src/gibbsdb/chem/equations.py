"""The grammar of equations: text in, coefficients and compound tokens out."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from gibbsdb.chem.polymers import chain_of
from gibbsdb.chem.tokens import NOT_TEXT, could_be_smiles, is_storable
from gibbsdb.errors import Refusal, quoted

Coefficient = int | Fraction
Terms = list[tuple[Coefficient, str]]  # negative for a substrate

ELEMENTS = "elements"  # `elements = ATP` is a formation reaction
MAX_EQUATION_LENGTH = 20_000
MAX_TERMS = 200
MAX_COEFFICIENT = 10**6

# A leftward arrow keeps the sides as they are written, as any other does.
_ARROWS = frozenset({
    "=", "<=>", "<==>", "<->", "<-->", "<?>", "⇌", "⇋", "⇄", "⇆", "↔", "⟷", "⇔", "⟺",
    "->", "-->", "=>", "==>", "→", "⟶", "⇒", "⟹", "<-", "<--", "<=", "<==", "←", "⟵", "⇐",
})  # fmt: skip
# Those that no name or SMILES contains, and that so need no spaces.
_UNSPACED_ARROW = re.compile(r"(<[=-]{1,2}>|[=-]{2}>|<[=-]{2}|[⇌⇋⇄⇆⇔⟷⟶⟵⟺⟹])")
_LABEL = re.compile(r"^\s*(?:\w+|\[\w+\]) ?:\s")  # as in "PGK: …" and "[c] : …"
_VULGAR_FRACTION = re.compile(r"(?<!\S)([¼-¾⅓-⅞]) ?")
_NUMBER = re.compile(r"[+-]?(?:(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE][+-]?\d{1,2})?|\d{1,9}/\d{1,9})", re.ASCII)
_POLYMER_COEFFICIENT = re.compile(r"\d*[nmx]|\(\d*[nmx](?:[+-]\w+)*\)|\d*[nmx][+-]\d+")
_POLYMER_SUFFIX = re.compile(r"[CG]\d{5}\(\d*[nmx](?:[+-]\w+)*\)")
_REACTION_SMILES = re.compile(r"([^\s>]+) ?>[^\s>]*> ?([^\s>]+)")
_REACTION_ID = re.compile(
    r"(?:kegg(?:\.reaction)?:)?(?P<kegg>R\d{5})|(?:seed(?:\.reaction)?:)?(?P<seed>rxn\d{5})|rhea:(?P<rhea>\d{1,9})"
    r"|bigg(?:\.reaction)?:(?P<bigg>\S.*)|user(?:\.reaction)?:(?P<user>\S.*)",
    re.IGNORECASE,
)


def reaction_id(text: str) -> tuple[str, str] | None:
    """Namespace and accession, if the text names a stored reaction instead of spelling one out."""
    found = _REACTION_ID.fullmatch(text.strip())
    if not found or _ARROWS.intersection(text.split()) or not is_storable(text):
        return None
    namespace = found.lastgroup or ""
    accession = found[namespace]
    return namespace, {"kegg": accession.upper(), "seed": accession.lower()}.get(namespace, accession)


def is_reaction(text: str) -> bool:
    """Whether the text has the form of an equation or of a reaction's id."""
    try:
        return bool(reaction_id(text) or parse_equation(text))
    except Refusal:
        return False


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = _VULGAR_FRACTION.sub(lambda found: unicodedata.normalize("NFKC", found[1]).replace("⁄", "/") + " ", text)
    words = (text[label.end() :] if (label := _LABEL.match(text)) else text).split()
    return words if not _ARROWS.isdisjoint(words) else _UNSPACED_ARROW.sub(r" \1 ", text).split()


def _is_from_pickaxe(words: list[str], terms: Terms) -> bool:
    """It brackets every coefficient and writes every compound as a SMILES, so that its CO is methanol."""
    if words[0][0] != "(" or sum(word[0] == "(" and word[-1] == ")" for word in words) != len(terms):
        return False
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        return all(could_be_smiles(token) and Chem.MolFromSmiles(token) for _, token in terms)


def parse_equation(text: str) -> Terms:
    if len(text) > MAX_EQUATION_LENGTH:
        raise Refusal(
            "unsupported", f"an equation of {len(text)} characters is over the limit of {MAX_EQUATION_LENGTH}"
        )
    if not is_storable(text):
        raise Refusal("invalid", f"the equation {NOT_TEXT}")
    words = _words(text)
    arrows = list(filter(_ARROWS.__contains__, words))
    if len(arrows) == 1:
        at = words.index(arrows[0])
        terms = _side(words[:at], -1) + _side(words[at + 1 :], 1)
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
    return [(count, f"smiles:{token}") for count, token in terms] if _is_from_pickaxe(words, terms) else terms


def _side(words: list[str], sign: int) -> Terms:
    if not words:
        raise Refusal("invalid", f"the {'left' if sign < 0 else 'right'} side of the equation is empty")
    return [_term(text, sign) for text in " ".join(words).split(" + ")]


@lru_cache(maxsize=100_000)
def _term(text: str, sign: int) -> tuple[Coefficient, str]:
    words = text.split()
    if "+" in words:
        raise Refusal("invalid", "a + has no compound beside it")
    first = words[0]
    if (len(words) > 1 and _POLYMER_COEFFICIENT.fullmatch(first)) or (
        words[-1][-1] == ")" and _POLYMER_SUFFIX.fullmatch(words[-1]) and not chain_of(words[-1])
    ):
        raise Refusal("unsupported", f"{quoted(text)} has a variable polymer length")
    if len(words) == 1:
        return sign, first
    number = first[1:-1] if first[0] == "(" and first[-1] == ")" else first
    if not _NUMBER.fullmatch(number):
        return sign, text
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
