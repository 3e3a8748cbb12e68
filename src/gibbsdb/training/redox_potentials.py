"""The measured potentials that the redox model is calibrated on."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from gibbsdb.chem.reactions import Reaction
from gibbsdb.chem.redox import ALCOHOL, AMINE, flat, single_reductions
from gibbsdb.matrices import compressed
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store import catalogue, redox
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import training_set_of
from gibbsdb.training.redox_couples import Couple, Reagents, millimolar_offsets, millimolar_potentials

_PUBLISHED_BASELINES = {"GCM": "gcm", "PM7": "pm7-published", "DLPNO": "dlpno"}  # the table's name, and ours
_MAX_SUPPORT = 9  # independent measurements; more do not add to a reaction's weight
_ROUNDING = 1e-6


class MeasuredCouples(NamedTuple):
    couples: list[Couple]
    e_prime_m_mv: np.ndarray  # [couples]
    published: dict[str, np.ndarray]  # their authors' estimates of E′m, by the name of the baseline
    observation_ids: list[int]


def measured_couples(connection: Connection, gp: Predictor) -> MeasuredCouples:
    """The 80 of Jinich et al. 2019 if the gp run has them, and otherwise those that follow from its measurements."""
    if published := redox.read_calibration(connection, gp.run.source_ids):
        return _published(connection, published, Reagents.of(gp))
    couples, potentials = _derived(training_set_of(connection, gp), Reagents.of(gp))
    return MeasuredCouples(couples, potentials, {}, gp.run.observation_ids)


def _couple_of(reaction: Reaction, scale: float, reagents: Reagents) -> Couple:
    """`scale` times the stored reaction is the reduction, and so says in which direction it was stored."""
    counts = {compound: count * scale for compound, count in reaction.terms}
    is_amination = any(compound.key == reagents.ammonia.key for compound in counts)
    pair = [compound for compound in counts if compound.key not in (reagents.water.key, reagents.ammonia.key)]
    oxidized, reduced = sorted(pair, key=counts.__getitem__)
    return Couple(oxidized, reduced, AMINE if is_amination else ALCOHOL)


def _published(connection: Connection, rows: list[redox.PublishedPotential], reagents: Reagents) -> MeasuredCouples:
    reactions = catalogue.read_reactions(connection, {row.reaction_id for row in rows})
    couples = [_couple_of(reactions[row.reaction_id], row.scale, reagents) for row in rows]
    return MeasuredCouples(
        couples,
        e_prime_m_mv=np.array([row.e_prime_mv for row in rows]) + millimolar_offsets(couples),
        published={
            name: np.array([row.estimates[method] for row in rows], float)
            for method, name in _PUBLISHED_BASELINES.items()
        },
        observation_ids=[row.observation_id for row in rows],
    )


def _couples_among(training: TrainingSet) -> list[Couple]:
    """Every pair of measured compounds of which one is a reduction of the other, in any stereochemistry."""
    drawn = [compound for compound in training.compounds if compound.inchikey]
    by_flat_smiles = defaultdict(list)
    for compound in drawn:
        by_flat_smiles[Chem.MolToSmiles(flat(compound.smiles or ""))].append(compound)
    return [
        Couple(oxidized, reduced, category)
        for oxidized in drawn
        for product, category in single_reductions(oxidized.smiles or "").items()
        for reduced in by_flat_smiles.get(product, ())
    ]


def _derived(training: TrainingSet, reagents: Reagents) -> tuple[list[Couple], np.ndarray]:
    """The couples whose half reaction is a sum of measured reactions, and their E′m in mV by least squares."""
    couples = _couples_among(training)
    stoichiometry, compounds = stoichiometry_of([reagents.half_reaction(couple) for couple in couples])
    column_of = {compound.energy_key: at for at, compound in enumerate(training.compounds)}
    wanted = np.zeros((len(couples), len(column_of)))
    wanted[:, [column_of[compound.energy_key] for compound in compounds]] = compressed(stoichiometry).toarray()

    weights = np.minimum(training.support, _MAX_SUPPORT) ** 0.5
    measured = training.stoichiometry.toarray() * weights[:, None]
    combinations = wanted @ np.linalg.pinv(measured, rcond=1e-9)  # [couples, units]
    is_a_sum = np.abs(combinations @ measured - wanted).max(axis=1) < _ROUNDING
    potentials = millimolar_potentials(couples, combinations @ (training.dg * weights))
    return [couple for couple, kept in zip(couples, is_a_sum, strict=True) if kept], potentials[is_a_sum]
