"""Tables as people save them: CSV with any usual separator, or a workbook, with the header somewhere near the top."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gibbsdb.chem.conditions import Conditions, check_condition
from gibbsdb.errors import GibbsdbError, Refusal, quoted
from gibbsdb.ingest.files import MAX_FILE_BYTES, file_type, read_bytes, read_text

MAX_ROWS = 5_000_000
_HEADER_SEARCH_ROWS = 50
_SEPARATORS = ("\t", ";", ",", "|")
_NO_SEPARATOR = "\x1f"
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"})
_ALIASES = {
    "equation": "reaction",
    "reactions": "reaction",
    "k'": "k_prime",
    "k′": "k_prime",
    "kprime": "k_prime",
    "temp": "temperature",
    "ionicstrength": "ionic_strength",
    "p_h": "ph",
    "p_mg": "pmg",
    "ref": "reference",
    "citation": "reference",
    "ec_number": "ec",
}
_SYMBOLS = {"T": "temperature", "I": "ionic_strength"}
_UNITS = {"temperature": {"k", "kelvin"}, "ionic_strength": {"m", "mol_l"}}
_WITH_UNIT = re.compile(
    r"(temperature|temp|ionic_strength)_(?:in_)?(k|kelvin|m|mol_l|c|°c|celsius|degc|f|°f|mm|mmol_l)"
)
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?") for mark, other in (",.", ".,")}
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f\u2009'’](?=\d{3}(?!\d))")
NUMERIC_COLUMNS = (*Conditions._fields, "k_prime", "dg_prime_kj_mol", "e_prime_mv")


def column_key(title: str) -> str:
    key = re.sub(r"[\s_/()\[\]-]+", "_", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", title).lower()).strip("_#")
    if found := _WITH_UNIT.fullmatch(key):
        key = _ALIASES.get(found[1], found[1])
        if found[2] not in _UNITS[key]:
            raise GibbsdbError(
                f"the column {title!r} is in another unit: give temperature in K and ionic_strength in M"
            )
    return _SYMBOLS.get(title.strip()) or _ALIASES.get(key, key)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def place(self) -> str:
        return f"line {self.line}"

    @property
    def text(self) -> str:
        return ",".join(self.cells)


class Table:
    def __init__(self, path: Path, titles: list[str], rows: Iterable[Row], keys: Sequence[str] | None = None) -> None:
        self.path = path
        self.titles = [title.strip() for title in titles]
        self.keys = list(keys or map(column_key, self.titles))
        self._at = {key: at for at, key in enumerate(self.keys)}
        self.rows = list(
            islice((row for row in rows if any(map(str.strip, row.cells)) and row.cells != titles), MAX_ROWS + 1)
        )
        if len(self.rows) > MAX_ROWS:
            raise GibbsdbError(f"{path} has more than {MAX_ROWS} rows; split it")
        if repeated := next((key for key in self.keys if key and self.keys.count(key) > 1), None):
            raise GibbsdbError(f"{path} has two columns that both mean {repeated}")

    def __contains__(self, key: str) -> bool:
        return key in self._at

    def require(self, *keys: str) -> None:
        if missing := [key for key in keys if key not in self]:
            raise GibbsdbError(f"{self.path} has no column {missing[0]}; its columns are {', '.join(self.titles)}")

    def has_values(self, column: int) -> bool:
        return any(column < len(row.cells) and row.cells[column].strip() for row in self.rows)

    def check_width(self, row: Row) -> None:
        if len(row.cells) > len(self.keys) and any(map(str.strip, row.cells[len(self.keys) :])):
            cause = f"{row.place} has {len(row.cells)} cells under {len(self.keys)} columns"
            raise Refusal("invalid", f"{cause}; put quotes around a cell that contains the separator")

    def cell(self, row: Row, key: str) -> str:
        at = self._at.get(key)
        return row.cells[at].strip() if at is not None and at < len(row.cells) else ""

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some number in the table can only be using as its decimal point."""
        texts = {self.cell(row, key) for key in NUMERIC_COLUMNS if key in self for row in self.rows}
        readings = [_readings(text) for text in texts if "," in text or "." in text]
        return {mark for reading in readings if len(reading) == 1 for mark in reading}

    def number(self, row: Row, key: str) -> float | None:
        text = self.cell(row, key)
        if text.lower() in _MISSING:
            return None
        readings = _readings(text)
        if len(set(readings.values())) > 1:
            marks = self._decimal_marks or ({"."} if "," not in text else set())
            if len(marks) != 1:
                raise Refusal("ambiguous", f"{key} {text} could be {' or '.join(f'{v:g}' for v in readings.values())}")
            readings = {mark: readings[mark] for mark in marks}
        value = next(iter(readings.values()), math.nan)
        if not math.isfinite(value):
            raise Refusal("invalid", f"{key} {quoted(text)} is not a number")
        return value

    def conditions(self, row: Row) -> list[float | None]:
        """In the order of Conditions; None where the row gives none."""
        values = [self.number(row, key) for key in Conditions._fields]
        for key, value in zip(Conditions._fields, values, strict=True):
            if value is not None:
                check_condition(key, value)
        return values


def _readings(text: str) -> dict[str, float]:
    """The value of a number under each decimal mark that gives it one."""
    text = _SPACED.sub("", text.replace("−", "-"))
    readings = {}
    for decimal, group in (".,", ",."):
        digits = text.replace(group, "") if _GROUPED[group].fullmatch(text) else text
        if group not in digits and _PLAIN.fullmatch(digits := digits.replace(decimal, ".")):
            readings[decimal] = float(digits)
    return readings


def _split(path: Path, lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + first
    except csv.Error as error:
        raise GibbsdbError(f"{path}, line {line}: a quote is not closed at the end of its cell") from error


def _workbook_tables(path: Path, wanted: Sequence[str]) -> list[Table]:
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(data).infolist()) > MAX_FILE_BYTES:
            raise GibbsdbError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
        found = {}
        for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
            numbered = enumerate(sheet.iter_rows(values_only=True), start=1)
            rows = (Row(line, ["" if cell is None else str(cell) for cell in cells]) for line, cells in numbered)
            if header := _header(rows, wanted):
                found[sheet.title] = Table(path, header.cells, rows)
    except GibbsdbError:
        raise
    except Exception as error:  # openpyxl passes on whatever the zip, the XML or its own classes raise
        raise GibbsdbError(f"{path} is not a readable .xlsx workbook: {error}") from error
    if len(found) > 1:
        raise GibbsdbError(f"{path} has several sheets with a {wanted[0]} column ({', '.join(found)}); keep one")
    return list(found.values())


def _header(rows: Iterator[Row], wanted: Collection[str]) -> Row | None:
    """Reads up to and including the first row that has a wanted column and is not a title above a wider header."""
    return next((row for row in islice(rows, _HEADER_SEARCH_ROWS) if _is_header(row, wanted)), None)


def _is_header(row: Row, wanted: Collection[str]) -> bool:
    return any(column_key(cell) in wanted for cell in row.cells if len(cell) < 40)


def read_table(path: Path, *wanted: str) -> Table:
    """A user's table, whose header has at least one of the wanted columns."""
    if file_type(path) in (".xls", ".ods"):
        raise GibbsdbError(f"{path} is in a format that gibbsdb does not read; save it as .xlsx or CSV")
    if file_type(path) in (".xlsx", ".xlsm"):
        candidates = _workbook_tables(path, wanted)
    else:
        text = read_text(path)
        start = io.StringIO(text[:200_000].replace('"', ""), newline="").readlines()
        headers = [
            (sum(bool(cell.strip()) for cell in row.cells), len(row.cells), -row.line, separator)
            for separator in (*_SEPARATORS, _NO_SEPARATOR)
            for row in islice(_split(path, start, separator), _HEADER_SEARCH_ROWS)
            if _is_header(row, wanted)
        ]
        candidates = []
        if headers:
            # The widest: a title such as "Reactions" also looks like a header. With one column, commas are text.
            _, width, line, separator = max(headers)
            body = io.StringIO(text, newline="").readlines()[-line - 1 :]
            rows = _split(path, body, separator if width > 1 else _NO_SEPARATOR, -line)
            header = next(rows)
            candidates.append(Table(path, header.cells, rows))
    if not candidates:
        raise GibbsdbError(f"{path} has no column {' or '.join(wanted)} in its first {_HEADER_SEARCH_ROWS} rows")
    return candidates[0]


def read_published(path: Path, *columns: str, optional: tuple[str, ...] = (), separator: str = ",") -> Table:
    """A published table, whose first row is its header and whose column names are exact."""
    rows = _split(path, io.StringIO(read_text(path), newline=""), separator)
    titles = next(rows).cells
    table = Table(path, titles, rows, [title if title in columns + optional else "" for title in titles])
    table.require(*columns)
    return table
