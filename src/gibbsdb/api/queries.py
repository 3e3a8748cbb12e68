"""Stoichiometric matrices as sparse DataFrames."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store.catalogue import read_participants
from gibbsdb.store.connection import Connection


class _Entry(NamedTuple):
    row_label: Any
    column: int
    coefficient: float


def _sparse_frame(entries: Sequence[_Entry], columns: Sequence[Any], row_name: str) -> pd.DataFrame:
    labels, rows = np.unique([entry.row_label for entry in entries], return_inverse=True)
    places = (rows, np.array([entry.column for entry in entries], int))
    matrix = sparse.coo_matrix(([entry.coefficient for entry in entries], places), shape=(len(labels), len(columns)))
    return pd.DataFrame.sparse.from_spmatrix(matrix, index=pd.Index(labels, name=row_name), columns=columns)


def stored_matrix(connection: Connection, reaction_ids: list[int] | None) -> pd.DataFrame:
    """Compound ids by reaction ids, in the stored direction and scale. None asks for all reactions."""
    wanted = None if reaction_ids is None else [int(reaction_id) for reaction_id in reaction_ids]
    participants = read_participants(connection, wanted)
    found = {reaction_id for _, reaction_id, _ in participants}
    if missing := set(wanted or ()) - found:
        raise GibbsdbError(f"there is no stored reaction {min(missing)}")
    order = list(dict.fromkeys(sorted(found) if wanted is None else wanted))
    columns = {reaction_id: at for at, reaction_id in enumerate(order)}
    entries = [_Entry(compound_id, columns[reaction_id], count) for compound_id, reaction_id, count in participants]
    return _sparse_frame(entries, order, "compound_id")


def matrix_of_equations(predictor: Predictor, equations: list[str]) -> pd.DataFrame:
    """Compound names by equations, each in its own direction and scale."""
    labels: dict[tuple[str, str], str] = {}
    taken = set()
    entries = []
    for column, (text, answer) in enumerate(zip(equations, predictor.answers(equations), strict=True)):
        if answer.estimate.dg_prime_kj_mol is None:
            raise GibbsdbError(f"{quoted(text)}: {answer.estimate.detail}")
        for reactant, coefficient in answer.reaction.terms:
            identity = reactant.key, reactant.name
            if identity not in labels:  # two compounds can share a name
                labels[identity] = f"{reactant.name} ({reactant.key})" if reactant.name in taken else reactant.name
                taken.add(reactant.name)
            entries.append(_Entry(labels[identity], column, float(coefficient)))
    return _sparse_frame(entries, equations, "compound")
