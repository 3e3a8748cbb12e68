"""Genome-scale models, read and written with COBRApy."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from gibbsdb.chem.tokens import NAMESPACES
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest import sbml_notes
from gibbsdb.ingest.files import file_type, read_text

if TYPE_CHECKING:
    import cobra

_FORMATS = {".xml": "sbml", ".sbml": "sbml", ".json": "json", ".yml": "yaml", ".yaml": "yaml"}
# The order settles which of several compatible matches is taken.
_ANNOTATIONS = ("bigg", "inchi", "smiles", "inchikey", "kegg", "metanetx", "seed", "chebi", "metacyc", "hmdb")
_ANNOTATION_NAMES = NAMESPACES | {
    "inchi": "inchi",
    "smiles": "smiles",
    "inchi_key": "inchikey",
    "inchikey": "inchikey",
    "biocyc": "metacyc",
}
_ID_NAMESPACES = {"kegg": r"C\d{5}", "seed": r"cpd\d{5}", "metanetx": r"MNXM\d+", "bigg": r".+"}
# COBRApy keeps only the notes of the form "key: value", so the document itself is kept for writing.
_SBML_SOURCES: "WeakKeyDictionary[cobra.Model, str]" = WeakKeyDictionary()


def model_format(path: Path) -> str:
    if file_type(path) not in _FORMATS:
        raise GibbsdbError(f"{path} is not named as a model: use {', '.join(_FORMATS)}")
    return _FORMATS[file_type(path)]


def read_model(path: Path) -> "cobra.Model":
    from cobra import io

    reader = {"sbml": io.read_sbml_model, "json": io.from_json, "yaml": io.from_yaml}[model_format(path)]
    text = read_text(path)
    try:
        model = reader(text)
    except Exception as error:  # each format's parser has errors of its own
        raise GibbsdbError(f"{path} is not a readable model: {str(error.__cause__ or error)[:200]}") from error
    if model_format(path) == "sbml":
        sbml_notes.unescape_notes(model)
        _SBML_SOURCES[model] = text
    return model


def model_text(model: "cobra.Model", path: Path) -> str:
    """Returns the model in the path's format. One that was read as SBML is that document with gibbsdb's notes added."""
    from cobra import io

    if model_format(path) != "sbml":
        return str(io.to_json(model) if model_format(path) == "json" else io.to_yaml(model))
    if model in _SBML_SOURCES:
        return sbml_notes.with_own_notes(_SBML_SOURCES[model], model)
    return sbml_notes.new_document(model)


def base_id(metabolite: "cobra.Metabolite") -> str:
    """The id without its compartment."""
    compartment = re.escape(metabolite.compartment or "")
    return re.sub(rf"^M_|(_{compartment}|\[{compartment}\]|@{compartment})$", "", metabolite.id)


def candidate_tokens(metabolite: "cobra.Metabolite") -> list[str]:
    """Every way in which the metabolite says what it is, the most trusted first."""
    found = [(kind, str(value)) for kind, value in _annotations(metabolite)]
    own = base_id(metabolite)
    found.append((next(name for name, pattern in _ID_NAMESPACES.items() if re.fullmatch(pattern, own or "?")), own))
    found.sort(key=lambda item: _ANNOTATIONS.index(item[0]))
    return list(
        dict.fromkeys(value if kind == "inchikey" else f"{kind}:{value.removeprefix('META:')}" for kind, value in found)
    )


def _annotations(metabolite: "cobra.Metabolite") -> Iterator[tuple[str, str]]:
    for key, values in metabolite.annotation.items():
        kind = _ANNOTATION_NAMES.get(key.lower())
        if kind in _ANNOTATIONS and key not in ("kegg.drug", "kegg.glycan"):  # those are often salts and polymers
            yield from ((kind, value) for value in ([values] if isinstance(values, str) else values))
