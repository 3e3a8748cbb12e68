"""Users' own pKa values and Mg²⁺ constants."""

import re
from pathlib import Path

from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.ingest.rows import collect
from gibbsdb.ingest.tables import Row, Table, read_table
from gibbsdb.store.records import ConstantRecord, Release

_VALUE_COLUMNS = ("pka", "log_k_mg", "log_k")
_OTHER_COLUMNS = ("charge", "magnesiums", "ionic_strength", "temperature", "reference")
_PKA_LIMITS = (-2, 16)
_LOG_K_LIMITS = (-2, 15)  # EDTA, which binds Mg²⁺ more tightly than any metabolite, has 10.6
_MAX_MAGNESIUMS = 2
_MAX_IONIC_STRENGTH = 0.5  # M; beyond it, the correction to zero is not to be trusted
_TEMPERATURES = (293.15, 303.15)  # over which an amine's pKa stays within 0.15 of that at 298.15 K


def read_constants(path: Path) -> Release:
    table = read_table(path, "compound", "smiles", "inchi", "name", optional=(*_VALUE_COLUMNS, *_OTHER_COLUMNS))
    if not any(column in table for column in _VALUE_COLUMNS):
        raise GibbsdbError(f"{path} has none of the columns {', '.join(_VALUE_COLUMNS)}")

    def convert(row: Row) -> ConstantRecord:
        magnesiums, log_k = _value(table, row)
        charge = _charge(table, row)
        if magnesiums and charge is None:
            raise Refusal("invalid", "a Mg²⁺ constant needs the charge of the species that binds, such as -4 for ATP")
        return ConstantRecord(
            place=row.place,
            text=row.text,
            token=_token(table, row),
            charge=charge,
            magnesiums=magnesiums,
            log_k=log_k,
            ionic_strength=_ionic_strength(table, row),
            reference=table.cell(row, "reference") or path.name,
        )

    return collect(table, convert)


def _token(table: Table, row: Row) -> str:
    """A structure is preferred to a name, which may be the user's own."""
    smiles = table.cell(row, "smiles").removeprefix("smiles:")
    ways = [smiles and f"smiles:{smiles}", *(table.cell(row, column) for column in ("inchi", "compound", "name"))]
    if not any(ways):
        raise Refusal("invalid", "it names no compound")
    return next(filter(None, ways))


def _whole_number(table: Table, row: Row, column: str) -> int | None:
    value = table.number(row, column)
    if value is not None and not float(value).is_integer():
        raise Refusal("invalid", f"{column} must be a whole number, not {value:g}")
    return None if value is None else int(value)


def _charge(table: Table, row: Row) -> int | None:
    """Chemists also write the sign last, as in 3-."""
    if written := re.fullmatch(r"(\d)([+−-])", table.cell(row, "charge")):
        size, sign = written.groups()
        return int(size) if sign == "+" else -int(size)
    return _whole_number(table, row, "charge")


def _value(table: Table, row: Row) -> tuple[int, float]:
    """How many Mg²⁺ ions the constant is for, with zero for a pKa, and its value."""
    given = {column: value for column in _VALUE_COLUMNS if (value := table.number(row, column)) is not None}
    if len(given) != 1:
        raise Refusal("invalid", f"it must give one of {', '.join(_VALUE_COLUMNS)}, and gives {len(given)}")
    ((column, log_k),) = given.items()
    magnesiums = _whole_number(table, row, "magnesiums")
    if magnesiums is None:
        if column == "log_k":
            raise Refusal("invalid", "log_k could be for H⁺ or Mg²⁺; call it pka or log_k_mg, or give magnesiums")
        magnesiums = 0 if column == "pka" else 1
    least, most = {"pka": (0, 0), "log_k_mg": (1, _MAX_MAGNESIUMS), "log_k": (0, _MAX_MAGNESIUMS)}[column]
    if not least <= magnesiums <= most:
        raise Refusal("invalid", f"magnesiums cannot be {magnesiums} for a {column}")
    low, high = _LOG_K_LIMITS if magnesiums else _PKA_LIMITS
    if not low <= log_k <= high:
        raise Refusal("invalid", f"{column} must be between {low} and {high}, not {log_k:g}; is it a logarithm?")
    return magnesiums, log_k


def _ionic_strength(table: Table, row: Row) -> float:
    """Zero if it is not given. Refuses the conditions that cannot be corrected for."""
    conditions = table.conditions(row)
    coolest, warmest = _TEMPERATURES
    if not coolest <= conditions.get("temperature", coolest) <= warmest:
        raise Refusal("unsupported", f"a constant must be measured between {coolest} and {warmest} K")
    ionic_strength = conditions.get("ionic_strength", 0.0)
    if ionic_strength > _MAX_IONIC_STRENGTH:
        raise Refusal(
            "unsupported", f"a constant must be measured at an ionic strength of at most {_MAX_IONIC_STRENGTH} M"
        )
    return ionic_strength
