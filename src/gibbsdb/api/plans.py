"""What a run would be made from, and the checksum that says whether it exists already."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

import numpy as np

from gibbsdb.chem import identity
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.registry import DEFAULT_MODEL, PKA, REDOX, model_spec, with_defaults
from gibbsdb.store import quantum, runs, sources
from gibbsdb.store.connection import Connection

_LIBRARIES = ("gibbsdb", "rdkit", "numpy", "scipy", "tensorflow", "gpflow", "scikit-fingerprints", "openbabel")


def digest(*parts: Any) -> str:
    def plain(value: np.ndarray) -> Any:
        return value.round(6).tolist()

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=plain).encode()).hexdigest()


@dataclass(frozen=True)
class Plan:
    """All that decides a run. It is quick to make, so that a build can see that there is nothing to do."""

    model: str
    parameters: dict[str, Any]
    seed: int
    source_ids: list[int]
    versions: dict[str, str]
    releases: list[tuple[str, str]]  # name and checksum
    base: "Plan | None"  # the run that this one builds on: pka for a model of reactions, gp for redox

    @property
    def checksum(self) -> str:
        version = model_spec(self.model).version
        return digest(
            self.model,
            version,
            self.parameters,
            self.seed,
            self.releases,
            self.versions,
            self.base and self.base.checksum,
        )

    def on(self, base: "Plan") -> "Plan":
        return replace(self, base=base)

    def fields(self, **more: Any) -> dict[str, Any]:
        names = ("model", "parameters", "seed", "source_ids", "versions", "checksum")
        return {name: getattr(self, name) for name in names} | more


def sources_of(connection: Connection, model: str) -> list[tuple[int, str, str]]:
    """The network is left to gp and redox: the fingerprints of fc alone would take ten minutes."""
    active = sources.active_sources(connection, with_constants=model == PKA)
    return [source for source in active if source[1] != sources.NETWORK or model in (DEFAULT_MODEL, REDOX)]


def plan_run(connection: Connection, model: str, parameters: Mapping[str, Any] | None = None, seed: int = 0) -> Plan:
    settings = with_defaults(model, parameters or {})
    active = sources_of(connection, model)
    if not active:
        raise GibbsdbError("there is nothing to train on; run: gibbsdb build")
    versions = {name: metadata.version(name) for name in _LIBRARIES} | {"standardisation": identity.RECIPE}
    base = None if model == PKA else current_plan(connection, DEFAULT_MODEL if model == REDOX else PKA)
    releases = sorted((name, sha256) for _, name, sha256 in active)
    if model == REDOX:
        releases.append(("computed energies", str(quantum.count_computed(connection))))
    return Plan(model, settings, seed, [source_id for source_id, _, _ in active], versions, releases, base)


def current_plan(connection: Connection, model: str, seed: int | None = None) -> Plan:
    """A run on today's sources with the settings of the promoted one."""
    run_id = runs.promoted_run_id(connection, model)
    promoted = runs.read_run(connection, run_id) if run_id else None
    if promoted is None:
        return plan_run(connection, model, seed=seed or 0)
    return plan_run(connection, model, promoted.parameters, promoted.seed if seed is None else seed)
