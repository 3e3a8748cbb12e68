"""A model as arrays."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.models.flux_balance import Network

if TYPE_CHECKING:
    import cobra


def network_of(model: Outline) -> Network:
    """An objective that the model minimises has its sign turned."""
    row_of = {one.id: row for row, one in enumerate(model.metabolites)}
    entries = [
        (count, row_of[one.id], column)
        for column, reaction in enumerate(model.reactions)
        for one, count in reaction.metabolites.items()
    ]
    counts, rows, columns = np.array(entries, float).reshape(-1, 3).T
    shape = len(model.metabolites), len(model.reactions)
    objective = np.array([model.objective.get(one.id, 0) for one in model.reactions], float)
    return Network(
        sparse.csr_array((counts, (rows.astype(int), columns.astype(int))), shape=shape),
        np.array([reaction.bounds for reaction in model.reactions], float).reshape(-1, 2),
        objective_sign(model) * objective,
    )


def check_plain(model: cobra.Model) -> None:
    """Raises if the model's solver holds more than `network_of` reads."""
    from cobra.util import linear_reaction_coefficients

    has_more = len(model.constraints) > len(model.metabolites) or len(model.variables) > 2 * len(model.reactions)
    in_objective = len(model.objective.variables) if model.objective.is_Linear else -1
    if has_more or in_objective != 2 * len(linear_reaction_coefficients(model)):
        raise GibbsdbError(
            "the model has constraints or an objective beyond its reactions' fluxes, which tfa would leave out; "
            "db.add_second_law(model) keeps them"
        )


def objective_sign(model: Outline) -> int:
    return -1 if model.minimises else 1
