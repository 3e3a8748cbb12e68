"""Scores models of reactions on the same folds."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gibbsdb.models import protocols
from gibbsdb.models.design import Design
from gibbsdb.models.fit import Fit
from gibbsdb.models.folds import family_folds, random_folds
from gibbsdb.models.linear import Held
from gibbsdb.models.registry import DEFAULT_MODEL, SHARED
from gibbsdb.models.row_scores import row_scores
from gibbsdb.models.scores import Comparison, compare
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.estimator import Estimator
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue, runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.scores import add_comparisons, add_scores, add_statistics
from gibbsdb.training.measurements import further_subsets, training_set_of

log = logging.getLogger(__name__)

_ZERO = "zero"  # the baseline that answers 0 kJ/mol to everything
# The papers select and tune on all rows and then leave one out, which is what loo does too.
_ONE_FIT = ("loo", "paper")


class _Judged(NamedTuple):
    run: runs.Run
    subsets: dict[str, np.ndarray]
    errors: dict[str, np.ndarray]  # by protocol
    reaction_ids: np.ndarray


def evaluate_reaction_models(connection: Connection, chosen: Sequence[runs.Run], wanted: Sequence[str]) -> None:
    """Store each run's scores under the wanted protocols, and compare with gp those that had the same sources."""
    alike = defaultdict(list)
    for run in chosen:
        shared = tuple(run.parameters[name] for name in SHARED)
        alike[run.feature_set, run.species_set_id, tuple(run.source_ids), tuple(run.observation_ids), shared].append(
            run
        )
    judged = [one for own in alike.values() for one in _judge_together(connection, own, wanted)]
    if default := next((one for one in judged if one.run.model == DEFAULT_MODEL), None):
        for one in judged:
            if one is not default and _measurements(connection, one.run) == _measurements(connection, default.run):
                add_comparisons(connection, one.run.run_id, _compare(one, default))


def _measurements(connection: Connection, run: runs.Run) -> tuple[list[int], str]:
    """Decides what a run could train on. Which of that it takes depends on its model."""
    return catalogue.with_measurements(connection, run.source_ids), run.parameters["measurements"]


class _Data(NamedTuple):
    training: TrainingSet
    compounds: Design
    subsets: dict[str, np.ndarray]


def _judge_together(connection: Connection, chosen: list[runs.Run], wanted: Sequence[str]) -> list[_Judged]:
    """Runs that trained on the same measurements and features, so that their fits to a fold can share work."""
    predictor = Predictor(connection, chosen[0])
    training = training_set_of(connection, predictor)
    compounds = predictor.features.design(training.compounds)
    data = _Data(training, compounds, further_subsets(connection, chosen[0].source_ids, training))
    setups = [protocols.Setup(run.model, run.parameters) for run in chosen]
    refitted = {}
    for protocol in (one for one in wanted if one not in _ONE_FIT):
        log.info("Evaluating %s: %s", ", ".join(f"{run.model} (run {run.run_id})" for run in chosen), protocol)
        folds = random_folds(len(training.dg)) if protocol == "nested" else family_folds(training)
        refitted[protocol] = protocols.cross_validate(setups, training, compounds, folds)
    return [
        _judge(connection, run, data, wanted, {protocol: every[at] for protocol, every in refitted.items()})
        for at, run in enumerate(chosen)
    ]


def _judge(
    connection: Connection, run: runs.Run, data: _Data, wanted: Sequence[str], refitted: dict[str, Held]
) -> _Judged:
    training, compounds, subsets = data
    whole: Fit | None = None
    errors = {}
    for protocol in wanted:
        if protocol in _ONE_FIT:
            log.info("Evaluating %s (run %d): %s", run.model, run.run_id, protocol)
            whole = whole or protocols.fit_model(run.model, run.parameters, training, compounds)
            held, in_range = whole.held, whole.in_range
        else:
            held, in_range = refitted[protocol], None
        scores = protocols.reaction_scores(run.model, protocol, training, held, subsets, in_range)
        if protocol == "family" and run.model == DEFAULT_MODEL:
            zero = protocols.reaction_scores(_ZERO, protocol, training, Held(0 * held.mean, held.sd), subsets)
            zero = [score._replace(coverage_50=None, coverage_80=None, coverage_95=None) for score in zero]
            scores += [score for score in zero if not score.subset.startswith("sd_")]
        if protocol == "loo" and whole and whole.rows and training.evidence:
            scores += row_scores(run.model, training.evidence, whole.rows)
        add_scores(connection, run.run_id, scores)
        errors[protocol] = np.abs(protocols.reaction_errors(training, held))
    if whole and "paper" in wanted:
        add_statistics(connection, run.run_id, _range_statistics(connection, run, training, whole))
    return _Judged(run, protocols.reaction_subsets(training, subsets), errors, training.reaction_ids)


def _range_statistics(connection: Connection, run: runs.Run, training: TrainingSet, fit: Fit) -> dict[str, float]:
    if fit.in_range is None or fit.in_range.all() or not fit.in_range.any():
        return {}
    errors, outside = np.abs(protocols.reaction_errors(training, fit.held)), ~fit.in_range[training.reaction_unit]
    statistics = {"out_of_range_p_value": protocols.permutation_p_value(errors, outside)}
    inside, beyond, uncovered = _kegg_ranges(connection, run, fit)
    if inside + beyond:
        share = beyond / (inside + beyond)
        expected = share * errors[outside].mean() + (1 - share) * errors[~outside].mean()
        statistics |= {"kegg_in_range": inside, "kegg_out_of_range": beyond, "kegg_not_covered": uncovered}
        statistics["kegg_expected_mae"] = float(expected)
    return statistics


def _kegg_ranges(connection: Connection, run: runs.Run, fit: Fit) -> tuple[int, int, int]:
    """KEGG's whole, balanced reactions that lie in the row space, outside it, and that the model does not cover.

    The status extrapolated is stricter: it also marks a feature that the model dropped for never having seen it.
    """
    statuses = runs.kegg_statuses(connection, run)
    answered = [reaction_id for reaction_id, status in statuses if status in ("ok", "extrapolated")]
    reactions = catalogue.read_reactions(connection, answered, run.last_source_id)
    model = replace(fit.model, block_unconstrained=np.zeros_like(fit.model.block_unconstrained))
    estimator = Estimator(model, FeatureSource(connection, run.feature_set or "", run.last_source_id))
    beyond = int(estimator.predict([reactions[key] for key in answered]).extrapolated.sum())
    return len(answered) - beyond, beyond, sum(status == "unsupported" for _, status in statuses)


def _compare(one: _Judged, default: _Judged) -> Iterator[Comparison]:
    """On the measured reactions that both have."""
    _, in_one, in_default = np.intersect1d(one.reaction_ids, default.reaction_ids, return_indices=True)
    for protocol, errors in one.errors.items():
        differences = errors[in_one] - default.errors[protocol][in_default]
        for subset, own in one.subsets.items():
            mask = own[in_one]
            if not np.isnan(differences[mask]).all():
                yield compare((one.run.model, protocol, subset), default.run.run_id, differences[mask])
