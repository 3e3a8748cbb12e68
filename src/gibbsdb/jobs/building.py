"""Which runs are out of date, and bringing them up to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from gibbsdb.jobs import gate
from gibbsdb.jobs.loading import Located, is_loaded
from gibbsdb.models.registry import BUILT, DEFAULT_MODEL, MODELS, REDOX
from gibbsdb.store import promotions, runs
from gibbsdb.store.connection import Connection
from gibbsdb.training.plans import Plan, current_plan, plan_run
from gibbsdb.training.runs import train


def models_to_train(connection: Connection) -> list[str]:
    """Those that every database has, and any other that has a promoted run."""
    return [model for model in MODELS if model in BUILT or runs.promoted_run_id(connection, model)]


def settled_runs(connection: Connection, located: list[Located]) -> list[int] | None:
    """The runs of today's sources, if each is in force or has been passed over. None if there is work to do."""
    if not all(is_loaded(connection, one) for one in located):
        return None
    run_ids = []
    for model in models_to_train(connection):
        run_id = runs.find_run(connection, current_plan(connection, model).checksum)
        if run_id is None or (
            run_id != runs.promoted_run_id(connection, model) and not promotions.passed_over(connection, run_id)
        ):
            return None
        run_ids.append(run_id)
    return run_ids


def train_models(
    connection: Connection,
    models: Sequence[str] | None,
    parameters: Mapping[str, Any],
    seed: int | None,
    *,
    promote: bool,
) -> dict[str, int]:
    """Without names, every model in use keeps its parameters. The runs go through the gate together."""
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
        gate.promote_unless_worse(connection, list(run_ids.values()), asked_for=True)
    return run_ids


def update_network_models(connection: Connection) -> None:
    run_ids = [train(connection, current_plan(connection, model)) for model in (DEFAULT_MODEL, REDOX)]
    gate.promote_unless_worse(connection, run_ids)
