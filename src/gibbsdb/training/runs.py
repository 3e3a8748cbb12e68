"""From a plan to a sealed run: which stages each kind of model goes through."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from gibbsdb.models.registry import REDOX
from gibbsdb.store import runs
from gibbsdb.store.connection import Connection
from gibbsdb.training import reactions
from gibbsdb.training.plans import Plan, require_current_readers

Result = TypeVar("Result")


class StageRunner(Protocol):
    """Calls `stage(connection, plan, *inputs)`. A flow makes a task of each call."""

    def __call__(self, stage: Callable[..., Result], plan: Plan, *inputs: Any) -> Result: ...


def train(connection: Connection, plan: Plan) -> int:
    """The id of the run that the plan describes: the existing one, or a new one that is sealed and not promoted."""
    return train_in_stages(lambda stage, plan, *inputs: stage(connection, plan, *inputs), plan)


def train_in_stages(run: StageRunner, plan: Plan) -> int:
    if existing := run(find_existing, plan):
        return existing
    if plan.base is None:
        from gibbsdb.training import pka  # imports TensorFlow

        return run(pka.seal, plan, run(pka.fit, plan))
    base_run_id = train_in_stages(run, plan.base)
    if plan.model == REDOX:
        from gibbsdb.training import redox

        calibrated = run(redox.fit, plan, base_run_id)
        return run(redox.seal, plan, calibrated, run(redox.predict, plan, calibrated))
    inputs = run(reactions.speciate, plan, base_run_id)
    fitted = run(reactions.fit, plan, inputs)
    scores = run(reactions.evaluate, plan, fitted)
    estimates = run(reactions.predict, plan, inputs, fitted)
    return run(reactions.seal, plan, inputs, fitted, scores, estimates)


def find_existing(connection: Connection, plan: Plan) -> int | None:
    """The run that has these inputs already. If there is none, raises unless one can be made."""
    run_id = runs.find_run(connection, plan.checksum)
    if run_id is None:
        require_current_readers(connection)
    return run_id
