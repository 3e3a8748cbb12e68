"""The scheduled flows as they are deployed: a run that is due while the last still works is skipped.

Prefect's own concurrency limits cannot do this. Its server counts a taken slot in its database, and by default keeps
the slot's lease in memory, so a server that dies during a run never frees the slot.
"""

from functools import wraps
from typing import Any

from prefect import Flow, flow
from prefect.states import Completed

from gibbsdb.flows import scheduled
from gibbsdb.store.turns import turn_of


def _one_at_a_time(job: Flow[..., Any]) -> Flow[..., Any]:
    @wraps(job.fn)
    def take_turn(*arguments: Any, **options: Any) -> Any:
        with turn_of(job.name) as has_turn:
            if not has_turn:
                return Completed(name="Skipped", message="The last run is still working.", data=[])
            return job.fn(*arguments, **options)

    take_turn.__module__ = __name__  # where a deployment will look for the flow
    like_job = flow(
        name=job.name,
        flow_run_name=job.flow_run_name,
        task_runner=job.task_runner,
        retries=job.retries,
        retry_delay_seconds=job.retry_delay_seconds,
    )
    return like_job(take_turn)


ingest = _one_at_a_time(scheduled.ingest)
retrain = _one_at_a_time(scheduled.retrain)
predict = _one_at_a_time(scheduled.predict)
qc = _one_at_a_time(scheduled.qc)
