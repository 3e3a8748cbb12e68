"""What an analysis needs of a genome-scale model. COBRApy also makes genes and a solver, which takes long."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from gibbsdb.errors import GibbsdbError, quoted

if TYPE_CHECKING:
    import cobra

type Annotations = dict[str, Any]


@dataclass(eq=False)
class Metabolite:
    """With the attributes of COBRApy's, one of which may stand in its place."""

    id: str
    name: str = ""
    compartment: str | None = None
    formula: str | None = None
    charge: float | None = None
    annotation: Annotations = field(default_factory=dict)
    notes: Annotations = field(default_factory=dict)


class ModelReaction(NamedTuple):
    id: str
    name: str
    metabolites: dict[Metabolite, float]  # negative for a substrate
    bounds: tuple[float, float]
    annotation: Annotations

    @property
    def equation(self) -> str:
        """As COBRApy writes it."""
        terms = sorted(self.metabolites.items(), key=lambda term: term[0].id)

        def side(sign: int) -> str:
            own = [(abs(count), one.id) for one, count in terms if count * sign > 0]
            return " + ".join(name if count == 1 else f"{count} {name}" for count, name in own)

        least, greatest = self.bounds
        return f"{side(-1)} {'-->' if least >= 0 else '<=>' if greatest > 0 else '<--'} {side(1)}"


class Outline(NamedTuple):
    metabolites: list[Metabolite]
    reactions: list[ModelReaction]
    compartments: dict[str, str]  # their names, by id
    objective: dict[str, float]  # by reaction id
    minimises: bool = False


type Model = cobra.Model | Outline


def outline_of(model: Model) -> Outline:
    """Raises if a charge or a coefficient is not a number."""
    outline = model if isinstance(model, Outline) else _of_cobra(model)
    for metabolite in outline.metabolites:
        is_blank = metabolite.charge is None or metabolite.charge != metabolite.charge  # NaN in a .mat file
        if not is_blank and not _is_number(metabolite.charge):
            raise GibbsdbError(f"the charge of {metabolite.id} must be a number, not {quoted(str(metabolite.charge))}")
    for reaction in outline.reactions:
        if not all(map(_is_number, reaction.metabolites.values())):
            raise GibbsdbError(f"reaction {reaction.id} has a coefficient that is missing or is not a finite number")
    return outline


def _is_number(value: Any) -> bool:
    try:
        return math.isfinite(float(value))
    except TypeError, ValueError, OverflowError:
        return False


def _of_cobra(model: cobra.Model) -> Outline:
    from cobra.util import linear_reaction_coefficients

    return Outline(
        list(model.metabolites),
        [ModelReaction(one.id, one.name, one.metabolites, one.bounds, one.annotation) for one in model.reactions],
        model.compartments,
        {reaction.id: weight for reaction, weight in linear_reaction_coefficients(model).items()},
        model.objective_direction == "min",
    )
