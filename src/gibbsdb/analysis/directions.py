"""The directions that a model's reactions can take, called only where they are safe to apply."""

import numpy as np
import pandas as pd

from gibbsdb.chem.conditions import NORMAL_95
from gibbsdb.ingest.model_outline import Outline

ROUNDING_KJ_MOL = 1e-9  # what is left where equal terms cancel
KEPT_GROWTH = 0.9  # with less than this share of its objective, a model has lost its growth
RESTORED_GROWTH = 0.99


def add_notes(rows: pd.DataFrame, notes: dict[int, str]) -> None:
    """Puts each before the `detail` of the row at its position."""
    details = zip(notes.values(), rows["detail"][list(notes)], strict=True)
    rows.loc[list(notes), "detail"] = ["; ".join(filter(None, both)) for both in details]


def add_directions(rows: pd.DataFrame, model: Outline) -> None:
    margin = NORMAL_95 * rows["sd_kj_mol"] + ROUNDING_KJ_MOL
    has_direction = rows["dg_min_kj_mol"].notna() & (rows["status"] != "half_reaction")
    forward = has_direction & (rows["dg_max_kj_mol"] + margin < 0)
    reverse = has_direction & (rows["dg_min_kj_mol"] - margin > 0)
    direction = np.select([forward, reverse], ["forward", "reverse"], "reversible").astype(object)
    direction[~has_direction] = None
    lower, upper = np.array([reaction.bounds for reaction in model.reactions], float).reshape(-1, 2).T
    excluded = np.append(reverse & (upper > 0), forward & (lower < 0))
    needed = _needed_for_growth(model, excluded, rows) if excluded.any() else []
    add_notes(
        rows, {at: f"its energy allows only {direction[at]}, but the model needs the opposite to grow" for at in needed}
    )
    direction[needed] = None
    rows["direction"] = direction
    rows["bounds_disagree"] = excluded.reshape(2, -1).any(axis=0)


def _needed_for_growth(model: Outline, excluded: np.ndarray, rows: pd.DataFrame) -> list[int]:
    """The reactions that must keep an excluded direction, if growth is lost without. The least uphill go first."""
    from gibbsdb.analysis.networks import network_of  # SciPy's solvers take a moment to import
    from gibbsdb.models.flux_balance import Floor, best_fluxes, by_direction, cheapest_fluxes, running, short_of

    network, blocked = network_of(model), np.flatnonzero(excluded)
    network = network._replace(bounds=network.bounds.clip(-1e6, 1e6))  # an annotation must not fail on an open model
    free = best_fluxes(network) if network.objective.any() else None
    if free is None or not excluded[running(free)].any():
        return []
    optimum, kept = network.objective @ free, best_fluxes(network, blocked)
    if kept is not None and network.objective @ kept >= short_of(optimum, KEPT_GROWTH):
        return []
    uphill = np.append(rows["dg_min_kj_mol"], -rows["dg_max_kj_mol"])
    floor = Floor(network.objective, short_of(optimum, RESTORED_GROWTH))
    fluxes = cheapest_fluxes(network, np.where(excluded, uphill, 0), floors=[floor])
    return (np.flatnonzero(excluded & (by_direction(free if fluxes is None else fluxes) > 0)) % len(rows)).tolist()
