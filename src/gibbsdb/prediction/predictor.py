"""One run's answers to equations written as text, at any conditions. Writes nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.chem.conditions import FARADAY, GAS_CONSTANT, Conditions
from gibbsdb.chem.equations import Terms, parse_equation, reaction_id
from gibbsdb.chem.reactions import PROTON_KEY, WATER_KEY, Identity, Reactant, Reaction, resolve_terms
from gibbsdb.errors import GibbsdbError, Refusal, quoted
from gibbsdb.models.linear import LinearModel
from gibbsdb.prediction.estimator import Estimate, Estimator, refused, stoichiometry_of
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store.catalogue import read_by_accession
from gibbsdb.store.connection import Connection
from gibbsdb.store.resolver import Resolver
from gibbsdb.store.runs import Run, read_arrays

MILLIMOLAR = 1e-3
_MAX_REMEMBERED = 100_000
_NOTHING = Reaction(())

Columns = dict[str, Any]


class Answer(NamedTuple):
    estimate: Estimate
    reaction: Reaction  # empty for a refusal


def refusal_answer(refusal: Refusal) -> Answer:
    return Answer(refused(refusal), _NOTHING)


class Extras(NamedTuple):
    """Columns beyond those of a prediction row."""

    k_prime: bool = False
    millimolar: bool = False
    concentrations: Mapping[str, float] | None = None


class Predictor:
    """Remembers names and answers, so it must not outlive a change to the catalogue."""

    def __init__(self, connection: Connection, run: Run) -> None:
        if run.feature_set is None or run.species_set_id is None:
            raise GibbsdbError(f"run {run.run_id} is of the {run.model} model, which does not predict reactions")
        self.run = run
        self.resolver = Resolver(connection, run.source_ids)
        self.arrays = read_arrays(connection, run.fit_id)
        self.features = FeatureSource(connection, run.feature_set, run.last_source_id)
        self.estimator = Estimator(LinearModel.from_arrays(self.arrays), self.features)
        self.speciation = Speciation.of_set(connection, run.species_set_id)
        self._connection = connection
        self._answers: dict[str, Answer] = {}

    def answers(self, equations: Sequence[str]) -> list[Answer]:
        """At the reference conditions."""
        if len(self._answers) > _MAX_REMEMBERED:
            self._answers.clear()
            self.resolver = Resolver(self._connection, self.run.source_ids)
        if new := [text for text in dict.fromkeys(equations) if text not in self._answers]:
            read = self._read(new)
            estimates = self.estimator.estimate([reaction for reaction, _ in read.values()])
            for (text, (reaction, note)), estimate in zip(read.items(), estimates, strict=True):
                if note:
                    estimate = estimate._replace(detail=f"{estimate.detail}; {note}" if estimate.detail else note)
                self._answers[text] = Answer(estimate, _NOTHING if estimate.dg_kj_mol is None else reaction)
        return [self._answers[text] for text in equations]

    def _read(self, equations: list[str]) -> dict[str, tuple[Reaction, str]]:
        """Each equation's reaction, with what its names were taken to mean. Refusals go straight to the answers."""
        parsed: dict[str, Terms] = {}
        accessions = {}
        for text in equations:
            try:
                if accession := reaction_id(text):
                    accessions[text] = accession
                else:
                    parsed[text] = parse_equation(text)
            except Refusal as refusal:
                self._answers[text] = refusal_answer(refusal)
        read = {}
        meanings = self.resolver.resolve({token: None for terms in parsed.values() for _, token in terms})
        for text, terms in parsed.items():
            try:
                reaction = resolve_terms(terms, meanings)
                notes = {note: None for _, token in terms if (note := meanings[token].note)}  # type: ignore[union-attr]
                read[text] = reaction, "; ".join(notes)
            except Refusal as refusal:
                self._answers[text] = refusal_answer(refusal)
        stored = (
            read_by_accession(self._connection, set(accessions.values()), self.run.source_ids) if accessions else {}
        )
        for text, accession in accessions.items():
            found = stored.get(accession) or Refusal("invalid", _unknown_id(text, accession[0]))
            if isinstance(found, Refusal):
                self._answers[text] = refusal_answer(found)
            else:
                read[text] = found
        return read

    def columns(
        self, equations: Sequence[str], answers: Sequence[Answer], conditions: np.ndarray, extras: Extras
    ) -> Columns:
        """Prediction rows, as columns. `conditions` is [rows, 4], or [1, 4] for all."""
        count = len(answers)
        reactions = [answer.reaction for answer in answers]
        dg, sd, electrons, status, detail = (
            zip(*(answer.estimate for answer in answers), strict=True) if count else [()] * 5
        )
        energies = np.array(dg, float) + self.speciation.shifts(*stoichiometry_of(reactions), conditions)
        per_millivolt = np.array(electrons, float) * -FARADAY / 1000
        columns: Columns = {
            "reaction": np.array(equations, object),
            "dg_prime_kj_mol": energies,
            "sd_kj_mol": np.array(sd, float),
            "e_prime_mv": energies / per_millivolt,
            "status": np.array(status, object),
            "detail": np.array(detail, object),
            "model": np.full(count, self.run.model, object),
            "run_id": np.full(count, self.run.run_id),
        }
        columns |= {name: np.resize(conditions[:, at], count) for at, name in enumerate(Conditions._fields)}
        rt = GAS_CONSTANT * columns["temperature"]
        if extras.k_prime:
            with np.errstate(over="ignore"):
                columns["k_prime"] = np.where(np.isnan(per_millivolt), np.exp(-energies / rt), np.nan)
        if extras.millimolar:
            columns["dg_prime_m_kj_mol"] = energies + rt * _log_quotients(reactions, {})
            columns["e_prime_m_mv"] = columns["dg_prime_m_kj_mol"] / per_millivolt
        if extras.concentrations:
            columns["dg_actual_kj_mol"] = energies + rt * _log_quotients(reactions, self._levels(extras.concentrations))
            columns["e_actual_mv"] = columns["dg_actual_kj_mol"] / per_millivolt
        return columns

    def covariance(self, answers: Sequence[Answer]) -> np.ndarray:
        matrix = self.estimator.model.covariance(self.estimator.design([answer.reaction for answer in answers])[0])
        unknown = [answer.estimate.dg_kj_mol is None for answer in answers]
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


def _unknown_id(text: str, namespace: str) -> str:
    hint = "; KEGG is loaded by build --data or build --download --accept-kegg-terms" if namespace == "kegg" else ""
    return f"{quoted(text)} is not the id of a stored reaction{hint}"
