"""Writes compound records, keeping one row for each reactant."""

import json
from collections.abc import Iterable
from dataclasses import replace

from gibbsdb.chem.identity import with_metals_bound
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.tokens import fold
from gibbsdb.errors import Refusal, quoted
from gibbsdb.store.connection import Connection, copy_rows, next_id
from gibbsdb.store.groups import forget_groups
from gibbsdb.store.records import CompoundRecord, Rejection, Release
from gibbsdb.store.resolver import REACTANT_COLUMNS, Resolver, unstored

Placed = list[tuple[CompoundRecord, Reactant]]


def insert_compounds(connection: Connection, reactants: Iterable[Reactant]) -> dict[str, Reactant]:
    """Store new compounds; the first of each key counts. Returns them by key, with their ids."""
    new: dict[str, Reactant] = {}
    for reactant in reactants:
        new.setdefault(reactant.key, reactant)
    first = next_id(connection, "compounds", "compound_id")
    stored = {key: replace(new[key], compound_id=first + offset) for offset, key in enumerate(sorted(new))}
    copy_rows(
        connection,
        "compounds",
        "compound_id key energy_key name smiles inchikey elements protons charge",
        ((r.compound_id, r.key, r.energy_key, r.name, r.smiles, r.inchikey, *_composition(r)) for r in stored.values()),
    )
    return stored


def _composition(reactant: Reactant) -> tuple[str | None, int | None, int | None]:
    if reactant.elements is None:
        return None, None, None
    return json.dumps(reactant.elements), reactant.protons, reactant.charge


def store_compounds(connection: Connection, source_id: int, release: Release) -> list[Rejection]:
    records = sorted(release.compounds + release.implied, key=lambda record: (record.preference, record.name or ""))
    resolver = Resolver(connection)
    by_id = resolver.by_id({xref for record in records for xref in record.ids})
    keys = {key for r in records if r.structure for key in (r.structure.key, r.drawn_key) if key}
    # A release that replaces another finds its compounds without a structure under the keys that the other gave them.
    by_key = resolver.by_key(keys | {":".join(record.ids[0]) for record in records if record.ids})
    claims = _Claims(resolver, records, by_id) if release.from_user else None

    placed: Placed = []
    rejections = []
    for record in records:
        try:
            reactant = _identify(record, by_id, by_key)
            if claims:
                claims.check(record, reactant)
            placed.append((record, reactant))
        except Refusal as refusal:
            rejections.append(Rejection(record.place, record.text, refusal.status, refusal.detail))
    new = insert_compounds(connection, (reactant for _, reactant in placed if reactant.compound_id is None))
    placed = [(record, new.get(reactant.key, reactant)) for record, reactant in placed]

    _supply_structures(connection, source_id, placed)
    _write_names(connection, source_id, placed, checked=release.from_user)
    _write_identifiers(connection, source_id, placed, taken_keys=by_key.keys() | new.keys(), known_ids=by_id)
    _write_properties(connection, source_id, placed, release.group_set)
    return rejections


def _identify(record: CompoundRecord, by_id: dict[tuple[str, str], Reactant], by_key: dict[str, Reactant]) -> Reactant:
    if record.ids and record.ids[0] in by_id:
        return by_id[record.ids[0]]
    own_key = ":".join(record.ids[0]) if record.ids else ""
    if record.structure:
        reactant = unstored(record.structure)
        # R stands for something else in each: acyl carrier protein is not "a thiol".
        if reactant.key.startswith("smiles:") and own_key and record.ids[0][0] != "user":
            reactant = replace(reactant, key=own_key)
        return by_key.get(reactant.key) or replace(reactant, name=record.name or reactant.name)
    if record.name and own_key:
        return by_key.get(own_key) or Reactant(None, own_key, own_key, record.name, None, None, None, 0, 0)
    raise Refusal("unknown_compound", f"{own_key} is not a known compound")


class _Claims:
    """A user's names and ids may not take over from those that mean another compound."""

    def __init__(
        self, resolver: Resolver, records: list[CompoundRecord], by_id: dict[tuple[str, str], Reactant]
    ) -> None:
        self._meanings = resolver.resolve({name for record in records for name, _ in record.names}, suggest=False)
        self._keys = resolver.by_key({record.structure.key for record in records if record.structure})
        self._owners = {":".join(xref): reactant for xref, reactant in by_id.items()}

    def check(self, record: CompoundRecord, reactant: Reactant) -> None:
        assert record.structure is not None
        key = self._keys[record.structure.key].key if record.structure.key in self._keys else record.structure.key
        labels = [":".join(xref) for xref in record.ids] + [fold(name) for name, _ in record.names]
        owners = [(label, self._owners.get(label)) for label in labels]
        for label, owner in owners + [(name, self._meanings[name]) for name, _ in record.names]:
            if isinstance(owner, Reactant) and owner.key != key:
                meaning = f"{owner.name} ({owner.smiles or 'no structure'})"
                raise Refusal("ambiguous", f"{quoted(label)} already means {meaning}; choose another")
            if isinstance(owner, Refusal) and owner.status == "ambiguous":
                raise Refusal("ambiguous", f"{owner.detail}; choose another name")
        self._owners.update(dict.fromkeys(labels, reactant))


def _supply_structures(connection: Connection, source_id: int, placed: Placed) -> None:
    """A compound known only by its id takes the first structure offered, and keeps its key."""
    offered = {
        reactant.compound_id: replace(unstored(record.structure), compound_id=reactant.compound_id)
        for record, reactant in reversed(placed)
        if record.structure and reactant.elements is None
    }
    _redraw(connection, list(offered.values()), last_source_id=source_id - 1)


def _redraw(connection: Connection, reactants: list[Reactant], *, last_source_id: int) -> None:
    """Give stored compounds these structures. Runs up to the release `last_source_id` keep those that they had."""
    connection.execute(
        """INSERT INTO former_structures SELECT compound_id, %s, energy_key, smiles, inchikey, elements, protons, charge
           FROM compounds WHERE compound_id = ANY(%b::int[])""",
        [last_source_id, [reactant.compound_id for reactant in reactants]],
    )
    with connection.cursor() as cursor:
        cursor.executemany(
            """UPDATE compounds
               SET energy_key = %s, smiles = %s, inchikey = %s, elements = %s, protons = %s, charge = %s
               WHERE compound_id = %s""",
            [(r.energy_key, r.smiles, r.inchikey, *_composition(r), r.compound_id) for r in reactants],
        )


def correct_parent_forms(connection: Connection) -> None:
    """Bring the compounds that an earlier recipe standardised up to this one, which binds metals."""
    query = f"SELECT {REACTANT_COLUMNS} FROM compounds c WHERE position('.' IN smiles) > 0"
    stored = [Reactant(*row) for row in connection.execute(query)]
    corrected = [bound for reactant in stored if (bound := with_metals_bound(reactant)) is not reactant]
    if corrected:
        _redraw(connection, corrected, last_source_id=next_id(connection, "sources", "source_id") - 1)
        forget_groups(connection, [reactant.compound_id for reactant in corrected if reactant.compound_id])


def _write_names(connection: Connection, source_id: int, placed: Placed, *, checked: bool) -> None:
    """A later source adds only names that are free, so that no name changes its meaning."""
    ranks: dict[tuple[str, int | None], int] = {}
    for record, reactant in placed:
        for name, rank in record.names:
            ranks[name, reactant.compound_id] = min(rank, ranks.get((name, reactant.compound_id), rank))
    query = "SELECT folded FROM compound_names JOIN sources USING (source_id) WHERE active"
    taken = {row[0] for row in connection.execute(query)} if ranks and not checked else set()
    rows = ((name, fold(name), rank, compound_id, source_id) for (name, compound_id), rank in ranks.items())
    copy_rows(
        connection, "compound_names", "name folded rank compound_id source_id", (r for r in rows if r[1] not in taken)
    )


def _write_identifiers(
    connection: Connection,
    source_id: int,
    placed: Placed,
    taken_keys: set[str],
    known_ids: dict[tuple[str, str], Reactant],
) -> None:
    xrefs: dict[tuple[str, str], int | None] = {}
    for record, reactant in placed:
        for xref in record.ids:
            # A user's id is repeated, so that it outlives the withdrawal of an earlier file.
            if xref not in known_ids or xref[0] == "user":
                xrefs.setdefault(xref, reactant.compound_id)
        drawn = record.structure
        if (
            drawn
            and drawn.inchikey
            and (
                reactant.elements is None
                # Another formula is another compound, whatever id it came under.
                or (drawn.elements, drawn.protons - drawn.charge)
                == (reactant.elements, reactant.protons - reactant.charge)
            )
        ):
            for key in (drawn.key, record.drawn_key):
                if key and key not in taken_keys:
                    xrefs.setdefault(("inchikey", key), reactant.compound_id)
    copy_rows(
        connection,
        "compound_xrefs",
        "namespace accession compound_id source_id",
        ((*xref, compound_id, source_id) for xref, compound_id in xrefs.items()),
    )
    copy_rows(
        connection,
        "compound_records",
        "source_id place compound_id submitted",
        ((source_id, record.place, reactant.compound_id, record.submitted) for record, reactant in placed),
    )


def _write_properties(connection: Connection, source_id: int, placed: Placed, group_set: str | None) -> None:
    constants = []
    with_ladder = set()
    for record, reactant in placed:
        # Two ladders of one program for one compound would be averaged into one that neither is.
        is_ladder = any(constant.log_k is None for constant in record.constants)
        if reactant.elements is not None and not (is_ladder and reactant.key in with_ladder):
            neutral = reactant.protons - reactant.charge
            constants += [(source_id, reactant.compound_id, neutral + c.charge, *c[1:]) for c in record.constants]
        if is_ladder:
            with_ladder.add(reactant.key)
    copy_rows(
        connection, "binding_constants", "source_id compound_id protons magnesiums log_k evidence reference", constants
    )

    groups = {reactant.compound_id: record.groups for record, reactant in reversed(placed) if record.groups}
    copy_rows(
        connection,
        "fingerprints",
        "feature_set compound_id features counts",
        (
            (
                f"{group_set}:{source_id}",
                compound_id,
                sorted(vector),
                [float(vector[group]) for group in sorted(vector)],
            )
            for compound_id, vector in groups.items()
        ),
    )

    energies = [(reactant.compound_id, source_id, *record.energy) for record, reactant in placed if record.energy]
    for method in {row[2] for row in energies}:
        settings = json.dumps({"published": method})
        connection.execute("INSERT INTO qc_methods VALUES (%s, %s) ON CONFLICT DO NOTHING", [method, settings])
    first = next_id(connection, "qc_energies", "calculation_id")
    copy_rows(
        connection,
        "qc_energies",
        "calculation_id compound_id source_id method smiles energy_kj_mol cpu_s",
        ((first + offset, *row) for offset, row in enumerate(energies)),
    )
