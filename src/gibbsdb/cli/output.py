"""Rows to the terminal or to a file."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from gibbsdb.cli.options import RowFormat
from gibbsdb.errors import GibbsdbError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


def show(rows: "pd.DataFrame | Iterable[pd.DataFrame]", row_format: RowFormat | None, output: Path | None) -> None:
    frames = [rows] if hasattr(rows, "columns") else rows
    if row_format is None:
        suffix = output.suffix.lower() if output else ".txt"
        if suffix in (".xlsx", ".xls", ".parquet", ".tsv"):
            raise GibbsdbError(f"rows cannot be written as {suffix}; use .csv or .json")
        row_format = {".txt": RowFormat.TABLE, ".json": RowFormat.JSON}.get(suffix, RowFormat.CSV)
    with opened(output) as file:
        {RowFormat.TABLE: _write_table, RowFormat.CSV: _write_csv, RowFormat.JSON: _write_json}[row_format](
            frames, file
        )


@contextmanager
def opened(output: Path | None) -> Iterator[TextIO]:
    """A file appears whole or not at all."""
    if output is None:
        yield sys.stdout
        return
    special = output.exists() and not output.is_file()  # such as /dev/stdout, which must not be replaced
    target = output if special else output.resolve()
    draft = target if special else target.with_name(f".{target.name}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not special:
            draft.replace(target)
    except OSError as error:
        raise GibbsdbError(f"cannot write {output}: {error.strerror}") from error
    finally:
        if not special:
            draft.unlink(missing_ok=True)


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. A number stays as it is."""
    if not isinstance(cell, str) or not cell.startswith(_FORMULA_START):
        return cell
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return f"'{cell}"
    return cell


def _write_csv(frames: Iterable["pd.DataFrame"], file: TextIO) -> None:
    import csv

    writer = csv.writer(file, lineterminator="\n")
    for part, frame in enumerate(frames):
        if not part:
            writer.writerow(map(_as_text, frame.columns))
        columns = [
            map(_as_text, cells) if frame.dtypes.iloc[at] == "object" else cells
            for at, cells in enumerate(_columns(frame))
        ]
        writer.writerows(zip(*columns, strict=True))


def _columns(frame: "pd.DataFrame") -> list[list[Any]]:
    """Plain Python values, with None for what is missing."""
    return [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]


def _write_json(frames: Iterable["pd.DataFrame"], file: TextIO) -> None:
    def plain(cell: Any) -> Any:
        return float(cell) if isinstance(cell, Decimal) else str(cell)

    separator = "\n"
    file.write("[")
    for frame in frames:
        for row in zip(*_columns(frame), strict=True):
            cells = (None if isinstance(cell, float) and math.isinf(cell) else cell for cell in row)
            file.write(
                separator + json.dumps(dict(zip(frame.columns, cells, strict=True)), ensure_ascii=False, default=plain)
            )
            separator = ",\n"
    file.write("\n]\n")


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}" if cell == 0 or 0.1 <= abs(cell) < 1e7 else f"{cell:.3g}"
    text = "" if cell is None else str(cell)
    return text if text.isprintable() else repr(text)[1:-1]


def _write_table(frames: Iterable["pd.DataFrame"], file: TextIO) -> None:
    for part, frame in enumerate(frames):
        columns = []
        for title, dtype, cells in zip(frame.columns, frame.dtypes, _columns(frame), strict=True):
            texts = [_shown(title), *map(_shown, cells)]
            width = min(max(map(len, texts)), 120)
            columns.append(
                [text.rjust(width) if dtype.kind in "if" else text.ljust(width) for text in texts[bool(part) :]]
            )
        file.writelines("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))
