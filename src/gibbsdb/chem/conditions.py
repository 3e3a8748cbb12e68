"""Physical constants, and the conditions that a transformed energy depends on."""

import math
from typing import NamedTuple

from gibbsdb.errors import Refusal

GAS_CONSTANT = 8.314462618e-3  # kJ/(mol K)
FARADAY = 96.48533212  # kJ/(mol V)
MAGNESIUM_FORMATION = -455.3  # kJ/mol, Mg²⁺(aq) at 298.15 K


class Conditions(NamedTuple):
    ph: float = 7.0
    ionic_strength: float = 0.25  # M
    pmg: float = 14.0
    temperature: float = 298.15  # K


REFERENCE = Conditions()
REFERENCE_RT = GAS_CONSTANT * REFERENCE.temperature
PER_LOG_UNIT = REFERENCE_RT * math.log(10)  # kJ/mol per pH or pKa unit

# schema/sql/transform.sql states the same limits for SQL callers.
LIMITS = {"ph": (0, 14), "ionic_strength": (0, 4), "pmg": (-0.5, 20), "temperature": (263.15, 383.15)}
_LABELS = {"ph": "pH", "ionic_strength": "ionic strength (M)", "pmg": "pMg", "temperature": "temperature (K)"}


def check_condition(name: str, value: float) -> None:
    low, high = LIMITS[name]
    if not low <= value <= high:
        hint = ""
        if name == "temperature" and low <= value + 273.15 <= high:
            hint = f"; for {value:g} °C give {value + 273.15:g} K"
        elif name == "ionic_strength" and high < value <= 1000 * high:
            hint = f"; for {value:g} mM give {value / 1000:g}"
        raise Refusal("invalid", f"{_LABELS[name]} must be between {low:g} and {high:g}, not {value:g}{hint}")


def check_conditions(conditions: Conditions) -> None:
    for name, value in zip(Conditions._fields, conditions, strict=True):
        check_condition(name, value)


def energy_from_constant(k_prime: float, temperature: float) -> float:
    if k_prime <= 0:
        raise Refusal("invalid", f"k_prime must be positive, not {k_prime:g}")
    return -GAS_CONSTANT * temperature * math.log(k_prime)
