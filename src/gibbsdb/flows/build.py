"""Ingest, train, predict, promote."""

from pathlib import Path

from prefect import flow, task

from gibbsdb.flows.cluster import on_cluster
from gibbsdb.flows.steps import STEP, promote_unless_worse, summarise, timestamped, train
from gibbsdb.jobs import building, loading
from gibbsdb.store.connection import connect
from gibbsdb.store.migrate import migrate
from gibbsdb.training import plans


@task(task_run_name="ingest {name}", **STEP)
def ingest(name: str, located: loading.Located) -> str:
    with connect() as connection:
        return str(loading.load(connection, located))


@flow(name="gibbsdb-build", flow_run_name=timestamped("build"))
def build(
    data: Path | None = None, download: bool = False, accept_kegg_terms: bool = False, dask: str | None = None
) -> list[int]:
    """Returns the runs that are up to date with the sources, promoted or held back."""
    migrate()
    with on_cluster(dask):
        found = loading.locate_for_build(data, download=download, accept_kegg_terms=accept_kegg_terms)
        with connect() as connection:
            plans.require_current_readers(connection, [located.source.name for located in found])
        loaded = [ingest(located.source.name, located) for located in found]
        with connect() as connection:
            models = building.models_to_train(connection)
        run_ids = {model: train(model) for model in models}
    decided = promote_unless_worse(list(run_ids.values()))
    summarise("build", [*loaded, *(f"{model}: run {run_id}" for model, run_id in run_ids.items()), *decided])
    return list(run_ids.values())
