"""From what a user wrote to the compound that it means, in a few queries a batch."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import starmap
from typing import Any

from gibbsdb.chem.equations import ELEMENTS, Coefficient, Terms
from gibbsdb.chem.heat import GAS_NAMES, GASES
from gibbsdb.chem.polymers import chain_of
from gibbsdb.chem.reactions import FROM_ELEMENTS, WATER_KEY, Reactant
from gibbsdb.chem.spellings import glued_count, respellings
from gibbsdb.chem.structure import KEY_LENGTH, Structure
from gibbsdb.chem.tokens import NOT_TEXT, Token, classify, fold, is_storable
from gibbsdb.errors import Refusal, quoted
from gibbsdb.memory import Memory
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.names import Candidate, Resolved, choose_compound, name_or_smiles
from gibbsdb.store.records import CONVENTIONAL

REACTANT_COLUMNS = """c.compound_id, c.key, c.energy_key, c.name, c.smiles, c.inchikey, c.elements,
    coalesce(c.protons, 0), coalesce(c.charge, 0)"""
_SUGGESTIONS_PER_CALL = 100  # each one scans every name
_MAX_REMEMBERED = 200_000

type Xref = tuple[str, str]  # namespace and accession
type KnownIds = Callable[[Collection[Xref]], dict[Xref, Reactant]]


def unstored(structure: Structure) -> Reactant:
    s = structure
    return Reactant(None, s.key, s.energy_key, s.smiles or s.key, s.smiles, s.inchikey, s.elements, s.protons, s.charge)


def read_reactants(
    connection: Connection, compound_ids: Collection[int], as_of: int | None = None
) -> dict[int, Reactant]:
    """By compound id: as they are now, or as they were when the release `as_of` was the latest."""
    query = f"SELECT {REACTANT_COLUMNS} FROM compounds_as_of(%s::int) c WHERE compound_id = ANY(%b::int[])"
    rows = connection.execute(query, [as_of, list(compound_ids)], binary=True).fetchall() if compound_ids else []
    return {row[0]: Reactant(*row) for row in rows}


class Resolver:
    """Remembers its answers, so it must not outlive a change to the catalogue.

    `source_ids` are the releases of a run, and without them the active ones count. Whatever those give a meaning
    keeps it. Only a name or an id that they do not know is looked for in the releases that are active now.
    """

    def __init__(
        self, connection: Connection, source_ids: list[int] | None = None, known: KnownIds | None = None
    ) -> None:
        """`known` gives at once what some of the ids mean in these releases."""
        self._connection, self._known_ids = connection, known
        self._active: list[int] = scalar(connection, "SELECT active_source_ids()") or []
        self._own = source_ids or self._active
        self._later = [source_id for source_id in self._active if source_id not in self._own]
        self._as_of = max(source_ids) if source_ids else None
        self._known: Memory[str, Resolved] = Memory(_MAX_REMEMBERED)
        self.newer: set[str] = set()  # the tokens that only later releases know

    def resolve(self, texts: Iterable[str], *, suggest: bool = True) -> dict[str, Resolved]:
        """What each token means. With `suggest`, the refusal of an unknown name offers the nearest ones."""
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._known.recall(distinct, partial(self._resolve, suggest=suggest)), strict=True))

    def resolve_equations(self, equations: Sequence[Terms]) -> tuple[list[Terms], dict[str, Resolved]]:
        """The terms, with the coefficient taken off a token such as 2ADP unless that is a name, and their meanings."""
        meanings = self.resolve(token for terms in equations for _, token in terms)
        unknown = [token for token, found in meanings.items() if _is_unknown(found)]
        glued = {token: parts for token in unknown if (parts := glued_count(token))}
        if not glued:
            return list(equations), meanings
        meanings |= self.resolve(rest for _, rest in glued.values())
        glued = {token: (count, rest) for token, (count, rest) in glued.items() if not _is_unknown(meanings[rest])}

        def split(coefficient: Coefficient, token: str) -> tuple[Coefficient, str]:
            return (coefficient * glued[token][0], glued[token][1]) if token in glued else (coefficient, token)

        return [list(starmap(split, terms)) for terms in equations], meanings

    def _resolve(self, texts: list[str], *, suggest: bool) -> Iterator[Resolved]:
        tokens = {text: classify(text) for text in texts if is_storable(text) and text != ELEMENTS}
        meanings = self._look_up_any_spelling(tokens, self._own)
        if self._later and (unknown := {text: token for text, token in tokens.items() if text not in meanings}):
            newer = self._look_up_any_spelling(unknown, self._later)
            self.newer.update(newer)
            meanings |= newer
        suggestions_left = _SUGGESTIONS_PER_CALL if suggest else 0
        for text in texts:
            if text not in tokens:
                yield FROM_ELEMENTS if text == ELEMENTS else Refusal("invalid", f"{quoted(text)} {NOT_TEXT}")
            elif text in meanings:
                yield _in_phase(meanings[text], tokens[text]) if tokens[text].phase else meanings[text]
            else:
                hint = ""
                if tokens[text].kind.startswith("name") and suggestions_left:
                    nearest, suggestions_left = self.nearest_names(tokens[text].text), suggestions_left - 1
                    hint = f"; did you mean {' or '.join(nearest)}?" if nearest else ""
                yield Refusal("unknown_compound", f"{quoted(text)} is not a known compound{hint}")

    def _look_up_any_spelling(self, tokens: dict[str, Token], source_ids: list[int]) -> dict[str, Resolved]:
        meanings = self._look_up(tokens, source_ids)
        others = {text: list(respellings(text, token)) for text, token in tokens.items() if text not in meanings}
        respelt = self._look_up({one.text: classify(one.text) for own in others.values() for one in own}, source_ids)
        for text, own in others.items():
            if known := next((one for one in own if one.text in respelt), None):
                found = respelt[known.text]
                meanings[text] = replace(found, compartment=known.compartment) if isinstance(found, Reactant) else found
        return meanings

    def _look_up(self, tokens: dict[str, Token], source_ids: list[int]) -> dict[str, Resolved]:
        """The meaning of each token that these releases know, or that is a structure."""

        def texts(*kinds: str) -> set[str]:
            return {token.text for token in tokens.values() if token.kind in kinds}

        ids = self.by_id({(t.namespace, t.text) for t in tokens.values() if t.kind == "id"}, source_ids)
        keys = self.by_key(texts("key"), source_ids)
        drawn = self._by_structure(texts("structure", "name_or_smiles"))
        named, conventional = self._by_name(texts("name", "name_or_smiles"), source_ids)
        meanings: dict[str, Resolved | None] = {}
        for text, token in tokens.items():
            if token.kind == "id":
                meanings[text] = ids.get((token.namespace, token.text))
            elif token.kind == "key":
                meanings[text] = keys.get(token.text)
            elif token.kind == "chain":
                meanings[text] = self._chain(token.text)
            elif token.kind == "structure":
                meanings[text] = drawn[token.text]
            else:
                as_smiles = drawn[token.text] if token.kind == "name_or_smiles" else None
                # FBP also parses as a chain of fluorine, boron and phosphorus, which no biochemist means.
                if token.text in conventional and isinstance(as_smiles, Reactant) and not self._is_listed(as_smiles):
                    as_smiles = None
                meanings[text] = name_or_smiles(token.text, named.get(token.text), as_smiles)
        return {text: found for text, found in meanings.items() if found is not None}

    def _rows(self, query: str, wanted: Sequence[Any], source_ids: list[int] | None, **more: Any) -> list[Any]:
        if not wanted:
            return []
        parameters = {"wanted": wanted, "sources": source_ids or self._own, "as_of": self._as_of} | more
        return self._connection.execute(query, parameters, binary=True).fetchall()

    def _chain(self, text: str) -> Reactant:
        from gibbsdb.chem.identity import parse_structure

        chain = chain_of(text)
        assert chain is not None
        structure = parse_structure(chain.smiles)
        return self.by_key([structure.key]).get(structure.key) or replace(unstored(structure), name=chain.name)

    def _reactants(self, compound_ids: Collection[int], source_ids: list[int] | None) -> dict[int, Reactant]:
        """One that was known by its id alone and has since been drawn is the compound that has that structure."""
        reactants = read_reactants(self._connection, compound_ids, self._as_of)
        drawn_later = {
            compound_id: one.inchikey[:KEY_LENGTH]
            for compound_id, one in reactants.items()
            if one.inchikey and ":" in one.key
        }
        first = self.by_key(set(drawn_later.values()), source_ids)
        return reactants | {compound_id: first[key] for compound_id, key in drawn_later.items() if key in first}

    def _is_listed(self, reactant: Reactant) -> bool:
        query = """SELECT FROM compound_records
                   WHERE compound_id = ANY(%(wanted)s::int[]) AND source_id = ANY(%(sources)s::int[])"""
        return bool(reactant.compound_id and self._rows(query, [reactant.compound_id], None))

    def by_id(self, ids: Collection[Xref], source_ids: list[int] | None = None) -> dict[Xref, Reactant]:
        known = self._known_ids(ids) if self._known_ids and (source_ids or self._own) == self._own else {}
        owners = self._owners([xref for xref in ids if xref not in known], source_ids)
        reactants = self._reactants(set(owners.values()), source_ids)
        return known | {xref: reactants[compound_id] for xref, compound_id in owners.items()}

    def _owners(self, ids: Collection[Xref], source_ids: list[int] | None) -> dict[Xref, int]:
        """The compound id that each id was first given to."""
        rows = self._rows(
            """SELECT namespace, accession, compound_id
               FROM unnest(%(namespaces)b::text[], %(wanted)b::text[]) AS wanted (namespace, accession)
               JOIN compound_xrefs x USING (namespace, accession)
               WHERE x.source_id = ANY(%(sources)s::int[]) ORDER BY x.source_id DESC""",
            [accession for _, accession in ids],
            source_ids,
            namespaces=[namespace for namespace, _ in ids],
        )
        return {(namespace, accession): compound_id for namespace, accession, compound_id in rows}

    def by_key(self, keys: Collection[str], source_ids: list[int] | None = None) -> dict[str, Reactant]:
        """Another drawing's key is never one that was in use, so a compound stored under it since does not count."""
        aliases = self._owners([("inchikey", key) for key in keys], source_ids)
        reactants = read_reactants(self._connection, set(aliases.values()), self._as_of)
        query = f"SELECT {REACTANT_COLUMNS} FROM compounds_as_of(%(as_of)s::int) c WHERE key = ANY(%(wanted)b)"
        found = {one.key: one for one in starmap(Reactant, self._rows(query, list(keys), source_ids))}
        return found | {key: reactants[compound_id] for (_, key), compound_id in aliases.items()}

    def _by_structure(self, texts: Collection[str]) -> dict[str, Resolved]:
        if not texts:
            return {}
        from gibbsdb.chem.identity import try_structure  # a question about stored compounds does not wait for RDKit

        structures = map_in_workers(try_structure, list(texts), "Standardising structures")
        stored = self.by_key({structure.key for structure in structures if isinstance(structure, Structure)})
        return {
            text: structure if isinstance(structure, Refusal) else stored.get(structure.key) or unstored(structure)
            for text, structure in zip(texts, structures, strict=True)
        }

    def _by_name(self, names: Collection[str], source_ids: list[int]) -> tuple[dict[str, Resolved], set[str]]:
        """What each known name means, and those of the names that are spelt as convention has them."""
        rows = self._rows(
            """SELECT n.folded, n.name, n.rank, (
                   SELECT min(o.source_id) FROM participants p JOIN observation_records o USING (reaction_id)
                   WHERE p.compound_id = n.compound_id AND o.source_id = ANY(%(sources)s::int[]) AND n.rank > 0
                     AND (SELECT count(DISTINCT m.compound_id) > 1 FROM compound_names m WHERE m.folded = n.folded)
               ), (
                   SELECT namespace || ':' || replace(accession, 'CHEBI:', '') FROM compound_xrefs x
                   WHERE x.compound_id = n.compound_id AND namespace IN ('kegg', 'bigg', 'chebi', 'user')
                     AND x.source_id = ANY(%(sources)s::int[])
                   ORDER BY namespace <> 'kegg', namespace, accession LIMIT 1
               ), n.compound_id
               FROM compound_names n WHERE n.folded = ANY(%(wanted)b) AND n.source_id = ANY(%(sources)s::int[])""",
            list({fold(name) for name in names}),
            source_ids,
        )
        reactants = self._reactants({compound_id for *_, compound_id in rows}, source_ids)
        candidates = defaultdict(list)
        for folded, spelling, rank, first_measured, xref, compound_id in rows:
            candidates[folded].append(Candidate(spelling, rank, first_measured, xref, reactants[compound_id]))
        meanings = {name: choose_compound(name, candidates[fold(name)]) for name in names if fold(name) in candidates}
        return meanings, {one.spelling for own in candidates.values() for one in own if one.rank == CONVENTIONAL}

    @cached_property
    def _all_names(self) -> dict[str, str]:
        query = """SELECT folded, name FROM compound_names WHERE length(folded) < 60
                   AND source_id IN (SELECT source_id FROM sources WHERE active) ORDER BY rank, name"""
        names: dict[str, str] = {}
        for folded, name in self._connection.execute(query):
            names.setdefault(folded, name)
        return names

    def nearest_names(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process

        matches = process.extract(fold(name), self._all_names.keys(), scorer=fuzz.ratio, limit=3, score_cutoff=75)
        return [self._all_names[folded] for folded, *_ in matches]


def _is_unknown(found: Resolved) -> bool:
    return isinstance(found, Refusal) and found.status == "unknown_compound"


def _in_phase(found: Resolved, token: Token) -> Resolved:
    if isinstance(found, Refusal) or token.phase == "aq" or (token.phase == "l" and found.key == WATER_KEY):
        return found
    if token.phase == "total":
        return found.as_total()
    if token.phase == "g" and found.key in GASES:
        return replace(found, name=f"{found.name}(g)", gas=True)
    return Refusal("unsupported", f"{found.name} has no phase ({token.phase}): the gases are {GAS_NAMES}")
