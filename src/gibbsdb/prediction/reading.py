"""From equations and reaction ids, as text, to reactions."""

from collections.abc import Sequence
from typing import NamedTuple

from gibbsdb.chem.equations import Terms, parse_equation, reaction_id
from gibbsdb.chem.participants import resolve_terms
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.errors import Refusal, quoted
from gibbsdb.store.catalogue import read_by_accession
from gibbsdb.store.connection import Connection
from gibbsdb.store.resolver import Resolver

_RHEA_DIRECTION = " (the value is for this direction, which may be the reverse of Rhea's)"


class Reading(NamedTuple):
    reaction: Reaction
    note: str  # what a name or an id was taken to mean


class Reader(NamedTuple):
    """Reads as a run of these releases does."""

    connection: Connection
    resolver: Resolver
    source_ids: list[int]

    def read(self, texts: Sequence[str]) -> list[Reading | Refusal]:
        distinct = dict.fromkeys(texts)
        accessions = {text: accession for text in distinct if (accession := reaction_id(text))}
        readings = self._read_equations([text for text in distinct if text not in accessions])
        if accessions:
            readings |= self._read_ids(accessions)
        return [readings[text] for text in texts]

    def _read_equations(self, texts: list[str]) -> dict[str, Reading | Refusal]:
        readings: dict[str, Reading | Refusal] = {}
        parsed: dict[str, Terms] = {}
        for text in texts:
            try:
                parsed[text] = parse_equation(text)
            except Refusal as refusal:
                readings[text] = refusal.with_traceback(None)
        equations, meanings = self.resolver.resolve_equations(list(parsed.values()))
        notes = {token: found.note for token, found in meanings.items() if isinstance(found, Reactant) and found.note}
        for text, terms in zip(parsed, equations, strict=True):
            try:
                own_notes = [notes[token] for _, token in terms if token in notes] if notes else None
                note = "; ".join(dict.fromkeys(own_notes)) if own_notes else ""
                readings[text] = Reading(resolve_terms(terms, meanings), note)
            except Refusal as refusal:
                readings[text] = refusal.with_traceback(None)
        return readings

    def _read_ids(self, accessions: dict[str, tuple[str, str]]) -> dict[str, Reading | Refusal]:
        stored = read_by_accession(self.connection, set(accessions.values()), self.source_ids)
        readings: dict[str, Reading | Refusal] = {}
        for text, (namespace, accession) in accessions.items():
            found = stored.get((namespace, accession)) or Refusal("invalid", _unknown_id(text, namespace))
            if isinstance(found, Refusal):
                readings[text] = found
            else:
                reaction, equation = found
                readings[text] = Reading(reaction, equation + _RHEA_DIRECTION * (namespace == "rhea"))
        return readings


def _unknown_id(text: str, namespace: str) -> str:
    hints = {
        "kegg": "; KEGG is loaded by build --data or build --download --accept-kegg-terms",
        "seed": "; ModelSEED is loaded by build --data or build --download",
        "rhea": "; those of Rhea's that ModelSEED has are loaded by build --data or build --download",
    }
    return f"{quoted(text)} is not the id of a stored reaction{hints.get(namespace, '')}"
