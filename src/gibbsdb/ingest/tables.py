"""Tables as people save them: CSV with any usual separator, or a workbook, with the header somewhere near the top."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from gibbsdb.chem.conditions import Conditions, check_condition
from gibbsdb.chem.equations import is_reaction
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.ingest.columns import (
    QUANTITY_KEYS,
    Column,
    check_first_cell,
    column_key,
    equation_titles,
    log_unused,
    read_header,
)
from gibbsdb.ingest.files import MAX_FILE_BYTES, file_type, read_text
from gibbsdb.ingest.numbers import decimal_marks
from gibbsdb.ingest.table_rows import (
    HEADER_SEARCH_ROWS,
    MAX_COLUMNS,
    MAX_ROWS,
    FaultyCell,
    Row,
    find_header,
    header_rank,
    missing_column,
)

_SEPARATORS = ("|", ";", ",", "\t")
_NO_SEPARATOR = "\x1f"
_HEADER_SEARCH_CHARACTERS = 200_000


class Table:
    """`used` are the keys of the columns that will be read. By default the titles are the keys, and all are used."""

    def __init__(
        self,
        path: Path,
        titles: list[str],
        rows: Iterable[Row],
        columns: Sequence[Column] | None = None,
        used: Collection[str] | None = None,
    ) -> None:
        self.path = path
        self.columns = list(columns or (Column(title, title) for title in titles))
        self._at = {column.key: at for at, column in enumerate(self.columns)}
        self._used = self._at.keys() - {""} if used is None else used
        self.rows = list(
            islice((row for row in rows if any(map(str.strip, row.cells)) and row.cells != titles), MAX_ROWS + 1)
        )
        if len(self.rows) > MAX_ROWS:
            raise GibbsdbError(f"{path} has more than {MAX_ROWS} rows; split it")
        counts = Counter(column.key for column in self.columns)
        if repeated := next((key for key in self._used if counts[key] > 1), None):
            raise GibbsdbError(f"{path} has two columns that both mean {repeated}")

    def __contains__(self, key: str) -> bool:
        return key in self._at

    def require(self, *keys: str) -> None:
        if missing := [key for key in keys if key not in self]:
            titles = ", ".join(column.title for column in self.columns)
            raise GibbsdbError(f"{self.path} has no column {missing[0]}; its columns are {titles}")

    @cached_property
    def unused(self) -> dict[int, str]:
        """By position, the titles of the columns that are not read. One with no title is named for its position."""
        return {
            at: column.title or f"column_{at + 1}"
            for at, column in enumerate(self.columns)
            if column.key not in self._used and (column.title or any(row.cell(at).strip() for row in self.rows))
        }

    def check_width(self, row: Row) -> None:
        if len(row.cells) > len(self.columns) and any(map(str.strip, row.cells[len(self.columns) :])):
            cause = f"{row.place} has {len(row.cells)} cells under {len(self.columns)} columns"
            raise Refusal("invalid", f"{cause}; put quotes around a cell that contains the separator")

    def check_row(self, row: Row) -> None:
        """Refuses a row that is wider than the header, or has a faulty cell in a column that is read."""
        self.check_width(row)
        for at, cell in enumerate(row.cells):
            if isinstance(cell, FaultyCell) and at not in self.unused:
                raise Refusal("invalid", cell.cause)

    def cell(self, row: Row, key: str) -> str:
        at = self._at.get(key)
        return "" if at is None else row.cell(at).strip()

    @cached_property
    def decimal_marks(self) -> set[str]:
        return decimal_marks(row.cell(at) for key, at in self._at.items() if key in QUANTITY_KEYS for row in self.rows)

    def number(self, row: Row, key: str) -> float | None:
        """The value in the unit of gibbsdb, or None if the row gives none."""
        at = self._at.get(key)
        return None if at is None else self.columns[at].number(row.cell(at), self.decimal_marks)

    def conditions(self, row: Row) -> dict[str, float]:
        """Those that the row gives, in the names and units of Conditions."""
        given = {key: value for key in Conditions._fields if (value := self.number(row, key)) is not None}
        for key, value in given.items():
            check_condition(key, value)
        return given


@contextmanager
def naming_row(path: Path, row: Row) -> Iterator[None]:
    """For a file that is of use only whole: turns a row's Refusal into an error that names the row."""
    try:
        yield
    except Refusal as refusal:
        raise GibbsdbError(f"{path}, {row.place}: {refusal}") from refusal


def _split(path: Path, text: str, separator: str, *, first: int = 1, strict: bool = True) -> Iterator[Row]:
    """The rows from line `first` on, without the empty lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes four bytes a letter
    lines = islice(stream, first - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                cells = _without_padding(path, cells)
            if cells:
                yield Row(line, cells)
            line = reader.line_num + first
    except csv.Error as error:
        raise GibbsdbError(f"{path}, line {line}: a quote is not closed at the end of its cell") from error


def _without_padding(path: Path, cells: list[str]) -> list[str]:
    """A spreadsheet pads every line out to its last styled column."""
    if any(cells[MAX_COLUMNS:]):
        raise GibbsdbError(f"{path} has more than {MAX_COLUMNS} columns")
    width = max((at + 1 for at, cell in enumerate(cells[:MAX_COLUMNS]) if cell), default=0)
    return cells[:width]


def _text_rows(path: Path, wanted: Sequence[str]) -> Iterator[Row]:
    """The header and the rows below it, split at the separator that gives the widest header."""
    text = read_text(path)
    start = text[:_HEADER_SEARCH_CHARACTERS]
    headers = {
        separator: header
        for separator in (*_SEPARATORS, _NO_SEPARATOR)
        if (header := find_header(_split(path, start, separator, strict=False), wanted))
    }
    if headers:
        separator = max(headers, key=lambda one: header_rank(headers[one]))
        header = headers[separator]
        # With one column, commas are text.
        yield from _split(path, text, separator if len(header.cells) > 1 else _NO_SEPARATOR, first=header.line)
    elif "reaction" in wanted and (listed := _one_equation_a_line(path, text)):
        yield from listed
    else:
        firsts = (next(_split(path, start, one, strict=False), None) for one in _SEPARATORS)
        raise missing_column(path, wanted, max(filter(None, firsts), key=header_rank, default=None))


def _one_equation_a_line(path: Path, text: str) -> Iterator[Row] | None:
    """A header and the rows of a text that has none, if it starts with an equation and is not a table of more."""
    rows = (row for row in _split(path, text, _NO_SEPARATOR, strict=False) if not row.text.startswith("#"))
    start = list(islice(rows, HEADER_SEARCH_ROWS))
    first = next((at for at, row in enumerate(start) if is_reaction(row.text)), None)
    # A line above it may be a title, but not a header, since that would name the other columns.
    if first is None or any(separator in row.text.strip() for row in start[:first] for separator in _SEPARATORS):
        return None
    return chain([Row(0, ["reaction"])], start[first:], rows)


def _workbook_rows(path: Path, wanted: Sequence[str]) -> Iterator[Row]:
    from gibbsdb.ingest.workbooks import read_workbook  # openpyxl is slow to import

    return iter(read_workbook(path, wanted))


def read_table(
    path: Path,
    *wanted: str,
    optional: Sequence[str] = (),
    equations: str | None = None,
    also_used: Callable[[str], object] = lambda title: False,
) -> Table:
    """A user's table, whose header has at least one of the wanted columns. Logs the columns that are not used.

    `equations` is the title of the column that is read as `reaction`, if it is none of the usual ones.
    `also_used` says of a title whether the caller reads that column too.
    """
    if file_type(path) in (".xls", ".ods"):
        raise GibbsdbError(f"{path} is in a format that gibbsdb does not read; save it as .xlsx or CSV")
    titles = equation_titles(equations) if wanted == ("reaction",) else wanted
    rows = (_workbook_rows if file_type(path) in (".xlsx", ".xlsm") else _text_rows)(path, titles)
    header = next(rows)
    columns = read_header(str(path), [title.strip() for title in header.cells], (*wanted, *optional), equations)
    columns = [Column(one.title, column_key(one.title)) if also_used(one.title) else one for one in columns]
    used = (*wanted, *optional, *(one.key for one in columns if also_used(one.title)))
    table = Table(path, header.cells, rows, columns, used)
    for column in columns:
        if table.rows and column.key in used:
            check_first_cell(str(path), column, table.cell(table.rows[0], column.key))
    log_unused(str(path), list(table.unused.values()))
    return table


def read_published(path: Path, *columns: str, optional: tuple[str, ...] = (), separator: str = ",") -> Table:
    """A published table, whose first row is its header and whose column names are exact."""
    rows = _split(path, read_text(path), separator)
    titles = next(rows).cells
    table = Table(path, titles, rows, [Column(title, title if title in columns + optional else "") for title in titles])
    table.require(*columns)
    return table
