"""From binding constants to the species of a compound."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.conditions import MAGNESIUM_FORMATION, PER_LOG_UNIT

# A compiled constant is from a table that mixes measured and fitted values, and does not say which is which.
MEASURED, COMPILED, IMPORTED, PREDICTED = "measured", "compiled", "imported", "predicted"
TOTAL_CO2_PKA = 6.37  # of CO₂ + H₂O and H₂CO₃ together (Alberty 2003)


class Constant(NamedTuple):
    """The pKa of the species of this charge or, with `magnesiums`, its overall Mg²⁺ association constant.

    A complete ladder ends with a constant whose `log_k` is None: the species that loses no more protons.
    """

    charge: int
    magnesiums: int
    log_k: float | None
    evidence: str
    reference: str | None = None

    @property
    def step(self) -> tuple[int, int]:
        """What it is a constant of. Replicates and rivals have the same step."""
        return self.charge, self.magnesiums


class Species(NamedTuple):
    protons: int
    charge: int
    magnesiums: int
    dg_kj_mol: float
    constant: Constant | None = None

    @property
    def neutral_protons(self) -> int:
        """Hydrogen atoms less the charge of the ligand, which is the same for all species of a compound."""
        return self.protons - self.charge + 2 * self.magnesiums


SpeciesTable = np.ndarray  # [species] of one compound, with the fields of SPECIES_FIELDS
SPECIES_FIELDS = np.dtype([(name, float) for name in ("protons", "charge", "magnesiums", "dg_kj_mol")])


def species_table(species: Iterable[Species]) -> SpeciesTable:
    return np.array([(one.protons, one.charge, one.magnesiums, one.dg_kj_mol) for one in species], SPECIES_FIELDS)


def without_magnesium(species: SpeciesTable) -> SpeciesTable:
    return species[species["magnesiums"] == 0]


def with_dissolved_co2(carbonic_acid: SpeciesTable) -> SpeciesTable:
    """The species of total CO₂. Those that it shares with carbonic acid keep their energy."""
    free = carbonic_acid["magnesiums"] == 0
    acid, bicarbonate = (free & (carbonic_acid["charge"] == charge) for charge in (0, -1))
    total = carbonic_acid.copy()
    total["dg_kj_mol"][acid] = carbonic_acid["dg_kj_mol"][bicarbonate] - PER_LOG_UNIT * TOTAL_CO2_PKA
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


def build_species(constants: list[Constant], neutral_protons: int) -> list[Species]:
    """Chemical energies relative to the last base. `neutral_protons` is the hydrogen count less the charge."""
    free: dict[int, Species] = {}
    energy = 0.0
    for step in ladder_of(constants):
        energy -= PER_LOG_UNIT * (step.log_k or 0.0)
        constant = None if step.log_k is None else step
        free[step.charge] = Species(neutral_protons + step.charge, step.charge, 0, energy, constant)
    complexes = [
        Species(
            ligand.protons,
            ligand.charge + 2 * bound.magnesiums,
            bound.magnesiums,
            ligand.dg_kj_mol + bound.magnesiums * MAGNESIUM_FORMATION - PER_LOG_UNIT * bound.log_k,
            bound,
        )
        for bound in constants
        if bound.magnesiums and bound.log_k is not None and (ligand := free.get(bound.charge))
    ]
    return [*free.values(), *complexes]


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
