"""Chooses the model compounds whose DFT energies would most narrow the error bars of the stored reactions."""

import logging
from collections.abc import Sequence

import numpy as np

from gibbsdb.chem.identity import parent_mol, try_structure
from gibbsdb.chem.model_compounds import is_computable, model_compounds, reacting_atoms
from gibbsdb.chem.quantum.dft import expected_cpu_s
from gibbsdb.chem.quantum.methods import DFT, METHODS
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.chem.structure import Structure
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.structures import add_structures
from gibbsdb.models.calculations import Calculations
from gibbsdb.models.gram import cross_gram
from gibbsdb.models.next_calculations import most_informative, relative_gains
from gibbsdb.models.qc_errors import DFT_ERRORS, describe_species
from gibbsdb.parallel import map_in_workers
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store import catalogue, quantum, sources
from gibbsdb.store.connection import Connection
from gibbsdb.store.records import CompoundRecord, Provenance, Release
from gibbsdb.store.resolver import Resolver, unstored
from gibbsdb.training.measurements import training_set_of
from gibbsdb.training.plans import digest

log = logging.getLogger(__name__)

SOURCE = "model-compounds"
_WORTH_NARROWING_KJ_MOL = 6
# The choice holds dense matrices of these sizes.
_MAX_REACTIONS, _CANDIDATES_PER_PASS, _SHORTLIST_PER_PICK, _MAX_SHORTLIST = 6000, 2000, 20, 7000


def _uncertain_reactions(connection: Connection, gp: Predictor) -> list[Reaction]:
    ids = quantum.uncertain_reactions(connection, gp.run.run_id, _WORTH_NARROWING_KJ_MOL, _MAX_REACTIONS)
    return list(catalogue.read_reactions(connection, ids, gp.run.last_source_id).values())


def _candidates(reactions: Sequence[Reaction], tried: set[str]) -> list[Reactant]:
    """One for each energy key that has not been `tried`."""
    cut = map_in_workers(model_compounds, list(reacting_atoms(reactions).items()), "Cutting out model compounds")
    found = {}
    for one in map_in_workers(try_structure, sorted(set().union(*cut)), "Standardising structures"):
        if isinstance(one, Structure) and one.energy_key not in tried and is_computable(parent_mol(one.smiles or "")):
            found[one.energy_key] = unstored(one)
    return list(found.values())


class _Outlook:
    """The run's covariances of the reactions, and of the energies that DFT would give for the candidates."""

    def __init__(
        self, gp: Predictor, reactions: Sequence[Reaction], candidates: Sequence[Reactant], done: Calculations | None
    ) -> None:
        self._model, earlier = gp.estimator.model, done.smiles if done else []
        formations = [Reaction(((one, 1),)) for one in candidates]
        both = gp.estimator.design(stoichiometry_of([*reactions, *formations])).features
        self._prior = self._model.lookup(both.ids).prior
        self._reactions, self._candidates = both.rows(slice(len(reactions))), both.rows(slice(len(reactions), None))
        self._of_reactions = self._model.explained(self._reactions)
        self.variances = self._model.prior_variance(self._reactions) - np.square(self._of_reactions).sum(axis=1)

        species = describe_species([*earlier, *(one.smiles or "" for one in candidates)])
        self._bias_prior = DFT_ERRORS.bias_prior(species)
        self._earlier, self._new = species.rows(slice(len(earlier))), species.rows(slice(len(earlier), None))
        self._whitener_of_earlier = self._model.whitener[:, len(self._model.whitener) - len(earlier) :]

    def covariances(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of these candidates with the reactions, and with one another."""
        design, species = self._candidates.rows(rows), self._new.rows(rows)
        shared_bias = cross_gram(species.features.matrix, self._earlier.features.matrix, self._bias_prior)
        explained = self._model.explained(design) + shared_bias @ self._whitener_of_earlier.T
        with_reactions = cross_gram(design.matrix, self._reactions.matrix, self._prior)
        with_reactions -= explained @ self._of_reactions.T
        among = cross_gram(design.matrix, design.matrix, self._prior) - explained @ explained.T
        among += DFT_ERRORS.bias_covariance(species) + np.diag(DFT_ERRORS.chance_variance(species))
        return with_reactions.astype(np.float32), among.astype(np.float32)

    def gains(self, rows: np.ndarray) -> np.ndarray:
        with_reactions, among = self.covariances(rows)
        return relative_gains(self.variances, with_reactions, among.diagonal())


def _stored(connection: Connection, chosen: Sequence[Reactant]) -> list[Reactant]:
    smiles = [one.smiles or "" for one in chosen]
    records = [CompoundRecord(f"choice {at}", one, submitted=one) for at, one in enumerate(smiles, 1)]
    checksum = digest(smiles)
    provenance = Provenance(SOURCE, None, checksum[:12], checksum, "MIT", "Cut from metabolites by gibbsdb")
    sources.load(connection, provenance, add_structures(Release(compounds=records)))
    meanings = Resolver(connection).resolve([f"smiles:{one}" for one in smiles])
    return [found for one in smiles if isinstance(found := meanings[f"smiles:{one}"], Reactant)]


def choose(connection: Connection, gp: Predictor, count: int) -> list[Reactant]:
    """Stores up to this many, and returns them with the most useful for its time first."""
    if not gp.has_entropies:
        raise GibbsdbError(f"run {gp.run.run_id} cannot use DFT energies. A gp run of this version can: gibbsdb build")
    reactions = _uncertain_reactions(connection, gp)
    candidates = _candidates(reactions, quantum.attempted_energy_keys(connection, METHODS[DFT].name))
    if not (count and candidates):
        return []
    log.info("Choosing %d of %d model compounds, for %d reactions", count, len(candidates), len(reactions))
    outlook = _Outlook(gp, reactions, candidates, training_set_of(connection, gp).calculations)
    costs = np.array([expected_cpu_s(parent_mol(one.smiles or "")) for one in candidates])
    passes = np.array_split(np.arange(len(candidates)), -(-len(candidates) // _CANDIDATES_PER_PASS))
    gains = np.concatenate([outlook.gains(rows) for rows in passes]) / costs
    shortlist = np.argsort(-gains, kind="stable")[: max(min(_SHORTLIST_PER_PICK * count, _MAX_SHORTLIST), 500)]
    picks = most_informative(outlook.variances, *outlook.covariances(shortlist), costs[shortlist], count)
    return _stored(connection, [candidates[at] for at in shortlist[picks]])
