"""The compartments of a metabolic model, and what it costs to move protons and charge between them."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.analysis.metabolites import Match
from gibbsdb.analysis.presets import cell_preset, kind_of_compartment
from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, Conditions, check_conditions, energy_from_potential
from gibbsdb.chem.equations import Coefficient
from gibbsdb.chem.reactions import PROTON_KEY, Reactant, Reaction, net
from gibbsdb.chem.species import Species, species_table
from gibbsdb.errors import GibbsdbError, NotThere, Refusal
from gibbsdb.ingest.metabolite_ids import compartment_of
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.models.joint import Linearised
from gibbsdb.prediction.potentials import Supply
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store.connection import Connection
from gibbsdb.store.transform import energies_at

log = logging.getLogger(__name__)

_SETTINGS = ("ph", "ph_sd", "ionic_strength", "pmg", "potential_mv", "potential_sd_mv")
_MAX_POTENTIAL_MV, _MAX_PH_SD = 500, 5
# Transport feels only differences, so the main compartment's pH is taken as exact and the others' carry the doubt.
_GIVEN_PH_SD, _UNKNOWN_PH_SD, _POTENTIAL_SD_MV = 0.2, 1.0, 20.0
_BOUND_HYDROGEN = species_table([Species(protons=1, charge=0, magnesiums=0, dg_kj_mol=0)])


class Compartment(NamedTuple):
    conditions: Conditions
    potential_mv: float  # zero unless it is given
    potential_is_given: bool
    is_reference: bool  # whether a user's potentials are relative to it; a preset's are not relative to what it lacks
    ph_sd: float
    potential_sd_mv: float
    is_outside: bool  # or open to it, as a periplasm is
    is_main: bool


Compartments = Mapping[str, Compartment]
Settings = Mapping[str, Mapping[str, float]]  # by compartment id, what a user gives of it


class Cell(NamedTuple):
    preset: str
    ph: float | None  # of the main compartment, if the user gives one in place of the preset's


class Term(NamedTuple):
    """One metabolite of a model's reaction."""

    metabolite_id: str
    compartment: str
    match: Match
    coefficient: Coefficient
    multiple: int = 1  # 2 for a carrier protein that carries twice its usual electrons

    @property
    def is_proton(self) -> bool:
        return isinstance(self.match.found, Reactant) and self.match.found.key == PROTON_KEY

    @property
    def participants(self) -> list[tuple[Reactant, Coefficient]]:
        """None for an unknown compound that has no formula either."""
        match, count = self.match, self.multiple * self.coefficient
        reactant = match.found if isinstance(match.found, Reactant) else match.as_written
        return [(one, n) for one, n in ((reactant, count), (match.shorter, -count)) if one]


def chemistry_of(terms: Sequence[Term]) -> Reaction:
    return net(participant for term in terms for participant in term.participants)


def compartments_of(model: Outline, defaults: Conditions, given: Settings, cell: Cell | None) -> dict[str, Compartment]:
    """By id, every compartment of the model. The main one is the cytosol, or else the one with most metabolites."""
    return settle_compartments(
        Counter(map(compartment_of, model.metabolites)), model.compartments, defaults, given, cell
    )


def settle_compartments(
    sizes: Mapping[str, int], names: Mapping[str, str], defaults: Conditions, given: Settings, cell: Cell | None
) -> dict[str, Compartment]:
    """What is given outranks the preset, which outranks the defaults."""
    if strays := given.keys() - sizes.keys():
        known = ", ".join(sorted(map(str, filter(None, sizes)))) or "none"
        raise NotThere(f"there is no compartment {min(strays)!r}; there are: {known}", "compartments", min(strays))
    kinds = {one: kind_of_compartment(one, names.get(one) or "") for one in sizes}
    of_kind = cell_preset(cell.preset) if cell else {}
    if cell and (left := sorted(str(one) for one in sizes if one and kinds[one] not in of_kind and one not in given)):
        log.warning("The preset %s says nothing of these compartments: %s", cell.preset, ", ".join(left))
    main = max(sizes, key=lambda one: (kinds[one] == "cytosol", sizes[one]), default=None)
    if cell and cell.ph is not None and main is not None:
        given = {**given, main: {"ph": cell.ph, **given.get(main, {})}}
    compartments = {
        one: _compartment(of_kind.get(kinds[one], {}) | dict(given.get(one, {})), defaults, kinds[one], one == main)
        for one in sizes
    }
    return {one: own._replace(is_reference=False) if cell else own for one, own in compartments.items()}


def _compartment(own: dict[str, float], defaults: Conditions, kind: str | None, is_main: bool) -> Compartment:
    if strays := own.keys() - set(_SETTINGS):
        raise GibbsdbError(f"a compartment takes {', '.join(_SETTINGS)}, not {min(strays)!r}")
    potential = own.get("potential_mv", 0.0)
    if not abs(potential) <= _MAX_POTENTIAL_MV:
        raise GibbsdbError(f"potential_mv must be within ±{_MAX_POTENTIAL_MV}, not {potential:g}")
    if "potential_sd_mv" in own and "potential_mv" not in own:
        raise GibbsdbError("potential_sd_mv needs a potential_mv")
    ph_sd = own.get("ph_sd", 0.0 if is_main else _GIVEN_PH_SD if "ph" in own else _UNKNOWN_PH_SD)
    potential_sd = own.get("potential_sd_mv", _POTENTIAL_SD_MV if potential else 0.0)
    if not (0 <= ph_sd <= _MAX_PH_SD and 0 <= potential_sd <= _MAX_POTENTIAL_MV):
        raise GibbsdbError(f"ph_sd must be from 0 to {_MAX_PH_SD}, and potential_sd_mv from 0 to {_MAX_POTENTIAL_MV}")
    conditions = defaults._replace(**{name: own[name] for name in own.keys() & set(Conditions._fields)})
    check_conditions(conditions)
    is_outside = kind in ("outside", "periplasm") and not is_main
    is_given = "potential_mv" in own
    return Compartment(conditions, potential, is_given, not is_given, ph_sd, potential_sd, is_outside, is_main)


def by_compartment(terms: Sequence[Term]) -> dict[str, list[Term]]:
    groups = defaultdict(list)
    for term in terms:
        groups[term.compartment].append(term)
    return groups


def _crosses_gradient(terms: Sequence[Term], compartments: Compartments) -> bool:
    """Whether the reaction's compartments differ in their conditions or their potentials."""
    places = [compartments[term.compartment] for term in terms]
    return len({(place.conditions, place.potential_mv) for place in places}) > 1


class _Gain(NamedTuple):
    hydrogens: Coefficient  # free or bound
    charge: Coefficient


def _gain(terms: Sequence[Term]) -> _Gain:
    """What these terms add up to in the model's own formulas. Raises a Refusal if it lacks one."""
    hydrogens: Coefficient = 0
    charge: Coefficient = 0
    for term in terms:
        if term.match.protons is None or term.match.species_charge is None:
            raise Refusal("unsupported", f"it crosses a membrane, and {term.metabolite_id} has no formula or charge")
        hydrogens += term.coefficient * term.match.protons
        charge += term.coefficient * term.match.species_charge
    return _Gain(hydrogens, charge)


def check_transport(terms: Sequence[Term], compartments: Compartments) -> None:
    """Raises a Refusal if the reaction crosses a gradient and the model does not say what exactly crosses."""
    if _crosses_gradient(terms, compartments) and _gain(terms) != _Gain(hydrogens=0, charge=0):
        raise Refusal("unbalanced", "it crosses a membrane, and its hydrogens or charges do not balance in the model")


def in_compartments(
    predictor: Predictor, reactions: Sequence[Sequence[Term]], compartments: Compartments, supply: Supply | None
) -> Linearised:
    """The reactions, with each compound at the conditions of its compartment."""
    rows, parts, conditions = [], [], []
    for row, terms in enumerate(reactions):
        for name, here in by_compartment(terms).items():
            rows.append(row)
            parts.append(supply.without_carriers(chemistry_of(here)).rest if supply else chemistry_of(here))
            conditions.append(compartments[name].conditions)
    entries = np.ones(len(rows)), (np.array(rows, int), np.arange(len(rows)))
    sums = sparse.csr_array(entries, shape=(len(reactions), len(rows)))
    return predictor.linearise(parts, condition_rows(conditions)).combine(sums)


def transport_work(
    connection: Connection, reactions: Sequence[Sequence[Term]], compartments: Compartments
) -> np.ndarray:
    """[reactions] in kJ/mol. A compartment that gains N hydrogen atoms and Q charges adds Q·F·ψ − N·RT·ln10·pH."""
    per_hydrogen = {
        name: energies_at(connection, [_BOUND_HYDROGEN], own.conditions).item() for name, own in compartments.items()
    }
    work = np.zeros(len(reactions))
    for row, terms in enumerate(reactions):
        if _crosses_gradient(terms, compartments):
            for name, here in by_compartment(terms).items():
                gain = _gain(here)
                per_electron = energy_from_potential(compartments[name].potential_mv, electrons=1)  # −F·ψ
                work[row] -= float(gain.charge) * per_electron
                work[row] -= float(gain.hydrogens) * per_hydrogen[name]
    return work


class Slopes(NamedTuple):
    """[reactions, compartments]: how each ΔG′ in kJ/mol moves with a compartment's pH, and with its potential in mV."""

    ph: np.ndarray
    potential: np.ndarray


def slopes_of(reactions: Sequence[Sequence[Term]], compartments: Compartments) -> Slopes:
    """From the protons and charges as the model writes them, so that they cancel around any cycle."""
    column = {name: at for at, name in enumerate(compartments)}
    protons, charges = np.zeros((2, len(reactions), len(column)))
    for row, terms in enumerate(reactions):
        crosses = len({term.compartment for term in terms}) > 1
        for term in terms:
            if term.is_proton:
                protons[row, column[term.compartment]] += term.coefficient
            if crosses:
                charges[row, column[term.compartment]] += term.coefficient * (term.match.species_charge or 0)
    per_ph = [GAS_CONSTANT * own.conditions.temperature * math.log(10) for own in compartments.values()]
    return Slopes(-protons * per_ph, -charges * energy_from_potential(1, electrons=1))


def transport_errors(reactions: Sequence[Sequence[Term]], slopes: Slopes, compartments: Compartments) -> np.ndarray:
    """[reactions, conditions] in kJ/mol: what one deviation of each pH and each potential adds to a transport."""
    crosses = np.array([len({term.compartment for term in terms}) > 1 for terms in reactions], bool)
    of_ph = slopes.ph * [own.ph_sd for own in compartments.values()]
    of_potential = slopes.potential * [own.potential_sd_mv for own in compartments.values()]
    return crosses[:, None] * np.hstack([of_ph, of_potential])


def potential_request(terms: Sequence[Term], compartments: Compartments) -> str | None:
    """Returns what to ask of the user, if the reaction may move charge across a membrane of unknown potential.

    A given potential is relative to the compartments that have none. Between two of those, nothing is known.
    """
    places = {term.compartment for term in terms}
    if len(places) == 1:
        return None
    gains = {name: _charge_gained(terms, name) for name in places if not compartments[name].potential_is_given}
    charged = [name for name, gain in gains.items() if gain != 0]
    if not charged or (len(charged) == 1 and len(gains) < len(places) and compartments[charged[0]].is_reference):
        return None
    sides = " and ".join(sorted(map(str, charged if len(charged) > 1 else places)))
    cause = f"it moves charge between {sides}"
    if None in gains.values():
        cause = f"it may move charge between {sides} (the model lacks a formula)"
    return f"{cause}, so its direction needs the membrane potential: give potential_mv for one side (ΔG′° is for 0 mV)"


def _charge_gained(terms: Sequence[Term], compartment: str) -> Coefficient | None:
    """Returns None if the model does not say which species take part."""
    gained: Coefficient = 0
    for term in terms:
        if term.compartment == compartment:
            if (charge := term.match.species_charge) is None:
                return None
            gained += term.coefficient * charge
    return gained
