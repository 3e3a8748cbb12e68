"""Which of a model's metabolites a user means, in a ratio or among measured concentrations."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping

from gibbsdb.analysis.annotation import Annotation
from gibbsdb.analysis.concentrations import Ratio, check_bounds, has_concentration, readings_of_ratio
from gibbsdb.analysis.presets import kind_of_compartment
from gibbsdb.chem.reactions import Reactant
from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.ingest.measured_concentrations import Measured
from gibbsdb.ingest.metabolite_ids import base_id, compartment_of
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.ingest.pathway_records import Bounds
from gibbsdb.ingest.rows import set_once
from gibbsdb.store.resolver import Resolver

log = logging.getLogger(__name__)


class MetaboliteNames:
    """A name is an id of the model, that id without its compartment, or any name or id of the compound."""

    def __init__(self, resolver: Resolver, model: Outline, annotation: Annotation) -> None:
        self._resolver = resolver
        self._main = next((name for name, own in annotation.compartments.items() if own.is_main), "")
        self._compartments = {own: model.compartments.get(own) or "" for own in annotation.compartments}
        self._by_id: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_key: dict[str, dict[str, str]] = defaultdict(dict)
        self._place = {}
        for one in model.metabolites:
            if has_concentration(match := annotation.matches[one.id]):
                place = self._place[one.id] = compartment_of(one)
                self._by_id[base_id(one)][place] = one.id
                if isinstance(match.found, Reactant):
                    self._by_key[match.found.key][place] = one.id

    def _meant(self, names: Iterable[str]) -> dict[str, dict[str, str]]:
        """For each name, by compartment, the ids that it may mean."""
        meanings = self._resolver.resolve(names := list(names), suggest=False)
        of_compound = {name: self._by_key.get(one.key) for name, one in meanings.items() if isinstance(one, Reactant)}
        return {
            name: {self._place[name]: name}
            if name in self._place
            else self._by_id.get(name) or of_compound.get(name) or {}
            for name in names
        }

    def ratios(self, given: Mapping[str, Bounds]) -> list[Ratio]:
        """Two names without compartments give a ratio in each compartment that has both."""
        ratios = []
        for text, bounds in given.items():
            found = [own for reading in readings_of_ratio(text, bounds) for own in self._in_the_model(reading)]
            if not found:
                raise GibbsdbError(
                    f"the ratio {quoted(text)} is not of two metabolites of the model with concentrations"
                )
            ratios += found
        return ratios

    def _in_the_model(self, ratio: Ratio) -> list[Ratio]:
        meant = self._meant([ratio.numerator, ratio.denominator])
        above, below = meant[ratio.numerator], meant[ratio.denominator]
        pairs = [(above[place], below[place]) for place in above if place in below]
        if ratio.numerator in self._place and ratio.denominator in self._place:
            pairs = [(ratio.numerator, ratio.denominator)]
        return [Ratio(*pair, ratio.bounds) for pair in pairs if len(set(pair)) == 2]

    def _compartment(self, written: str) -> str:
        """From its id or its name."""
        for own, name in self._compartments.items():
            if written.lower() in (str(own).lower(), name.lower()):
                return own
        kind = kind_of_compartment(written)
        alike = [own for own, name in self._compartments.items() if kind and kind == kind_of_compartment(own, name)]
        if len(alike) != 1:
            raise GibbsdbError(f"there is no compartment {quoted(written)}; there are: {', '.join(self._compartments)}")
        return alike[0]

    def measured(self, given: Mapping[Measured, Bounds]) -> dict[str, Bounds]:
        """By metabolite id. A name without a compartment is of the main one, which is most of a cell's extract."""
        bounds: dict[str, Bounds] = {}
        left_out = []
        meant = self._meant(one.name for one in given)
        for (name, written), levels in given.items():
            place = self._compartment(written) if written else self._place.get(name, self._main)
            if metabolite_id := meant[name].get(place):
                set_once(bounds, metabolite_id, check_bounds(name, levels), f"the concentration of {metabolite_id}")
            else:
                others = " or ".join(meant[name].values())
                left_out.append(quoted(name) + (f" (not in {place}; write {others})" if others else ""))
        if left_out and not bounds:
            raise GibbsdbError(f"none of the measured compounds is in the model; the first is {left_out[0]}")
        if left_out:
            log.warning("These measured compounds have no concentration in the model: %s", ", ".join(left_out))
        return bounds
