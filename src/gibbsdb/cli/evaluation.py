"""Scoring models."""

from pathlib import Path
from typing import Annotated

import typer

from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.errors import GibbsdbError
from gibbsdb.presentation.tables import show

_SCORES = """
    SELECT run_id, model, protocol, subset, n, mae, mae_low, mae_high, median_ae, rmse, pearson_r, r2, coverage_95,
           mae_difference, difference_low, difference_high, versus_run_id
    FROM evaluations WHERE run_id = ANY(%s) ORDER BY run_id, protocol, model, subset"""


@app.command()
def evaluate(
    models: Annotated[list[str] | None, typer.Argument(help="Default: every model of reactions.")] = None,
    protocol: Annotated[list[str] | None, typer.Option(help="loo, paper, nested or family. Default: all.")] = None,
    file: Annotated[Path | None, typer.Option(help="Score on these measurements instead; nothing is stored.")] = None,
    model: o.Model = None,
    run: o.RunId = None,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """Score models on held-out measurements, on the same folds, and store the scores."""
    import pandas as pd

    from gibbsdb.api import queries
    from gibbsdb.evaluation import files as file_evaluation
    from gibbsdb.evaluation import reactions as evaluation
    from gibbsdb.models.registry import REACTION_MODELS
    from gibbsdb.prediction.session import Session
    from gibbsdb.store.runs import read_live_run

    session = Session()
    names = [*(models or []), *filter(None, [model])]
    if run and len(names) > 1:
        raise GibbsdbError("a run is of one model")
    if file:
        predictors = [session.predictor(name, run) for name in names] or [session.predictor(None, run)]
        scores = [score for one in predictors for score in file_evaluation.evaluate_file(session.connection, one, file)]
        show(pd.DataFrame(list(dict.fromkeys(scores))), row_format, output)
        return
    connection = session.connection
    chosen = (
        [read_live_run(connection, run)] if run else evaluation.runs_to_evaluate(connection, names or REACTION_MODELS)
    )
    evaluation.evaluate(connection, chosen, protocol or evaluation.PROTOCOLS)
    show(queries.read_frame(connection, _SCORES, [[one.run_id for one in chosen]]), row_format, output)
