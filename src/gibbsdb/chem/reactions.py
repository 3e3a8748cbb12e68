"""Reactions over resolved compounds: netting, balance, and one form for every direction and scale."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gibbsdb.chem.equations import Coefficient
from gibbsdb.chem.tokens import CARBONIC_ACID_KEY, TOTAL_CO2
from gibbsdb.errors import Refusal

PROTON_KEY, ELECTRON_KEY, ELEMENTS_KEY = "proton", "electron", "elements"
WATER_KEY = "XLYOFNOQVPJJNP-UHFFFAOYSA"
CARRIER_PREFIX = "carrier:"
# An acceptor that is not named, and its reduced form, which stands for two electrons.
ACCEPTOR_KEY, DONOR_KEY = f"{CARRIER_PREFIX}acceptor:oxidized", f"{CARRIER_PREFIX}acceptor:reduced"
NO_CONCENTRATION = (WATER_KEY, PROTON_KEY, ELECTRON_KEY, ACCEPTOR_KEY, DONOR_KEY)
_NOT_COMPOUNDS = frozenset({PROTON_KEY, ELECTRON_KEY, ELEMENTS_KEY, ACCEPTOR_KEY, DONOR_KEY})
R_GROUP = "R"
ANSWERED = ("ok", "extrapolated", "half_reaction")
STATUSES = (*ANSWERED, "unbalanced", "unknown_compound", "ambiguous", "no_structure", "unsupported", "invalid")


class Identity(NamedTuple):
    """Equal for two terms that add up or cancel."""

    key: str
    gas: bool = False
    total: bool = False


@dataclass(frozen=True, eq=False)
class Reactant:
    """A compound, stored or not. Without a structure, `elements` is None."""

    compound_id: int | None
    key: str
    energy_key: str
    name: str
    smiles: str | None
    inchikey: str | None
    elements: dict[str, int] | None
    protons: int
    charge: int
    gas: bool = False
    total: bool = False  # for carbonic acid: dissolved CO₂ counts as one of its species
    only_charge: int | None = None  # where a table's value is for one species, its charge
    note: str | None = None  # what a name was taken to mean, where it could have meant something else
    compartment: str | None = None  # where the token had one, as atp_c does

    @cached_property
    def identity(self) -> Identity:
        return Identity(self.key, self.gas, self.total)

    @cached_property
    def neutral_protons(self) -> int:
        """Hydrogen atoms less the charge, which is the same in every protonation state."""
        return self.protons - self.charge

    @property
    def heavy_atoms(self) -> int:
        return sum((self.elements or {}).values())

    @property
    def formula(self) -> str | None:
        """Of the parent form, in Hill's order."""
        if self.elements is None:
            return None
        counts = self.elements | {"H": self.protons}
        order = sorted(counts, key=lambda element: ("C" in counts and element not in ("C", "H"), element))
        return "".join(
            f"{element}{counts[element] if counts[element] > 1 else ''}" for element in order if counts[element]
        )

    @property
    def skeleton(self) -> str:
        """The first block of the InChIKey, which stereoisomers share."""
        return self.energy_key[:14]

    @cached_property
    def species_key(self) -> str:
        """Shared by reactants that have the same species."""
        if self.is_plain:
            return self.energy_key
        return f"{self.energy_key}({'g' if self.gas else 'total' if self.total else self.only_charge})"

    @property
    def is_plain(self) -> bool:
        """Whether it is the dissolved compound with all its own species, which is what the models predict."""
        return not (self.gas or self.total) and self.only_charge is None

    def as_plain(self) -> Reactant:
        return self if self.is_plain else replace(self, gas=False, total=False, only_charge=None)

    def as_total(self) -> Reactant:
        """Total CO₂ if this is carbonic acid, and otherwise the reactant itself."""
        return replace(self, name=TOTAL_CO2, total=True) if self.key == CARBONIC_ACID_KEY else self


FROM_ELEMENTS = Reactant(None, ELEMENTS_KEY, ELEMENTS_KEY, "elements", None, None, {}, 0, 0)


class Reaction(NamedTuple):
    """Net stoichiometry, without protons and electrons."""

    terms: tuple[tuple[Reactant, Coefficient], ...]
    formation: bool = False
    written_electrons: Coefficient = 0  # taken up, where the equation shows them
    note: str = ""  # what was assumed in reading it

    @property
    def solutes_formed(self) -> float:
        """How many more dissolved molecules the right side has than the left."""
        return float(sum(coefficient for reactant, coefficient in self.terms if reactant.key != WATER_KEY))


def net(terms: Iterable[tuple[Reactant, Coefficient]]) -> Reaction:
    """The reaction with equal compounds added up, and without protons. Electrons and elements become its fields."""
    reactants: dict[Identity, Reactant] = {}
    totals: dict[Identity, Coefficient] = {}
    electrons: Coefficient = 0
    element_side: Coefficient = 0
    for reactant, coefficient in terms:
        if reactant.key not in _NOT_COMPOUNDS:
            key = reactant.identity
            reactants[key], totals[key] = reactant, totals.get(key, 0) + coefficient
        elif reactant.key == ELECTRON_KEY:
            electrons -= coefficient
        elif reactant.key == DONOR_KEY:
            electrons -= 2 * coefficient
        elif reactant.key == ELEMENTS_KEY:
            element_side = coefficient
    remaining = tuple([term for term in zip(reactants.values(), totals.values(), strict=True) if term[1]])
    if element_side and (len(remaining) != 1 or any(total * element_side > 0 for _, total in remaining)):
        raise Refusal("invalid", "a formation reaction has 'elements' alone on one side and one compound on the other")
    return Reaction(remaining, bool(element_side), electrons)


def imbalance(reaction: Reaction) -> dict[str, Coefficient]:
    """Atoms other than hydrogen that the right side has in excess; negative if it lacks them."""
    excess: dict[str, Coefficient] = {}
    for reactant, coefficient in reaction.terms:
        if reactant.elements is None:
            raise Refusal("no_structure", f"{reactant.name} has no structure")
        for element, count in reactant.elements.items():
            excess[element] = excess.get(element, 0) + coefficient * count
    if reaction.formation or not any(excess.values()):
        return {}
    return {element: count for element, count in excess.items() if count}


def hydrogens_gained(reaction: Reaction) -> Coefficient:
    """Hydrogen atoms less charge. If the other atoms balance, these are the electrons that the reaction takes up."""
    return sum([coefficient * reactant.neutral_protons for reactant, coefficient in reaction.terms])


def electrons_taken_up(reaction: Reaction) -> Coefficient:
    """Zero for a whole reaction. Raises a Refusal unless the atoms balance."""
    if excess := imbalance(reaction):
        lacks = [
            f"the {side} side lacks {', '.join(atoms)}"
            for side, sign in (("right", -1), ("left", 1))
            if (atoms := [f"{abs(float(n)):g} {element}" for element, n in sorted(excess.items()) if n * sign > 0])
        ]
        hint = " (is H2O missing?)" if set(excess) == {"O"} else ""
        raise Refusal("unbalanced", "; ".join(lacks) + hint)
    if reaction.formation:
        return 0
    electrons = hydrogens_gained(reaction)
    if reaction.written_electrons and reaction.written_electrons != electrons:
        written = float(reaction.written_electrons)
        raise Refusal("unbalanced", f"the reaction takes up {float(electrons):g} electrons, not {written:g}")
    return electrons


def canonical(reaction: Reaction) -> tuple[tuple[tuple[Reactant, int], ...], Fraction]:
    """The stored form, in lowest whole numbers, and the signed multiple of it that the reaction is.

    A formation forms its compound and a hydrolysis consumes water; any other direction follows from the keys.
    """
    terms = sorted(reaction.terms, key=lambda term: (term[0].key != WATER_KEY, term[0].key))
    denominator = math.lcm(*(coefficient.denominator for _, coefficient in terms))
    whole = [int(coefficient * denominator) for _, coefficient in terms]
    divisor = math.gcd(*whole) * (1 if (whole[0] > 0) == reaction.formation else -1)
    reduced = tuple((reactant, count // divisor) for (reactant, _), count in zip(terms, whole, strict=True))
    return reduced, Fraction(divisor, denominator)
