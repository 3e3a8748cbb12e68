"""Makes the summaries that the default build trains on, from a gp run that has the tables themselves.

A summary is what a group of measurements says by itself: the run's value at round conditions near theirs, plus their
mean residual. So it holds none of the run's opinion of other reactions, and a fit to summaries is much like the run.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import REFERENCE, Conditions
from gibbsdb.chem.equations import ELEMENTS, format_equation
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.chem.tokens import TOTAL_CO2
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.summaries import COLUMNS
from gibbsdb.models.evidence import Evidence
from gibbsdb.models.fit import ROWS, RowFit
from gibbsdb.models.joint import Quantity
from gibbsdb.models.noise import BUFFER_HEAT
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue, runs
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import training_set_of

# Du's equilibria are left out, so that the default build can be scored on them.
SUMMARISED = ("tecrdb", "du-enthalpies", "du-formation", "du-entropies")
_STEPS = {"ph": 0.5, "ionic_strength": 0.05, "pmg": 0.5, "temperature": 1}  # to which conditions are rounded
_USELESS_SD_KJ_MOL = 30
_VALUE_COLUMNS = {Quantity.DG: "dg_prime_kj_mol", Quantity.DH: "dh_prime_kj_mol", Quantity.TDS: "ds_j_mol_k"}


class _Summary(NamedTuple):
    source: str
    papers: int
    reaction: Reaction
    quantity: Quantity
    conditions: Conditions
    residual: float  # measured less fitted, in the scale of the reaction
    sd: float


def summary_table(connection: Connection, predictor: Predictor) -> pd.DataFrame:
    """The rows of ingest/data/summaries.csv."""
    run = predictor.run
    rows = _rows(connection, predictor) if predictor.has_entropies else None
    if rows is None or set(SUMMARISED) - set(rows["source"]):
        raise GibbsdbError(f"run {run.run_id} lacks one of {', '.join(SUMMARISED)}; run: gibbsdb build --download")
    summaries = [
        summary
        for _, own in rows.groupby(["source", "unit", "total_co2"])
        for summary in (*_by_conditions(own), *_from_temperature_series(own))
        if summary.sd < _USELESS_SD_KJ_MOL
    ]
    compounds = {reactant.compound_id for one in summaries for reactant, _ in one.reaction.terms}
    ids = catalogue.first_ids(connection, compounds)
    table = [
        row
        for quantity in Quantity
        for row in _table_rows(predictor, [one for one in summaries if one.quantity == quantity], ids)
    ]
    return pd.DataFrame(table, columns=COLUMNS).sort_values(list(COLUMNS), ignore_index=True)


def _rows(connection: Connection, predictor: Predictor) -> pd.DataFrame:
    """The evidence to summarise, each row with the weight that the fit gave it."""
    run, evidence = predictor.run, training_set_of(connection, predictor).evidence
    assert isinstance(evidence, Evidence)
    fit = RowFit(**runs.read_arrays(connection, run.fit_id, ROWS))
    by_id = {one.observation_id: one for one in catalogue.read_observations(connection, run.observation_ids)}
    observations = [by_id[key] for key in evidence.observation_ids.tolist()]
    stored = catalogue.read_reactions(connection, {one.reaction_id for one in observations}, run.last_source_id)
    rows = pd.DataFrame(evidence.conditions).assign(
        source=[one.source for one in observations],
        total_co2=[one.total_co2 for one in observations],
        reaction=pd.Series([one.as_measured(stored[one.reaction_id]) for one in observations], dtype=object),
        stored_multiple=evidence.multiple / [one.scale for one in observations],
        unit=evidence.unit,
        paper=evidence.paper,
        quantity=evidence.quantity,
        residual=evidence.values - BUFFER_HEAT * evidence.buffer_protons - fit.fitted,
        precision=1 / fit.row_variance,
    )
    # A paper's rows together weigh no more than the error that they share allows.
    of_paper = rows.groupby("paper")["precision"].transform("sum")
    rows["weight"] = rows["precision"] / (1 + fit.paper_variance * of_paper)
    rows.loc[[one.species_charge is not None for one in observations], list(Conditions._fields)] = list(REFERENCE)
    return rows[rows["source"].isin(SUMMARISED)]


def _summary(rows: pd.DataFrame, quantity: Quantity, residual: float, precision: float) -> _Summary:
    first = rows.iloc[0]
    centre = {name: np.average(rows[name], weights=rows["weight"]) for name in Conditions._fields}
    rounded = {
        name: round(usual + _STEPS[name] * round((centre[name] - usual) / _STEPS[name]), 2)
        for name, usual in REFERENCE._asdict().items()
    }
    multiple = first["stored_multiple"]
    return _Summary(
        first["source"],
        rows["paper"].nunique(),
        first["reaction"],
        quantity,
        Conditions(**rounded),
        residual * multiple,
        abs(multiple) * precision**-0.5,
    )


def _by_conditions(rows: pd.DataFrame) -> Iterator[_Summary]:
    """One for each quantity, whole pH and whole pMg."""
    for (quantity, *_), own in rows.groupby(["quantity", rows["ph"].round(), rows["pmg"].round()]):
        yield _summary(own, Quantity(quantity), np.average(own["residual"], weights=own["weight"]), own["weight"].sum())


def _from_temperature_series(rows: pd.DataFrame) -> Iterator[_Summary]:
    """The entropy that the slopes within papers give."""
    rows = rows[rows["quantity"] == Quantity.DG]
    factor = 1 - rows["temperature"] / REFERENCE.temperature
    sums = pd.DataFrame({"weighted": factor * rows["precision"], "total": rows["precision"]})
    sums = sums.groupby(rows["paper"]).transform("sum")
    centred = factor - sums["weighted"] / sums["total"]
    if precision := float((rows["precision"] * centred**2).sum()):
        yield _summary(
            rows, Quantity.TDS, (rows["precision"] * centred * rows["residual"]).sum() / precision, precision
        )


def _table_rows(predictor: Predictor, summaries: list[_Summary], ids: dict[int, str]) -> Iterator[dict[str, Any]]:
    """Of summaries of one quantity."""
    reactions, quantity = [one.reaction for one in summaries], summaries[0].quantity
    conditions = condition_rows(one.conditions for one in summaries)
    fitted = predictor.linearise(reactions, conditions, quantity).shift
    if quantity != Quantity.TDS:
        fitted += predictor.estimator.predict(reactions).mean
    for one, value in zip(summaries, (fitted + [one.residual for one in summaries]).tolist(), strict=True):
        terms = [(count, _token(reactant, ids)) for reactant, count in one.reaction.terms]
        yield one.conditions._asdict() | {
            "source": one.source,
            "papers": one.papers,
            "reaction": format_equation([(-1, ELEMENTS)] * one.reaction.formation + terms),
            _VALUE_COLUMNS[quantity]: round(
                value * (1000 / one.conditions.temperature if quantity == Quantity.TDS else 1), 1
            ),
            "sd_kj_mol": round(one.sd, 2),
        }


def _token(reactant: Reactant, ids: dict[int, str]) -> str:
    """An id that the default build knows, or else the structure."""
    return TOTAL_CO2 if reactant.total else ids.get(reactant.compound_id or 0) or f"smiles:{reactant.smiles}"
