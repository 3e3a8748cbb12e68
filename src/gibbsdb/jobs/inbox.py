"""A watched folder: files to load, and files to predict."""

import time
from pathlib import Path
from typing import NamedTuple

from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.files import checksum
from gibbsdb.ingest.registry import USER_KINDS
from gibbsdb.jobs import loading
from gibbsdb.jobs.contradictions import doubts_about
from gibbsdb.prediction.files import predict_file
from gibbsdb.prediction.predictor import Extras, Predictor
from gibbsdb.presentation.tables import RowFormat, show
from gibbsdb.store import sources
from gibbsdb.store.connection import Connection

QUESTIONS, ANSWERS = "predict", "predictions"
_SETTLED_S = 5  # a younger file may still be being copied


class NewFile(NamedTuple):
    folder: str  # a kind of user's file, or the folder of questions
    path: Path

    def __str__(self) -> str:
        return f"{self.folder}/{self.path.name}"


def prepare(inbox: Path) -> None:
    for name in (*USER_KINDS, QUESTIONS, ANSWERS):
        (inbox / name).mkdir(parents=True, exist_ok=True)


def _files(folder: Path) -> list[Path]:
    """Without the hidden, lock and partial files that editors and browsers leave."""
    return [
        path
        for path in sorted(folder.glob("[!.~]*"))
        if path.is_file()
        and not path.name.endswith(("~", ".tmp", ".part", ".crdownload"))
        and abs(time.time() - path.stat().st_mtime) > _SETTLED_S
    ]


def files_to_load(connection: Connection, inbox: Path) -> list[NewFile]:
    """The new and changed files, compounds first. A withdrawn file stays out until it changes."""

    def is_new(file: NewFile) -> bool:
        try:
            *_, located = loading.locate(connection, *file)
        except GibbsdbError:
            return True  # loading it will name the cause
        return not (loading.is_loaded(connection, located) or sources.was_withdrawn(connection, located.provenance))

    return [file for kind in USER_KINDS for path in _files(inbox / kind) if is_new(file := NewFile(kind, path))]


def load_file(connection: Connection, file: NewFile) -> str:
    """Returns what was stored, and what the run in force says against it."""
    *_, located = loading.locate(connection, *file)
    summary = loading.load(connection, located)
    return "\n".join([str(summary), *doubts_about(connection, summary)])


def _answer_path(question: Path, run_id: int) -> Path:
    """An answer is named for its file's content and its run, so none is ever overwritten."""
    return question.parents[1] / ANSWERS / f"{question.stem}.{checksum([question])[:8]}.run-{run_id}.csv"


def files_to_answer(inbox: Path, run_id: int) -> list[NewFile]:
    def is_answered(question: Path) -> bool:
        try:
            return _answer_path(question, run_id).exists()
        except GibbsdbError:
            return False  # answering it will name the cause

    return [NewFile(QUESTIONS, path) for path in _files(inbox / QUESTIONS) if not is_answered(path)]


def answer_file(predictor: Predictor, file: NewFile) -> str:
    """Returns where the answers are."""
    answer = _answer_path(file.path, predictor.run.run_id)
    show(predict_file(predictor, file.path, REFERENCE, Extras()), RowFormat.CSV, answer)
    return f"wrote {ANSWERS}/{answer.name}"
