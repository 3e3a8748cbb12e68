"""The quantum-chemistry queue: every result is stored as it arrives, and nothing is computed twice."""

import logging
from collections.abc import Sequence
from concurrent.futures import as_completed
from typing import NamedTuple

from gibbsdb.chem.mopac import Settings, calculate
from gibbsdb.chem.reactions import Reactant
from gibbsdb.parallel import progress_bar, worker_pool
from gibbsdb.store import quantum, server
from gibbsdb.store.connection import Connection

log = logging.getLogger(__name__)


class Job(NamedTuple):
    compound_id: int
    smiles: str  # of the species to compute


class Tally(NamedTuple):
    computed: int
    failed: int
    already_done: int
    cpu_s: float


def work_through(connection: Connection, jobs: Sequence[Job], settings: Settings, *, retry: bool = False) -> Tally:
    method = quantum.register_method(connection, settings)
    done = quantum.attempted(connection, method, failures_too=not retry)
    waiting = {job.smiles: job for job in jobs if job.smiles not in done}
    log.info("%s: %d to compute", method, len(waiting))
    executable = server.program("mopac")
    futures = {worker_pool().submit(calculate, smiles, executable, settings): job for smiles, job in waiting.items()}
    failed, cpu_s = 0, 0.0
    try:
        with progress_bar(len(futures), method) as progress:
            for future in as_completed(futures):
                result = future.result()
                quantum.write_calculation(connection, method, *futures[future], result)
                failed, cpu_s = failed + bool(result.failure), cpu_s + result.cpu_s
                progress.update()
    finally:
        for future in futures:
            future.cancel()
    return Tally(len(waiting) - failed, failed, len({job.smiles for job in jobs}) - len(waiting), cpu_s)


def prior_rows(
    connection: Connection, compounds: Sequence[Reactant], settings: Settings
) -> list[tuple[str, str, float]]:
    """The rows of models/data/pm7_energies.csv."""
    energies = quantum.read_energies(connection, quantum.register_method(connection, settings))
    return sorted((c.smiles, c.energy_key, round(energies[c.smiles], 1)) for c in compounds if c.smiles in energies)
