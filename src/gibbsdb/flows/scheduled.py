"""The flows that run unattended. Each returns the lines of its summary: none, if nothing has changed."""

from pathlib import Path

from prefect import flow

from gibbsdb.errors import GibbsdbError
from gibbsdb.flows.cluster import on_cluster
from gibbsdb.flows.steps import named, promote_unless_worse, summarise, train
from gibbsdb.jobs import building, quantum
from gibbsdb.jobs.inbox import Outcome, load_new_files, predict_new_files
from gibbsdb.prediction.session import Session
from gibbsdb.store.connection import connect


def _report(job: str, outcomes: list[Outcome]) -> list[str]:
    lines = [f"{outcome.file}: {outcome.result}" for outcome in outcomes]
    summarise(job, lines)
    if failures := [outcome.result for outcome in outcomes if outcome.failed]:
        raise GibbsdbError("; ".join(failures))
    return lines


@flow(name="gibbsdb-ingest", flow_run_name=named("ingest"), retries=1, retry_delay_seconds=15)
def ingest(inbox: Path) -> list[str]:
    """Load the new and changed files in the inbox's compounds, reactions and measurements folders."""
    with connect() as connection:
        return _report("ingest", load_new_files(connection, inbox))


@flow(name="gibbsdb-retrain", flow_run_name=named("retrain"), retries=1, retry_delay_seconds=60)
def retrain(dask: str | None = None) -> list[str]:
    """Bring every model up to the sources, predict the stored reactions, and promote what passes the gate."""
    with connect() as connection:
        if building.settled_runs(connection, []):
            return []
        models = building.models_to_train(connection)
    with on_cluster(dask):
        run_ids = [train(model) for model in models]
    summarise("retrain", lines := promote_unless_worse(run_ids))
    return lines


@flow(name="gibbsdb-predict", flow_run_name=named("predict"), retries=1, retry_delay_seconds=15)
def predict(inbox: Path) -> list[str]:
    """Answer the files in the inbox's predict folder that the promoted run has not answered."""
    session = Session()
    with session.connection:
        return _report("predict", predict_new_files(session, inbox))


@flow(name="gibbsdb-qc", flow_run_name=named("qc"), retries=2, retry_delay_seconds=60)
def qc(batch: int = 5000, dask: str | None = None) -> list[str]:
    """Compute the next compounds of the redox network. The next retrain uses them."""
    session = Session()
    with session.connection, on_cluster(dask):
        count = quantum.compute_next(session.connection, session.predictor(None, None), batch)
    summarise("qc", lines := [f"{count} calculations"] if count else [])
    return lines
