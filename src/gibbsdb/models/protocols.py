"""How models of reactions are fitted and judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.models.design import Design
from gibbsdb.models.fit import ROWS, Fit
from gibbsdb.models.folds import FOLDS
from gibbsdb.models.held_rows import HeldRows, by_unit
from gibbsdb.models.joint import Reactions
from gibbsdb.models.linear import Held
from gibbsdb.models.noise import Noise
from gibbsdb.models.registry import SHARED, model_spec
from gibbsdb.models.scores import Score, score_subsets
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.parallel import as_memory_allows, map_in_workers

_PERMUTATIONS, _PERMUTATIONS_PER_PASS = 10**6, 10**3
_FEW_UNITS = 200  # a worker would take longer to import TensorFlow than to fit these
_WORKER_BYTES, _BYTES_PER_UNIT = 1.2e9, 3e5


def fit_model(model: str, parameters: Mapping[str, Any], training: TrainingSet, compounds: Design) -> Fit:
    """Fit a model of the registry. `compounds` has a row for each of the training set's compounds."""
    spec = model_spec(model)
    own = {name: value for name, value in parameters.items() if name not in SHARED}
    return spec.fit_function()(training, compounds, **spec.fixed, **own)


class Setup(NamedTuple):
    model: str
    parameters: Mapping[str, Any]


class _Split(NamedTuple):
    rest: TrainingSet
    unseen: TrainingSet


def cross_validate(
    setups: Sequence[Setup],
    training: TrainingSet,
    compounds: Design,
    folds: np.ndarray,
    calculation_folds: np.ndarray | None = None,
) -> list[Held]:
    """For each setup, with every selection and tuning step redone without each fold. NaN for a unit that always trains.

    Calculations always train, unless they have folds of their own.
    """
    held_units, splits = [], []
    for fold in range(FOLDS):
        if len(held := np.flatnonzero(folds == fold)):
            rest = training.subset(np.flatnonzero(folds != fold))
            if rest.calculations and calculation_folds is not None:
                rest = replace(rest, calculations=rest.calculations.rows(np.flatnonzero(calculation_folds != fold)))
            held_units.append(held)
            splits.append(_Split(rest, training.subset(held)))

    local_below = 2 if len(folds) > _FEW_UNITS else FOLDS + 1
    with as_memory_allows(_WORKER_BYTES + _BYTES_PER_UNIT * len(folds)):
        results = map_in_workers(partial(_fold, setups, compounds), splits, "Folds", batch=1, local_below=local_below)
    every = [Held(*np.full((2, len(folds)), np.nan)) for _ in setups]
    for held, of_fold in zip(held_units, results, strict=True):
        for whole, part in zip(every, of_fold, strict=True):
            whole.mean[held], whole.sd[held] = part
    return every


def _fold(setups: Sequence[Setup], compounds: Design, split: _Split) -> list[Held]:
    return [_predict_unseen(fit_model(*setup, split.rest, compounds), split.unseen, compounds) for setup in setups]


def _predict_unseen(fit: Fit, unseen: TrainingSet, compounds: Design) -> Held:
    if unseen.evidence is None or fit.scales is None:
        estimates = fit.model.predict(compounds.combine(unseen.stoichiometry), unseen.hydrogens)
        return Held(estimates.mean, np.sqrt(estimates.sd**2 + fit.model.noise_variance(unseen.support)))
    evidence = unseen.evidence.subset(np.arange(len(unseen.dg)))
    reactions = Reactions(unseen.stoichiometry, compounds, unseen.hydrogens)
    _, mean, sd = fit.joint.predict(fit.joint.linearise(reactions, evidence.questions))
    return by_unit(unseen, evidence, HeldRows(mean, sd**2, Noise.usual(evidence, fit.scales)))


def reaction_subsets(training: TrainingSet, more: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Masks over the stored reactions. `more` has masks over the units."""
    structured, formation = training.structured, training.formation
    subsets = {
        "all": np.ones(len(structured), bool),
        "reactions": ~formation,
        "formations": formation,
        "structured": structured,
        "structured_reactions": structured & ~formation,
        "structured_formations": structured & formation,
    }
    apart = {name: mask & ~training.solute for name, mask in (subsets | dict(more)).items()}
    return {name: mask[training.reaction_unit] for name, mask in (apart | {"solutes": training.solute}).items()}


def reaction_errors(training: TrainingSet, held: Held) -> np.ndarray:
    """[reactions] in kJ/mol: held-out prediction less measurement, in each stored reaction's direction and scale."""
    return held.mean[training.reaction_unit] * training.reaction_scale - training.reaction_dg


def reaction_scores(
    model: str,
    protocol: str,
    training: TrainingSet,
    held: Held,
    subsets: Mapping[str, np.ndarray],
    in_range: np.ndarray | None = None,
) -> list[Score]:
    """The score of each subset. `held`, `in_range` and the masks in `subsets` are by unit."""
    more = dict(subsets)
    if in_range is not None:
        more |= {"in_range": in_range, "out_of_range": ~in_range}
    if protocol in ("nested", "family"):  # to show whether the error rises with the stated uncertainty
        low, high = np.nanquantile(held.sd[training.structured & ~training.solute], [1 / 3, 2 / 3])
        thirds = {"sd_low": held.sd <= low, "sd_middle": (held.sd > low) & (held.sd <= high), "sd_high": held.sd > high}
        more |= {name: mask & training.structured for name, mask in thirds.items()}
    predicted = training.reaction_dg + reaction_errors(training, held)
    sd = held.sd[training.reaction_unit] * abs(training.reaction_scale)
    return score_subsets(model, protocol, reaction_subsets(training, more), training.reaction_dg, predicted, sd)


def permutation_p_value(errors: np.ndarray, out_of_range: np.ndarray) -> float:
    """The chance that as many reactions drawn at random have at least the error of those out of range."""
    random, errors = np.random.default_rng(0), np.abs(errors)
    observed, size = errors[out_of_range].sum(), int(out_of_range.sum())
    pool, reached, drawn = np.tile(errors, (_PERMUTATIONS_PER_PASS, 1)), 0, 0
    while drawn < _PERMUTATIONS:  # one shuffle deals several draws
        draws = random.permuted(pool, axis=1, out=pool)[:, : len(errors) // size * size].reshape(-1, size)
        sums = draws[: _PERMUTATIONS - drawn].sum(axis=1)
        reached, drawn = reached + int((sums >= observed).sum()), drawn + len(sums)
    return (reached + 1) / (_PERMUTATIONS + 1)


def stored_arrays(fit: Fit, training: TrainingSet) -> dict[str, np.ndarray]:
    """The model, and by stored reaction what explains it and what the report plots."""
    unit = training.reaction_unit
    return (
        fit.joint.arrays()
        | {f"reaction_{name}": getattr(training, f"reaction_{name}") for name in ("ids", "unit", "scale", "dg")}
        | {
            "held_mean": fit.held.mean[unit] * training.reaction_scale,
            "held_sd": fit.held.sd[unit] * abs(training.reaction_scale),
        }
        | {"held_structured": (training.structured & ~training.solute)[unit]}
        | {"held_formation": training.formation[unit]}
        | ({} if fit.dual is None else {"dual": fit.dual})
        | ({} if fit.rows is None else {ROWS + name: array for name, array in fit.rows._asdict().items()})
    )
