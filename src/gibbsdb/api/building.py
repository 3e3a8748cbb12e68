"""Which runs are out of date, and bringing them up to it."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from gibbsdb.api import gate
from gibbsdb.api.loading import Located, is_loaded
from gibbsdb.api.plans import Plan, current_plan, plan_run
from gibbsdb.api.training import train
from gibbsdb.models.registry import BUILT, DEFAULT_MODEL, MODELS, REDOX
from gibbsdb.store import promotions, runs
from gibbsdb.store.connection import Connection

log = logging.getLogger(__name__)


def models_to_train(connection: Connection) -> list[str]:
    """Those that every database has, and any other that has a promoted run."""
    return [model for model in MODELS if model in BUILT or runs.promoted_run_id(connection, model)]


def is_up_to_date(connection: Connection, located: list[Located]) -> bool:
    if not all(is_loaded(connection, one) for one in located):
        return False
    for model in models_to_train(connection):
        run_id = runs.find_run(connection, current_plan(connection, model).checksum)
        if run_id is None or (
            run_id != runs.promoted_run_id(connection, model) and not promotions.passed_over(connection, run_id)
        ):
            return False
    return True


def promote_built(connection: Connection, run_ids: list[int]) -> None:
    promotions.promote(connection, [key for key in run_ids if not promotions.passed_over(connection, key)], "built")


def train_models(
    connection: Connection,
    models: Sequence[str] | None,
    parameters: Mapping[str, Any],
    seed: int | None,
    *,
    promote: bool,
) -> dict[str, int]:
    """Without names, every model in use keeps its parameters. The runs are promoted together."""
    plans = [
        plan_run(connection, model, parameters, seed or 0) if models else current_plan(connection, model, seed)
        for model in models or models_to_train(connection)
    ]
    made: dict[str, Plan] = {}
    for plan in sorted(plans, key=lambda plan: list(MODELS).index(plan.model)):
        # A run builds on the one that is being made with it, and otherwise on the promoted one's settings.
        made[plan.model] = plan.on(made[plan.base.model]) if plan.base and plan.base.model in made else plan
    run_ids = {model: train(connection, plan) for model, plan in made.items()}
    if promote:
        _warn_if_worse(connection, run_ids.get(DEFAULT_MODEL))
        promotions.promote(connection, run_ids.values(), "trained")
    return run_ids


def _warn_if_worse(connection: Connection, run_id: int | None) -> None:
    current = runs.promoted_run_id(connection, DEFAULT_MODEL)
    if run_id and current:
        verdict = gate.judge(connection, runs.read_run(connection, run_id), runs.read_run(connection, current))
        if not verdict.passed:
            log.warning("A schedule would hold run %d back: %s. To undo: gibbsdb rollback", run_id, verdict.reason)


def update_network_models(connection: Connection) -> None:
    """Through the gate, since whoever adds to the network has not asked for a new fit."""
    run_ids = [train(connection, current_plan(connection, model)) for model in (DEFAULT_MODEL, REDOX)]
    gate.promote_unless_worse(connection, run_ids)
