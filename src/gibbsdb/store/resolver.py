"""From what a user wrote to the compound that it means, in a few queries a batch."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from gibbsdb.chem.equations import ELEMENTS
from gibbsdb.chem.identity import Structure, try_structure
from gibbsdb.chem.reactions import FROM_ELEMENTS, WATER_KEY, Reactant
from gibbsdb.chem.tokens import GASES, NOT_TEXT, Token, classify, fold, is_storable
from gibbsdb.errors import Refusal, quoted
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.connection import Connection
from gibbsdb.store.records import BIGG_ID, CONVENTIONAL

REACTANT_COLUMNS = """c.compound_id, c.key, c.energy_key, c.name, c.smiles, c.inchikey, c.elements,
    coalesce(c.protons, 0), coalesce(c.charge, 0)"""
_SUGGESTIONS_PER_CALL = 100  # each one scans every name
_NEVER = 2**31

Resolved = Reactant | Refusal


def unstored(structure: Structure) -> Reactant:
    s = structure
    return Reactant(None, s.key, s.energy_key, s.smiles or s.key, s.smiles, s.inchikey, s.elements, s.protons, s.charge)


def read_reactants(connection: Connection, compound_ids: Collection[int]) -> dict[int, Reactant]:
    query = f"SELECT {REACTANT_COLUMNS} FROM compounds c WHERE compound_id = ANY(%b::int[])"
    return {row[0]: Reactant(*row) for row in connection.execute(query, [list(compound_ids)], binary=True).fetchall()}


class Resolver:
    """Remembers its answers, so it must not outlive a change to the catalogue.

    `alias_sources` are the releases whose other drawings of a compound count: a run passes its own,
    so that a later ingest cannot change which compound a structure means to it.
    """

    def __init__(self, connection: Connection, alias_sources: list[int] | None = None) -> None:
        self._connection = connection
        self._alias_sources = alias_sources
        self._known: dict[str, Resolved] = {ELEMENTS: FROM_ELEMENTS}

    def resolve(self, texts: Iterable[str], *, suggest: bool = True) -> dict[str, Resolved]:
        """A mapping that has at least these tokens."""
        tokens = {text: classify(text) for text in texts if text not in self._known}
        for text in [text for text in tokens if not is_storable(text)]:
            self._known[text] = Refusal("invalid", f"{quoted(text)} {NOT_TEXT}")
            del tokens[text]
        if tokens:
            ids = self.by_id({(t.namespace, t.text) for t in tokens.values() if t.kind == "id"})
            keys = self.by_key({t.text for t in tokens.values() if t.kind == "key"})
            drawn = self._by_structure({t.text for t in tokens.values() if t.kind in ("structure", "name_or_smiles")})
            named, conventional = self._by_name(
                {t.text for t in tokens.values() if t.kind in ("name", "name_or_smiles")}
            )
            suggestions_left = _SUGGESTIONS_PER_CALL if suggest else 0
            for text, token in tokens.items():
                found: Resolved | None
                if token.kind == "id":
                    found = ids.get((token.namespace, token.text))
                elif token.kind == "key":
                    found = keys.get(token.text)
                elif token.kind == "structure":
                    found = drawn[token.text]
                else:
                    as_smiles = drawn[token.text] if token.kind == "name_or_smiles" else None
                    # FBP also parses as a chain of fluorine, boron and phosphorus, which no biochemist means.
                    if token.text in conventional and isinstance(as_smiles, Reactant) and not as_smiles.compound_id:
                        as_smiles = None
                    found = _name_or_smiles(token.text, named.get(token.text), as_smiles)
                if found is None:
                    hint = ""
                    if token.kind.startswith("name") and suggestions_left:
                        hint, suggestions_left = self._nearest_names(token.text), suggestions_left - 1
                    found = Refusal("unknown_compound", f"{quoted(text)} is not a known compound{hint}")
                self._known[text] = _in_phase(found, token) if token.phase else found
        return self._known

    def _rows(self, query: str, *parameters: Any) -> list[Any]:
        if not parameters[0]:
            return []
        return self._connection.execute(query, parameters, binary=True).fetchall()

    def by_id(self, ids: Collection[tuple[str, str]]) -> dict[tuple[str, str], Reactant]:
        rows = self._rows(
            """SELECT namespace, accession, compound_id
               FROM unnest(%b::text[], %b::text[]) AS wanted (namespace, accession)
               JOIN compound_xrefs x USING (namespace, accession)
               WHERE x.source_id IN (SELECT source_id FROM sources WHERE active) ORDER BY x.source_id DESC""",
            [namespace for namespace, _ in ids],
            [accession for _, accession in ids],
        )
        reactants = read_reactants(self._connection, {row[2] for row in rows}) if rows else {}
        return {row[:2]: reactants[row[2]] for row in rows}  # the earliest source comes last, and stays

    def by_key(self, keys: Collection[str]) -> dict[str, Reactant]:
        query = f"SELECT {REACTANT_COLUMNS} FROM compounds c WHERE key = ANY(%b)"
        found = {row[1]: Reactant(*row) for row in self._rows(query, list(keys))}
        aliases = self._rows(
            f"""SELECT accession, {REACTANT_COLUMNS} FROM compound_xrefs x JOIN compounds c USING (compound_id)
                WHERE namespace = 'inchikey' AND accession = ANY(%b)
                  AND x.source_id = ANY(coalesce(%s, ARRAY(SELECT source_id FROM sources WHERE active)))""",
            [key for key in keys if key not in found],
            self._alias_sources,
        )
        return found | {row[0]: Reactant(*row[1:]) for row in aliases}

    def _by_structure(self, texts: Collection[str]) -> dict[str, Resolved]:
        structures = map_in_workers(try_structure, list(texts), "Standardising structures")
        stored = self.by_key({structure.key for structure in structures if isinstance(structure, Structure)})
        return {
            text: structure if isinstance(structure, Refusal) else stored.get(structure.key) or unstored(structure)
            for text, structure in zip(texts, structures, strict=True)
        }

    def _by_name(self, names: Collection[str]) -> tuple[dict[str, Resolved], set[str]]:
        """What each known name means, and those of the names that are spelt as convention has them."""
        rows = self._rows(
            f"""SELECT n.folded, n.name, n.rank, (
                    SELECT min(o.source_id) FROM participants p JOIN observation_records o USING (reaction_id)
                    WHERE p.compound_id = c.compound_id AND (SELECT count(DISTINCT m.compound_id) > 1
                        FROM compound_names m WHERE m.folded = n.folded) AND n.rank > 0
                ), (
                    SELECT namespace || ':' || replace(accession, 'CHEBI:', '') FROM compound_xrefs x
                    WHERE x.compound_id = c.compound_id AND namespace IN ('kegg', 'bigg', 'chebi', 'user')
                    ORDER BY namespace <> 'kegg', namespace, accession LIMIT 1
                ), {REACTANT_COLUMNS}
                FROM compound_names n JOIN compounds c USING (compound_id)
                WHERE n.folded = ANY(%b) AND n.source_id IN (SELECT source_id FROM sources WHERE active)""",
            list({fold(name) for name in names}),
        )
        candidates = defaultdict(list)
        for row in rows:
            candidates[row[0]].append(row)
        meanings = {name: _choose(name, candidates[fold(name)]) for name in names if fold(name) in candidates}
        return meanings, {row[1] for row in rows if row[2] == CONVENTIONAL}

    @cached_property
    def _all_names(self) -> dict[str, str]:
        query = """SELECT folded, name FROM compound_names WHERE length(folded) < 60
                   AND source_id IN (SELECT source_id FROM sources WHERE active) ORDER BY rank, name"""
        names: dict[str, str] = {}
        for folded, name in self._connection.execute(query):
            names.setdefault(folded, name)
        return names

    def _nearest_names(self, name: str) -> str:
        from rapidfuzz import fuzz, process

        matches = process.extract(fold(name), self._all_names.keys(), scorer=fuzz.ratio, limit=3, score_cutoff=75)
        return f"; did you mean {' or '.join(self._all_names[match[0]] for match in matches)}?" if matches else ""


def _choose(name: str, rows: list[Any]) -> Resolved:
    """Convention, then exact case, then BiGG id, then having a structure, then having been measured first."""
    ranked: dict[int, tuple[tuple[Any, ...], Reactant, str]] = {}
    for _, spelling, rank, first_measured, xref, *columns in rows:
        reactant = Reactant(*columns)
        exact = spelling == name
        order = (rank != CONVENTIONAL, not exact, rank != BIGG_ID, reactant.elements is None, first_measured or _NEVER)
        if columns[0] not in ranked or order < ranked[columns[0]][0]:
            ranked[columns[0]] = order, reactant, f"{reactant.name} ({xref or reactant.inchikey})"
    best = min(order for order, _, _ in ranked.values())
    winners = sorted(((label, reactant) for order, reactant, label in ranked.values() if order == best), key=str)
    if len(winners) > 1:
        return Refusal("ambiguous", f"{quoted(name)} could be {' or '.join(label for label, _ in winners[:5])}")
    label, reactant = winners[0]
    if fold(reactant.name) == fold(name) and (len(ranked) == 1 or not best[0]):
        return reactant
    return replace(reactant, note=f"{name} is {label}")


def _name_or_smiles(text: str, named: Resolved | None, drawn: Resolved | None) -> Resolved | None:
    if drawn is None or (isinstance(drawn, Refusal) and (named or drawn.status == "invalid")):
        return named
    if named is None or (isinstance(named, Reactant) and isinstance(drawn, Reactant) and named.key == drawn.key):
        return drawn
    meaning = f"of {named.name}" if isinstance(named, Reactant) else "of other compounds"
    detail = f"{quoted(text)} is both a SMILES and a name {meaning}; write smiles:{text}, or a longer name or an id"
    return Refusal("ambiguous", detail)


def _in_phase(found: Resolved, token: Token) -> Resolved:
    if isinstance(found, Refusal) or token.phase == "aq" or (token.phase == "l" and found.key == WATER_KEY):
        return found
    if token.phase == "g" and found.key in GASES:
        return replace(found, name=f"{found.name}(g)", gas_kj_mol=GASES[found.key])
    return Refusal("unsupported", f"{found.name} has no phase ({token.phase}): the gases are O2, CO2, H2, N2 and CO")
