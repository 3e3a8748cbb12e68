"""A connection, and the predictors that are still valid on it."""

import time
from collections.abc import Callable
from typing import NamedTuple

import psycopg
from cachetools import LRUCache

from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import DEFAULT_MODEL, model_spec
from gibbsdb.prediction.predictor import ArrayReader, Predictor
from gibbsdb.store.connection import REVISIONS, Connection, connect, external_url
from gibbsdb.store.runs import read_arrays, read_live_run
from gibbsdb.store.state import State, read_state
from gibbsdb.store.statements import StatementRunner

_MAX_PREDICTORS = 4
_QUICKER_THAN_ANY_RESTORE_S = 0.1


class Access(NamedTuple):
    """How a session connects, and how it loads a model."""

    connect: Callable[[str | None], Connection]
    read_arrays: ArrayReader


DIRECT = Access(connect, read_arrays)


class Session:
    def __init__(self, url: str | None = None, access: Access = DIRECT) -> None:
        self._url, self._access = external_url(url), access
        self._open()

    def _open(self) -> None:
        self.connection = self._access.connect(self._url)
        self._state_cursor = self.connection.cursor()
        self.statements = StatementRunner(self.connection)
        self._predictors: LRUCache[int, Predictor] = LRUCache(_MAX_PREDICTORS)
        self._state: State | None = None

    def close(self) -> None:
        self.statements.close()
        self.connection.close()

    def _state_if_still_valid(self, model: str) -> State | None:
        """None after a fork, a lost connection, a restore or a migration."""
        if self.connection.closed:
            return None
        try:
            state = read_state(self._state_cursor, model)
        except psycopg.OperationalError, psycopg.ProgrammingError:
            return None
        return state if self._state is None or state.has_tables_of(self._state) else None

    def refresh(self, model: str = DEFAULT_MODEL) -> int | None:
        """Catch up with whatever has happened to the database, in one query. Returns the model's promoted run."""
        state = self._state_if_still_valid(model)
        if state is None or state.revision != REVISIONS[-1]:
            self.close()
            self._open()
            state = read_state(self._state_cursor, model)
        if self._state and state.catalogue_changes != self._state.catalogue_changes:
            self._predictors.clear()
        self._state = state
        return state.promoted_run

    def run_id(self, model: str | None, run: int | None) -> int:
        """That of the run if one is given, else of the model's promoted run, else of gp's."""
        name = model or DEFAULT_MODEL
        model_spec(name)
        promoted = self.refresh(name)
        if run is None:
            if promoted is None:
                raise GibbsdbError(f"{name} has no promoted run; run: gibbsdb {f'train {name}' if model else 'build'}")
            return promoted
        found = self._predictors[run].run if run in self._predictors else read_live_run(self.connection, int(run))
        if model and found.model != model:
            raise GibbsdbError(f"run {run} is of the {found.model} model, not {model}")
        return found.run_id

    def predictor(self, model: str | None, run: int | None) -> Predictor:
        run_id = self.run_id(model, run)
        if run_id not in self._predictors:
            found = read_live_run(self.connection, run_id)
            self._predictors[run_id] = Predictor(self.connection, found, self._access.read_arrays)
        return self._predictors[run_id]

    def refuse_if_replaced(self, since: float) -> None:
        """Work that began at this monotonic time and spanned a restore has mixed two databases."""
        if time.monotonic() - since < _QUICKER_THAN_ANY_RESTORE_S or self._state is None:
            return
        if not read_state(self._state_cursor, DEFAULT_MODEL).has_tables_of(self._state):
            raise GibbsdbError("the database was restored or migrated during this call; ask again")
