"""Standardises the structures of compound records, on all cores."""

from gibbsdb.chem.identity import drawn_key, parse_structure, try_structure
from gibbsdb.chem.stand_ins import stand_in
from gibbsdb.chem.structure import Structure
from gibbsdb.chem.tokens import fold
from gibbsdb.errors import Refusal
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.records import CompoundRecord, Rejection, Release

_REDOX_METALS = {"Fe", "Cu", "Mo", "W", "Mn", "Ni", "Co"}


def _standardise(text: str) -> tuple[Structure | Refusal, str | None]:
    structure = try_structure(text)
    if isinstance(structure, Structure) and "*" in text and _REDOX_METALS & structure.elements.keys():
        return Refusal("no_structure", "it is a metalloprotein, whose potential no drawing gives"), None
    if isinstance(structure, Structure) and "." in text and {"Mg", "P"} <= structure.elements.keys():
        return Refusal("no_structure", "it is a complex of Mg²⁺, which pMg accounts for"), None
    return structure, drawn_key(text) if isinstance(structure, Structure) else None


def draw_stand_ins(records: list[CompoundRecord]) -> None:
    """Give each acyl carrier protein and tRNA the structure of the group that reacts."""
    drawings = {fold(name): one.submitted for one in reversed(records) if one.submitted for name, _ in one.names}
    for record in records:
        names = [name for name, _ in record.names]
        if smiles := not record.structure and stand_in(names, record.submitted, lambda name: drawings.get(fold(name))):
            record.structure = parse_structure(smiles)


def standardise(records: list[CompoundRecord]) -> list[tuple[CompoundRecord, Refusal]]:
    """Fill in each record's structure from what was submitted. Returns those that failed."""
    texts = list({record.submitted for record in records if record.submitted and not record.structure})
    results = dict(zip(texts, map_in_workers(_standardise, texts, "Standardising structures"), strict=True))
    failures = []
    for record in records:
        if record.submitted and not record.structure:
            structure, record.drawn_key = results[record.submitted]
            if isinstance(structure, Refusal):
                failures.append((record, structure))
            else:
                record.structure = structure
    return failures


def add_structures(release: Release) -> Release:
    """Standardise the release's compounds, and reject those whose structure cannot be read."""
    failures = standardise(release.compounds)
    failed = {id(record) for record, _ in failures}
    release.compounds = [record for record in release.compounds if id(record) not in failed]
    release.rejections += [Rejection(record.place, record.text, why.status, why.detail) for record, why in failures]
    return release
