"""The driving force of a pathway, with its bottlenecks, concentrations and uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gibbsdb.api.annotation import check_bounds
from gibbsdb.api.predictor import Extras, Predictor
from gibbsdb.chem.conditions import GAS_CONSTANT, Conditions, check_conditions
from gibbsdb.chem.equations import format_equation
from gibbsdb.chem.reactions import ELECTRON_KEY, PROTON_KEY, WATER_KEY, Reactant
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.pathways import Pathway
from gibbsdb.models.driving_force import max_min_driving_force, sampled_driving_forces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_REACTIONS = 500


@dataclass(frozen=True)
class DrivingForce:
    """Energies in kJ/mol. The interval and the probability are None with the file's own energies."""

    mdf_kj_mol: float
    interval_95: tuple[float, float] | None
    probability_feasible: float | None
    reactions: pd.DataFrame
    compounds: pd.DataFrame

    def plot(self) -> "Figure":
        from gibbsdb.api.figures import pathway_profile

        return pathway_profile(self.reactions, self.mdf_kj_mol)


def driving_force(
    predictor: Predictor,
    pathway: Pathway,
    overrides: Mapping[str, float],
    default_bounds: tuple[float, float],
    bounds: Mapping[str, tuple[float, float]],
    *,
    file_energies: bool,
) -> DrivingForce:
    conditions = Conditions(**pathway.conditions | dict(overrides))
    check_conditions(conditions)
    ids = [name for name in pathway.equations if pathway.fluxes.get(name, 1)]
    if not 0 < len(ids) <= MAX_REACTIONS:
        raise GibbsdbError(f"a pathway needs 1 to {MAX_REACTIONS} reactions that carry flux, not {len(ids)}")
    fluxes = np.array([pathway.fluxes.get(name, 1.0) for name in ids])
    if file_energies:
        if missing := [name for name in ids if name not in pathway.energies]:
            raise GibbsdbError(f"the file gives no energy for {missing[0]}")
        energies, covariance = np.array([pathway.energies[name] for name in ids]), None
        statuses = ["from the file"] * len(ids)
    else:
        energies, covariance, statuses = _predicted(predictor, pathway, ids, conditions)

    names, stoichiometry, levels = _compounds(predictor, pathway, ids, default_bounds, bounds)
    rt, signs = GAS_CONSTANT * conditions.temperature, np.sign(fluxes)
    along, log_bounds = signs[:, None] * stoichiometry, np.log(levels)
    best = max_min_driving_force(along, signs * energies, log_bounds, rt)
    reactions = pd.DataFrame(
        {
            "reaction_id": ids,
            "reaction": [pathway.equations[name] for name in ids],
            "flux": fluxes,
            "dg_prime_kj_mol": energies,
            "sd_kj_mol": np.nan if covariance is None else np.sqrt(np.maximum(np.diag(covariance), 0)),
            "status": statuses,
            "dg_prime_m_kj_mol": energies + rt * np.log(1e-3) * stoichiometry.sum(axis=1),
            "dg_optimised_kj_mol": energies + rt * stoichiometry @ best.log_concentrations,
            "shadow_price": best.shadow_prices,
            "bottleneck": best.shadow_prices > 1e-9,
            "mdf_kj_mol": best.driving_force,
        }
    )
    compounds = pd.DataFrame(
        {
            "compound": names,
            "concentration_m": np.exp(best.log_concentrations),
            "min_m": levels[:, 0],
            "max_m": levels[:, 1],
        }
    )
    if covariance is None:
        return DrivingForce(best.driving_force, None, None, reactions, compounds)
    sampled = sampled_driving_forces(along, signs * energies, covariance * np.outer(signs, signs), log_bounds, rt)
    low, high = np.quantile(sampled, [0.025, 0.975]).tolist()
    reactions = reactions.assign(mdf_low_kj_mol=low, mdf_high_kj_mol=high)
    return DrivingForce(best.driving_force, (low, high), float(np.mean(sampled > 0)), reactions, compounds)


def _predicted(
    predictor: Predictor, pathway: Pathway, ids: list[str], conditions: Conditions
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    equations = [
        format_equation([(n, pathway.tokens.get(name, name)) for n, name in pathway.terms[one]]) for one in ids
    ]
    answers = predictor.answers(equations)
    for name, (estimate, _) in zip(ids, answers, strict=True):
        if estimate.status not in ("ok", "extrapolated"):
            raise GibbsdbError(f"reaction {name} cannot be part of a pathway ({estimate.status}): {estimate.detail}")
    columns = predictor.columns(equations, answers, np.array([conditions]), Extras())
    return columns["dg_prime_kj_mol"], predictor.covariance(answers), list(columns["status"])


def _compounds(
    predictor: Predictor,
    pathway: Pathway,
    ids: list[str],
    default: tuple[float, float],
    given: Mapping[str, tuple[float, float]],
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Names, stoichiometry [reactions, compounds] and bounds [compounds, 2]. Two spellings are one compound."""
    written = [name for one in ids for _, name in pathway.terms[one]]
    meanings = predictor.resolver.resolve(
        [pathway.tokens.get(name, name) for name in (*written, *pathway.bounds, *given)], suggest=False
    )

    def identity(name: str) -> tuple[str, float]:
        found = meanings[pathway.tokens.get(name, name)]
        return (found.key, found.gas_kj_mol) if isinstance(found, Reactant) else (name, 0.0)

    names = {
        identity(name): name
        for name in reversed(written)
        if identity(name)[0] not in (WATER_KEY, PROTON_KEY, ELECTRON_KEY)
    }
    columns = {key: at for at, key in enumerate(key for key in dict.fromkeys(map(identity, written)) if key in names)}
    if stray := next((name for name in given if identity(name) not in columns), None):
        raise GibbsdbError(f"bounds are given for {stray!r}, which has no concentration in the pathway")
    stoichiometry = np.zeros((len(ids), len(columns)))
    for row, one in enumerate(ids):
        for coefficient, name in pathway.terms[one]:
            if identity(name) in columns:
                stoichiometry[row, columns[identity(name)]] += float(coefficient)
    chosen = {identity(name): own for name, own in (pathway.bounds | dict(given)).items()}
    levels = [check_bounds(names[key], chosen.get(key, default)) for key in columns]
    return [names[key] for key in columns], stoichiometry, np.array(levels).reshape(-1, 2)
