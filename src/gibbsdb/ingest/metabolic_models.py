"""Genome-scale models, read and written with COBRApy."""

from contextlib import suppress
from io import BytesIO, StringIO
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary
from xml.etree import ElementTree

import numpy as np

from gibbsdb.collector import collector_paused
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest import outline_readers, sbml_notes
from gibbsdb.ingest.files import file_type, read_bytes, read_text
from gibbsdb.ingest.metabolite_ids import compartment_in
from gibbsdb.ingest.model_outline import Outline, outline_of

if TYPE_CHECKING:
    import cobra

_FORMATS = {".xml": "sbml", ".sbml": "sbml", ".json": "json", ".yml": "yaml", ".yaml": "yaml", ".mat": "matlab"}
# COBRApy keeps only the notes of the form "key: value", so the document itself is kept for writing.
_SBML_SOURCES: WeakKeyDictionary[cobra.Model, str] = WeakKeyDictionary()


def model_format(path: Path) -> str:
    if file_type(path) not in _FORMATS:
        raise GibbsdbError(f"{path} is not named as a model: use {', '.join(_FORMATS)}")
    return _FORMATS[file_type(path)]


def _from_matlab(data: bytes) -> cobra.Model:
    from cobra.io.mat import from_mat_struct
    from scipy.io import loadmat, savemat

    arrays = [one for name, one in loadmat(BytesIO(data)).items() if not name.startswith("__")]
    structs = [one for one in arrays if "mets" in (one.dtype.names or ())]
    if len(structs) != 1:
        raise ValueError(f"it holds {len(structs)} models, not one")
    fields = {name: structs[0][name][0, 0] for name in structs[0].dtype.names}
    if "metComps" in fields:
        fields["metComps"] = fields["metComps"].astype(int)  # MATLAB saves them as doubles
    else:  # COBRApy finds only the compartments of one letter in the ids
        places = [compartment_in(str(cell[0][0])) or "c" for cell in fields["mets"]]
        names, numbers = np.unique(places, return_inverse=True)
        fields["metComps"] = numbers[:, None] + 1
        fields["comps"] = fields["compNames"] = names.astype(object)[:, None]
    savemat(completed := BytesIO(), {"model": fields}, long_field_names=True)
    return from_mat_struct(loadmat(BytesIO(completed.getvalue()))["model"])


def _add_drawn_structures(model: cobra.Model, sbml: str) -> None:
    """RetroPath's SBML has its structures in annotations of its own, which COBRApy drops."""
    from cobra.io.sbml import F_REPLACE, F_SPECIE

    if "brsynth" not in sbml:
        return
    for species in ElementTree.fromstring(sbml).iterfind(".//{*}species"):
        annotation = model.metabolites.get_by_id(F_REPLACE[F_SPECIE](species.get("id"))).annotation
        annotation.update(outline_readers.drawn_structures(species) | annotation)


def check_writable(path: Path) -> None:
    if model_format(path) == "matlab":
        raise GibbsdbError("a model with its values is written as SBML, JSON or YAML, not as .mat")


def read_model(path: Path) -> cobra.Model:
    from cobra import io

    def from_sbml(text: str) -> cobra.Model:
        return io.read_sbml_model(StringIO(text))  # COBRApy would take a text that is not SBML for a path

    readers = {"sbml": from_sbml, "json": io.from_json, "yaml": io.from_yaml, "matlab": _from_matlab}
    text = read_bytes(path) if model_format(path) == "matlab" else read_text(path)
    try:
        model = readers[model_format(path)](text)
        if model_format(path) == "sbml" and isinstance(text, str):
            sbml_notes.unescape_notes(model)
            _add_drawn_structures(model, text)
            _SBML_SOURCES[model] = text
    except Exception as error:  # each format's parser has errors of its own
        raise GibbsdbError(f"{path} is not a readable model: {str(error.__cause__ or error)[:200]}") from error
    return model


def read_outline(path: Path) -> Outline:
    """For a model that is not to be written again."""
    if reader := {"sbml": outline_readers.from_sbml, "json": outline_readers.from_json}.get(model_format(path)):
        with suppress(*outline_readers.UNUSUAL), collector_paused():
            return reader(read_text(path))
    return outline_of(read_model(path))


def model_text(model: cobra.Model, path: Path) -> str:
    """Returns the model in the path's format. One that was read as SBML is that document with gibbsdb's notes added."""
    from cobra import io

    if model_format(path) != "sbml":
        return str(io.to_json(model) if model_format(path) == "json" else io.to_yaml(model))
    if model in _SBML_SOURCES:
        return sbml_notes.with_own_notes(_SBML_SOURCES[model], model)
    return sbml_notes.new_document(model)
