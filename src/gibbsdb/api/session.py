"""A connection, and the predictors that are still valid on it."""

from contextlib import suppress

import psycopg

from gibbsdb.api.predictor import Predictor
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import DEFAULT_MODEL, model_spec
from gibbsdb.store.connection import connect
from gibbsdb.store.runs import read_live_run

_MAX_PREDICTORS = 4
_STATE = """SELECT (SELECT count(*) + count(withdrawn_at) FROM sources) + (SELECT count(*) FROM retirements),
                   (SELECT run_id FROM promotions WHERE model = %s ORDER BY promotion_id DESC LIMIT 1)"""


class Session:
    def __init__(self, url: str | None = None) -> None:
        self._url = url
        self.connection = connect(url)
        self._catalogue_state = None
        self._predictors: dict[int, Predictor] = {}

    def refresh(self, model: str = DEFAULT_MODEL) -> int | None:
        """Catch up with restarts and ingests, in one query. Returns the model's promoted run."""
        row = None
        with suppress(psycopg.OperationalError):
            row = self.connection.execute(_STATE, [model], prepare=True).fetchone()
        if row is None:
            self.connection, self._catalogue_state = connect(self._url), None
            (row,) = self.connection.execute(_STATE, [model]).fetchall()
        if row[0] != self._catalogue_state:
            self._catalogue_state, self._predictors = row[0], {}
        return row[1]

    def run_id(self, model: str | None, run: int | None) -> int:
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
            if len(self._predictors) == _MAX_PREDICTORS:
                del self._predictors[next(iter(self._predictors))]
            self._predictors[run_id] = Predictor(self.connection, read_live_run(self.connection, run_id))
        return self._predictors[run_id]
