"""What a worker does with an uploaded file. It reports through files in the upload's own folder."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from fastapi import UploadFile
from pydantic import Field

from gibbsdb.api import summaries
from gibbsdb.api.database import Database
from gibbsdb.chem.conditions import Conditions
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.metabolic_models import read_outline
from gibbsdb.presentation.readable import Readable
from gibbsdb.presentation.tables import readable_rows, write_rows
from gibbsdb.web.queries import Rows, Run, Text

log = logging.getLogger(__name__)

MESSAGES = "messages.txt"
PREVIEW_ROWS = 50


class Job(StrEnum):
    PREDICT = "predict"
    PATHWAY = "pathway"
    ANNOTATE = "annotate"
    TFA = "tfa"


class UploadOptions(Rows, Run):
    job: Job = Field(description="The command whose result is wanted.")
    ph: float | None = Field(None, description="A condition that is left out is the command's default.")
    ionic_strength: float | None = None
    pmg: float | None = None
    temperature: float | None = None
    column: Text | None = Field(None, description="The title of the column of equations.")
    preset: Text | None = Field(None, description="bacterium, yeast or human.")
    cofactors: Text | None = Field(None, description="For a pathway: equilibrator.")
    cost: bool = Field(False, description="For a pathway: find the least enzyme too.")


class UploadForm(UploadOptions):
    file: UploadFile


_OWN_OPTIONS = {
    Job.PREDICT: ("column",),
    Job.PATHWAY: ("column", "preset", "cofactors", "cost"),
    Job.ANNOTATE: ("preset",),
    Job.TFA: ("preset",),
}


class Outcome(NamedTuple):
    rows: int
    preview: Readable
    figure: str  # as SVG; empty if there is none


@contextmanager
def _messages_to(path: Path) -> Iterator[None]:
    ours, handler = logging.getLogger("gibbsdb"), logging.FileHandler(path, encoding="utf-8")
    ours.setLevel(logging.INFO)
    ours.addHandler(handler)
    try:
        yield
    finally:
        ours.removeHandler(handler)
        handler.close()


def _answer(database: Database, path: Path, options: UploadOptions) -> tuple[Iterable[pd.DataFrame], str]:
    """The rows, a part at a time, and a figure."""
    own = options.model_dump(include=set(_OWN_OPTIONS[Job.PATHWAY]), exclude_defaults=True)
    if strays := own.keys() - set(_OWN_OPTIONS[options.job]):
        raise GibbsdbError(f"{min(strays)} is not an option of {options.job}")
    own |= options.values("model", "run")
    conditions = options.model_dump(include=set(Conditions._fields), exclude_none=True)
    if options.job == Job.PREDICT:
        return database.predict_file(path, Conditions(**conditions), **own), ""
    if options.job == Job.PATHWAY:
        from gibbsdb.presentation.figures import svg

        summaries.of_pathway(result := database.pathway(path, **conditions, **own))
        return [result.reactions], svg(result.plot())
    model = read_outline(path)
    log.info("Read a model of %d reactions", len(model.reactions))
    if options.job == Job.ANNOTATE:
        summaries.of_annotation(annotation := database.annotation(model, **conditions, **own))
        return [annotation.reactions], ""
    summaries.of_fluxes(solution := database.flux_solution(model, **conditions, **own))
    return [solution.reactions], ""


def work_on(database: Database, path: Path, result: Path, options: UploadOptions) -> Outcome:
    count, previews = 0, []

    def counted(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        nonlocal count
        for part in parts:
            previews.append(part.head(PREVIEW_ROWS).copy())
            yield part
            count += len(part)
            log.info("%d rows are done", count)

    with _messages_to(result.with_name(MESSAGES)), result.open("w", encoding="utf-8", newline="") as file:
        log.info("Reading %s", path.name)
        parts, figure = _answer(database, path, options)
        write_rows(counted(parts), options.format, file)
    return Outcome(count, readable_rows(previews[0]), figure)
