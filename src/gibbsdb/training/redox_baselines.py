"""First estimates of E′m in mV, which the redox model calibrates: from gp, or from quantum chemistry."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.quantum.mopac import Pm7
from gibbsdb.chem.species import SpeciesTable, without_magnesium
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store import redox
from gibbsdb.store.connection import Connection
from gibbsdb.training.redox_couples import Couple, Reagents, deviation_mv, millimolar_potentials

GP, PM7 = "gp", "pm7"


class Potentials(NamedTuple):
    """[couples]; NaN where there is none."""

    e_prime_m_mv: np.ndarray
    sd_mv: np.ndarray


def widened(sd_mv: np.ndarray, gp_sd_mv: np.ndarray, usual_gp_sd_mv: float) -> np.ndarray:
    """The measured couples show how far gp errs on ordinary carbonyls. Where it is less sure, so is the calibration."""
    return np.sqrt(sd_mv**2 + np.maximum(gp_sd_mv**2 - usual_gp_sd_mv**2, 0))


def parts_of(baseline: str) -> list[str]:
    """The estimates that a name such as none, gcm or gp+pm7 stands for."""
    return [part for part in baseline.split("+") if part != "none"]


def baseline_matrix(
    connection: Connection,
    gp: Predictor,
    couples: Sequence[Couple],
    baseline: str,
    precomputed: Mapping[str, np.ndarray],
) -> np.ndarray:
    """[couples, parts] in mV, with NaN where an energy is missing.

    A part that is not `precomputed` is a method of quantum chemistry, whose energies are read from the database.
    """
    matrix = np.empty((len(couples), len(parts_of(baseline))))
    for at, part in enumerate(parts_of(baseline)):
        matrix[:, at] = precomputed[part] if part in precomputed else from_energies(connection, gp, couples, part)
    return matrix


def complete_rows(baselines: np.ndarray) -> np.ndarray:
    """The positions of the couples that have every part of their baseline."""
    return np.flatnonzero(~np.isnan(baselines).any(axis=1))


def units_with_reduced_form(training: TrainingSet, couples: Sequence[Couple]) -> np.ndarray:
    """[units]: whether a unit holds a reduced form of these couples, in any stereochemistry.

    Without those units, no sum of measurements gives a couple's potential.
    """
    skeletons = {couple.reduced.skeleton for couple in couples}
    involved = np.array([compound.skeleton in skeletons for compound in training.compounds], float)
    return abs(training.stoichiometry) @ involved > 0


def from_gp_unseen(
    gp: Predictor, couples: Sequence[Couple], training: TrainingSet, model: LinearModel, dual: np.ndarray
) -> Potentials:
    """What a gp `model` that was fitted to `training` gives for each couple without that couple's measurements.

    `dual` [units] is that fit's `Fit.dual`, from which a unit's share is taken out without fitting again.
    """
    reagents = Reagents.of(gp)
    reactions = gp.estimator.design(stoichiometry_of([reagents.half_reaction(couple) for couple in couples]))
    own_units = [np.flatnonzero(units_with_reduced_form(training, [couple])) for couple in couples]
    unseen = model.predict_without(reactions.features, reactions.hydrogens, dual, own_units)
    return Potentials(millimolar_potentials(couples, unseen.mean), deviation_mv(unseen.sd))


class _Computed(NamedTuple):
    charge: int | None  # None if the source does not name the species
    energy_kj_mol: float


def _most_protonated(connection: Connection, method: str, source_ids: list[int]) -> dict[int, _Computed]:
    """By compound id, the energy of the most protonated species that has one."""
    chosen: dict[int, _Computed] = {}
    for compound_id, smiles, energy in redox.read_method_energies(connection, method, source_ids):
        charge = Chem.GetFormalCharge(parent_mol(smiles)) if smiles else None
        earlier = chosen.get(compound_id)
        if earlier is None or (charge is not None and earlier.charge is not None and charge > earlier.charge):
            chosen[compound_id] = _Computed(charge, energy)
    return chosen


def _computed_species(species: SpeciesTable, computed: _Computed) -> np.void:
    """The species that an energy belongs to. A table that names none has the one that dominates at pH 0."""
    free = without_magnesium(species)
    distance = free["dg_kj_mol"] if computed.charge is None else np.abs(free["charge"] - computed.charge)
    return free[distance.argmin()]


def from_energies(connection: Connection, gp: Predictor, couples: Sequence[Couple], method: str) -> np.ndarray:
    """[couples]: E′m in mV from the energies of the pH 0 species, balanced with H₂; NaN where one is missing."""
    reagents = Reagents.of(gp)
    computed = _most_protonated(connection, Pm7().name if method == PM7 else method, gp.run.source_ids)
    dg_prime_kj_mol = np.full(len(couples), np.nan)
    known = [at for at, c in enumerate(couples) if {c.oxidized.compound_id, c.reduced.compound_id} <= computed.keys()]
    if not known or reagents.hydrogen.compound_id not in computed:
        return np.full(len(couples), np.nan)

    stoichiometry, compounds = stoichiometry_of([reagents.half_reaction(couples[at]) for at in known])
    charges, transformed = np.full((2, len(compounds)), np.nan)
    for at, (compound, species) in enumerate(zip(compounds, gp.speciation.species(compounds), strict=True)):
        if compound.compound_id in computed:
            calculation = computed[compound.compound_id]
            chosen = _computed_species(species, calculation)
            charges[at] = chosen["charge"]
            # A species' stored energy is relative to its compound's ΔfG′° at the reference conditions. So taking it
            # from the computed energy of that species gives the transformed energy of the whole compound.
            transformed[at] = calculation.energy_kj_mol - chosen["dg_kj_mol"]
    balanced = stoichiometry @ transformed - computed[reagents.hydrogen.compound_id].energy_kj_mol
    # A couple whose species differ in charge would need the energy of a solvated proton.
    dg_prime_kj_mol[known] = np.where(stoichiometry @ charges == 0, balanced, np.nan)
    return millimolar_potentials(couples, dg_prime_kj_mol)
