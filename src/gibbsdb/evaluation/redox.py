"""The table of Jinich et al. 2019, as the paper validated it and with every choice made inside the folds."""

import logging
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.models.folds import FOLDS, random_folds
from gibbsdb.models.protocols import fit_model
from gibbsdb.models.redox import fit_calibration, leave_one_out
from gibbsdb.models.scores import bootstrap_interval, score
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import runs
from gibbsdb.store.connection import Connection
from gibbsdb.training.redox import MIN_COUPLES
from gibbsdb.training.redox_data import RedoxData, fingerprint_changes, skeleton

log = logging.getLogger(__name__)


class Method(NamedTuple):
    baseline: str
    calibration: str  # raw, line or process
    fingerprint: str = "morgan"
    radius: int = 6
    bits: int = 200


_PAPER_BASELINES = {
    "GCM": "gcm",
    "PM7": "pm7-published",
    "HF-3c": "HF3c_opt",
    "DSD-PBEP86": "DSDPEP89_dftb",
    "DLPNO": "dlpno",
    "own PM7": "pm7",
}
METHODS = {
    "GCM": Method("gcm", "raw"),
    "fingerprint + GP": Method("none", "process"),
    "atom pairs + GP": Method("none", "process", "atom-pair"),
    **{f"{name} + line": Method(baseline, "line") for name, baseline in _PAPER_BASELINES.items()},
    **{f"{name} + GP": Method(baseline, "process") for name, baseline in _PAPER_BASELINES.items()},
    "gp": Method("gp", "raw"),
    "gp + line": Method("gp", "line"),
}


def _gp_by_fold(data: RedoxData, folds: np.ndarray) -> list[np.ndarray]:
    """For each fold, the baseline of every pair from a gp that was fitted, variances too, without the fold's pairs."""
    run, couples = data.predictor.run, data.measured.couples
    compounds = data.predictor.features.design(data.training.compounds)
    baselines = []
    for fold in range(FOLDS):
        log.info("Refitting gp without fold %d of %d", fold + 1, FOLDS)
        units = np.flatnonzero(~data.units_about([couples[at] for at in np.flatnonzero(folds == fold)]))
        fit = fit_model(run.model, run.parameters, data.training.subset(units), compounds)
        assert fit.dual is not None
        baselines.append(data.gp_unseen(couples, fit.model, fit.dual, units)[0])
    return baselines


def evaluate_redox(connection: Connection, run: runs.Run) -> None:
    gp_run = runs.read_run(connection, runs.read_summary(connection, run.fit_id)["gp_run_id"])
    data = RedoxData(connection, Predictor(connection, gp_run))
    couples, measured, published, _ = data.measured
    pairs = np.unique([f"{skeleton(c.oxidized)} {skeleton(c.reduced)}" for c in couples], return_inverse=True)[1]
    folds = random_folds(pairs.max() + 1)[pairs]  # stereoisomers leave together
    dual = data.predictor.arrays["dual"]
    whole_gp = data.gp_unseen(couples, data.predictor.estimator.model, dual, np.arange(len(dual)))[0]
    fold_gp = _gp_by_fold(data, folds)

    own = Method(
        run.parameters["baseline"], "process", *(run.parameters[key] for key in ("fingerprint", "radius", "bits"))
    )
    methods = {run.model: own, **METHODS, "gp + own PM7 + GP": own._replace(baseline="gp+pm7")}
    errors: dict[tuple[str, str], np.ndarray] = {}
    for name, method in methods.items():
        baselines = data.baselines(couples, method.baseline, whole_gp, published)
        rows = np.flatnonzero(~np.isnan(baselines).any(axis=1))
        if len(rows) < MIN_COUPLES:
            continue
        log.info("Evaluating %s", name)
        fingerprints = fingerprint_changes(couples, method.fingerprint, method.radius)
        options: dict[str, Any] = {"bits": method.bits, "process": method.calibration == "process", "seed": run.seed}
        held = {protocol: np.full((2, len(couples)), np.nan) for protocol in ("paper", "nested")}
        if method.calibration == "raw":
            held["paper"][0] = baselines[:, 0]
        else:
            calibration = fit_calibration(baselines[rows], fingerprints[rows], measured[rows], **options)
            held["paper"][:, rows] = leave_one_out(calibration, measured[rows])
        for fold in range(FOLDS):
            if "gp" in method.baseline.split("+"):
                baselines[:, method.baseline.split("+").index("gp")] = fold_gp[fold]
            test, train = rows[folds[rows] == fold], rows[folds[rows] != fold]
            if method.calibration == "raw":
                held["nested"][0, test] = baselines[test, 0]
            else:
                calibration = fit_calibration(baselines[train], fingerprints[train], measured[train], **options)
                held["nested"][:, test] = calibration.predict(baselines[test], fingerprints[test])
        for protocol, (mean, sd) in held.items():
            spread = None if method.calibration == "raw" else sd[rows]
            runs.add_scores(
                connection, run.run_id, [score((name, protocol, "all"), measured[rows], mean[rows], spread)]
            )
            errors[name, protocol] = np.abs(mean - measured)

    for (name, protocol), own_errors in errors.items():
        if name != run.model:
            paired = own_errors - errors[run.model, protocol]
            paired = paired[~np.isnan(paired)]
            label = (run.run_id, name, protocol, "all", run.run_id)
            runs.add_comparisons(connection, [(*label, float(paired.mean()), *bootstrap_interval(paired))])
