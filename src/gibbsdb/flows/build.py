"""Ingest, train, predict, promote."""

from pathlib import Path

from prefect import flow, task

from gibbsdb.api import building, loading
from gibbsdb.flows.cluster import on_cluster
from gibbsdb.flows.steps import STEP, named, summarise, train
from gibbsdb.store.connection import connect
from gibbsdb.store.migrate import migrate


@task(task_run_name="ingest {name}", **STEP)
def ingest(name: str, located: loading.Located) -> str:
    with connect() as connection:
        return str(loading.load(connection, located))


@task(**STEP)
def promote(run_ids: list[int]) -> None:
    with connect() as connection:
        building.promote_built(connection, run_ids)


@flow(name="gibbsdb-build", flow_run_name=named("build"))
def build(
    data: Path | None = None, download: bool = False, accept_kegg_terms: bool = False, dask: str | None = None
) -> list[int]:
    """Returns the runs that are up to date with the sources."""
    migrate()
    with on_cluster(dask):
        found = loading.locate_for_build(data, download=download, accept_kegg_terms=accept_kegg_terms)
        loaded = [ingest(located.source.name, located) for located in found]
        with connect() as connection:
            models = building.models_to_train(connection)
        run_ids = {model: train(model) for model in models}
    promote(list(run_ids.values()))
    summarise("build", [*loaded, *(f"{model}: run {run_id}" for model, run_id in run_ids.items())])
    return list(run_ids.values())
