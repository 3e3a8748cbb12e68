"""What `gibbsdb.connect()` returns."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from gibbsdb.api import acidity, explanation, queries, search
from gibbsdb.api.batches import condition_rows, frame_of, predict_rows
from gibbsdb.api.predictor import Extras, Predictor
from gibbsdb.api.session import Session
from gibbsdb.chem.conditions import REFERENCE, Conditions, check_conditions
from gibbsdb.chem.equations import ELEMENTS
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import DEFAULT_MODEL
from gibbsdb.store.connection import create_engine

if TYPE_CHECKING:
    from sqlalchemy import Engine

MAX_COVARIANCE_ROWS = 20_000

Texts = str | Iterable[str]
Condition = float | Sequence[float] | np.ndarray


def _texts(texts: Texts) -> list[str]:
    """A missing value becomes an empty text, which is refused in its own row."""
    return [texts] if isinstance(texts, str) else [text if isinstance(text, str) else "" for text in texts]


class Database:
    """Queries that return DataFrames. None of them writes. Energies are in kJ/mol.

    `model` selects the promoted run of that model, and `run` a particular run.
    """

    def __init__(self, url: str | None = None) -> None:
        self._url = url
        self._session = Session(url)
        self._lock = threading.RLock()

    @cached_property
    def engine(self) -> "Engine":
        """For `pandas.read_sql`."""
        return create_engine(self._url)

    def close(self) -> None:
        self._session.connection.close()
        if "engine" in self.__dict__:
            self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _predictor(self, model: str | None, run: int | None) -> Iterator[Predictor]:
        with self._lock:
            yield self._session.predictor(model, run)

    def predict(
        self,
        equations: Texts | pd.DataFrame,
        *,
        ph: Condition = REFERENCE.ph,
        ionic_strength: Condition = REFERENCE.ionic_strength,
        pmg: Condition = REFERENCE.pmg,
        temperature: Condition = REFERENCE.temperature,
        model: str | None = None,
        run: int | None = None,
        k_prime: bool = False,
        millimolar: bool = False,
        concentrations: Mapping[str, float] | None = None,
    ) -> pd.DataFrame:
        """One prediction row for each equation, in order. A refused equation has a status and no number.

        Ionic strength is in M and temperature in K; ΔfG° is held constant in temperature. A condition is one
        number, or one for each equation. A DataFrame has a `reaction` column and may have columns of conditions;
        its other columns pass through. `k_prime`, `millimolar` and `concentrations` (M) each add columns.
        """
        given: list[Any] = [ph, ionic_strength, pmg, temperature]
        passed = None
        if isinstance(equations, pd.DataFrame):
            if "reaction" not in equations:
                raise GibbsdbError("the DataFrame has no column reaction")
            equations, given, passed = queries.split_frame(equations, given)
        index = equations.index if isinstance(equations, pd.Series) else None
        texts = _texts(equations)
        conditions, refusals = condition_rows(given, len(texts))
        with self._predictor(model, run) as predictor:
            columns = predict_rows(predictor, texts, conditions, refusals, Extras(k_prime, millimolar, concentrations))
        return frame_of(columns, index, passed)

    def formation_energies(self, compounds: Texts, **options: Any) -> pd.DataFrame:
        """Prediction rows of ΔfG′°. Takes the options of `predict`."""
        return self.predict([f"{ELEMENTS} = {compound}" for compound in _texts(compounds)], **options)

    def explain(
        self, equations: Texts, *, top: int = 10, model: str | None = None, run: int | None = None
    ) -> pd.DataFrame:
        """For each equation, the measured reactions that its gp prediction leans on most, with their citations."""
        with self._predictor(model, run) as predictor:
            rows = explanation.explain(self._session.connection, predictor, _texts(equations), top)
        return pd.DataFrame(rows, columns=explanation.COLUMNS)

    def covariance(self, equations: Texts, *, model: str | None = None, run: int | None = None) -> pd.DataFrame:
        """Covariance of the true ΔG′° values in (kJ/mol)², the same at all conditions; NaN for a refusal."""
        texts = _texts(equations)
        if len(texts) > MAX_COVARIANCE_ROWS:
            raise GibbsdbError(f"a covariance of {len(texts)} reactions is over the limit of {MAX_COVARIANCE_ROWS}")
        with self._predictor(model, run) as predictor:
            matrix = predictor.covariance(predictor.answers(texts))
        return pd.DataFrame(matrix, index=texts, columns=texts)

    def stoichiometric_matrix(self, reactions: Texts | Iterable[int] | None = None) -> pd.DataFrame:
        """A sparse matrix of compounds by reactions, without protons and electrons.

        Equations give columns in their own direction and scale, and rows by compound name. Stored reaction ids,
        or None for all, give the stored form, with rows by compound id.
        """
        items: Any = reactions if reactions is None else [reactions] if isinstance(reactions, str) else list(reactions)
        with self._predictor(None, None) as predictor:
            if items and isinstance(items[0], str):
                return queries.matrix_of_equations(predictor, items)
            return queries.stored_matrix(self._session.connection, items)

    def search(
        self,
        pattern: str,
        *,
        ph: float = REFERENCE.ph,
        ionic_strength: float = REFERENCE.ionic_strength,
        pmg: float = REFERENCE.pmg,
        temperature: float = REFERENCE.temperature,
        model: str | None = None,
        run: int | None = None,
    ) -> pd.DataFrame:
        """Prediction rows, with `reaction_id`, of the stored reactions whose participants have this substructure."""
        conditions = Conditions(*map(float, (ph, ionic_strength, pmg, temperature)))
        check_conditions(conditions)
        with self._lock:
            run_id = self._session.run_id(model, run)
            return queries.read_frame(self._session.connection, *search.search_query(pattern, run_id, conditions))

    def pka(self, compounds: Texts, *, predicted: bool = False, run: int | None = None) -> pd.DataFrame:
        """One row for each pKa, strongest acid first. `predicted` ignores the stored constants."""
        with self._predictor(None if run else DEFAULT_MODEL, run) as predictor:
            return pd.DataFrame(acidity.pka_rows(predictor, _texts(compounds), predicted), columns=acidity.COLUMNS)

    def major_species(self, compounds: Texts, ph: float = REFERENCE.ph) -> list[str]:
        """The SMILES of each compound's most abundant form at this pH."""
        check_conditions(REFERENCE._replace(ph=ph))
        with self._predictor(None, None) as predictor:
            return predictor.speciation.major_species(predictor.compounds(_texts(compounds)), ph)

    def sql(self, query: str) -> pd.DataFrame:
        """The rows of one statement, run in a read-only transaction."""
        with self._lock:
            self._session.refresh()
            return queries.read_only(self._session.connection, query)
