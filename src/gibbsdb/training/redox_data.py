"""Redox pairs as the redox model sees them: measured potentials, baselines and fingerprints."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from scipy import sparse

from gibbsdb.chem.conditions import FARADAY, REFERENCE_RT
from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.mopac import Settings
from gibbsdb.chem.reactions import WATER_KEY, Reactant, Reaction
from gibbsdb.chem.redox import ALCOHOL, AMINE, FINGERPRINT_BITS, count_fingerprint, flat, single_reductions
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.parallel import map_in_workers
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue, redox
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import training_set

MV_PER_KJ = -1000 / (2 * FARADAY)
# An amination binds one solute more than it frees, which at 1 mM lowers its potential.
AMINATION_AT_1_MM = MV_PER_KJ * -REFERENCE_RT * math.log(1e-3)
_PUBLISHED = {"GCM": "gcm", "PM7": "pm7-published", "DLPNO": "dlpno"}


class Couple(NamedTuple):
    oxidized: Reactant
    reduced: Reactant
    category: str

    @property
    def offset_mv(self) -> float:
        """E′m − E′°."""
        return AMINATION_AT_1_MM if self.category == AMINE else 0.0


class MeasuredCouples(NamedTuple):
    couples: list[Couple]
    e_prime_m_mv: np.ndarray
    published: dict[str, np.ndarray]  # their authors' estimates, by method
    observation_ids: list[int]


def skeleton(compound: Reactant) -> str:
    return compound.energy_key[:14]


def fingerprint_changes(couples: Sequence[Couple], kind: str, radius: int) -> sparse.csr_array:
    return smiles_changes([(c.oxidized.smiles or "", c.reduced.smiles or "") for c in couples], kind, radius)


def smiles_changes(pairs: Sequence[tuple[str, str]], kind: str, radius: int) -> sparse.csr_array:
    """[pairs, bits]: the counts of the reduced form less those of the oxidised."""
    rows = {smiles: at for at, smiles in enumerate(dict.fromkeys(smiles for pair in pairs for smiles in pair))}
    counts = map_in_workers(
        partial(count_fingerprint, kind, radius), list(rows), "Computing fingerprints", local_below=8000
    )
    starts = np.cumsum([0, *(own.shape[1] for own in counts)])
    bits, values = np.concatenate([np.empty((2, 0), np.int32), *counts], axis=1)
    matrix = sparse.csr_array((values.astype(np.float32), bits, starts), shape=(len(rows), FINGERPRINT_BITS))
    oxidized, reduced = (np.array([rows[pair[side]] for pair in pairs], int) for side in (0, 1))
    return matrix[reduced] - matrix[oxidized]


class RedoxData:
    """As of one gp run."""

    def __init__(self, connection: Connection, predictor: Predictor) -> None:
        self._connection = connection
        self.predictor = predictor
        self.ammonia, self.water, self.hydrogen = predictor.compounds(["C00014", "C00001", "C00282"])

    def reaction(self, couple: Couple) -> Reaction:
        amination = ((self.ammonia, -1), (self.water, 1)) if couple.category == AMINE else ()
        return Reaction(((couple.oxidized, -1), (couple.reduced, 1), *amination))

    @cached_property
    def training(self) -> TrainingSet:
        run = self.predictor.run
        return training_set(
            self._connection, run.observation_ids, self.predictor.speciation, run.parameters, run.last_source_id
        )[0]

    @cached_property
    def measured(self) -> MeasuredCouples:
        rows = redox.read_calibration(self._connection, self.predictor.run.source_ids)
        if not rows:
            return self._derived()
        reactions = catalogue.read_reactions(self._connection, {row[1] for row in rows})
        couples = []
        for _, reaction_id, scale, _, _ in rows:
            terms = reactions[reaction_id].terms
            sides = {count * scale: r for r, count in terms if r.key not in (WATER_KEY, self.ammonia.key)}
            couples.append(Couple(sides[-1], sides[1], AMINE if len(terms) > 2 else ALCOHOL))
        measured = np.array([row[3] + couple.offset_mv for row, couple in zip(rows, couples, strict=True)])
        published = {name: np.array([row[4][method] for row in rows], float) for method, name in _PUBLISHED.items()}
        return MeasuredCouples(couples, measured, published, [row[0] for row in rows])

    def _derived(self) -> MeasuredCouples:
        """The carbonyl pairs whose potential follows from the measured reactions by adding and subtracting them."""
        training = self.training
        drawn = [compound for compound in training.compounds if compound.inchikey]
        by_form = defaultdict(list)
        for compound in drawn:
            by_form[Chem.MolToSmiles(flat(compound.smiles or ""))].append(compound)
        couples = [
            Couple(oxidized, reduced, category)
            for oxidized in drawn
            for product, category in single_reductions(oxidized.smiles or "").items()
            for reduced in by_form.get(product, ())
        ]
        vectors, weights = self._in_training_columns(couples), np.minimum(training.support, 9) ** 0.5
        matrix = training.stoichiometry.toarray() * weights[:, None]
        combinations = vectors @ np.linalg.pinv(matrix, rcond=1e-9)
        derivable = np.flatnonzero(np.abs(combinations @ matrix - vectors).max(axis=1) < 1e-6)
        potentials = MV_PER_KJ * combinations @ (training.dg * weights) + [couple.offset_mv for couple in couples]
        return MeasuredCouples(
            [couples[at] for at in derivable], potentials[derivable], {}, self.predictor.run.observation_ids
        )

    def _in_training_columns(self, couples: Sequence[Couple]) -> np.ndarray:
        columns = {compound.energy_key: at for at, compound in enumerate(self.training.compounds)}
        vectors = np.zeros((len(couples), len(columns)))
        for row, couple in enumerate(couples):
            for reactant, count in self.reaction(couple).terms:
                vectors[row, columns[reactant.energy_key]] += count
        return vectors

    def units_about(self, couples: Sequence[Couple]) -> np.ndarray:
        """The gp's units that hold a reduced form of these pairs, in any stereochemistry.

        Without them, no sum of measurements gives a pair's potential.
        """
        skeletons = {skeleton(couple.reduced) for couple in couples}
        involved = np.array([skeleton(compound) in skeletons for compound in self.training.compounds], float)
        return abs(self.training.stoichiometry) @ involved > 0

    def gp_unseen(
        self, couples: Sequence[Couple], model: LinearModel, dual: np.ndarray, units: np.ndarray
    ) -> np.ndarray:
        """[2, couples]: the E′m and sd that a gp fitted to `units` gives without each pair's own measurements."""
        design, hydrogens = self.predictor.estimator.design([self.reaction(couple) for couple in couples])
        mean, sd, _ = model.predict(design, hydrogens)
        influence, variance = model.influence(design), sd**2
        for row, couple in enumerate(couples):
            own = np.flatnonzero(self.units_about([couple])[units])
            moved = np.linalg.solve(model.whitener[:, own].T @ model.whitener[:, own], influence[row, own])
            mean[row] -= moved @ dual[own]
            variance[row] += moved @ influence[row, own]
        return np.array([MV_PER_KJ * mean + [couple.offset_mv for couple in couples], -MV_PER_KJ * np.sqrt(variance)])

    def from_energies(self, couples: Sequence[Couple], method: str) -> np.ndarray:
        """E′m from the energies of the pH 0 species, balanced with H₂; NaN where one is missing."""
        method = Settings().name if method == "pm7" else method
        computed: dict[int, tuple[float, float]] = {}
        for compound_id, smiles, energy in redox.read_method_energies(
            self._connection, method, self.predictor.run.source_ids
        ):
            charge = Chem.GetFormalCharge(parent_mol(smiles)) if smiles else math.nan
            if compound_id not in computed or charge > computed[compound_id][0]:
                computed[compound_id] = charge, energy
        potentials = np.full(len(couples), np.nan)
        known = [
            at
            for at, c in enumerate(couples)
            if c.oxidized.compound_id in computed and c.reduced.compound_id in computed
        ]
        if not known or self.hydrogen.compound_id not in computed:
            return potentials
        stoichiometry, compounds = stoichiometry_of([self.reaction(couples[at]) for at in known])
        charges, transformed = np.full((2, len(compounds)), np.nan)
        for at, (compound, species) in enumerate(
            zip(compounds, self.predictor.speciation.species(compounds), strict=True)
        ):
            charge, energy = computed.get(compound.compound_id or 0, (math.nan, math.nan))
            free = species[species[:, 2] == 0]
            # The table that names no species holds the one that dominates at pH 0.
            chosen = free[(free[:, 3] if math.isnan(charge) else np.abs(free[:, 1] - charge)).argmin()]
            charges[at], transformed[at] = chosen[1], energy - chosen[3]
        energies = stoichiometry @ transformed - computed[self.hydrogen.compound_id][1]
        # A pair whose species differ in charge would need the energy of a solvated proton.
        potentials[known] = np.where(stoichiometry @ charges == 0, MV_PER_KJ * energies, np.nan)
        return potentials + [couple.offset_mv for couple in couples]

    def baselines(
        self, couples: Sequence[Couple], name: str, from_gp: np.ndarray, published: dict[str, np.ndarray]
    ) -> np.ndarray:
        """[couples, k] for a name such as none, gcm or gp+pm7."""
        ready = {"gp": from_gp} | published
        parts = [part for part in name.split("+") if part != "none"]
        columns = [ready[part] if part in ready else self.from_energies(couples, part) for part in parts]
        return np.array(columns, float).reshape(len(columns), len(couples)).T
