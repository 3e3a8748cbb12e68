"""The methods of a Database that take a genome-scale model or a pathway."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from gibbsdb.api.client import Client, checked
from gibbsdb.chem.conditions import REFERENCE, Conditions
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.model_outline import Model, Outline, outline_of
from gibbsdb.prediction.potentials import Potentials

if TYPE_CHECKING:
    import cobra

    from gibbsdb.analysis.annotation import Annotation
    from gibbsdb.analysis.formation import FormationEnergies
    from gibbsdb.analysis.pathway import DrivingForce
    from gibbsdb.analysis.tfa import FluxSolution
    from gibbsdb.analysis.tfa_problem import Problem

type Ranges = Mapping[str, tuple[float, float]]
type Measured = str | Path | Mapping[str, float | tuple[float, float]]


class Modelling(Client):
    def annotation(
        self,
        cobra_model: Model,
        *,
        compartments: Mapping[str, Mapping[str, float]] | None = None,
        preset: str | None = None,
        structures: Mapping[str, str | list[str]] | None = None,
        concentration_range: tuple[float, float] | None = None,
        bounds: Ranges | None = None,
        ph: float | None = None,
        ionic_strength: float = REFERENCE.ionic_strength,
        pmg: float = REFERENCE.pmg,
        temperature: float = REFERENCE.temperature,
        model: str | None = None,
        run: int | None = None,
        carriers: Mapping[str, float] | None = None,
        potential: float | None = None,
    ) -> Annotation:
        """A model's `.reactions`, `.metabolites` and `.covariance`, and `.write_to(model)`.

        `compartments` gives ph, ph_sd, ionic_strength, pmg, potential_mv and potential_sd_mv by compartment id, over
        those of a `preset`: bacterium, yeast or human. `structures` and `bounds` (M) go by metabolite id, with or
        without the compartment. `concentration_range` replaces the default bounds of all the other metabolites.
        `ph` is 7 by default; with a preset, it replaces that of the cytosol.
        """
        from gibbsdb.analysis.annotation import Options, annotate
        from gibbsdb.analysis.compartments import Cell, compartments_of

        conditions = checked(REFERENCE.ph if ph is None else ph, ionic_strength, pmg, temperature)
        outline = outline_of(cobra_model)
        places = compartments_of(outline, conditions, compartments or {}, Cell(preset, ph) if preset else None)
        options = Options(places, structures or {}, concentration_range, bounds or {}, Potentials(carriers, potential))
        with self._predictor(model, run) as predictor:
            return annotate(self._session.connection, predictor, outline, options)

    def annotate(self, cobra_model: Model, **options: Any) -> pd.DataFrame:
        """One prediction row for each reaction of a COBRApy model. Takes the options of `annotation`."""
        return self.annotation(cobra_model, **options).reactions

    def model_formation_energies(self, cobra_model: Model, **options: Any) -> FormationEnergies:
        """ΔfG′° of a model's `.metabolites`, with their `.covariance`. Takes the options of `annotation`."""
        from gibbsdb.analysis.formation import formation_energies

        if options.get("carriers") or options.get("potential") is not None:
            raise GibbsdbError("a given potential applies to reactions, and not to formation energies")
        annotation = self.annotation(outline := outline_of(cobra_model), **options)
        with self._predictor(options.get("model"), options.get("run")) as predictor:
            return formation_energies(predictor, outline, annotation.matches, annotation.compartments)

    def _second_law(
        self, cobra_model: Model, ratios: Ranges | None, measured: Measured | None, options: dict[str, Any]
    ) -> Problem:
        from gibbsdb.analysis.tfa_problem import pose
        from gibbsdb.ingest.measured_concentrations import measured_bounds

        levels = measured_bounds(measured or {})
        annotation = self.annotation(outline := outline_of(cobra_model), **options)
        with self._predictor(options.get("model"), options.get("run")) as predictor:
            return pose(predictor.resolver, outline, annotation, ratios or {}, levels)

    def flux_solution(
        self,
        cobra_model: Model,
        *,
        ratios: Ranges | None = None,
        measured: Measured | None = None,
        fraction: float = 1.0,
        ranges: Collection[str] | bool = False,
        relax: bool = False,
        **options: Any,
    ) -> FluxSolution:
        """Flux balance under the second law: `.reactions`, `.metabolites`, `.compartments` and `.relaxation`.

        `ratios` bounds ratios such as "nadh/nad". `measured` is a file of concentrations, or their values in M. The
        fluxes reach this `fraction` of the best objective. `ranges` names the reactions and metabolites whose ranges
        are wanted, or is True for all. `relax` applies the relaxation if growth is lost. The other options are those
        of `annotation`. The model is not changed.
        """
        from gibbsdb.analysis.networks import check_plain
        from gibbsdb.analysis.tfa import Request, solve

        if not isinstance(cobra_model, Outline):
            check_plain(cobra_model)
        return solve(self._second_law(cobra_model, ratios, measured, options), Request(fraction, ranges, relax))

    def tfa(self, cobra_model: Model, **options: Any) -> pd.DataFrame:
        """One row for each reaction, with its `flux` and `dg_kj_mol`. Takes the options of `flux_solution`."""
        return self.flux_solution(cobra_model, **options).reactions

    def add_second_law(
        self,
        cobra_model: cobra.Model,
        *,
        ratios: Ranges | None = None,
        measured: Measured | None = None,
        **options: Any,
    ) -> None:
        """Adds the variables and constraints of `flux_solution` to the model. `with model:` takes them out again."""
        from gibbsdb.analysis.cobra_constraints import add_second_law

        add_second_law(cobra_model, self._second_law(cobra_model, ratios, measured, options))

    def pathway(
        self,
        path: str | Path,
        *,
        file_energies: bool = False,
        concentration_range: tuple[float, float] = (1e-6, 1e-2),
        bounds: Ranges | None = None,
        ratios: Ranges | None = None,
        cofactors: str | None = None,
        cost: bool = False,
        compartments: Mapping[str, Mapping[str, float]] | None = None,
        preset: str | None = None,
        ph: float | None = None,
        ionic_strength: float | None = None,
        pmg: float | None = None,
        temperature: float | None = None,
        model: str | None = None,
        run: int | None = None,
        carriers: Mapping[str, float] | None = None,
        potential: float | None = None,
        column: str | None = None,
    ) -> DrivingForce:
        """The max-min driving force of the pathway in a file, and with `cost` its least enzyme.

        Conditions and bounds (M) override the file's. `ratios` bounds ratios such as "NADH/NAD", and
        `cofactors="equilibrator"` fixes the cofactors as eQuilibrator does.
        """
        from gibbsdb.analysis.pathway import Options, driving_force
        from gibbsdb.ingest.pathways import read_pathway

        given = zip(Conditions._fields, (ph, ionic_strength, pmg, temperature), strict=True)
        options = Options(
            conditions={name: value for name, value in given if value is not None},
            default_bounds=concentration_range,
            bounds=bounds or {},
            ratios=ratios or {},
            cofactors=cofactors,
            compartments=compartments or {},
            preset=preset,
            potentials=Potentials(carriers, potential),
            file_energies=file_energies,
            cost=cost,
        )
        pathway = read_pathway(Path(path), with_energies=file_energies, with_kinetics=cost, column=column)
        with self._predictor(model, run) as predictor:
            return driving_force(self._session.connection, predictor, pathway, options)

    def rank_pathways(self, paths: Iterable[str | Path], **options: Any) -> pd.DataFrame:
        """One row for each file, the best first. Takes the options of `pathway`.

        A bound, a ratio or a compartment applies to the pathways that have it.
        """
        from gibbsdb.analysis.ranking import ranked

        return ranked(self.pathway, list(map(str, paths)), options)
