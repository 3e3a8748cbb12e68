"""Writes compound records, keeping one row for each reactant."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from gibbsdb.chem.identity import with_metals_bound
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.structure import Structure
from gibbsdb.chem.tokens import fold
from gibbsdb.errors import Refusal, quoted
from gibbsdb.store.connection import Connection
from gibbsdb.store.groups import forget_groups
from gibbsdb.store.links import link_aliases
from gibbsdb.store.qc_methods import register_method
from gibbsdb.store.records import CompoundRecord, Rejection, Release
from gibbsdb.store.resolver import REACTANT_COLUMNS, Resolver, read_reactants, unstored
from gibbsdb.store.writing import insert_rows, next_id, update_row

Placed = list[tuple[CompoundRecord, Reactant]]


def insert_compounds(connection: Connection, reactants: Iterable[Reactant]) -> dict[str, Reactant]:
    """Store new compounds; the first of each key counts. Returns them by key, with their ids."""
    new: dict[str, Reactant] = {}
    for reactant in reactants:
        new.setdefault(reactant.key, reactant)
    first = next_id(connection, "compounds", "compound_id")
    stored = {key: replace(new[key], compound_id=first + offset) for offset, key in enumerate(sorted(new))}
    rows = (
        {"compound_id": one.compound_id, "key": one.key, "name": one.name} | _structure(one) for one in stored.values()
    )
    insert_rows(connection, "compounds", rows)
    return stored


def _structure(reactant: Reactant) -> dict[str, Any]:
    """The columns that compounds and former_structures share."""
    known = reactant.elements is not None
    return {
        "energy_key": reactant.energy_key,
        "smiles": reactant.smiles,
        "inchikey": reactant.inchikey,
        "elements": reactant.elements,
        "protons": reactant.protons if known else None,
        "charge": reactant.charge if known else None,
    }


def store_compounds(connection: Connection, source_id: int, release: Release) -> list[Rejection]:
    """Write the compounds of a release and all that it says of them. Returns the records that were left out."""
    records = sorted(release.compounds + release.implied, key=lambda record: (record.preference, record.name or ""))
    resolver = Resolver(connection)
    by_id = resolver.by_id({xref for record in records for xref in (*record.ids, *record.aliases)})
    if release.links_aliases:
        link_aliases(records, by_id)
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

    _supply_structures(connection, source_id, placed, by_id if release.links_aliases else {})
    if release.names_compounds:
        _rename(connection, source_id, placed)
    _write_names(connection, source_id, placed, checked=release.from_user)
    _write_identifiers(connection, source_id, placed, taken_keys=by_key.keys() | new.keys(), known_ids=by_id)
    _write_submissions(connection, source_id, placed)
    _write_constants(connection, source_id, placed)
    _write_group_vectors(connection, f"{release.group_set}:{source_id}", placed)
    _write_published_energies(connection, source_id, placed)
    return rejections


def _identify(record: CompoundRecord, by_id: dict[tuple[str, str], Reactant], by_key: dict[str, Reactant]) -> Reactant:
    if record.found:
        return record.found
    namespace, accession = record.ids[0] if record.ids else ("", "")
    if (namespace, accession) in by_id:
        return by_id[namespace, accession]
    own_key = f"{namespace}:{accession}" if record.ids else ""
    if record.structure:
        reactant = unstored(record.structure)
        # R stands for something else in each: acyl carrier protein is not "a thiol".
        if reactant.key.startswith("smiles:") and own_key and namespace != "user":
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


def _rename(connection: Connection, source_id: int, placed: Placed) -> None:
    """Earlier runs keep the names that they had."""
    names = {reactant.compound_id: record.name for record, reactant in reversed(placed) if record.name}
    connection.execute(
        """WITH renamed AS (
               UPDATE compounds c SET name = new.name
               FROM unnest(%b::int[], %b::text[]) AS new (compound_id, name) JOIN compounds old USING (compound_id)
               WHERE c.compound_id = new.compound_id AND old.name <> new.name RETURNING c.compound_id, old.name)
           INSERT INTO former_names SELECT compound_id, %s, name FROM renamed""",
        [list(names), list(names.values()), source_id - 1],
    )


def _supply_structures(
    connection: Connection, source_id: int, placed: Placed, linked: Mapping[tuple[str, str], Reactant]
) -> None:
    """A compound known only by its id takes the first structure offered, and keeps its key."""
    offered = {}
    for record, reactant in reversed(placed):
        drawn = reactant if reactant.elements is not None else record.structure and unstored(record.structure)
        for shapeless in (reactant, *(linked[xref] for xref in record.ids if xref in linked)):
            if drawn and shapeless.elements is None:
                offered[shapeless.compound_id] = replace(drawn, compound_id=shapeless.compound_id)
    _redraw(connection, list(offered.values()), last_source_id=source_id - 1)


def _redraw(connection: Connection, reactants: list[Reactant], *, last_source_id: int) -> None:
    """Give stored compounds these structures. Runs up to the release `last_source_id` keep those that they had."""
    former = read_reactants(connection, [reactant.compound_id for reactant in reactants if reactant.compound_id])
    rows = ({"compound_id": compound_id} | _structure(one) for compound_id, one in former.items())
    insert_rows(connection, "former_structures", rows, last_source_id=last_source_id)
    for reactant in reactants:
        update_row(connection, "compounds", {"compound_id": reactant.compound_id}, _structure(reactant))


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
    rows = (
        {"name": name, "folded": folded, "rank": rank, "compound_id": compound_id}
        for (name, compound_id), rank in ranks.items()
        if (folded := fold(name)) not in taken
    )
    insert_rows(connection, "compound_names", rows, source_id=source_id)


def _is_drawing_of(drawn: Structure, reactant: Reactant) -> bool:
    """Another formula is another compound, whatever id it came under."""
    same_formula = drawn.elements == reactant.elements and drawn.neutral_protons == reactant.neutral_protons
    return bool(drawn.inchikey) and (reactant.elements is None or same_formula)


def _write_identifiers(
    connection: Connection,
    source_id: int,
    placed: Placed,
    taken_keys: set[str],
    known_ids: dict[tuple[str, str], Reactant],
) -> None:
    xrefs: dict[tuple[str, str], int | None] = {}
    for record, reactant in placed:
        for namespace, accession in record.ids:
            # A user's id is repeated, so that it outlives the withdrawal of an earlier file.
            if (namespace, accession) not in known_ids or namespace == "user":
                xrefs.setdefault((namespace, accession), reactant.compound_id)
        if record.structure and not record.conflict and _is_drawing_of(record.structure, reactant):
            for key in (record.structure.key, record.drawn_key):
                if key and key not in taken_keys:
                    xrefs.setdefault(("inchikey", key), reactant.compound_id)
    rows = (
        {"namespace": namespace, "accession": accession, "compound_id": compound_id}
        for (namespace, accession), compound_id in xrefs.items()
    )
    insert_rows(connection, "compound_xrefs", rows, source_id=source_id)


def _write_submissions(connection: Connection, source_id: int, placed: Placed) -> None:
    rows = (
        {"place": record.place, "compound_id": reactant.compound_id, "submitted": record.submitted}
        | {"conflict": record.conflict}
        for record, reactant in placed
    )
    insert_rows(connection, "compound_records", rows, source_id=source_id)


def _write_constants(connection: Connection, source_id: int, placed: Placed) -> None:
    rows, with_ladder = [], set()
    for record, reactant in placed:
        # Two ladders of one program for one compound would be averaged into one that neither is.
        is_ladder = any(constant.log_k is None for constant in record.constants)
        if reactant.elements is not None and not (is_ladder and reactant.key in with_ladder):
            for constant in record.constants:
                row = constant._asdict()
                del row["site"]
                row |= {"compound_id": reactant.compound_id, "protons": reactant.neutral_protons + row.pop("charge")}
                rows.append(row)
        if is_ladder:
            with_ladder.add(reactant.key)
    insert_rows(connection, "binding_constants", rows, source_id=source_id)


def _write_group_vectors(connection: Connection, feature_set: str, placed: Placed) -> None:
    vectors = {reactant.compound_id: record.groups for record, reactant in reversed(placed) if record.groups}
    rows = (
        {"compound_id": compound_id, "features": sorted(own), "counts": [float(own[group]) for group in sorted(own)]}
        for compound_id, own in vectors.items()
    )
    insert_rows(connection, "fingerprints", rows, feature_set=feature_set)


def _write_published_energies(connection: Connection, source_id: int, placed: Placed) -> None:
    energies = [(reactant.compound_id, record.energy) for record, reactant in placed if record.energy]
    for method in {energy.method for _, energy in energies}:
        register_method(connection, method)
    first = next_id(connection, "qc_energies", "calculation_id")
    rows = (
        {"calculation_id": calculation_id, "compound_id": compound_id} | energy._asdict()
        for calculation_id, (compound_id, energy) in enumerate(energies, first)
    )
    insert_rows(connection, "qc_energies", rows, source_id=source_id)
