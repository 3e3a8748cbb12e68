"""One run's answers to equations written as text, at any conditions. Writes nothing."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, MILLIMOLAR, REFERENCE, Conditions, potential_from_energy
from gibbsdb.chem.reactions import ANSWERED, PROTON_KEY, WATER_KEY, Identity, Reactant, Reaction
from gibbsdb.chem.supported_conditions import Support, extrapolation_notes
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.models.joint import CONDITIONS, JointModel, Linearised, Predicted, Quantity
from gibbsdb.models.linear import LinearModel
from gibbsdb.prediction.estimator import Balanced, Estimate, Estimator, balanced, refused
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.potentials import Potentials, Supply
from gibbsdb.prediction.reading import Reader, Reading
from gibbsdb.prediction.run_cache import RunCache
from gibbsdb.prediction.shifts import is_at_reference, questions
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.prediction.stoichiometry import Stoichiometry, stoichiometry_of
from gibbsdb.store import runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.resolver import Resolver
from gibbsdb.store.runs import Run, read_summary

if TYPE_CHECKING:
    from gibbsdb.prediction.computing import Computing

_NOTHING = Reaction(())

Columns = dict[str, Any]
ArrayReader = Callable[..., dict[str, np.ndarray]]


class Answer(NamedTuple):
    estimate: Estimate
    reaction: Reaction  # empty for a refusal, and without the carriers whose potential was given
    written: Reaction | None = None  # with those carriers


def answer_to(reaction: Reaction, estimate: Estimate, supply: Supply | None = None) -> Answer:
    if estimate.dg_prime_kj_mol is None:
        return Answer(estimate, _NOTHING)
    return Answer(estimate, supply.without_carriers(reaction).rest, reaction) if supply else Answer(estimate, reaction)


def refusal_answer(refusal: Refusal) -> Answer:
    return Answer(refused(refusal), _NOTHING)


class Extras(NamedTuple):
    """Columns beyond those of a prediction row."""

    k_prime: bool = False
    millimolar: bool = False
    concentrations: Mapping[str, float] | None = None
    enthalpy: bool = False
    potentials: Potentials = Potentials()
    compute: bool = False  # adds no column, and sharpens the values


class Values(NamedTuple):
    """[answers] in kJ/mol; NaN for a refusal."""

    mean: np.ndarray
    sd: np.ndarray


class Answered(NamedTuple):
    answers: list[Answer]  # at the reference conditions
    values: Values  # at those that were asked for


def at_reference(answers: Sequence[Answer]) -> Values:
    return Values(
        np.array([answer.estimate.dg_prime_kj_mol for answer in answers], float),
        np.array([answer.estimate.sd_kj_mol for answer in answers], float),
    )


class Predictor:
    """Remembers names and compounds, so it must not outlive a change to the catalogue."""

    def __init__(self, connection: Connection, run: Run, read_arrays: ArrayReader = runs.read_arrays) -> None:
        if run.feature_set is None or run.species_set_id is None:
            raise GibbsdbError(f"run {run.run_id} is of the {run.model} model, which does not predict reactions")
        self.run = run
        self._cache = cache = RunCache.of(connection, run)
        self.resolver = Resolver(connection, run.source_ids, cache.ids.meanings if cache else None)
        self.arrays = cache.reference if cache else read_arrays(connection, run.fit_id)
        self.features = FeatureSource(connection, run.feature_set, run.last_source_id, cache=cache)
        summary = read_summary(connection, run.fit_id)
        model = LinearModel.from_arrays(self.arrays)
        self.estimator = Estimator(model, self.features, summary.get("overruled", ()), cache)
        self.has_entropies = "entropy_sd" in summary
        self.speciation = Speciation.of_set(connection, run.species_set_id, cache)
        self.supported = [Support(**one) for one in summary.get("supported", ())]
        self._connection, self._read_arrays = connection, read_arrays
        # A session that reads its arrays in its own way may also have a login that no other process can use.
        self.is_shareable = cache is not None and read_arrays is runs.read_arrays
        self._reader = Reader(connection, self.resolver, run.source_ids)

    @cached_property
    def model(self) -> JointModel:
        """Read when it is first needed, which at the reference conditions is never."""
        if self._cache:
            return JointModel.beside(self.estimator.model, self._cache.conditions)
        return JointModel.beside(self.estimator.model, self._read_arrays(self._connection, self.run.fit_id, CONDITIONS))

    @cached_property
    def _computing(self) -> Computing:
        from gibbsdb.prediction.computing import Computing

        return Computing(self._connection, self)

    def linearise(
        self, reactions: Sequence[Reaction], conditions: ConditionRows, quantity: Quantity = Quantity.DG
    ) -> Linearised:
        """Each reaction at its conditions. The shift is from ΔG′° at the reference conditions."""
        return self._linearise(stoichiometry_of(reactions), conditions, quantity)

    def _linearise(self, reactions: Stoichiometry, conditions: ConditionRows, quantity: Quantity) -> Linearised:
        each = np.arange(reactions.matrix.shape[0])
        asked = questions(self.speciation, reactions, each, conditions, quantity, thermal=self.has_entropies)
        return self.model.linearise(self.estimator.design(reactions), asked)

    def _predict(self, reactions: Sequence[Reaction], conditions: ConditionRows) -> Predicted:
        stoichiometry = stoichiometry_of(reactions, dense_if_few=True)
        if is_at_reference(stoichiometry.compounds, conditions):
            rows = Linearised.at_reference(self.estimator.design(stoichiometry))
            return JointModel(self.estimator.model, None).predict(rows)
        return self.model.predict(self._linearise(stoichiometry, conditions, Quantity.DG))

    def _answer(
        self, readings: Sequence[Reading | Refusal], conditions: ConditionRows, supply: Supply | None
    ) -> Answered:
        checked = [one if isinstance(one, Refusal) else balanced(one.reaction, supply) for one in readings]
        rows = np.array([isinstance(one, Balanced) for one in checked], bool)
        reactions = [one.rest for one in checked if isinstance(one, Balanced)]
        predicted = self._predict(reactions, conditions if len(conditions) == 1 else conditions[rows])
        answers = []
        for reading, estimate in zip(readings, self.estimator.judge(checked, predicted.reference), strict=True):
            if isinstance(reading, Refusal):
                answers.append(Answer(estimate, _NOTHING))
                continue
            if reading.note:
                estimate = estimate._replace(detail="; ".join(filter(None, [estimate.detail, reading.note])))
            answers.append(answer_to(reading.reaction, estimate, supply))
        mean, sd = at_reference(answers)
        mean[rows] += predicted.mean - predicted.reference.mean
        sd[rows] = np.where(np.isnan(sd[rows]), np.nan, predicted.sd)
        return Answered(answers, Values(mean, sd))

    def answer(
        self, equations: Sequence[str], conditions: ConditionRows, potentials: Potentials | None = None
    ) -> Answered:
        """For each equation or reaction id, with ΔG′° at its conditions."""
        return self._answer(self._reader.read(equations), conditions, self.supply(potentials))

    def answers(self, equations: Sequence[str], potentials: Potentials | None = None) -> list[Answer]:
        """One for each equation or reaction id, at the reference conditions."""
        return self.answer(equations, condition_rows([REFERENCE]), potentials).answers

    def values_of(self, reactions: Sequence[Reaction], conditions: ConditionRows) -> Values:
        """ΔG′° of reactions that need no reading, each at its conditions."""
        return self._answer([Reading(reaction, "") for reaction in reactions], conditions, None).values

    def enthalpies(self, answers: Sequence[Answer], conditions: ConditionRows) -> Values:
        """ΔH′° of each answer at its conditions."""
        if not self.has_entropies:
            raise GibbsdbError(
                f"run {self.run.run_id} has no enthalpies. A gp run of this version has them: gibbsdb build"
            )
        rows = self.linearise([answer.reaction for answer in answers], conditions, Quantity.DH)
        mean = at_reference(answers).mean + rows.shift
        return Values(mean, np.where(np.isnan(mean), np.nan, self.model.predict(rows).sd))

    def supply(self, potentials: Potentials | None) -> Supply | None:
        return Supply(self.resolver, potentials) if potentials else None

    def columns(
        self, equations: Sequence[str], answered: Answered, conditions: ConditionRows, extras: Extras
    ) -> Columns:
        """Prediction rows, as one array [equations] for each column."""
        answers, (energies, sd) = answered
        count = len(answers)
        reactions = [answer.written or answer.reaction for answer in answers]
        _, _, electrons, status, detail = (
            zip(*[answer.estimate for answer in answers], strict=True) if count else [()] * 5
        )
        changes = self._computing.changes([one.reaction for one in answers], conditions) if extras.compute else []
        if changes:
            energies = energies + [change.mean for change in changes]
            sd = np.sqrt(np.maximum(sd**2 + [change.variance for change in changes], 0))
            detail = tuple(
                "; ".join(filter(None, [own, change.note])) or None for own, change in zip(detail, changes, strict=True)
            )
        taken_up = np.array(electrons, float)  # NaN for a whole reaction
        columns: Columns = {
            "reaction": np.array(equations, object),
            "dg_prime_kj_mol": energies,
            "sd_kj_mol": sd,
            "e_prime_mv": potential_from_energy(energies, taken_up),
            "status": np.array(status, object),
            "detail": np.array(detail, object),
            "model": np.full(count, self.run.model, object),
            "run_id": np.full(count, self.run.run_id),
        }
        each = conditions.repeat(count) if len(conditions) == 1 else conditions
        columns |= {name: each[name].copy() for name in Conditions._fields}
        if notes := extrapolation_notes(self.supported, conditions):
            mark_extrapolated(columns, dict.fromkeys(range(count), notes[0]) if len(conditions) == 1 else notes)
        rt = GAS_CONSTANT * columns["temperature"]
        if extras.k_prime:
            with np.errstate(over="ignore"):
                columns["k_prime"] = np.where(np.isnan(taken_up), np.exp(-energies / rt), np.nan)
        if extras.enthalpy:
            if extras.potentials:
                raise GibbsdbError("a given potential says nothing of the enthalpy; ask for one or the other")
            if extras.compute:
                raise GibbsdbError("a calculation gives no enthalpy; ask for one or the other")
            columns["dh_prime_kj_mol"], columns["dh_sd_kj_mol"] = self.enthalpies(answers, conditions)
        if extras.millimolar:
            columns["dg_prime_m_kj_mol"] = energies + rt * _log_quotients(reactions, {})
            columns["e_prime_m_mv"] = potential_from_energy(columns["dg_prime_m_kj_mol"], taken_up)
        if extras.concentrations:
            columns["dg_actual_kj_mol"] = energies + rt * _log_quotients(reactions, self._levels(extras.concentrations))
            columns["e_actual_mv"] = potential_from_energy(columns["dg_actual_kj_mol"], taken_up)
        return columns

    def covariance(self, answers: Sequence[Answer], conditions: ConditionRows) -> np.ndarray:
        """[answers, answers] in (kJ/mol)²; NaN for a refusal."""
        matrix = self.model.covariance(self.linearise([answer.reaction for answer in answers], conditions))
        unknown = [answer.estimate.dg_prime_kj_mol is None for answer in answers]
        matrix[unknown, :] = matrix[:, unknown] = np.nan
        return matrix

    def compounds(self, tokens: Sequence[str]) -> list[Reactant]:
        """Raises the Refusal of the first token that is not a compound."""
        meanings = self.resolver.resolve(tokens)
        found = [meanings[token] for token in tokens]
        if refusal := next((one for one in found if isinstance(one, Refusal)), None):
            raise Refusal(refusal.status, refusal.detail)
        return [one for one in found if isinstance(one, Reactant)]

    def _levels(self, concentrations: Mapping[str, float]) -> dict[Identity, float]:
        levels: dict[Identity, float] = {}
        for compound, (name, value) in zip(self.compounds(list(concentrations)), concentrations.items(), strict=True):
            if compound.key in (WATER_KEY, PROTON_KEY):
                raise GibbsdbError(f"{compound.name} takes no concentration: water is the solvent, and pH sets H+")
            if not 0 < value <= 1000:
                raise GibbsdbError(
                    f"the concentration of {compound.name} must be above 0 and in M (bar for a gas), not {value}"
                )
            if levels.setdefault(compound.identity, value) != value:
                raise GibbsdbError(f"the concentration of {compound.name} is given twice, as {name!r} and another name")
        return levels


def mark_extrapolated(columns: Columns, notes: Mapping[int, str]) -> None:
    """Adds each note to its row, unless that is a refusal. A half reaction keeps its status."""
    statuses, details = columns["status"], columns["detail"]
    for row, note in notes.items():
        if statuses[row] in ANSWERED:
            details[row] = f"{details[row]}; {note}" if details[row] else note
        if statuses[row] == "ok":
            statuses[row] = "extrapolated"


def _log_quotients(reactions: Sequence[Reaction], levels: dict[Identity, float]) -> np.ndarray:
    """ln Q, with 1 mM (1 mbar for a gas) for whatever has no level, and water at unit activity."""
    return np.array(
        [
            sum(
                float(coefficient) * math.log(levels.get(reactant.identity, MILLIMOLAR))
                for reactant, coefficient in reaction.terms
                if reactant.key != WATER_KEY
            )
            for reaction in reactions
        ],
        float,
    )
