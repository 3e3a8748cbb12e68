"""The quantum-chemistry queue: every result is stored as it arrives, and nothing is computed twice."""

import logging
from collections.abc import Sequence
from concurrent.futures import as_completed
from typing import NamedTuple

from gibbsdb.chem.mopac import Settings
from gibbsdb.chem.reactions import Reactant
from gibbsdb.errors import GibbsdbError
from gibbsdb.parallel import progress_bar, worker_pool
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import quantum
from gibbsdb.store.connection import Connection
from gibbsdb.store.resolver import read_reactants
from gibbsdb.training.redox_data import RedoxData

log = logging.getLogger(__name__)

_MAX_CALIBRATING_ATOMS = 40  # a few pairs of coenzyme A esters would take longer than all the rest


class Job(NamedTuple):
    compound_id: int
    smiles: str  # of the species to compute


def work_through(connection: Connection, jobs: Sequence[Job], settings: Settings, *, retry: bool = False) -> int:
    """Returns how many calculations were run."""
    method = quantum.register_method(connection, settings)
    done = quantum.attempted(connection, method, failures_too=not retry)
    waiting = {job.smiles: job for job in jobs if job.smiles not in done}
    log.info("%s: %d to compute", method, len(waiting))
    workers = worker_pool()
    futures = {workers.submit(quantum.run_mopac, smiles, settings): job for smiles, job in waiting.items()}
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
    already = len({job.smiles for job in jobs}) - len(waiting)
    log.info("%d computed, %d failed, %d already done; %.0f CPU s", len(waiting) - failed, failed, already, cpu_s)
    return len(waiting)


def redox_compounds(
    connection: Connection, predictor: Predictor, pattern: str | None, limit: int | None
) -> list[Reactant]:
    """What calibrates PM7, then the chosen part of the network."""
    data = RedoxData(connection, predictor)
    ids = quantum.network_compounds(connection, pattern, limit)
    network = read_reactants(connection, ids)
    small = [
        one for one in data.measured.couples if sum((one.oxidized.elements or {}).values()) <= _MAX_CALIBRATING_ATOMS
    ]
    measured = [compound for couple in small for compound in (couple.oxidized, couple.reduced)]
    return [data.hydrogen, data.water, data.ammonia, *measured, *(network[compound_id] for compound_id in ids)]


def compute_at_ph_0(
    connection: Connection, predictor: Predictor, compounds: Sequence[Reactant], settings: Settings, *, retry: bool
) -> int:
    if unusable := next((one for one in compounds if not (one.compound_id and one.smiles)), None):
        raise GibbsdbError(f"{unusable.name} is not a stored compound with a structure")
    forms = predictor.speciation.major_species(compounds, 0)
    jobs = [Job(one.compound_id or 0, form) for one, form in zip(compounds, forms, strict=True)]
    return work_through(connection, jobs, settings, retry=retry)


def compute_next(connection: Connection, predictor: Predictor, count: int) -> int:
    """The next part of the network, pair by pair, so that each batch improves some potentials."""
    settings = Settings()
    waiting = read_reactants(connection, quantum.waiting_compounds(connection, settings.name, count))
    if not waiting:
        return 0
    compounds = [*redox_compounds(connection, predictor, None, 0), *waiting.values()]
    return compute_at_ph_0(connection, predictor, compounds, settings, retry=False)


def compute_prior(connection: Connection, settings: Settings, *, retry: bool) -> list[tuple[str, str, float]]:
    """The rows of models/data/pm7_energies.csv: parent forms, as the gp model's features describe them."""
    compounds = quantum.small_metabolites(connection)
    work_through(connection, [Job(one.compound_id or 0, one.smiles or "") for one in compounds], settings, retry=retry)
    energies = quantum.read_energies(connection, settings.name)
    return sorted((c.smiles, c.energy_key, round(energies[c.smiles], 1)) for c in compounds if c.smiles in energies)
