"""Reactions as one matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.matrices import Matrix, from_rows, is_dense

_FEW_TERMS = 60  # up to here, plain arrays are faster than sparse ones


class Stoichiometry(NamedTuple):
    matrix: Matrix  # [reactions, compounds]
    compounds: list[Reactant]  # one for each species key


def stoichiometry_of(reactions: Sequence[Reaction], *, dense_if_few: bool = False) -> Stoichiometry:
    columns: dict[str, int] = {}
    compounds: list[Reactant] = []
    indices, coefficients = [], []
    for reaction in reactions:
        for reactant, coefficient in reaction.terms:
            if (column := columns.get(reactant.species_key)) is None:
                column = columns[reactant.species_key] = len(compounds)
                compounds.append(reactant)
            indices.append(column)
            coefficients.append(coefficient)
    sizes = np.array([len(reaction.terms) for reaction in reactions], int)
    dense = dense_if_few and len(indices) <= _FEW_TERMS
    matrix = from_rows(np.array(coefficients, float), np.array(indices, int), sizes, len(columns), dense=dense)
    if not is_dense(matrix):
        matrix.sum_duplicates()  # so that mirror images cancel exactly
    return Stoichiometry(matrix, compounds)
