"""Stored reactions and their predictions, found the way a chemist asks for them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from gibbsdb.api.queries import read_frame
from gibbsdb.chem.conditions import REFERENCE, Conditions
from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.reactions import STATUSES, Reactant
from gibbsdb.chem.tokens import NOT_TEXT, classify, is_storable
from gibbsdb.errors import GibbsdbError
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store.connection import Connection, scalar

_ROWS = """SELECT reaction_id, reaction, dg_prime_kj_mol, sd_kj_mol, e_prime_mv, status, detail, model, run_id
           FROM prediction_history JOIN reactions USING (reaction_id)
           WHERE run_id = %s AND reaction_id = ANY(%b::int[]) AND kind = 'reaction' ORDER BY reaction_id"""
_SHIFTED = """SELECT p.dg_prime_kj_mol, p.e_prime_mv
              FROM unnest(%b::int[]) WITH ORDINALITY AS wanted (reaction_id, place),
              dg_prime(wanted.reaction_id, %s, %s, %s, %s, run => %s) p ORDER BY place"""


class Query(NamedTuple):
    pattern: str | None = None
    exact: bool = False
    similarity: float | None = None
    stereo: bool = False
    consumed: str | None = None
    formed: str | None = None
    min_dg: float | None = None
    max_dg: float | None = None
    status: str | Collection[str] | None = None


def search(connection: Connection, predictor: Predictor, query: Query, conditions: Conditions) -> pd.DataFrame:
    statuses = [query.status] if isinstance(query.status, str) else list(query.status or ())
    if unknown := set(statuses) - set(STATUSES):
        raise GibbsdbError(f"there is no status {min(unknown)!r}; they are {', '.join(STATUSES)}")
    if not all(is_storable(text or "") for text in (query.pattern, query.consumed, query.formed)):
        raise GibbsdbError(f"the pattern {NOT_TEXT}")
    found = _found(connection, predictor, query)
    rows = read_frame(connection, _ROWS, [predictor.run.run_id, found["reaction_id"].tolist()])
    if conditions != REFERENCE:
        shifted = read_frame(connection, _SHIFTED, [rows["reaction_id"].tolist(), *conditions, predictor.run.run_id])
        rows[shifted.columns] = shifted
    rows = rows.assign(**conditions._asdict()).merge(found, on="reaction_id")
    if "direction" in rows:  # written the way that the groups were asked for
        reverse = rows["direction"] < 0
        rows.loc[reverse, "reaction"] = [" = ".join(text.split(" = ")[::-1]) for text in rows["reaction"][reverse]]
        rows["dg_prime_kj_mol"] *= rows["direction"]
        swapped = {
            "takes up": "gives off",
            "gives off": "takes up",
            "left side": "right side",
            "right side": "left side",
        }
        details = (
            rows.loc[reverse, "detail"]
            .astype("string")
            .str.replace("|".join(swapped), lambda m: swapped[m[0]], regex=True)
        )
        rows.loc[reverse, "detail"] = details.astype(object).where(details.notna(), None)
    if "similarity" in rows:
        rows = rows.sort_values("similarity", ascending=False, kind="stable")
    kept = rows["status"].isin(statuses or STATUSES)
    if query.min_dg is not None or query.max_dg is not None:
        kept &= rows["dg_prime_kj_mol"].between(
            -np.inf if query.min_dg is None else query.min_dg, np.inf if query.max_dg is None else query.max_dg
        )
    return rows[kept].reset_index(drop=True)


def _found(connection: Connection, predictor: Predictor, query: Query) -> pd.DataFrame:
    """Reaction ids, with a similarity or a direction where the query gives one."""
    parts = [] if query.pattern is None else [_by_participant(connection, predictor, query.pattern, query)]
    if query.consumed and query.formed:
        parts.append(read_frame(connection, "SELECT * FROM reactions_changing(%s, %s)", [query.consumed, query.formed]))
    elif group := query.consumed or query.formed:
        changes = "SELECT reaction_id, %s * sign(change)::int AS direction FROM group_changes(%s)"
        parts.append(read_frame(connection, changes, [-1 if query.consumed else 1, group]))
    if not parts:
        raise GibbsdbError("give a pattern, or a group that is consumed or formed")
    return parts[0] if len(parts) == 1 else parts[0].merge(parts[1], on="reaction_id")


def _by_participant(connection: Connection, predictor: Predictor, pattern: str, query: Query) -> pd.DataFrame:
    if query.exact and query.similarity is not None:
        raise GibbsdbError("a search is exact or by similarity, and not both")
    if query.exact or query.similarity is not None:
        is_smiles = classify(pattern).kind == "name_or_smiles"
        (compound,) = predictor.compounds([f"smiles:{pattern}" if is_smiles and _parses(pattern) else pattern])
        return (
            _exact(connection, compound, query.stereo)
            if query.exact
            else _similar(connection, compound, query.similarity or 0)
        )
    pattern = _substructure(connection, predictor, pattern)
    if not query.stereo:
        return read_frame(connection, "SELECT reaction_id FROM reactions_matching(%s)", [pattern])
    candidates = read_frame(
        connection,
        """SELECT compound_id, smiles FROM compounds_matching(%s) JOIN compounds USING (compound_id)
           WHERE compound_id IN (SELECT compound_id FROM participants)""",
        [pattern],
    )
    wanted = Chem.MolFromSmarts(scalar(connection, "SELECT search_smarts(%s)", [pattern]))
    ids = [
        row.compound_id
        for row in candidates.itertuples()
        if parent_mol(row.smiles).HasSubstructMatch(wanted, useChirality=True)
    ]
    return read_frame(
        connection, "SELECT DISTINCT reaction_id FROM participants WHERE compound_id = ANY(%b::int[])", [ids]
    )


def _parses(smarts: str) -> bool:
    with rdBase.BlockLogs():
        return len(smarts) > 1000 or Chem.MolFromSmarts(smarts) is not None  # one too long is refused as a pattern


def _substructure(connection: Connection, predictor: Predictor, pattern: str) -> str:
    """A pattern or a group's name as it is; a compound's name or id as its structure."""
    token = classify(pattern)
    if token.kind == "structure" and not token.text.startswith("InChI="):
        return token.text
    if token.kind.startswith("name") and (
        (_parses(pattern) and len(pattern.split()) < 2) or scalar(connection, "SELECT named_group(%s)", [pattern])
    ):
        return pattern
    found = predictor.resolver.resolve([pattern])[pattern]
    if isinstance(found, Reactant):
        return _drawn(found)
    if found.status == "unknown_compound" and token.kind.startswith("name"):
        raise GibbsdbError(f"the pattern is not a SMARTS, a SMILES or a name in functional_groups, and {found}")
    raise GibbsdbError(found.detail)


def _drawn(compound: Reactant) -> str:
    if not compound.smiles:
        raise GibbsdbError(f"{compound.name} has no structure")
    return compound.smiles


def _exact(connection: Connection, compound: Reactant, stereo: bool) -> pd.DataFrame:
    skeleton = "" if stereo else (compound.inchikey or "")[:14]
    return read_frame(
        connection,
        """SELECT DISTINCT reaction_id FROM participants JOIN compounds USING (compound_id)
           WHERE key = %s OR inchikey BETWEEN %s AND %s""",
        [compound.key, f"{skeleton}-", f"{skeleton}-ZZZZZZZZZZ-Z"] if skeleton else [compound.key, None, None],
    )


def _similar(connection: Connection, compound: Reactant, threshold: float) -> pd.DataFrame:
    if not 0 < threshold <= 1:
        raise GibbsdbError(f"a Tanimoto similarity is above 0 and at most 1, not {threshold:g}")
    with connection.transaction():
        connection.execute("SELECT set_config('rdkit.tanimoto_threshold', %s, true)", [str(threshold)])
        return read_frame(
            connection,
            """SELECT reaction_id, max(tanimoto_sml(fp, morganbv_fp(%(smiles)s::mol))) AS similarity
               FROM compounds JOIN participants USING (compound_id)
               WHERE fp %% morganbv_fp(%(smiles)s::mol) GROUP BY 1""",
            {"smiles": _drawn(compound)},
        )
