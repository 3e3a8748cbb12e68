"""How a compound can be written: ids, structures, names and phases."""

import re
import unicodedata
from typing import NamedTuple

from gibbsdb.chem.polymers import chain_of

KEGG_AMMONIA, KEGG_HYDROGEN, KEGG_PROTON, KEGG_WATER = "C00014", "C00282", "C00080", "C00001"
CARBONIC_ACID_KEY = "BVKZGUZCCUSVTD-UHFFFAOYSA"
TOTAL_CO2 = "CO2(total)"  # dissolved CO₂, carbonic acid and its anions, with the formula of the acid

NAMESPACES = {
    **{name: name for name in ("kegg", "bigg", "chebi", "seed", "metanetx", "metacyc", "hmdb", "lipidmaps")},
    **{name: name for name in ("cas", "user", "equilibrator", "du2018")},
    "cpd": "kegg",
    "kegg.compound": "kegg",
    "kegg.glycan": "kegg",
    "kegg.drug": "kegg",
    "bigg.metabolite": "bigg",
    "seed.compound": "seed",
    "metanetx.chemical": "metanetx",
    "metacyc.compound": "metacyc",
}

_KEGG_ID = re.compile(r"[CDGcdg]\d{5}")
_BARE_IDS = {"seed": r"cpd\d{5}", "metanetx": r"MNXM\d+", "hmdb": r"HMDB\d{5,7}", "cas": r"\d{2,7}-\d\d-\d"}
_BARE_ID = re.compile("|".join(f"(?P<{namespace}>{pattern})" for namespace, pattern in _BARE_IDS.items()))
_INCHIKEY = re.compile(r"(?:InChIKey[=:])?([A-Z]{14}-[A-Z]{10})(?:-[A-Z])?", re.IGNORECASE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NOT_TEXT = "contains a NUL or a character that is not UTF-8"
_PHASE = re.compile(r"(.+?) ?\((g|aq|l)\)")
_TOTAL_CO2 = re.compile(r"CO[2₂] ?\(tot(?:al)?\)|total CO[2₂]", re.IGNORECASE)
_SMILES_LIKE = re.compile(r"(?:\[[^\[\]\s]+\]|Cl|Br|[BCNOPSFIbcnops*\d()=#%/\\.:+-])+")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("′’‘`´", "'") | dict.fromkeys("‐‑‒–—−", "-") | {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"}
)


class Token(NamedTuple):
    kind: str  # id, key, structure, chain, name, or name_or_smiles
    text: str
    namespace: str = ""
    phase: str = ""


def is_storable(text: str) -> bool:
    """Whether PostgreSQL can take it: it has no NUL, and no byte that failed to decode."""
    return "\0" not in text if text.isascii() else not _UNSTORABLE.search(text)


def fold(name: str) -> str:
    """A name as it is looked up."""
    if name.isascii():
        return " ".join(name.lower().replace("`", "'").split())
    return " ".join(unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN_PUNCTUATION).split())


def accession_in(namespace: str, accession: str) -> str:
    if namespace == "chebi":
        return "CHEBI:" + accession.upper().removeprefix("CHEBI:")
    return accession.upper() if namespace in ("kegg", "metanetx") else accession


def could_be_smiles(name: str) -> bool:
    return bool(_SMILES_LIKE.fullmatch(name))


def classify(text: str) -> Token:
    if _TOTAL_CO2.fullmatch(text):
        return Token("key", CARBONIC_ACID_KEY, phase="total")
    if text.endswith(")") and chain_of(text):
        return Token("chain", text)
    phase = ""
    if text.endswith(")") and (found := _PHASE.fullmatch(text)):
        text, phase = found[1], found[2]
    prefix, colon, rest = text.partition(":")
    prefix = prefix.lower()
    if _KEGG_ID.fullmatch(text):
        return Token("id", text.upper(), "kegg", phase)
    if bare := _BARE_ID.fullmatch(text):
        return Token("id", text, bare.lastgroup or "", phase)
    if colon and prefix in NAMESPACES:
        return Token("id", accession_in(NAMESPACES[prefix], rest), NAMESPACES[prefix], phase)
    if colon and prefix in ("smiles", "inchi"):
        return Token("structure", rest, phase=phase)
    if text.startswith("InChI="):
        return Token("structure", text, phase=phase)
    if found := _INCHIKEY.fullmatch(text):
        return Token("key", found[1].upper(), phase=phase)
    # No SMILES has a phase, so CO(g) can only be carbon monoxide.
    return Token("name_or_smiles" if phase != "g" and _SMILES_LIKE.fullmatch(text) else "name", text, phase=phase)
