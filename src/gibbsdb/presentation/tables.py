"""Rows to the terminal or to a file."""

import csv
import json
import math
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, TextIO, runtime_checkable

from gibbsdb.errors import GibbsdbError
from gibbsdb.presentation.files import opened

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


@runtime_checkable
class Frame(Protocol):
    """A DataFrame, or a dict of NumPy arrays: one prediction should not wait for pandas to load."""

    def keys(self) -> Iterable[Any]: ...
    def items(self) -> Iterable[tuple[Any, Any]]: ...


def show(rows: Frame | Iterable[Frame], row_format: RowFormat | None, output: Path | None) -> None:
    if row_format is None:
        suffix = output.suffix.lower() if output else ".txt"
        if suffix in (".xlsx", ".xls", ".parquet", ".tsv"):
            raise GibbsdbError(f"rows cannot be written as {suffix}; use .csv or .json")
        row_format = {".txt": RowFormat.TABLE, ".json": RowFormat.JSON}.get(suffix, RowFormat.CSV)
    write = {RowFormat.TABLE: _write_table, RowFormat.CSV: _write_csv, RowFormat.JSON: _write_json}[row_format]
    with opened(output) as file:
        write([rows] if isinstance(rows, Frame) else rows, file)


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. A number stays as it is."""
    if not isinstance(cell, str) or not cell.startswith(_FORMULA_START):
        return cell
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return f"'{cell}"
    return cell


def _write_csv(frames: Iterable[Frame], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    for part, frame in enumerate(frames):
        if not part:
            writer.writerow(map(_as_text, frame.keys()))
        columns = [_cells(one) if _is_numeric(one) else map(_as_text, _cells(one)) for _, one in frame.items()]
        writer.writerows(zip(*columns, strict=True))


def _is_numeric(column: Any) -> bool:
    return column.dtype.kind in "if"


def _cells(column: Any) -> list[Any]:
    """Plain Python values, with None for what is missing."""
    if hasattr(column, "notna"):
        return list(column.astype(object).where(column.notna(), None))
    return [cell if cell == cell else None for cell in column.tolist()]


def _write_json(frames: Iterable[Frame], file: TextIO) -> None:
    def plain(cell: Any) -> Any:
        return float(cell) if isinstance(cell, Decimal) else str(cell)

    separator = "\n"
    file.write("[")
    for frame in frames:
        titles = list(frame.keys())
        for row in zip(*(_cells(column) for _, column in frame.items()), strict=True):
            cells = (None if isinstance(cell, float) and math.isinf(cell) else cell for cell in row)
            file.write(separator + json.dumps(dict(zip(titles, cells, strict=True)), ensure_ascii=False, default=plain))
            separator = ",\n"
    file.write("\n]\n")


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}" if cell == 0 or 0.1 <= abs(cell) < 1e7 else f"{cell:.3g}"
    text = "" if cell is None else str(cell)
    return text if text.isprintable() else repr(text)[1:-1]


def _write_table(frames: Iterable[Frame], file: TextIO) -> None:
    for part, frame in enumerate(frames):
        columns = []
        for title, column in frame.items():
            texts = [_shown(title), *map(_shown, _cells(column))]
            width = min(max(map(len, texts)), 120)
            align = str.rjust if _is_numeric(column) else str.ljust
            columns.append([align(text, width) for text in texts[bool(part) :]])
        file.writelines("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))
