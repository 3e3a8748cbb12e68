"""A file's own reaction energies and equilibrium constants, and the standard state that they are for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from gibbsdb.chem.conditions import GAS_CONSTANT, energy_from_constant
from gibbsdb.errors import GibbsdbError

_USUAL_STANDARDS = (1.0, 1e-3)  # M
# Room for a rounded K′, and for an RT of 310 K where the file does not say so. A wrong standard state is 17 kJ/mol.
_AGREEMENT_KJ_MOL, _AGREEMENT_SHARE = 1.0, 0.04


def energies_agree(first: float, second: float) -> bool:
    """Whether an energy and that of a K′, both in kJ/mol, can be one value written in two ways."""
    return math.isclose(first, second, abs_tol=_AGREEMENT_KJ_MOL, rel_tol=_AGREEMENT_SHARE)


class Stated(NamedTuple):
    value: float
    standard: float | None = None  # M, where the value's own row or table says

    def __str__(self) -> str:
        return f"{self.value:g}" + (f" (standard {self.standard:g} M)" if self.standard else "")


@dataclass
class FileEnergies:
    energies: dict[str, Stated] = field(default_factory=dict)  # kJ/mol, by reaction id
    constants: dict[str, Stated] = field(default_factory=dict)
    standards: set[float] = field(default_factory=set)  # M; every one that the file states anywhere
    kinetic_units: set[float] = field(default_factory=set)  # M; those of its Michaelis constants

    def at_one_molar(self, molecules_gained: Mapping[str, float], temperature: float) -> list[float]:
        """ΔG′° in kJ/mol at 1 M of each reaction in `molecules_gained`, which counts neither water nor protons.

        A value with no standard state of its own gets the likeliest under which the energies and the K′ agree.
        """
        if missing := [name for name in molecules_gained if name not in self.energies and name not in self.constants]:
            raise GibbsdbError(f"the file gives no energy for {missing[0]}")
        of_constants = {
            name: Stated(energy_from_constant(constant.value, temperature), constant.standard)
            for name, constant in self.constants.items()
        }

        rt = GAS_CONSTANT * temperature
        candidates = dict.fromkeys((self._likeliest_standard(molecules_gained), *_USUAL_STANDARDS))
        conflicts = []
        for for_energies, for_constants in product(candidates, repeat=2):
            energies = _to_molar(self.energies, for_energies, molecules_gained, rt)
            constants = _to_molar(of_constants, for_constants, molecules_gained, rt)
            both = [name for name in energies if name in constants]
            if differing := [name for name in both if not energies_agree(energies[name], constants[name])]:
                conflicts.append(differing)
            else:
                chosen = constants | energies
                return [chosen[name] for name in molecules_gained]
        raise GibbsdbError(f"the file's energy and its equilibrium constant disagree for {min(conflicts, key=len)[0]}")

    def _likeliest_standard(self, molecules_gained: Mapping[str, float]) -> float:
        """The one that the file states elsewhere; else that of its rate laws, where K′ shares the unit of each Km."""
        shown = self.standards or (self.kinetic_units if self.constants else None) or {1.0}
        stated = {name for own in (self.energies, self.constants) for name, one in own.items() if one.standard}
        if len(shown) > 1 and any(gained and name not in stated for name, gained in molecules_gained.items()):
            raise GibbsdbError("the file shows several standard states; give each table its StandardConcentration")
        return max(shown)


def _to_molar(
    energies: Mapping[str, Stated], presumed: float, molecules_gained: Mapping[str, float], rt: float
) -> dict[str, float]:
    """ΔG′° at 1 M = ΔG′° at c − n·RT·ln c, for a reaction that gains n molecules."""
    return {
        name: energy.value - molecules_gained[name] * rt * math.log(energy.standard or presumed)
        for name, energy in energies.items()
        if name in molecules_gained
    }
