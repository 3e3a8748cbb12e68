"""Scores the promoted runs on the same folds, and writes the results beside them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gibbsdb.errors import GibbsdbError
from gibbsdb.models import protocols
from gibbsdb.models.fit import Fit
from gibbsdb.models.folds import family_folds, random_folds
from gibbsdb.models.linear import Held
from gibbsdb.models.registry import DEFAULT_MODEL, PKA, REACTION_MODELS, REDOX, SHARED
from gibbsdb.models.scores import bootstrap_interval
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.estimator import Estimator
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, runs
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import cc_in_range, training_set
from gibbsdb.training.plans import plan_run, require_same_method
from gibbsdb.training.reactions import train

log = logging.getLogger(__name__)

PROTOCOLS = ("loo", "paper", "nested", "family")
_ZERO = "zero"  # the baseline that answers 0 kJ/mol to everything


class _Judged(NamedTuple):
    run: runs.Run
    subsets: dict[str, np.ndarray]
    errors: dict[str, np.ndarray]  # by protocol


def runs_to_evaluate(connection: Connection, models: Sequence[str]) -> list[runs.Run]:
    """The promoted run of each model. One that has none is trained like gp's, and is not promoted."""
    found = []
    for model in models:
        run_id = runs.promoted_run_id(connection, model)
        if run_id is None:
            default = runs.promoted_run_id(connection, DEFAULT_MODEL)
            like = runs.read_run(connection, default).parameters if default and model in REACTION_MODELS else {}
            run_id = train(
                connection, plan_run(connection, model, {name: like[name] for name in SHARED if name in like})
            )
        found.append(runs.read_run(connection, run_id))
    return found


def evaluate(connection: Connection, chosen: Sequence[runs.Run], wanted: Sequence[str]) -> None:
    if unknown := set(wanted) - set(PROTOCOLS):
        raise GibbsdbError(f"there is no protocol {min(unknown)!r}; the protocols are {', '.join(PROTOCOLS)}")
    wanted = (
        [*wanted, "nested"] if "paper" in wanted and "nested" not in wanted else wanted
    )  # never one without the other
    for run in chosen:
        require_same_method(run)
    judged = []
    for run in chosen:
        if run.model == PKA:
            from gibbsdb.evaluation.pka import evaluate_pka

            runs.add_scores(connection, run.run_id, evaluate_pka(connection, run))
        elif run.model == REDOX:
            from gibbsdb.evaluation.redox import evaluate_redox

            evaluate_redox(connection, run)
        else:
            judged.append(_judge(connection, run, wanted))
    if default := next((one for one in judged if one.run.model == DEFAULT_MODEL), None):
        for one in judged:
            if one is not default and one.run.observation_ids == default.run.observation_ids:
                runs.add_comparisons(connection, _compare(one, default))


def _judge(connection: Connection, run: runs.Run, wanted: Sequence[str]) -> _Judged:
    assert run.species_set_id and run.feature_set
    speciation = Speciation.of_set(connection, run.species_set_id)
    training, _ = training_set(connection, run.observation_ids, speciation, run.parameters, run.last_source_id)
    compounds = FeatureSource(connection, run.feature_set, run.last_source_id).design(training.compounds)
    subsets = cc_in_range(connection, run.source_ids, training)
    whole: Fit | None = None
    errors = {}
    for protocol in wanted:
        log.info("Evaluating %s (run %d): %s", run.model, run.run_id, protocol)
        if protocol in ("loo", "paper"):
            # The papers select and tune on all rows and then leave one out, which is what loo does too.
            whole = whole or protocols.fit_model(run.model, run.parameters, training, compounds)
            held, in_range = whole.held, whole.in_range
        else:
            folds = random_folds(len(training.dg)) if protocol == "nested" else family_folds(training)
            held, in_range = protocols.cross_validate(run.model, run.parameters, training, compounds, folds), None
        scores = protocols.reaction_scores(run.model, protocol, training, held, subsets, in_range)
        if protocol == "family" and run.model == DEFAULT_MODEL:
            zero = protocols.reaction_scores(_ZERO, protocol, training, Held(0 * held.mean, held.sd), subsets)
            scores += [score._replace(coverage_95=None) for score in zero if not score.subset.startswith("sd_")]
        runs.add_scores(connection, run.run_id, scores)
        errors[protocol] = np.abs(protocols.reaction_errors(training, held))
    if whole and "paper" in wanted:
        runs.add_statistics(connection, run.run_id, _range_statistics(connection, run, training, whole))
    return _Judged(run, protocols.reaction_subsets(training, subsets), errors)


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
    design = Estimator(model, FeatureSource(connection, run.feature_set or "", run.last_source_id)).design(
        [reactions[key] for key in answered]
    )
    beyond = int(model.predict(*design).extrapolated.sum())
    return len(answered) - beyond, beyond, sum(status == "unsupported" for _, status in statuses)


def _compare(one: _Judged, default: _Judged) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for protocol, errors in one.errors.items():
        differences = errors - default.errors[protocol]
        for subset, mask in one.subsets.items():
            if len(paired := differences[mask & ~np.isnan(differences)]):
                label = (one.run.run_id, one.run.model, protocol, subset, default.run.run_id)
                rows.append((*label, float(paired.mean()), *bootstrap_interval(paired)))
    return rows
