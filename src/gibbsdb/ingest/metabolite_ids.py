"""Which compound a model's metabolite says that it is: in its id, annotations, notes and fields, or in a table."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from gibbsdb.chem.tokens import classify
from gibbsdb.ingest.model_outline import Metabolite
from gibbsdb.ingest.rows import set_once
from gibbsdb.ingest.tables import naming_row, read_table

# By the kind of token, the titles that give one: without punctuation, a leading "met" or a trailing "id".
# The order settles which of several compatible matches is taken.
_TITLES = {
    "bigg": "bigg biggmetabolite",
    "inchi": "inchi inchistring",
    "smiles": "smiles smile",
    "inchikey": "inchikey",
    "kegg": "kegg keggcompound",  # KEGG's drugs and glycans are often salts and polymers
    "metanetx": "metanetx metanetxchemical",
    "seed": "seed seedcompound modelseed",
    "chebi": "chebi",
    "metacyc": "metacyc metacyccompound biocyc",
    "hmdb": "hmdb",
    "lipidmaps": "lipidmaps",
}
_KIND_OF = {title: kind for kind, titles in _TITLES.items() for title in titles.split()}
_ID_COLUMNS = ("metabolite_id", "id", "mets")  # Human-GEM's table has the last
_STRUCTURE_COLUMNS = ("smiles", "inchi", "compound")
_SHORT_COMPARTMENT = re.compile(r"(?:_([a-z]\d?)|\[(\w+)\])$")

Given = str | list[str]  # a user's own word on a metabolite, or ids that count beside the model's


@lru_cache(maxsize=1000)
def _kind(title: str) -> str | None:
    plain = re.sub("[^a-z0-9]", "", title.lower()).removesuffix("id")
    return _KIND_OF.get(plain) or _KIND_OF.get(plain.removeprefix("met"))


def compartment_in(text: str) -> str:
    """That at the end of an id such as atp_c or atp[c]; empty if it has none."""
    found = _SHORT_COMPARTMENT.search(text)
    return found[1] or found[2] if found else ""


def compartment_of(metabolite: Metabolite) -> str:
    """A model that a script has built often has them only in its ids."""
    return metabolite.compartment or compartment_in(metabolite.id)


def base_id(metabolite: Metabolite) -> str:
    """The id without its compartment, which may be there under its own id or under one letter."""
    compartment, own = re.escape(compartment_of(metabolite)), metabolite.id.removeprefix("M_")
    bare = re.sub(rf"(__64__|_|@){compartment}$|\[{compartment}\]$", "", own)
    return bare if bare != own else _SHORT_COMPARTMENT.sub("", own)


def _texts(value: Any) -> Iterator[str]:
    """Those in an annotation of any shape."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        for item in value:
            yield from _texts(item)
    elif value is not None and value == value and (text := str(value).strip()):  # NaN is a blank
        yield text


def _tokens(fields: Mapping[Any, Any]) -> Iterator[str]:
    for title, value in fields.items():
        kind = _kind(str(title))
        for text in _texts(value) if kind else ():
            for one in [text] if kind in ("inchi", "smiles") else re.split(r"\s*;\s*|,\s+", text):
                yield re.split("[:=]", one)[-1] if kind == "inchikey" else f"{kind}:{one.removeprefix('META:')}"


def kind_of_token(token: str) -> str:
    return token.partition(":")[0] if ":" in token else "inchikey"


def candidate_tokens(metabolite: Metabolite, further: list[str] | None = None) -> list[str]:
    """Every way in which the metabolite says what it is, the most trusted first."""
    own, annotation = base_id(metabolite), metabolite.annotation
    fields = (annotation if isinstance(annotation, Mapping) else {}, metabolite.notes or {}, vars(metabolite))
    found = [token for one in fields for token in _tokens(one)]
    namespace = classify(own).namespace
    found += [*(further or ()), f"{namespace if namespace in _TITLES and ':' not in own else 'bigg'}:{own}"]
    return sorted(dict.fromkeys(found), key=lambda token: list(_TITLES).index(kind_of_token(token)))


def read_structures(path: Path) -> dict[str, Given]:
    """By metabolite id: the one compound that a row gives, or else its ids in other databases."""
    table = read_table(path, *_ID_COLUMNS, optional=_STRUCTURE_COLUMNS, also_used=_kind)
    id_column = next(key for key in _ID_COLUMNS if key in table)
    listed = {column.title: at for at, column in enumerate(table.columns) if _kind(column.title)}
    if not listed:
        table.require("compound")
    structures: dict[str, Given] = {}
    for row in table.rows:
        with naming_row(path, row):
            table.check_row(row)
            metabolite, smiles = table.cell(row, id_column), table.cell(row, "smiles")
            token = (smiles and f"smiles:{smiles}") or table.cell(row, "inchi") or table.cell(row, "compound")
            if given := token or list(_tokens({title: row.cell(at) for title, at in listed.items()})):
                set_once(structures, metabolite, given, f"the structure of {metabolite}")
    return structures
