"""Writes the cache of run_cache.py."""

import logging
from collections.abc import Iterator

import numpy as np

from gibbsdb.chem.feature_ids import structureless_features
from gibbsdb.chem.reactions import Reactant
from gibbsdb.models.design import stack
from gibbsdb.models.joint import CONDITIONS
from gibbsdb.models.linear import WHITENED, passes
from gibbsdb.models.registry import DEFAULT_MODEL
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.run_cache import CompoundArrays, IdArrays, cache_folder
from gibbsdb.store import server
from gibbsdb.store.connection import Connection
from gibbsdb.store.fingerprints import read_fingerprints
from gibbsdb.store.mapped_arrays import write_once
from gibbsdb.store.resolver import read_reactants
from gibbsdb.store.runs import Run, promoted_run
from gibbsdb.store.transform import Stacked

log = logging.getLogger(__name__)

_MAX_ENTRIES = 100_000_000  # of the table of compounds, which is then 800 MB
_EARLIER_RUNS_KEPT = 1  # for a rollback
# Those that have an id. The redox network's are many, and are rarely typed.
_NAMED_COMPOUNDS = """
    SELECT DISTINCT compound_id FROM species s
    WHERE species_set_id = %s AND EXISTS (SELECT FROM compound_xrefs x WHERE x.compound_id = s.compound_id)
    ORDER BY compound_id LIMIT %s"""
# Those that equations are usually written in.
_IDS = """SELECT DISTINCT namespace, accession FROM compound_xrefs
          WHERE namespace IN ('kegg', 'bigg', 'seed') AND octet_length(accession) <= %s"""
_MAX_ID_LENGTH = 30  # each takes the room of the longest


def write_cache(connection: Connection, run: Run) -> None:
    """Unless the run has one."""
    if not (folder := cache_folder(connection, run)).exists():
        log.info("Caching run %d in %s", run.run_id, folder.parent)
        (server.folder("cache") / folder.parent.name).mkdir(exist_ok=True)
        write_once(folder, lambda: _arrays(connection, Predictor(connection, run)), _EARLIER_RUNS_KEPT)


def cache_promoted_run(connection: Connection) -> None:
    """For the end of work that may have changed gp's run. That work is done, even if the disk is now full."""
    if run := promoted_run(connection, DEFAULT_MODEL):
        try:
            write_cache(connection, run)
        except OSError as error:
            log.warning("Predictions will be slower to start, since run %d could not be cached: %s", run.run_id, error)


def _arrays(connection: Connection, predictor: Predictor) -> Iterator[tuple[str, np.ndarray]]:
    yield from (predictor.arrays | predictor.model.arrays()).items()
    if predictor.model.conditions and (whitened := predictor.model.conditions.whitened_features()) is not None:
        yield CONDITIONS + WHITENED, whitened
    yield from _compound_arrays(connection, predictor).named()
    xrefs = connection.execute(_IDS, [_MAX_ID_LENGTH]).fetchall()
    yield from IdArrays.of(predictor.resolver.by_id(xrefs)).named()


def _compound_arrays(connection: Connection, predictor: Predictor) -> CompoundArrays:
    run, model = predictor.run, predictor.estimator.model
    rows = connection.execute(_NAMED_COMPOUNDS, [run.species_set_id, _MAX_ENTRIES // len(model.whitener)])
    compound_ids = [key for (key,) in rows]
    by_key: dict[str, Reactant] = {}
    for _, one in sorted(read_reactants(connection, compound_ids, run.last_source_id).items()):
        by_key.setdefault(one.energy_key, one)
    # One that is only in unbalanced reactions has no stored features, and is not worth the time.
    stored = read_fingerprints(connection, run.feature_set or "", by_key, run.last_source_id)
    compounds = [one for key, one in by_key.items() if key in stored or not one.smiles]

    features = [stored[one.energy_key] if one.smiles else structureless_features(one.energy_key) for one in compounds]
    species = Stacked.of(predictor.speciation.species(compounds))
    design, explained = stack(features), np.empty((len(compounds), len(model.whitener)))
    for part in passes(len(compounds)):
        explained[part] = model.explained_alone(design.rows(part))
    return CompoundArrays(
        energy_keys=np.frombuffer("\0".join(one.energy_key for one in compounds).encode(), np.uint8),
        explained=explained,
        feature_starts=np.cumsum([0, *(len(one.ids) for one in features)]),
        feature_ids=np.concatenate([one.ids for one in features]),
        feature_counts=np.concatenate([one.counts for one in features]),
        species_starts=np.append(0, species.sizes.cumsum()),
        species=species.species,
    )
