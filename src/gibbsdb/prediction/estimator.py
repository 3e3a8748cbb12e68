"""A fitted model's answers at the reference conditions. Stored and unstored reactions both come through here."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.chem.assumptions import assumption_about
from gibbsdb.chem.carriers import OXIDIZED, protein_of
from gibbsdb.chem.conditions import energy_from_potential
from gibbsdb.chem.feature_ids import Block, Features, feature_id
from gibbsdb.chem.reactions import R_GROUP, Reactant, Reaction, electrons_taken_up
from gibbsdb.errors import Refusal
from gibbsdb.matrices import is_dense
from gibbsdb.models.design import stack
from gibbsdb.models.joint import Explained, JointModel, Linearised, Reactions
from gibbsdb.models.linear import Estimates, LinearModel
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.potentials import Supplied, Supply
from gibbsdb.prediction.run_cache import RunCache
from gibbsdb.prediction.stoichiometry import Stoichiometry, stoichiometry_of

# For each molecule turned over. An error bar this wide spans every ΔG′° that metabolism has.
MAX_SD_KJ_MOL = 150.0
_EXTRAPOLATED_SD_KJ_MOL = 25.0  # the measurements may touch every feature and still not pin this combination
_REACTIONS_PER_PASS, _SHORT_BATCH = 20_000, 3000
_EXTRAPOLATED = "no measurement constrains this chemistry"


class Estimate(NamedTuple):
    """The columns of prediction_records after the ids."""

    dg_prime_kj_mol: float | None
    sd_kj_mol: float | None
    electrons: float | None
    status: str
    detail: str | None


class Balanced(NamedTuple):
    """A reaction that is ready for the model."""

    written: Reaction
    rest: Reaction  # without the carriers whose potential was given
    electrons: float  # that it still takes up
    supplied: Supplied | None


def refused(refusal: Refusal) -> Estimate:
    return Estimate(None, None, None, refusal.status, refusal.detail)


def balanced(reaction: Reaction, supply: Supply | None) -> Balanced | Refusal:
    try:
        electrons = float(electrons_taken_up(reaction))
        if supply is None:
            return Balanced(reaction, reaction, electrons, None)
        supplied = supply.to(reaction, electrons)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    return Balanced(reaction, supplied.rest, electrons - supplied.free_electrons, supplied)


class Estimator:
    def __init__(
        self,
        model: LinearModel,
        features: FeatureSource,
        overruled: Iterable[Mapping[str, Any]] = (),
        cache: RunCache | None = None,
    ) -> None:
        """`overruled` is that part of the fit's summary."""
        self._notes = {frozenset(one["compounds"]): one["note"] for one in overruled if one["compounds"]}
        self._noted = frozenset().union(*self._notes)
        self.model = model
        self._features, self._cache = features, cache

    def design(self, reactions: Stoichiometry) -> Reactions:
        stoichiometry, compounds = reactions
        hydrogens = stoichiometry @ np.array([compound.neutral_protons for compound in compounds], float)
        each = zip(compounds, self._features.of(compounds), strict=True)
        features = stack(
            [own if one.smiles else _with_spread(one, own) for one, own in each], dense=is_dense(stoichiometry)
        )
        return Reactions(stoichiometry, features, hydrogens, self._explained(reactions))

    def _explained(self, reactions: Stoichiometry) -> Explained | None:
        """Without a cache, a short batch is still summed by compound, so that its digits are those of a cached run."""
        if self._cache:
            return self._cache.explained(reactions.compounds)
        if reactions.matrix.shape[0] > _SHORT_BATCH:
            return None
        return Explained(np.empty((0, len(self.model.whitener))), np.full(len(reactions.compounds), -1))

    def predict(self, reactions: Sequence[Reaction]) -> Estimates:
        """The model's numbers, whether or not the reactions balance."""
        rows = Linearised.at_reference(self.design(stoichiometry_of(reactions, dense_if_few=True)))
        return JointModel(self.model, None).predict(rows).reference

    def estimate(self, reactions: Sequence[Reaction], supply: Supply | None = None) -> list[Estimate]:
        """One for each reaction, in kJ/mol. One that does not balance gets a refusal."""
        estimates = []
        for start in range(0, len(reactions), _REACTIONS_PER_PASS):
            checked = [balanced(reaction, supply) for reaction in reactions[start : start + _REACTIONS_PER_PASS]]
            estimates += self.judge(checked, self.predict([one.rest for one in checked if isinstance(one, Balanced)]))
        return estimates

    def judge(self, checked: Sequence[Balanced | Refusal], predicted: Estimates) -> list[Estimate]:
        """Gives each its status. `predicted` has the numbers of those that balance."""
        numbers = zip(*(column.tolist() for column in predicted), strict=True)
        return [self._judged(one, *next(numbers)) if isinstance(one, Balanced) else refused(one) for one in checked]

    def _judged(self, one: Balanced, mean: float, sd: float, extrapolated: bool) -> Estimate:
        reaction, rest, electrons, supplied = one
        if not reaction.terms:
            return Estimate(0.0, 0.0, None, "ok", "both sides are the same compounds")
        notes = list(dict.fromkeys(filter(None, [_assumption(compound) for compound, _ in rest.terms])))
        if notes and reaction.formation:
            return refused(Refusal("no_structure", "a protein or a compound with an R group has no formation energy"))
        first, first_coefficient = reaction.terms[0]
        turnover = abs(float(first_coefficient))
        if sd > _EXTRAPOLATED_SD_KJ_MOL * turnover:  # which is rare, and only then do the other terms matter
            turnover = max(abs(float(coefficient)) for _, coefficient in reaction.terms)
        if sd > MAX_SD_KJ_MOL * turnover:
            return refused(Refusal("unsupported", f"its energy is unknown: {_EXTRAPOLATED}"))
        status = "ok"
        if extrapolated or sd > _EXTRAPOLATED_SD_KJ_MOL * turnover:
            status, notes = "extrapolated", [_EXTRAPOLATED, *notes]
        if electrons:
            status = "half_reaction"
            notes.insert(0, f"{'takes up' if electrons > 0 else 'gives off'} {abs(electrons):g} e-")
        if supplied:
            mean, notes = mean + supplied.energy, [*notes, *supplied.notes]
        if reaction.note:
            notes.append(reaction.note)
        if first.energy_key in self._noted and (
            note := self._notes.get(frozenset([compound.energy_key for compound, _ in reaction.terms]))
        ):
            notes.append(note)
        return Estimate(mean, sd, electrons or None, status, "; ".join(notes) or None)


def _with_spread(compound: Reactant, features: Features) -> Features:
    """The oxidized form of a carrier protein has the error by which its energy differs between organisms."""
    carrier = protein_of(compound)
    if carrier is None or compound.energy_key != carrier.key(OXIDIZED):
        return features
    spread = abs(energy_from_potential(carrier.spread_mv, carrier.electrons))
    spread_id = feature_id(Block.CARRIER_SPREAD, carrier.name)
    return Features(np.append(features.ids, spread_id), np.append(features.counts, spread))


@lru_cache(maxsize=50_000)
def _assumption(compound: Reactant) -> str | None:
    """What an answer takes a compound to be, if no drawing describes it in full."""
    if R_GROUP in (compound.elements or ()):
        return assumption_about(compound)
    if not compound.smiles and (carrier := protein_of(compound)):
        return f"{carrier.name} is taken to be at about {carrier.e_prime_mv:g} ± {carrier.spread_mv:g} mV"
    return None
