"""From binding constants to the species of a compound."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from statistics import median
from typing import NamedTuple

import numpy as np

from gibbsdb.chem import heat
from gibbsdb.chem.conditions import MAGNESIUM_ENTHALPY, MAGNESIUM_FORMATION, PER_LOG_UNIT
from gibbsdb.chem.feature_ids import Block, feature_id
from gibbsdb.chem.reactions import Reactant

# A compiled constant is from a table that mixes measured and fitted values, and does not say which is which.
MEASURED, COMPILED, IMPORTED, PREDICTED = "measured", "compiled", "imported", "predicted"
SAME_CHAIN = "as measured on the same phosphate chain"
TOTAL_CO2_PKA = 6.37  # of CO₂ + H₂O and H₂CO₃ together (Alberty 2003)
# In kJ/mol. Tables of measured constants differ by about 0.1 in log K, and estimates err by about 0.6.
CONSTANT_SD = {Block.MEASURED_CONSTANT: 0.7, Block.ESTIMATED_CONSTANT: 3.5}
NO_CONSTANT = 0
# No equilibrium is measured above this pH. A fit would pull such a step down, to explain other rows.
_HIGHEST_FITTED_PKA = 11
_ABSENT_KJ_MOL = 1e4  # added to a species that is not to count


class Constant(NamedTuple):
    """The pKa of the species of this charge or, with `magnesiums`, its overall Mg²⁺ association constant.

    A complete ladder ends with a constant whose `log_k` is None: the species that loses no more protons.
    """

    charge: int
    magnesiums: int
    log_k: float | None
    evidence: str
    reference: str | None = None
    site: str = heat.OXYACID  # the kind of site that the proton leaves from

    @property
    def step(self) -> tuple[int, int]:
        """What it is a constant of. Replicates and rivals have the same step."""
        return self.charge, self.magnesiums

    @property
    def block(self) -> Block:
        is_measured = self.evidence == MEASURED or self.reference == SAME_CHAIN
        return Block.MEASURED_CONSTANT if is_measured else Block.ESTIMATED_CONSTANT

    def unknown_id(self, energy_key: str) -> int:
        """The id of its error, if gp fits that.

        Equal Mg²⁺ constants come from one measurement or one estimate, so they share their error.
        """
        if not self.magnesiums and self.log_k is not None and self.log_k > _HIGHEST_FITTED_PKA:
            return NO_CONSTANT
        return feature_id(self.block, f"{self.step} {self.log_k if self.magnesiums else energy_key}")


class Species(NamedTuple):
    protons: int
    charge: int
    magnesiums: int
    dg_kj_mol: float
    tds_kj_mol: float = 0.0  # T·ΔfS at 298.15 K, which is ΔfH − ΔfG
    cp_j_mol_k: float = 0.0
    constant: Constant | None = None
    constant_id: int = NO_CONSTANT

    @property
    def neutral_protons(self) -> int:
        """Hydrogen atoms less the charge of the ligand, which is the same for all species of a compound."""
        return self.protons - self.charge + 2 * self.magnesiums


SpeciesTable = np.ndarray  # [species] of one compound, with the fields of SPECIES_FIELDS
SPECIES_NUMBERS = ("protons", "charge", "magnesiums", "dg_kj_mol", "tds_kj_mol", "cp_j_mol_k")
SPECIES_FIELDS = np.dtype([*((name, float) for name in SPECIES_NUMBERS), ("constant_id", np.int64)])
_fields_of = attrgetter(*SPECIES_FIELDS.names or ())


def species_table(species: Iterable[Species]) -> SpeciesTable:
    return np.array([_fields_of(one) for one in species], SPECIES_FIELDS)


def species_numbers(species: SpeciesTable) -> np.ndarray:
    """A view [species, SPECIES_NUMBERS]. They are the first fields, and every field is as wide as a float."""
    return species[:, None].view(float)[:, : len(SPECIES_NUMBERS)]


def without_magnesium(species: SpeciesTable) -> SpeciesTable:
    return species[species["magnesiums"] == 0]


def species_in_form(reactant: Reactant, plain: SpeciesTable) -> SpeciesTable:
    """Those of a gas, of total CO₂ or of one species alone, from the table of the dissolved compound."""
    if reactant.total:
        return _with_dissolved_co2(plain)
    if reactant.gas:
        gas, evaporation = _alone(plain, charge=0), heat.GASES[reactant.key]
        gas["dg_kj_mol"] += evaporation.gibbs_energy
        gas["tds_kj_mol"] += evaporation.enthalpy - evaporation.gibbs_energy
        gas["cp_j_mol_k"] = heat.gas_heat_capacity(reactant)
        return gas
    return plain if reactant.only_charge is None else _alone(plain, reactant.only_charge)


def _alone(species: SpeciesTable, charge: int) -> SpeciesTable:
    """The others stay in the table, since their constants decide where this species lies."""
    alone = species.copy()
    alone["dg_kj_mol"][(species["charge"] != charge) | (species["magnesiums"] > 0)] += _ABSENT_KJ_MOL
    return alone


def _with_dissolved_co2(carbonic_acid: SpeciesTable) -> SpeciesTable:
    """The species of total CO₂. Those that it shares with carbonic acid keep their energy."""
    free = carbonic_acid["magnesiums"] == 0
    acid, bicarbonate = (free & (carbonic_acid["charge"] == charge) for charge in (0, -1))
    gibbs_energy, (enthalpy, heat_capacity) = PER_LOG_UNIT * TOTAL_CO2_PKA, heat.TOTAL_CO2_DISSOCIATION
    total = carbonic_acid.copy()
    total["dg_kj_mol"][acid] = total["dg_kj_mol"][bicarbonate] - gibbs_energy
    total["tds_kj_mol"][acid] = total["tds_kj_mol"][bicarbonate] - (enthalpy - gibbs_energy)
    total["cp_j_mol_k"][acid] = total["cp_j_mol_k"][bicarbonate] - heat_capacity
    total["constant_id"][acid] = NO_CONSTANT
    return total


def ladder_of(constants: Iterable[Constant]) -> list[Constant]:
    """The proton steps, from the last base up to the strongest acid."""
    return sorted((constant for constant in constants if not constant.magnesiums), key=lambda step: step.charge)


def consensus(constants: Iterable[Constant]) -> list[Constant]:
    """One constant for each step: the median of its replicates."""
    replicates = defaultdict(list)
    for constant in constants:
        replicates[constant.step].append(constant)
    return [
        group[0]._replace(log_k=median(c.log_k for c in group if c.log_k is not None)) for group in replicates.values()
    ]


def overlay(ladder: list[Constant], measured: list[Constant]) -> list[Constant]:
    """Put measured steps into a ladder, and move its other steps only as far as order requires.

    A measured step that the ladder does not reach, or reach up to, has no place and is left out.
    """
    steps = {step.charge: step for step in ladder[1:]}
    last_base = ladder[0]
    for step in sorted(measured, key=lambda step: abs(step.charge - ladder[0].charge)):
        if last_base.charge <= step.charge <= last_base.charge + len(steps) + 1:
            steps[step.charge] = step
            if step.charge == last_base.charge:
                last_base = last_base._replace(charge=step.charge - 1)
    fixed = [
        (step.charge, step.log_k) for step in steps.values() if step.evidence == MEASURED and step.log_k is not None
    ]
    merged = [last_base]
    for charge in sorted(steps):
        step = steps[charge]
        if step.evidence != MEASURED and step.log_k is not None:
            ceiling = min([step.log_k] + [pka for other, pka in fixed if other < charge])
            step = step._replace(log_k=max([ceiling] + [pka for other, pka in fixed if other > charge]))
        merged.append(step)
    return merged


def build_species(constants: list[Constant], compound: Reactant) -> list[Species]:
    """With chemical energies and entropies relative to the last base, and heat capacities of formation."""
    free = _protonation_states(ladder_of(constants), compound)
    complexes = [
        _complex(ligand, bound, bound.log_k, compound)
        for bound in constants
        if bound.magnesiums and bound.log_k is not None and (ligand := free.get(bound.charge))
    ]
    offset = heat.heat_capacity_offset(compound, {charge: one.cp_j_mol_k for charge, one in free.items()})
    return [one._replace(cp_j_mol_k=one.cp_j_mol_k + offset) for one in (*free.values(), *complexes)]


def _protonation_states(ladder: list[Constant], compound: Reactant) -> dict[int, Species]:
    """By charge."""
    states = {}
    dg = tds = cp = 0.0
    for step in ladder:
        own = Species(compound.neutral_protons + step.charge, step.charge, 0, dg, tds, cp)
        if step.log_k is not None:
            gibbs_energy = PER_LOG_UNIT * step.log_k
            enthalpy, heat_capacity = heat.dissociation(compound, step.charge, step.log_k, step.site)
            dg, tds, cp = dg - gibbs_energy, tds - (enthalpy - gibbs_energy), cp - heat_capacity
            is_held = step.evidence == MEASURED and heat.is_beyond_doubt(compound, step.charge)
            constant_id = NO_CONSTANT if is_held else step.unknown_id(compound.energy_key)
            own = Species(own.protons, own.charge, 0, dg, tds, cp, step, constant_id)
        states[step.charge] = own
    return states


def _complex(ligand: Species, bound: Constant, log_k: float, compound: Reactant) -> Species:
    gibbs_energy = bound.magnesiums * MAGNESIUM_FORMATION - PER_LOG_UNIT * log_k
    enthalpy = bound.magnesiums * MAGNESIUM_ENTHALPY + heat.magnesium_binding_enthalpy(log_k)
    return ligand._replace(
        charge=ligand.charge + 2 * bound.magnesiums,
        magnesiums=bound.magnesiums,
        dg_kj_mol=ligand.dg_kj_mol + gibbs_energy,
        tds_kj_mol=ligand.tds_kj_mol + enthalpy - gibbs_energy,
        constant=bound,
        constant_id=bound.unknown_id(compound.energy_key),
    )


def constants_of(species: list[Species], evidence: str, reference: str) -> list[Constant]:
    """The pKa values and Mg²⁺ constants that a table of species energies implies."""
    free = {one.charge: one.dg_kj_mol for one in species if not one.magnesiums}
    constants = []
    for one in species:
        ligand = one.charge - 2 * one.magnesiums
        parts = free.get(ligand if one.magnesiums else ligand - 1)
        if parts is not None:
            binding = parts + one.magnesiums * MAGNESIUM_FORMATION - one.dg_kj_mol
            log_k = round(binding / PER_LOG_UNIT, 4)
            constants.append(Constant(ligand, one.magnesiums, log_k, evidence, reference))
    return constants
