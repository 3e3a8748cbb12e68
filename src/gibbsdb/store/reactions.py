"""Writes reactions and their measurements, keeping one row for each reaction."""

import hashlib
import uuid
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, fields
from fractions import Fraction
from typing import NamedTuple

from gibbsdb.chem.conditions import FARADAY, GAS_CONSTANT
from gibbsdb.chem.equations import format_equation, is_plain_token
from gibbsdb.chem.reactions import (
    WATER_KEY,
    Reactant,
    Reaction,
    canonical,
    electrons_taken_up,
    imbalance,
    net,
    resolve_terms,
)
from gibbsdb.chem.tokens import CARBONIC_ACID_KEY, TOTAL_CO2
from gibbsdb.errors import Refusal, quoted
from gibbsdb.store.compounds import insert_compounds
from gibbsdb.store.connection import Connection, copy_rows, next_id
from gibbsdb.store.records import ChemicalReference, Measurement, ReactionRecord, Rejection, Release
from gibbsdb.store.resolver import Resolved, Resolver
from gibbsdb.store.transform import reference_energies

_MAX_WHOLE_COEFFICIENT = 2**53  # stored exactly in a double


class _Accepted(NamedTuple):
    record: ReactionRecord
    key: str
    terms: tuple[tuple[Reactant, int], ...]
    scale: Fraction
    formation: bool


def store_reactions(connection: Connection, source_id: int, release: Release) -> list[Rejection]:
    resolver = Resolver(connection)
    meanings = resolver.resolve({token for record in release.reactions for _, token in record.terms} | {WATER_KEY})
    if release.chemical_reference:
        _transform_energies(connection, release.reactions, release.chemical_reference)
    owners = _id_owners(connection) if release.from_user else {}
    accepted, rejections = [], []
    for record in release.reactions:
        try:
            reaction = resolve_terms(record.terms, meanings)
            if release.omits_water:
                reaction = _with_water(reaction, record, meanings[WATER_KEY])
            _check(reaction, record.measurement, from_user=release.from_user)
            _note_total_co2(reaction, record.measurement)
            item = _accept(record, reaction)
            if record.accession and owners.setdefault(record.accession, (item.key, float(item.scale))) != (
                item.key,
                float(item.scale),
            ):
                raise Refusal("ambiguous", f"the id {quoted(record.accession)} already means another reaction")
            accepted.append(item)
        except Refusal as refusal:
            rejections.append(
                Rejection(record.place, record.text, refusal.status, refusal.detail, record.namespace, record.accession)
            )
    reactants = {reactant.key: reactant for item in accepted for reactant, _ in item.terms}
    if CARBONIC_ACID_KEY in reactants:  # under its own name, though the last to name it may have meant the total
        reactants |= resolver.by_key([CARBONIC_ACID_KEY])
    reactants |= insert_compounds(connection, (r for r in reactants.values() if r.compound_id is None))
    labels = _labels(connection, reactants.values())
    ids = _insert_reactions(connection, accepted, reactants, labels)
    _write_records(connection, source_id, [item for item in accepted if not item.record.redox], ids, labels)
    origins = {ids[item.key]: origin for item in reversed(accepted) if (origin := item.record.redox)}
    stored = {token: reactants.get(found.key) for token, found in meanings.items() if isinstance(found, Reactant)}
    compound_ids = {token: reactant.compound_id for token, reactant in stored.items() if reactant}
    copy_rows(
        connection,
        "redox_pairs",
        "reaction_id source_id oxidized_id reduced_id seed_id category rule",
        ((key, source_id, *map(compound_ids.get, origin[:3]), *origin[3:]) for key, origin in sorted(origins.items())),
    )
    return rejections


def _id_owners(connection: Connection) -> dict[str, tuple[str, float]]:
    query = (
        "SELECT accession, key, scale FROM reaction_xrefs JOIN reactions USING (reaction_id) WHERE namespace = 'user'"
    )
    return {accession: (key.hex, scale) for accession, key, scale in connection.execute(query)}


def _transform_energies(connection: Connection, records: list[ReactionRecord], reference: ChemicalReference) -> None:
    energies = reference_energies(connection, list(reference.species.values())) * reference.gas_constant / GAS_CONSTANT
    transformed = dict(zip(reference.species, energies.tolist(), strict=True))
    for record in records:
        if record.measurement and record.measurement.dg_prime_kj_mol is not None:
            record.measurement.dg_prime_kj_mol += sum(n * transformed.get(token, 0.0) for n, token in record.terms)


def _with_water(reaction: Reaction, record: ReactionRecord, water: Resolved) -> Reaction:
    if any(reactant.elements is None for reactant, _ in reaction.terms) or set(excess := imbalance(reaction)) != {"O"}:
        return reaction
    assert isinstance(water, Reactant) and record.measurement
    record.measurement.note = "; ".join(filter(None, [record.measurement.note, "water added to balance it"]))
    return net([*reaction.terms, (water, -excess["O"])])


def _check(reaction: Reaction, measurement: Measurement | None, *, from_user: bool) -> None:
    """Catalogues keep unbalanced reactions, and their predictions say so. Measurements and users' files do not."""
    if not reaction.terms:
        raise Refusal("invalid", "both sides are the same compounds")
    if any(reactant.gas_kj_mol for reactant, _ in reaction.terms):
        raise Refusal("unsupported", "a stored reaction is between dissolved compounds; predict takes gases")
    unknown = any(reactant.elements is None for reactant, _ in reaction.terms)
    if not from_user and (unknown or not (measurement or reaction.written_electrons)):
        if measurement and measurement.dg_prime_kj_mol is None:
            imbalance(reaction)  # refuses: the energy cannot be worked out without the structure
        return
    if (
        measurement
        and not from_user
        and any("*" in (r.smiles or "") for r, _ in reaction.terms)
        and imbalance(reaction)
    ):
        measurement.unusable = "its R groups are drawn so that it does not balance"  # the measurement is sound
        return
    electrons = electrons_taken_up(reaction)
    if measurement is None:
        return
    if reaction.formation and measurement.kind == "equilibrium":
        measurement.kind = "formation"
    if measurement.kind != "potential" and electrons:
        raise Refusal(
            "unbalanced", f"{abs(float(electrons)):g} electrons are unbalanced; a half reaction needs e_prime_mv"
        )
    if measurement.kind == "potential" and not electrons:
        raise Refusal("invalid", "e_prime_mv needs a half reaction, and this one moves no electrons")
    if measurement.e_prime_mv is not None:
        measurement.dg_prime_kj_mol = -float(electrons) * FARADAY * measurement.e_prime_mv / 1000


def _note_total_co2(reaction: Reaction, measurement: Measurement | None) -> None:
    """The stored reaction has carbonic acid, and the measurement says that its dissolved CO₂ was counted too."""
    forms = {reactant.total for reactant, _ in reaction.terms if reactant.key == CARBONIC_ACID_KEY}
    if True not in forms:
        return
    if measurement is None or len(forms) > 1:
        raise Refusal("unsupported", f"{TOTAL_CO2} is stored only in a measurement that has no HCO3-; predict takes it")
    measurement.total_co2 = True


def _accept(record: ReactionRecord, reaction: Reaction) -> _Accepted:
    terms, scale = canonical(reaction)
    if any(abs(count) > _MAX_WHOLE_COEFFICIENT for _, count in terms):
        raise Refusal("unsupported", "its coefficients have too many digits to store exactly")
    identity = repr((reaction.formation, [(reactant.key, count) for reactant, count in terms]))
    key = hashlib.blake2b(identity.encode(), digest_size=16).hexdigest()
    return _Accepted(record, key, terms, scale, reaction.formation)


def _labels(connection: Connection, reactants: Collection[Reactant]) -> dict[str, str]:
    """For each key, the most readable token that means this compound and no other."""
    named = [reactant for reactant in reactants if reactant.name != reactant.smiles and is_plain_token(reactant.name)]
    meanings = Resolver(connection).resolve({reactant.name for reactant in named}, suggest=False)
    query = """SELECT compound_id, max(namespace || ':' || accession) FROM compound_xrefs
               WHERE compound_id = ANY(%b) AND namespace IN ('kegg', 'bigg')
                 AND accession !~ '^[DG][0-9]{5}$' GROUP BY 1"""
    ids = dict(connection.execute(query, [[reactant.compound_id for reactant in reactants]]).fetchall())
    labels = {r.key: ids.get(r.compound_id) or (r.key if ":" in r.key else f"smiles:{r.smiles}") for r in reactants}
    for reactant in named:
        meaning = meanings[reactant.name]
        # A user's name can be withdrawn, and a stored equation has to stay readable.
        if isinstance(meaning, Reactant) and meaning.key == reactant.key and reactant.compound_id in ids:
            labels[reactant.key] = reactant.name
    return labels


def _equation(terms: Iterable[tuple[Reactant, int]], labels: Mapping[str, str], scale: Fraction | int = 1) -> str:
    water_last = sorted(terms, key=lambda term: term[0].key == WATER_KEY)
    return format_equation([(count * scale, labels[reactant.key]) for reactant, count in water_last])


def _insert_reactions(
    connection: Connection, accepted: list[_Accepted], reactants: dict[str, Reactant], labels: dict[str, str]
) -> dict[str, int]:
    unique = {item.key: item for item in accepted}
    rows = connection.execute(
        "SELECT key, reaction_id FROM reactions WHERE key = ANY(%b)", [list(map(uuid.UUID, unique))]
    )
    ids = {key.hex: reaction_id for key, reaction_id in rows}
    new = [unique[key] for key in sorted(unique.keys() - ids.keys())]
    first = next_id(connection, "reactions", "reaction_id")
    ids |= {item.key: first + offset for offset, item in enumerate(new)}
    copy_rows(
        connection,
        "reactions",
        "reaction_id key equation kind",
        ((ids[i.key], i.key, _equation(i.terms, labels), "formation" if i.formation else "reaction") for i in new),
    )
    copy_rows(
        connection,
        "participants",
        "reaction_id compound_id coefficient",
        ((ids[item.key], reactants[r.key].compound_id, count) for item in new for r, count in item.terms),
    )
    return ids


def _write_records(
    connection: Connection, source_id: int, accepted: list[_Accepted], ids: dict[str, int], labels: dict[str, str]
) -> None:
    catalogue = []
    measured: list[tuple[object, ...]] = []
    observation_id = next_id(connection, "observation_records", "observation_id")
    for item in accepted:
        record = item.record
        is_total = record.measurement and record.measurement.total_co2
        own_labels = ChainMap({CARBONIC_ACID_KEY: TOTAL_CO2}, labels) if is_total else labels
        equation = record.equation or _equation(item.terms, own_labels, item.scale)
        common = (source_id, record.place, ids[item.key], float(item.scale), equation)
        if record.measurement:
            measured.append((observation_id + len(measured), *common, *astuple(record.measurement)))
        else:
            catalogue.append((*common, record.namespace, record.accession, record.name, record.ec))
    columns = "source_id place reaction_id scale equation"
    copy_rows(connection, "reaction_records", f"{columns} namespace accession name ec", catalogue)
    measurement_columns = " ".join(field.name for field in fields(Measurement))
    copy_rows(connection, "observation_records", f"observation_id {columns} {measurement_columns}", measured)
