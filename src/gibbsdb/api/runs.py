"""What a run holds: its rows beside another's, or in a file with their provenance."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gibbsdb.api.queries import read_frame
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import PKA, REDOX
from gibbsdb.presentation.files import opened
from gibbsdb.presentation.tables import RowFormat, show
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.runs import Run, read_live_run

_UNCHANGED = 1e-6
_PREDICTIONS = "SELECT * FROM prediction_history WHERE run_id = %s ORDER BY reaction_id"
_POTENTIALS = """SELECT reaction_id, equation AS reaction, e_prime_m_mv, sd_mv, baseline, run_id
                 FROM redox_records JOIN reactions USING (reaction_id) WHERE run_id = %s ORDER BY reaction_id"""
_PROVENANCE = """
    SELECT to_jsonb(r) || jsonb_build_object(
        'fit', (SELECT to_jsonb(f) FROM fits f WHERE f.fit_id = r.fit_id),
        'sources', (SELECT jsonb_agg(to_jsonb(s) - 'path' - 'active' - 'withdrawn_at' ORDER BY source_id)
                    FROM sources s WHERE source_id = ANY(r.source_ids)),
        'evaluations', (SELECT jsonb_agg(e) FROM evaluations e WHERE e.run_id = r.run_id))
    FROM runs r WHERE run_id = %s"""


def _rows(connection: Connection, run: Run) -> pd.DataFrame:
    if run.model == PKA:
        raise GibbsdbError(f"run {run.run_id} is of the pka model, which stores no predictions; use gibbsdb pka")
    return read_frame(connection, _POTENTIALS if run.model == REDOX else _PREDICTIONS, [run.run_id])


def diff(connection: Connection, before: int, after: int, min_change: float = 0) -> pd.DataFrame:
    """The reactions whose answer moved, came or went: flipped directions first, then by the size of the move."""
    pair = [read_live_run(connection, int(run_id)) for run_id in (before, after)]
    if (pair[0].model == REDOX) != (pair[1].model == REDOX):
        raise GibbsdbError("a redox run can be compared only with another")
    redox = pair[0].model == REDOX
    value, sd, kind = ("e_prime_m_mv", "sd_mv", "baseline") if redox else ("dg_prime_kj_mol", "sd_kj_mol", "status")
    old, new = (_rows(connection, run)[["reaction_id", "reaction", value, sd, kind]] for run in pair)
    rows = old.merge(new, how="outer", on=["reaction_id", "reaction"], suffixes=("_before", "_after"))
    first, second = rows[f"{value}_before"], rows[f"{value}_after"]
    size = (second - first).abs()
    rows["change"] = second - first
    # A half reaction has no direction of its own.
    rows["flipped"] = (
        (first * second < 0) & (size > _UNCHANGED) & (rows[f"{kind}_after"] != "half_reaction") & (not redox)
    )
    moved = (size >= max(min_change, _UNCHANGED)) | (rows[f"{kind}_before"] != rows[f"{kind}_after"]) | rows["flipped"]
    order = np.lexsort((-size.fillna(-1), ~rows["flipped"]))
    return rows.iloc[order][moved.to_numpy()[order]].reset_index(drop=True)


def export(connection: Connection, run_id: int, path: Path) -> int:
    """Parquet holds the provenance in its metadata; a CSV file gets it in a JSON file beside it."""
    if path.suffix.lower() not in (".parquet", ".csv"):
        raise GibbsdbError("a run is exported as .parquet or .csv")
    rows = _rows(connection, read_live_run(connection, run_id))
    provenance: dict[str, Any] = scalar(connection, _PROVENANCE, [run_id])
    if path.suffix.lower() == ".parquet":
        rows.attrs = {"gibbsdb": provenance}
        with opened(path) as file:
            rows.to_parquet(file.buffer, index=False)
    else:
        with opened(path.with_suffix(".provenance.json")) as file:
            json.dump(provenance, file, ensure_ascii=False)
            show(rows, RowFormat.CSV, path)
    return len(rows)
