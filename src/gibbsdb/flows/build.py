"""Ingest, train, predict, promote."""

from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from gibbsdb.api import building, loading, plans, training
from gibbsdb.store.connection import connect
from gibbsdb.store.migrate import migrate


@task(task_run_name="ingest {name}", cache_policy=NO_CACHE)
def ingest(name: str, located: loading.Located) -> str:
    with connect() as connection:
        return str(loading.load(connection, located))


@task(task_run_name="train and predict {model}", cache_policy=NO_CACHE)
def train(model: str) -> int:
    with connect() as connection:
        return training.train(connection, plans.current_plan(connection, model))


@task(cache_policy=NO_CACHE)
def promote(run_ids: list[int]) -> None:
    with connect() as connection:
        building.promote_built(connection, run_ids)


@flow(name="gibbsdb-build")
def build(data: Path | None = None, download: bool = False, accept_kegg_terms: bool = False) -> list[int]:
    """Returns the runs that are up to date with the sources."""
    migrate()
    for located in loading.locate_for_build(data, download=download, accept_kegg_terms=accept_kegg_terms):
        ingest(located.source.name, located)
    with connect() as connection:
        models = building.models_to_train(connection)
    run_ids = [train(model) for model in models]
    promote(run_ids)
    return run_ids
