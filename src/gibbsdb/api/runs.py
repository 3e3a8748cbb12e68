"""What a run holds: its rows beside another's, or in a file with their provenance."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import PKA, REDOX
from gibbsdb.presentation.files import opened
from gibbsdb.presentation.tables import RowFormat, show
from gibbsdb.store import listings
from gibbsdb.store.connection import Connection
from gibbsdb.store.runs import Run, read_live_run

_UNCHANGED = 1e-6


def _rows(connection: Connection, run: Run) -> pd.DataFrame:
    if run.model == PKA:
        raise GibbsdbError(f"run {run.run_id} is of the pka model, which stores no predictions; use gibbsdb pka")
    return (listings.potentials if run.model == REDOX else listings.predictions)(connection, run)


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
    run = read_live_run(connection, run_id)
    rows, provenance = _rows(connection, run), listings.provenance(connection, run)
    if path.suffix.lower() == ".parquet":
        rows.attrs = {"gibbsdb": provenance}
        with opened(path) as file:
            rows.to_parquet(file.buffer, index=False)
    else:
        with opened(path.with_suffix(".provenance.json")) as file:
            json.dump(provenance, file, ensure_ascii=False)
            show(rows, RowFormat.CSV, path)
    return len(rows)
