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
from gibbsdb.prediction.predictor import Extras
from gibbsdb.prediction.session import Session
from gibbsdb.presentation.tables import RowFormat, show
from gibbsdb.store import sources
from gibbsdb.store.connection import Connection

QUESTIONS, ANSWERS = "predict", "predictions"
_SETTLED_S = 5  # a younger file may still be being copied


class Outcome(NamedTuple):
    file: str
    result: str
    failed: bool = False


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


def load_new_files(connection: Connection, inbox: Path) -> list[Outcome]:
    """One bad file does not keep the others out. A withdrawn file stays out until it changes."""
    outcomes = []
    for kind in USER_KINDS:
        for path in _files(inbox / kind):
            try:
                located = loading.locate(connection, kind, path)[-1]
                if not (
                    loading.is_loaded(connection, located) or sources.was_withdrawn(connection, located.provenance)
                ):
                    summary = loading.load(connection, located)
                    lines = [str(summary), *doubts_about(connection, summary)]
                    outcomes.append(Outcome(f"{kind}/{path.name}", "\n".join(lines)))
            except GibbsdbError as error:
                outcomes.append(Outcome(f"{kind}/{path.name}", str(error), failed=True))
    return outcomes


def predict_new_files(session: Session, inbox: Path) -> list[Outcome]:
    """An answer is named for its file's content and its run, so none is ever overwritten."""
    outcomes = []
    for path in _files(inbox / QUESTIONS):
        try:
            run_id = session.run_id(None, None)
            answer = inbox / ANSWERS / f"{path.stem}.{checksum([path])[:8]}.run-{run_id}.csv"
            if not answer.exists():
                show(predict_file(session.predictor(None, run_id), path, REFERENCE, Extras()), RowFormat.CSV, answer)
                outcomes.append(Outcome(f"{QUESTIONS}/{path.name}", f"wrote {ANSWERS}/{answer.name}"))
        except GibbsdbError as error:
            outcomes.append(Outcome(f"{QUESTIONS}/{path.name}", str(error), failed=True))
    return outcomes
