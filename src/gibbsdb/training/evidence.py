"""Stored measurements as the rows that gp is fitted to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import CHEMICAL_STANDARD, PER_LOG_UNIT, Conditions
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.ingest.du_reactions import CALORIMETRY
from gibbsdb.matrices import scaled_rows
from gibbsdb.models.evidence import Evidence, Kind
from gibbsdb.models.joint import Quantity
from gibbsdb.models.training_set import Unit, unit_matrix, unit_of
from gibbsdb.prediction.shifts import plain_shifts, questions
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store.catalogue import SUMMARIES, Observation

_GRADES = {"A": Kind.GRADE_A, "B": Kind.GRADE_B, None: Kind.UNGRADED}
_PH_STEP = 0.1


class _Row(NamedTuple):
    observation: Observation
    reaction: Reaction  # with its compounds in the form that was measured
    conditions: Conditions
    quantity: Quantity
    value: float  # kJ/mol, of the measured equation
    stated_sd: float | None
    kind: Kind

    @property
    def paper(self) -> tuple[Quantity, Kind, str]:
        """Each summary stands alone: what its papers share is in its deviation."""
        one = self.observation
        return self.quantity, self.kind, one.place if self.kind == Kind.SUMMARY else one.reference.casefold()


def _quantities(one: Observation, temperature: float) -> Iterator[tuple[Quantity, float]]:
    for energy in (one.dg_prime_kj_mol, one.species_dg_kj_mol):
        if energy is not None:
            yield Quantity.DG, energy
    if one.dh_prime_kj_mol is not None:
        yield Quantity.DH, one.dh_prime_kj_mol
    if one.ds_j_mol_k is not None:
        yield Quantity.TDS, temperature * one.ds_j_mol_k / 1000


def _kind(one: Observation, reaction: Reaction, quantity: Quantity, stated_sd: float | None) -> Kind:
    if stated_sd is not None:
        return Kind.SUMMARY if one.source == SUMMARIES else Kind.STATED
    is_small = reaction.formation and all(
        compound.elements is not None and compound.elements.get("C", 0) < 2 for compound, _ in reaction.terms
    )
    is_tabulated = is_small and one.source not in ("du-formation", "du-entropies", "measurements")
    if quantity != Quantity.DG:
        return Kind.ENTHALPY if quantity == Quantity.DH else Kind.TABULATED_ENTROPY if is_tabulated else Kind.ENTROPY
    if reaction.formation:
        return Kind.TABULATED if is_tabulated else Kind.COMPILED if one.source == "du-formation" else Kind.FORMATION
    if one.source == "du-equilibria":
        return Kind.UNCURATED
    return Kind.POTENTIAL if one.kind == "potential" else _GRADES.get(one.grade, Kind.GRADE_C)


def _rows(one: Observation, reaction: Reaction, conditions: Conditions) -> Iterator[_Row]:
    if one.species_charge is not None:
        ((compound, count),) = reaction.terms
        reaction = reaction._replace(terms=((replace(compound, only_charge=one.species_charge), count),))
        conditions = CHEMICAL_STANDARD
    stated_sd = one.sd_kj_mol  # it belongs to the first quantity
    for quantity, value in _quantities(one, conditions.temperature):
        yield _Row(one, reaction, conditions, quantity, value, stated_sd, _kind(one, reaction, quantity, stated_sd))
        stated_sd = None


def gather_evidence(
    speciation: Speciation,
    observations: Sequence[Observation],
    stored: Mapping[int, Reaction],
    assumed: ConditionRows,
    compounds: Sequence[Reactant],
) -> Evidence:
    """Of observations that can all be used, each with its conditions in `assumed`."""
    unit_of_reaction = {key: unit_of(stored[key]) for key in {one.reaction_id for one in observations}}

    def own_unit(row: _Row) -> Unit:
        return unit_of_reaction[row.observation.reaction_id][0]

    rows = [
        row
        for one, conditions in zip(observations, assumed.tolist(), strict=True)
        for row in _rows(one, one.as_measured(stored[one.reaction_id]), Conditions(*conditions))
    ]
    with_energy = {own_unit(row) for row in rows if row.quantity == Quantity.DG}
    units = sorted(with_energy) + sorted(set(map(own_unit, rows)) - with_energy)
    number = {unit: at for at, unit in enumerate(units)}
    rows.sort(key=lambda row: (number[own_unit(row)], row.paper))

    papers = [(number[own_unit(row)], row.paper) for row in rows]
    paper_number = {paper: at for at, paper in enumerate(dict.fromkeys(papers))}
    stored_multiple = np.array([unit_of_reaction[row.observation.reaction_id][1] for row in rows])
    multiple = stored_multiple * [row.observation.scale for row in rows]
    conditions, quantity = condition_rows(row.conditions for row in rows), np.array([row.quantity for row in rows])
    reactions = [row.reaction for row in rows]
    asked = questions(speciation, stoichiometry_of(reactions), np.arange(len(rows)), conditions, quantity, thermal=True)
    mixtures = asked.mixtures._replace(weights=scaled_rows(asked.mixtures.weights, 1 / stored_multiple))
    return Evidence(
        stoichiometry=unit_matrix(units, compounds),
        questions=asked._replace(reaction=np.array([unit for unit, _ in papers]), mixtures=mixtures),
        values=np.array([row.value for row in rows]) / multiple,
        quantity=quantity,
        conditions=conditions,
        paper=np.array([paper_number[paper] for paper in papers]),
        kind=np.array([row.kind for row in rows]),
        stated_sd=np.array([row.stated_sd for row in rows], float) / np.abs(multiple),
        buffer_protons=_protons_from_buffer(speciation, rows, conditions) / stored_multiple,
        observation_ids=np.array([row.observation.observation_id for row in rows]),
        multiple=multiple,
    )


def _protons_from_buffer(speciation: Speciation, rows: Sequence[_Row], conditions: ConditionRows) -> np.ndarray:
    """[rows]: for a calorimeter's heat, the protons that the reaction takes up, which is the slope of ΔG′° in pH."""
    heats = [at for at, row in enumerate(rows) if row.observation.method == CALORIMETRY]
    lower, higher = conditions[heats], conditions[heats]
    lower["ph"] -= _PH_STEP
    higher["ph"] += _PH_STEP
    below, above = (plain_shifts(speciation, [rows[at].reaction for at in heats], own) for own in (lower, higher))
    protons = np.zeros(len(rows))
    protons[heats] = (above - below) / (2 * _PH_STEP * PER_LOG_UNIT)
    return protons
