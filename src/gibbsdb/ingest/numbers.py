"""Numbers as people write them, with either decimal mark and with digits in groups."""

import math
import re
from collections.abc import Collection, Iterable

from gibbsdb.errors import Refusal, quoted

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"})
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?") for mark, other in (",.", ".,")}
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f\u2009'’](?=\d{3}(?!\d))")


class StoredNumber(str):
    """The text of a cell that a workbook or a DataFrame holds as a number, so that its point is a decimal point."""

    __slots__ = ()


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return StoredNumber(value) if is_number else str(value)


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that one of these numbers can only be using as its decimal point."""
    typed = {text for text in texts if ("," in text or "." in text) and not isinstance(text, StoredNumber)}
    return {mark for readings in map(_readings, typed) if len(readings) == 1 for mark in readings}


def read_number(name: str, text: str, marks: Collection[str]) -> float | None:
    """The value, or None for a blank. `marks` are the table's decimal marks, which settle what 1,234 is."""
    if text.strip().lower() in _MISSING:
        return None
    readings = _readings(text)
    if len(set(readings.values())) > 1:
        if isinstance(text, StoredNumber) or not (marks or "," in text):
            marks = {"."}
        if len(marks) != 1:
            values = " or ".join(f"{value:g}" for value in readings.values())
            raise Refusal("ambiguous", f"{name} {text.strip()} could be {values}")
        readings = {mark: readings[mark] for mark in marks}
    value = next(iter(readings.values()), math.nan)
    if not math.isfinite(value):
        raise Refusal("invalid", f"{name} {quoted(text.strip())} is not a number")
    return value


def _readings(text: str) -> dict[str, float]:
    """The value of a number under each decimal mark that gives it one."""
    text = _SPACED.sub("", text.strip().replace("−", "-"))
    readings = {}
    for decimal, group in (".,", ",."):
        digits = text.replace(group, "") if _GROUPED[group].fullmatch(text) else text
        if group not in digits and _PLAIN.fullmatch(digits := digits.replace(decimal, ".")):
            readings[decimal] = float(digits)
    return readings
