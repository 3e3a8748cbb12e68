"""Standardises the structures of compound records, on all cores."""

from gibbsdb.chem.identity import Structure, drawn_key, try_structure
from gibbsdb.errors import Refusal
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.records import CompoundRecord, Rejection, Release


def _standardise(text: str) -> tuple[Structure | Refusal, str | None]:
    structure = try_structure(text)
    return structure, drawn_key(text) if isinstance(structure, Structure) else None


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
