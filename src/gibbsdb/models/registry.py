"""The models that can be trained, with their features and default parameters."""

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gibbsdb.chem.conditions import LIMITS, REFERENCE
from gibbsdb.errors import GibbsdbError

DEFAULT_MODEL = "gp"
PKA, REDOX = "pka", "redox"
SUBSTRUCTURES, FINGERPRINTS, NOOR_GROUPS = "substructures-3", "fingerprints-2", "noor-groups"
PM7_ENERGIES = Path(__file__).parent / "data" / "pm7_energies.csv"
PM7_WEIGHTS = PM7_ENERGIES.with_name("pm7_weights.csv")


class Parameter(NamedTuple):
    default: Any
    allowed: tuple[Any, ...]  # the choices of a text (none: any), or the least and greatest number
    kind: type


class ModelSpec(NamedTuple):
    version: int  # goes up whenever the same inputs would give another fit
    parameters: dict[str, Parameter]
    # The rest is for a model of reactions.
    feature_set: str | None = None
    fitter: str = ""  # module:function, imported only to train
    fixed: Mapping[str, Any] = {}  # arguments of the fitter that a user cannot set
    shipped_tables: tuple[Path, ...] = ()
    fits_rows: bool = False  # each at its own conditions, with entropies; the papers' methods take medians

    def fit_function(self) -> Callable[..., Any]:
        module, function = self.fitter.split(":")
        return getattr(importlib.import_module(f"gibbsdb.models.{module}"), function)


# Every model of reactions also takes these. They shape its training set, and not its fit.
SHARED = {
    "species": Parameter("best", ("best", "imported"), str),
    "measurements": Parameter("all", ("all", "noor"), str),
    **{f"assumed_{name}": Parameter(value, LIMITS[name], float) for name, value in REFERENCE._asdict().items()},
}
_LASSO = {"lasso_penalty": Parameter(None, (1e-3, 100), float)}

_NOISE = {"noise_scale": Parameter(1.0, (0.1, 10), float)}
_CALIBRATION = {
    "baseline": Parameter("gp", (), str),
    "fingerprint": Parameter("morgan", ("morgan", "atom-pair"), str),
    "radius": Parameter(2, (1, 8), int),
    "bits": Parameter(0, (0, 2048), int),
}

# A model comes after those that it builds on.
MODELS = {
    PKA: ModelSpec(4, {"epochs": Parameter(None, (1, 1000), int)}),
    "gp": ModelSpec(
        3, SHARED | _NOISE, SUBSTRUCTURES, "gp:fit_gp", shipped_tables=(PM7_ENERGIES, PM7_WEIGHTS), fits_rows=True
    ),
    "fc": ModelSpec(1, SHARED | _LASSO, FINGERPRINTS, "fc:fit_fc", {"selection": "search"}),
    "fc-50": ModelSpec(1, SHARED | _LASSO, FINGERPRINTS, "fc:fit_fc", {"selection": "half"}),
    "fc-orig": ModelSpec(1, SHARED, FINGERPRINTS, "fc:fit_fc", {"selection": "none"}),
    "rc": ModelSpec(1, SHARED, NOOR_GROUPS, "contribution:fit_reactant_contribution"),
    "gc": ModelSpec(1, SHARED, NOOR_GROUPS, "contribution:fit_group_contribution"),
    "cc": ModelSpec(1, SHARED, NOOR_GROUPS, "contribution:fit_component_contribution"),
    REDOX: ModelSpec(1, _CALIBRATION),
}
REACTION_MODELS = [name for name, spec in MODELS.items() if spec.feature_set]
BUILT = (PKA, "gp", "fc", REDOX)


def model_spec(model: str) -> ModelSpec:
    if model not in MODELS:
        raise GibbsdbError(f"there is no model {model!r}; the models are {', '.join(MODELS)}")
    return MODELS[model]


def with_defaults(model: str, given: Mapping[str, Any]) -> dict[str, Any]:
    known = model_spec(model).parameters
    values = {name: parameter.default for name, parameter in known.items()}
    for name, value in given.items():
        if name not in known:
            raise GibbsdbError(f"{model} has no parameter {name!r}; it has {', '.join(known)}")
        _, allowed, kind = known[name]
        try:
            values[name] = value if value is None else kind(value)
            valid = (
                (values[name] in allowed or not allowed)
                if kind is str
                else value is None or allowed[0] <= values[name] <= allowed[1]
            )
        except ValueError:
            valid = False
        if not valid:
            expected = " or ".join(allowed) if kind is str else f"between {allowed[0]} and {allowed[1]}"
            raise GibbsdbError(f"{name} must be {expected}, not {value!r}")
    return values
