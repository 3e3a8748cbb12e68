"""The promotion gate: a new run is put in force unless the evidence is against it. Only `promote` overrules it."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gibbsdb.jobs.contradictions import check_measurements
from gibbsdb.models.registry import DEFAULT_MODEL, REACTION_MODELS, REDOX
from gibbsdb.models.scores import bootstrap_interval
from gibbsdb.prediction.caching import cache_promoted_run
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import promotions, runs, sources
from gibbsdb.store.connection import Connection
from gibbsdb.store.writing import writing

log = logging.getLogger(__name__)

_NEGLIGIBLE_KJ_MOL = 0.05  # in mean error; laboratories differ by 3
_SHOWN_FINDINGS = 3


class Verdict(NamedTuple):
    passed: bool
    reason: str


class Decision(NamedTuple):
    run: runs.Run
    verdict: Verdict

    def __str__(self) -> str:
        outcome = "promoted" if self.verdict.passed else "held back"
        return f"{self.run.model}: run {self.run.run_id} is {outcome}: {self.verdict.reason}"


def judge(connection: Connection, run: runs.Run) -> Verdict:
    """Whether the run may take the place of its model's promoted one, and why."""
    if objection := _objection_to_new_files(connection, run):
        return Verdict(False, objection)
    if run.model == REDOX:
        base = runs.read_summary(connection, run.fit_id)["gp_run_id"]
        if promotions.held_back(connection, base):
            return Verdict(False, f"it rests on run {base}, which is held back")
    if (current := runs.promoted_run(connection, run.model)) is None:
        return Verdict(True, "it is the model's first run")
    if run.model not in REACTION_MODELS:
        return Verdict(True, f"it follows {DEFAULT_MODEL}")
    if run.fit_id == current.fit_id:
        return Verdict(True, f"it has the same fit as run {current.run_id}")
    new, old = (runs.read_arrays(connection, one.fit_id) for one in (run, current))
    return _compare(new, old, current.run_id)


def _objection_to_new_files(connection: Connection, run: runs.Run) -> str | None:
    """Leaving a reaction out also leaves out its new values, so held-out errors alone cannot show a bad file."""
    accepted = runs.promoted_run(connection, DEFAULT_MODEL)
    files = sources.measurement_files(connection, set(run.source_ids) - set(accepted.source_ids if accepted else ()))
    if not files or not (accepted or run.model in REACTION_MODELS):
        return None
    predictor = Predictor(connection, accepted or run)
    for source_id, path in files:
        if findings := check_measurements(connection, predictor, source_id).lines():
            more = f", and {len(findings) - _SHOWN_FINDINGS} more" if len(findings) > _SHOWN_FINDINGS else ""
            return (
                f"{path} contradicts run {predictor.run.run_id} ({'. '.join(findings[:_SHOWN_FINDINGS])}{more}). "
                f"Correct the file and ingest it again, or run: gibbsdb withdraw {source_id}"
            )
    return None


def _compare(new: Mapping[str, np.ndarray], old: Mapping[str, np.ndarray], old_id: int) -> Verdict:
    """Both runs' leave-one-out errors on the reactions that they share.

    A run lies closer to the values that it was made from, so a new one is worse only if it is so on its own too.
    """
    _, in_new, in_old = np.intersect1d(new["reaction_ids"], old["reaction_ids"], return_indices=True)
    in_new, in_old = (rows[old["held_structured"][in_old]] for rows in (in_new, in_old))
    if not len(in_old):
        return Verdict(False, f"it shares no measured reaction with run {old_id}")
    on_old_values, on_new_values = (
        np.abs(new["held_mean"][in_new] - measured) - np.abs(old["held_mean"][in_old] - measured)
        for measured in (old["reaction_dg"][in_old], new["reaction_dg"][in_new])
    )
    differences = on_old_values if on_old_values.mean() < on_new_values.mean() else on_new_values
    low, high = bootstrap_interval(differences)
    worse = low > 0 and differences.mean() > _NEGLIGIBLE_KJ_MOL
    return Verdict(
        not worse,
        f"{'worse' if worse else 'no worse'} than run {old_id} on {len(differences)} held-out reactions: "
        f"MAE {differences.mean():+.2f} kJ/mol (95%: {low:+.2f} to {high:+.2f})",
    )


def promote_unless_worse(connection: Connection, run_ids: list[int], *, asked_for: bool = False) -> list[Decision]:
    """Judge each run that is not in force. If gp's is not promoted, none is: they rest on the same sources.

    A run that a person or the gate has passed over stays so, unless it was `asked_for` and so is judged again.
    """
    with writing(connection):
        candidates = sorted((runs.read_run(connection, key) for key in run_ids), key=lambda r: r.model != DEFAULT_MODEL)
        decisions, veto = [], None
        for run in candidates:
            current = runs.promoted_run_id(connection, run.model)
            if current == run.run_id:
                continue
            if not asked_for and (reason := promotions.passed_over(connection, run.run_id)):
                verdict = Verdict(False, reason)
            else:
                verdict = veto or judge(connection, run)
                promotions.record_decision(connection, run.run_id, current or run.run_id, *verdict)
            if verdict.passed:
                promotions.promote(connection, [run.run_id], verdict.reason)
            elif run.model == DEFAULT_MODEL:
                veto = Verdict(False, f"{DEFAULT_MODEL}'s run {run.run_id} is held back")
            decisions.append(Decision(run, verdict))
    for line in held_back_lines(decisions):
        log.warning("%s", line)
    cache_promoted_run(connection)
    return decisions


def held_back_lines(decisions: list[Decision]) -> list[str]:
    """Which runs were not promoted and why, and how to go on; nothing if all were."""
    held = [decision for decision in decisions if not decision.verdict.passed]
    run_ids = " ".join(str(decision.run.run_id) for decision in held)
    advice = f"The runs that were in force stay so. To overrule this: gibbsdb promote {run_ids}"
    return [*map(str, held), advice] if held else []
