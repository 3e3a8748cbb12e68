"""From a gp run, measured potentials and whatever energies have been computed, to a sealed redox run."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gibbsdb.chem.mopac import scatter_kj_mol
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.redox import Calibration, fit_calibration, leave_one_out
from gibbsdb.models.scores import score
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import redox, runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.resolver import read_reactants
from gibbsdb.training.plans import Plan
from gibbsdb.training.redox_data import MV_PER_KJ, Couple, RedoxData, fingerprint_changes

log = logging.getLogger(__name__)

MIN_COUPLES = 20


def train_redox(connection: Connection, plan: Plan, gp_run_id: int) -> int:
    data = RedoxData(connection, Predictor(connection, runs.read_run(connection, gp_run_id)))
    couples, measured, published, observation_ids = data.measured
    settings, arrays = plan.parameters, data.predictor.arrays
    log.info("Fitting redox to %d potentials", len(couples))
    fingerprints = fingerprint_changes(couples, settings["fingerprint"], settings["radius"])
    # The network's pairs were never measured, so the calibration learns from what gp says without a pair's data.
    from_gp, gp_sd = data.gp_unseen(
        couples, data.predictor.estimator.model, arrays["dual"], np.arange(len(arrays["dual"]))
    )

    calibrations, scores = {}, []
    chosen = settings["baseline"]
    for name in [chosen, "gp+pm7"] if chosen == "gp" else [chosen]:
        baselines = data.baselines(couples, name, from_gp, published)
        rows = np.flatnonzero(~np.isnan(baselines).any(axis=1))
        if len(rows) >= MIN_COUPLES:
            calibrations[name] = fit_calibration(
                baselines[rows], fingerprints[rows], measured[rows], bits=settings["bits"], seed=plan.seed
            )
            scores.append(
                score((plan.model, "loo", name), measured[rows], *leave_one_out(calibrations[name], measured[rows]))
            )
        elif name == chosen:
            raise GibbsdbError(
                f"the baseline {name} exists for {len(rows)} measured pairs, and {MIN_COUPLES} are needed"
            )

    summary = {"gp_run_id": gp_run_id, "potentials": len(couples)} | {
        n: c.line.round(3).tolist() for n, c in calibrations.items()
    }
    stored = {key: array for name, one in calibrations.items() for key, array in one.arrays(name).items()}
    fit = runs.NewFit(plan.checksum, summary, stored, {}, scores)
    rows_out = list(_predict_network(connection, data, settings, calibrations, float(np.median(gp_sd))))
    run = plan.fields(observation_ids=observation_ids, feature_set=None, species_set_id=None)
    return runs.write_run(connection, run, fit, rows_out, table=runs.REDOX_RECORDS)


def _predict_network(
    connection: Connection,
    data: RedoxData,
    settings: Mapping[str, Any],
    calibrations: dict[str, Calibration],
    usual_sd: float,
) -> Iterator[tuple[Any, ...]]:
    pairs = redox.read_pairs(connection, data.predictor.run.source_ids)
    if not pairs:
        return
    log.info("Predicting %d potentials", len(pairs))
    compounds = read_reactants(connection, {compound_id for pair in pairs for compound_id in pair[1:3]})
    couples = [Couple(compounds[pair.oxidized_id], compounds[pair.reduced_id], pair.category) for pair in pairs]
    halves = redox.read_half_reactions(connection, data.predictor.run.run_id)
    from_gp, gp_sd = np.array([halves.get(pair.reaction_id, (np.nan, np.nan)) for pair in pairs]).T
    from_gp += [couple.offset_mv for couple in couples]
    fingerprints = fingerprint_changes(couples, settings["fingerprint"], settings["radius"])
    mean, sd = np.full((2, len(pairs)), np.nan)
    atoms = np.array([sum((one.reduced.elements or {}).values()) + one.reduced.protons for one in couples])
    served = np.full(len(pairs), "", object)
    for name, calibration in calibrations.items():  # a later one, which needs more, refines an earlier
        baselines = data.baselines(couples, name, from_gp, {})
        rows = np.flatnonzero(~np.isnan(baselines).any(axis=1))
        own_mean, own_sd = calibration.predict(baselines[rows], fingerprints[rows])
        slopes = dict(zip(name.split("+"), calibration.line[1:], strict=False))
        scatter = 2 * (slopes.get("pm7", 0) * MV_PER_KJ * scatter_kj_mol(atoms[rows])) ** 2
        if "gp" in slopes:
            # The measured pairs show how far gp errs on ordinary carbonyls. Where it is less sure, so are we.
            own_sd = np.sqrt(own_sd**2 + np.maximum(gp_sd[rows] ** 2 - usual_sd**2, 0))
        if name == settings["baseline"]:
            mean[rows], sd[rows] = own_mean, np.sqrt(own_sd**2 + scatter)
        else:  # PM7 counts for less as its scatter outgrows what it added on the small, measured pairs
            gain = max(calibrations["gp"].variance - calibration.variance, 1)
            weight = gain / (gain + scatter)
            mean[rows] += weight * (own_mean - mean[rows])
            sd[rows] += weight * (own_sd - sd[rows])
        served[rows] = name
    for pair, *row in zip(pairs, mean.tolist(), sd.tolist(), served, strict=True):
        if row[2]:
            yield pair.reaction_id, *row
