"""A reaction's energy at any conditions, and the covariance that goes with it.

    value = a·ΔG′°(reference) + b·TΔS′°(reference) + the shift of its compounds' species, with corrected constants

Near the fitted corrections this is linear in all three, so it is two LinearModels with one whitener: one of the energy
at the reference conditions, and one of the entropy and the constants. The training rows that bear on the first come
last, so the first model is whole by itself, and is all that a question at the reference conditions needs.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import BLOCK_SHIFT
from gibbsdb.chem.mixtures import Mixtures
from gibbsdb.chem.species import CONSTANT_SD
from gibbsdb.matrices import Matrix, compressed, entries, row_products, rows_times_table, scaled_rows, squared_lengths
from gibbsdb.models.design import Design
from gibbsdb.models.gram import add_gram, subtract_products
from gibbsdb.models.linear import Estimates, LinearModel, deviation, passes

CONDITIONS = "conditions."  # before the names of the second model's arrays


class Quantity(IntEnum):
    DG = 0
    DH = 1
    TDS = 2  # their difference


class Questions(NamedTuple):
    """Rows that each ask for one quantity of one reaction at its own conditions."""

    reaction: np.ndarray  # [rows] a row of the reactions' design
    gibbs: np.ndarray  # [rows] a
    entropy: np.ndarray  # [rows] b
    mixtures: Mixtures

    def rows(self, rows: np.ndarray) -> Questions:
        return Questions(self.reaction[rows], self.gibbs[rows], self.entropy[rows], self.mixtures.rows(rows))


class Explained(NamedTuple):
    """What the reference model's `explained_alone` gives for some compounds, worked out beforehand."""

    table: np.ndarray  # [compounds that have one, n]
    slots: np.ndarray  # [compounds] the row of the table; −1 for a compound that has none


class Reactions(NamedTuple):
    """Sums of compounds."""

    stoichiometry: Matrix  # [reactions, compounds]
    compounds: Design
    hydrogens: np.ndarray  # [reactions] change in hydrogen count less charge
    explained: Explained | None = None

    @property
    def features(self) -> Design:
        return self.compounds.combine(self.stoichiometry)

    def rows(self, rows: np.ndarray | slice) -> Reactions:
        return Reactions(self.stoichiometry[rows], self.compounds, self.hydrogens[rows], self.explained)

    def scaled(self, factors: np.ndarray) -> Reactions:
        return self._replace(stoichiometry=scaled_rows(self.stoichiometry, factors), hydrogens=self.hydrogens * factors)

    def combine(self, sums: Matrix) -> Reactions:
        return self._replace(stoichiometry=sums @ self.stoichiometry, hydrogens=sums @ self.hydrogens)


class Linearised(NamedTuple):
    """Rows, as what they add to a·ΔG′°(reference), and as what their error is linear in."""

    shift: np.ndarray  # [rows] kJ/mol
    reference: Reactions  # a times each reaction
    conditions: Design | None  # None for a model that has none

    @classmethod
    def at_reference(cls, reactions: Reactions) -> Linearised:
        return cls(np.zeros(len(reactions.hydrogens)), reactions, None)

    def combine(self, sums: Matrix) -> Linearised:
        """Weighted sums [sums, rows] of the rows."""
        conditions = self.conditions and self.conditions.combine(sums)
        return Linearised(sums @ self.shift, self.reference.combine(sums), conditions)


class Predicted(NamedTuple):
    """[rows] in kJ/mol."""

    reference: Estimates  # of a·ΔG′°(reference)
    mean: np.ndarray
    sd: np.ndarray


class Spread(NamedTuple):
    """The columns of prediction_records that carry one reaction to other conditions."""

    tds_kj_mol: float
    constant_ids: np.ndarray
    covariance: np.ndarray


class JointModel(NamedTuple):
    reference: LinearModel
    conditions: LinearModel | None  # None for a model whose deviation is the same at all conditions

    def arrays(self) -> dict[str, np.ndarray]:
        further = self.conditions.arrays() if self.conditions else {}
        return self.reference.arrays() | {CONDITIONS + name: array for name, array in further.items()}

    @classmethod
    def beside(cls, reference: LinearModel, further: Mapping[str, np.ndarray]) -> JointModel:
        """With the arrays whose names began with CONDITIONS."""
        return cls(reference, LinearModel.from_arrays(further) if further else None)

    def corrections(self, constant_ids: np.ndarray) -> np.ndarray:
        """In kJ/mol."""
        return self.conditions.lookup(constant_ids).weights if self.conditions else np.zeros(len(constant_ids))

    def fitted_constants(self) -> dict[int, float]:
        """The corrections that are not zero, by id."""
        if self.conditions is None:
            return {}
        own = np.isin(self.conditions.ids >> BLOCK_SHIFT, list(CONSTANT_SD))
        return dict(zip(self.conditions.ids[own].tolist(), self.conditions.weights[own].tolist(), strict=True))

    def linearise(self, reactions: Reactions, questions: Questions) -> Linearised:
        asked, mixtures = reactions.rows(questions.reaction), questions.mixtures
        if self.conditions is None:
            return Linearised(mixtures.uncorrected(), asked.scaled(questions.gibbs), None)
        shift, sensitivities = mixtures.pool(self.corrections(mixtures.constant_ids))
        further = Design(sensitivities, mixtures.constant_ids)
        if questions.entropy.any():
            entropic, entropies = _entropies(self.conditions, asked.scaled(questions.entropy))
            shift, further = shift + entropies, entropic.beside(further)
        return Linearised(shift, asked.scaled(questions.gibbs), further)

    @property
    def _primary(self) -> slice:
        """Of all training rows, those that bear on the energies."""
        return slice(len((self.conditions or self.reference).whitener) - len(self.reference.whitener), None)

    def _explained_at_reference(self, reactions: Reactions) -> np.ndarray:
        """[reactions, primary rows]. A sum over compounds is far shorter than one over features."""
        if reactions.explained is None:
            return self.reference.explained(reactions.features)
        table, slots = reactions.explained
        _, _, columns = entries(reactions.stoichiometry)
        if (slots[columns] >= 0).all():
            return rows_times_table(reactions.stoichiometry, slots, table)
        # The sum is the same to the last digit, whichever of its compounds the table has.
        used = np.unique(columns)
        has_row, own = slots[used] >= 0, np.empty((len(used), table.shape[1]))
        own[has_row] = table[slots[used[has_row]]]
        if not has_row.all():
            own[~has_row] = self.reference.explained_alone(reactions.compounds.rows(used[~has_row]))
        own_slots = np.full(len(slots), -1)
        own_slots[used] = np.arange(len(used))
        return rows_times_table(reactions.stoichiometry, own_slots, own)

    def _explained(self, rows: Linearised) -> np.ndarray:
        return self._with_conditions(self._explained_at_reference(rows.reference), rows.conditions)

    def _with_conditions(self, at_reference: np.ndarray, conditions: Design | None) -> np.ndarray:
        if self.conditions is None or conditions is None:
            return at_reference
        explained = self.conditions.explained(conditions)
        explained[:, self._primary] += at_reference
        return explained

    def predict(self, rows: Linearised) -> Predicted:
        reactions, conditions = rows.reference, rows.conditions
        mean, at_reference, extrapolated, _ = self.reference.before_measurements(
            reactions.features, reactions.hydrogens
        )
        variance = at_reference.copy()
        if self.conditions and conditions:
            variance += self.conditions.prior_variance(conditions)
        for part in passes(len(mean)):
            explained = self._explained_at_reference(reactions.rows(part))
            at_reference[part] -= squared_lengths(explained)
            variance[part] -= squared_lengths(self._with_conditions(explained, conditions and conditions.rows(part)))
        return Predicted(Estimates(mean, deviation(at_reference), extrapolated), mean + rows.shift, deviation(variance))

    def covariance(self, rows: Linearised) -> np.ndarray:
        """[rows, rows] in (kJ/mol)²."""
        covariance = subtract_products(np.zeros((len(rows.shift), len(rows.shift))), self._explained(rows))
        for model, design in ((self.reference, rows.reference.features), (self.conditions, rows.conditions)):
            if model and design:
                add_gram(covariance, design.matrix, model.lookup(design.ids).prior)
        return covariance

    def influence(self, rows: Linearised) -> np.ndarray:
        """[rows, units]: how far each row moves for each kJ/mol that a training unit's values all move."""
        return self._explained(rows)[:, -len(self.reference.whitener) :] @ self.reference.whitener

    def spreads(self, reactions: Reactions, constants: Design) -> tuple[Estimates, list[Spread]]:
        """At the reference conditions. `constants` is not zero for the constants of each reaction's compounds."""
        assert self.conditions is not None
        model = self.conditions
        positions = model.lookup(constants.ids).positions
        fitted = constants.columns((positions >= 0) & model.is_measured[positions])
        of_reaction, each = fitted.sparse.sorted_indices(), Design(compressed(np.eye(len(fitted.ids))), fitted.ids)
        of_constants, among_constants = model.explained(each), model.covariance(each)

        features, (entropic, entropies) = reactions.features, _entropies(model, reactions)
        mean, gg, extrapolated, known = self.reference.before_measurements(features, reactions.hydrogens)
        ss, spreads = model.prior_variance(entropic), []
        for part in passes(len(mean)):
            of_g, of_s = self.reference.explained(features.rows(part), known), model.explained(entropic.rows(part))
            gg[part] -= squared_lengths(of_g)
            ss[part] -= squared_lengths(of_s)
            gs = -np.vecdot(of_g, of_s[:, self._primary])
            for at, row in enumerate(range(len(mean))[part]):
                own = of_reaction.indices[of_reaction.indptr[row] : of_reaction.indptr[row + 1]]
                covariance = np.empty((2 + len(own), 2 + len(own)))
                covariance[:2, :2] = (gg[row], gs[at]), (gs[at], ss[row])
                if len(own):
                    of_own = of_constants[own]
                    covariance[0, 2:] = covariance[2:, 0] = -(of_own[:, self._primary] @ of_g[at])
                    covariance[1, 2:] = covariance[2:, 1] = -(of_own @ of_s[at])
                    covariance[2:, 2:] = among_constants[own[:, None], own]
                spreads.append(Spread(float(entropies[row]), fitted.ids[own], covariance))
        return Estimates(mean, deviation(gg), extrapolated), spreads


def _entropies(model: LinearModel, reactions: Reactions) -> tuple[Design, np.ndarray]:
    """The features that entropy depends on, and each reaction's T·ΔS′° in kJ/mol."""
    compounds = reactions.compounds
    entropic = compounds.columns(model.block_prior[compounds.ids >> BLOCK_SHIFT] > 0).combine(reactions.stoichiometry)
    of_features = row_products(entropic.matrix, model.lookup(entropic.ids).weights)
    return entropic, of_features + model.per_hydrogen * reactions.hydrogens
