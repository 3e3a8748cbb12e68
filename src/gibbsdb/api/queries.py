"""SQL results and stoichiometric matrices as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import psycopg
from psycopg import sql
from scipy import sparse

from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store.connection import Connection


def read_frame(connection: Connection, query: str | sql.Composed, parameters: Any = None) -> pd.DataFrame:
    try:
        cursor = connection.execute(query, parameters, prepare=False)
    except psycopg.DataError as error:
        raise GibbsdbError(error.diag.message_primary or str(error)) from error
    return cursor_frame(cursor)


def cursor_frame(cursor: psycopg.Cursor[Any]) -> pd.DataFrame:
    described = cursor.description or []
    rows = cursor.fetchall() if described else []
    frame = pd.DataFrame(rows, columns=range(len(described)), dtype=object)
    for at, column in enumerate(described):
        if column.type_display in ("float8", "float4"):
            frame[at] = frame[at].astype(float)
        elif column.type_display in ("int2", "int4", "int8"):
            frame[at] = frame[at].astype("Int64" if frame[at].isna().any() else "int64")
    return frame.infer_objects().set_axis([column.name for column in described], axis=1)


def _sparse_frame(entries: Sequence[tuple[Any, int, float]], columns: Sequence[Any], row_name: str) -> pd.DataFrame:
    labels, rows = np.unique([entry[0] for entry in entries], return_inverse=True)
    places = (rows, np.array([entry[1] for entry in entries], int))
    matrix = sparse.coo_matrix(([float(entry[2]) for entry in entries], places), shape=(len(labels), len(columns)))
    return pd.DataFrame.sparse.from_spmatrix(matrix, index=pd.Index(labels, name=row_name), columns=columns)


def stored_matrix(connection: Connection, reaction_ids: list[int] | None) -> pd.DataFrame:
    wanted = None if reaction_ids is None else [int(reaction_id) for reaction_id in reaction_ids]
    query = """SELECT compound_id, reaction_id, coefficient FROM participants
               WHERE coalesce(reaction_id = ANY(%s::int[]), true)"""
    rows = connection.execute(query, [wanted]).fetchall()
    found = {row[1] for row in rows}
    if missing := set(wanted or ()) - found:
        raise GibbsdbError(f"there is no stored reaction {min(missing)}")
    columns = {
        reaction_id: at for at, reaction_id in enumerate(dict.fromkeys(sorted(found) if wanted is None else wanted))
    }
    return _sparse_frame([(row[0], columns[row[1]], row[2]) for row in rows], list(columns), "compound_id")


def matrix_of_equations(predictor: Predictor, equations: list[str]) -> pd.DataFrame:
    labels: dict[tuple[str, str], str] = {}
    taken = set()
    entries = []
    for column, (text, answer) in enumerate(zip(equations, predictor.answers(equations), strict=True)):
        if answer.estimate.dg_kj_mol is None:
            raise GibbsdbError(f"{quoted(text)}: {answer.estimate.detail}")
        for reactant, coefficient in answer.reaction.terms:
            identity = reactant.key, reactant.name
            if identity not in labels:  # two compounds can share a name
                labels[identity] = f"{reactant.name} ({reactant.key})" if reactant.name in taken else reactant.name
                taken.add(reactant.name)
            entries.append((labels[identity], column, float(coefficient)))
    return _sparse_frame(entries, equations, "compound")
