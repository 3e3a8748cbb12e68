"""Which of the compounds that have a name is meant by it."""

from dataclasses import replace
from typing import Any, NamedTuple

from gibbsdb.chem.assumptions import is_stand_in
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.tokens import fold
from gibbsdb.errors import Refusal, quoted
from gibbsdb.store.records import BIGG_ID, CONVENTIONAL

_NEVER = 2**31

Resolved = Reactant | Refusal


class Candidate(NamedTuple):
    """A compound that has the name that was asked for."""

    spelling: str
    rank: int
    first_measured: int | None  # the earliest release with a measurement of it
    xref: str | None
    reactant: Reactant


def choose_compound(name: str, candidates: list[Candidate]) -> Resolved:
    """Convention, then exact case, then BiGG id, then having a structure, then having been measured first."""
    ranked: dict[str, tuple[tuple[Any, ...], Reactant, str]] = {}
    for spelling, rank, first_measured, xref, reactant in candidates:
        exact = spelling == name
        order = (rank != CONVENTIONAL, not exact, rank != BIGG_ID, reactant.elements is None, first_measured or _NEVER)
        same = reactant.energy_key if is_stand_in(reactant) else reactant.key  # each database has a tRNA of its own
        if same not in ranked or order < ranked[same][0]:
            ranked[same] = order, reactant, f"{reactant.name} ({xref or reactant.inchikey})"
    best = min(order for order, _, _ in ranked.values())
    winners = sorted(((label, reactant) for order, reactant, label in ranked.values() if order == best), key=str)
    if len(winners) > 1:
        return Refusal("ambiguous", f"{quoted(name)} could be {' or '.join(label for label, _ in winners[:5])}")
    label, reactant = winners[0]
    if fold(reactant.name) == fold(name) and (len(ranked) == 1 or not best[0]):
        return reactant
    return replace(reactant, note=f"{name} is {label}")


def name_or_smiles(text: str, named: Resolved | None, drawn: Resolved | None) -> Resolved | None:
    if drawn is None or (isinstance(drawn, Refusal) and (named or drawn.status == "invalid")):
        return named
    if named is None or (isinstance(named, Reactant) and isinstance(drawn, Reactant) and named.key == drawn.key):
        return drawn
    meaning = f"of {named.name}" if isinstance(named, Reactant) else "of other compounds"
    detail = f"{quoted(text)} is both a SMILES and a name {meaning}; write smiles:{text}, or a longer name or an id"
    return Refusal("ambiguous", detail)
