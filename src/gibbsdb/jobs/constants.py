"""Puts a user's pKa values and Mg²⁺ constants on the species that they belong to, or says why they fit none."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import PER_LOG_UNIT, REFERENCE
from gibbsdb.chem.reactions import PROTON_KEY, WATER_KEY, Reactant
from gibbsdb.chem.species import MEASURED, TOTAL_CO2_PKA, Constant, Species, consensus, ladder_of, species_table
from gibbsdb.chem.tokens import CARBONIC_ACID_KEY
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.models.ionisation import PKA_TOLERANCE, with_measured_steps
from gibbsdb.models.registry import PKA
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.records import CompoundRecord, ConstantRecord, Rejection, Release
from gibbsdb.store.resolver import Resolved, Resolver
from gibbsdb.store.transform import transformed_energies

# Two equal and independent sites give steps that are log 4 = 0.6 apart. Closer values are more likely replicates.
_CLOSEST_STEPS = 0.3
_NEAR_A_STEP = _CLEAR_LEAD = 1.5  # twice the error of a predicted pKa


def place_constants(connection: Connection, release: Release) -> Release:
    """The release with each of its constants as a record of a compound, at zero ionic strength, or as a rejection."""
    if (pka_run_id := runs.promoted_run_id(connection, PKA)) is None:
        raise GibbsdbError("constants are checked against the species of a run, and there is none; run: gibbsdb build")
    meanings = Resolver(connection).resolve({record.token for record in release.constants})
    refusals: dict[ConstantRecord, Refusal] = {}
    compounds: dict[str, Reactant] = {}  # by energy key, since mirror images share their constants
    by_compound: dict[str, list[ConstantRecord]] = defaultdict(list)
    for record in release.constants:
        found = _compound_of(record, meanings[record.token])
        if isinstance(found, Refusal):
            refusals[record] = found
        else:
            compounds.setdefault(found.energy_key, found)
            by_compound[found.energy_key].append(record)

    placed: list[tuple[Reactant, ConstantRecord, Constant]] = []
    known = Speciation(connection, pka_run_id, "best").constants(list(compounds.values()))
    for compound, constants in zip(compounds.values(), known, strict=True):
        for record, result in _place(by_compound[compound.energy_key], ladder_of(constants)).items():
            if isinstance(result, Refusal):
                refusals[record] = result
            else:
                placed.append((compound, record, result))

    strengths = [record.ionic_strength for _, record, _ in placed]
    corrected = _at_zero_ionic_strength(connection, [constant for _, _, constant in placed], strengths)
    return Release(
        compounds=[
            CompoundRecord(record.place, record.text, submitted=record.token, constants=[constant], found=compound)
            for (compound, record, _), constant in zip(placed, corrected, strict=True)
        ],
        rejections=release.rejections
        + [Rejection(record.place, record.text, why.status, why.detail) for record, why in refusals.items()],
    )


def _compound_of(record: ConstantRecord, found: Resolved) -> Resolved:
    """What was found, if it can take this constant."""
    if isinstance(found, Refusal):
        return found
    if found.key in (WATER_KEY, PROTON_KEY) or found.gas_kj_mol or found.total:
        return Refusal("unsupported", "water, H⁺, a gas and total CO₂ take no constants")
    if found.key == CARBONIC_ACID_KEY and not record.magnesiums and abs(record.log_k - TOTAL_CO2_PKA) < 1:
        return Refusal("unsupported", "this pKa counts dissolved CO₂, which is a compound of its own here")
    return found if found.smiles else Refusal("no_structure", f"{found.name} has no structure")


def _place(records: Sequence[ConstantRecord], ladder: list[Constant]) -> dict[ConstantRecord, Constant | Refusal]:
    """For each record of one compound, its constant as a run would use it, or the reason that a run would not."""
    results: dict[ConstantRecord, Constant | Refusal] = {}
    charges = _charges(records, ladder)
    given = {
        record: Constant(charge, record.magnesiums, record.log_k, MEASURED, record.reference)
        for record, charge in charges.items()
    }
    steps = consensus(ladder_of(given.values()))
    merged = with_measured_steps(ladder, steps, PKA_TOLERANCE)
    used_steps, species_charges = {step.charge for step in steps if step in merged}, {step.charge for step in merged}
    for record in records:
        if record not in given:
            cause = "it is not clear which pKa this is, so give the charge of the acid"
            results[record] = Refusal("ambiguous", f"{cause}; {_described(ladder)}")
        elif charges[record] in (species_charges if record.magnesiums else used_steps):
            results[record] = given[record]
        else:
            what = "the species that binds" if record.magnesiums else "the acid of this pKa"
            cause = f"a charge of {charges[record]} does not fit {what}"
            results[record] = Refusal("invalid", f"{cause}; {_described(ladder)}")
    return results


def _charges(records: Sequence[ConstantRecord], ladder: list[Constant]) -> dict[ConstantRecord, int]:
    """The charges that are given. Each pKa without one takes that of a step of its own, if that is clear."""
    charges = {record: record.charge for record in records if record.charge is not None}
    unplaced = sorted((record for record in records if record.charge is None), key=lambda record: record.log_k)
    if any(upper.log_k - lower.log_k < _CLOSEST_STEPS for lower, upper in pairwise(unplaced)):
        return charges
    taken = {charge for record, charge in charges.items() if not record.magnesiums}
    free_steps = [step for step in ladder if step.log_k is not None and step.charge not in taken]
    known = np.array([step.log_k for step in free_steps], float)
    distances = np.abs(np.subtract.outer([record.log_k for record in unplaced], known))  # [values, steps]
    values, steps = linear_sum_assignment(distances**2)
    to_nearest_rival = np.delete(distances, steps, axis=1).min(axis=1, initial=np.inf)
    for value, step in zip(values, steps, strict=True):
        if distances[value, step] <= min(_NEAR_A_STEP, to_nearest_rival[value] - _CLEAR_LEAD):
            charges[unplaced[value]] = free_steps[step].charge
    return charges


def _described(ladder: list[Constant]) -> str:
    last_base, *steps = ladder
    if not steps:
        return f"the compound has a charge of {last_base.charge} and no known pKa"
    return "the known pKa values are " + ", ".join(f"{step.log_k:.1f} (charge {step.charge})" for step in steps[::-1])


def _at_zero_ionic_strength(
    connection: Connection, constants: Sequence[Constant], ionic_strengths: Sequence[float]
) -> list[Constant]:
    """By the transform that will take them back, so that a run gives the user's value at the user's ionic strength."""
    bound, free = [], []
    for constant in constants:
        if constant.magnesiums:
            bound.append(Species(0, constant.charge + 2 * constant.magnesiums, constant.magnesiums, 0))
            free.append(Species(0, constant.charge, 0, 0))
        else:
            bound.append(Species(1, constant.charge, 0, 0))
            free.append(Species(0, constant.charge - 1, 0, 0))

    def binding_energies(strengths: Sequence[float]) -> np.ndarray:
        conditions = condition_rows(REFERENCE._replace(ionic_strength=strength) for strength in strengths)
        after, before = (
            transformed_energies(connection, [species_table([one]) for one in side], np.arange(len(side)), conditions)
            for side in (bound, free)
        )
        return after - before

    screening = (binding_energies(ionic_strengths) - binding_energies([0] * len(constants))) / PER_LOG_UNIT
    return [
        constant._replace(log_k=round(constant.log_k + lost, 4))
        for constant, lost in zip(constants, screening.tolist(), strict=True)
    ]
