"""Pathways: eQuilibrator's SBtab, in its older and newer layout, or a plain table of reactions and fluxes."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

from gibbsdb.chem.conditions import REFERENCE, energy_from_constant
from gibbsdb.chem.equations import Terms, parse_equation
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.ingest.files import file_type, read_text
from gibbsdb.ingest.rows import required_number
from gibbsdb.ingest.tables import Row, Table, read_table

_MOLAR = {
    "m": 1.0,
    "molar": 1.0,
    "mm": 1e-3,
    "millimolar": 1e-3,
    "um": 1e-6,
    "µm": 1e-6,
    "μm": 1e-6,
    "micromolar": 1e-6,
}
_CONDITIONS = {"ph": "ph", "ionicstrength": "ionic_strength", "pmg": "pmg", "temperature": "temperature"}
_ATTRIBUTE = re.compile(r"""(\w+)=['"]+([^'"]*)""")


@dataclass
class Pathway:
    """Compounds go by the file's own names; `tokens` says what those stand for where the file does."""

    equations: dict[str, str] = field(default_factory=dict)  # by reaction id
    terms: dict[str, Terms] = field(default_factory=dict)
    fluxes: dict[str, float] = field(default_factory=dict)
    energies: dict[str, float] = field(default_factory=dict)  # the file's own ΔG′°
    tokens: dict[str, str] = field(default_factory=dict)
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)  # M
    conditions: dict[str, float] = field(default_factory=dict)

    def add(self, reaction_id: str, equation: str) -> None:
        if reaction_id in self.equations:
            raise Refusal("invalid", f"the reaction id {reaction_id!r} is used twice")
        self.equations[reaction_id], self.terms[reaction_id] = equation, parse_equation(equation)


def read_pathway(path: Path) -> Pathway:
    pathway = Pathway()
    text = "" if file_type(path).startswith(".xls") else read_text(path)
    tables = _sbtab_tables(path, text) if "!!SBtab" in text else [({}, read_table(path, "reaction"))]
    for attributes, table in tables:
        for row in table.rows:
            try:
                table.check_width(row)
                if attributes:
                    _read_sbtab_row(pathway, attributes, table, row)
                else:
                    _read_plain_row(pathway, table, row)
            except Refusal as refusal:
                raise GibbsdbError(f"{path}, {row.place}: {refusal}") from refusal
    if not pathway.equations:
        raise GibbsdbError(f"{path} has no reactions")
    if pathway.fluxes and (odd := pathway.fluxes.keys() ^ pathway.equations.keys()):
        raise GibbsdbError(f"{path}: {min(odd)} is among the reactions or the fluxes, and not among both")
    return pathway


def _read_plain_row(pathway: Pathway, table: Table, row: Row) -> None:
    reaction_id = table.cell(row, "id") or table.cell(row, "reaction_id") or str(len(pathway.equations) + 1)
    pathway.add(reaction_id, table.cell(row, "reaction"))
    if flux := next((column for column in ("flux", "relative_flux", "fluxes") if column in table), None):
        pathway.fluxes[reaction_id] = required_number(table, row, flux)
    if (energy := table.number(row, "dg_prime_kj_mol")) is not None:
        pathway.energies[reaction_id] = energy
    for name, value in zip(_CONDITIONS.values(), table.conditions(row), strict=True):
        if value is not None and pathway.conditions.setdefault(name, value) != value:
            raise Refusal("invalid", f"a pathway has one {name}, and the rows give several")


def _sbtab_tables(path: Path, text: str) -> list[tuple[dict[str, str], Table]]:
    sections: list[tuple[dict[str, str], list[tuple[int, str]]]] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.lstrip('" ').startswith("!!SBtab"):
            sections.append(({key.lower(): value for key, value in _ATTRIBUTE.findall(line)} | {"": ""}, []))
        elif sections and line.strip("\t,; ") and not line.startswith("%"):
            sections[-1][1].append((number, line))
    tables = []
    for attributes, lines in (section for section in sections if section[1]):
        separator = max("\t;,", key=lines[0][1].count)
        header, *rows = (Row(number, next(csv.reader([line], delimiter=separator))) for number, line in lines)
        tables.append(
            (attributes, Table(path, header.cells, rows, [cell.strip("! ").lower() for cell in header.cells]))
        )
    return tables


def _molar(table: Table, row: Row, column: str, unit: str) -> float:
    number, _, own_unit = table.cell(row, column).partition(" ")
    if (factor := _MOLAR.get((own_unit or unit).lower())) is None:
        raise Refusal("invalid", f"{own_unit or unit!r} is not a unit of concentration")
    return factor * required_number(Table(table.path, [column], [], [column]), Row(row.line, [number]), column)


def _read_sbtab_row(pathway: Pathway, attributes: dict[str, str], table: Table, row: Row) -> None:
    for key in attributes.keys() & _CONDITIONS.keys():
        pathway.conditions[_CONDITIONS[key]] = required_number(
            Table(table.path, [key], [], [key]), Row(row.line, [attributes[key]]), key
        )
    quantity, unit = table.cell(row, "quantitytype").lower(), table.cell(row, "unit") or attributes.get("unit", "")
    if "reactionformula" in table:
        pathway.add(table.cell(row, "id"), table.cell(row, "reactionformula"))
    elif "option" in table and (name := _CONDITIONS.get(table.cell(row, "option").replace("_", "").lower())):
        value = Row(row.line, table.cell(row, "value").split()[:1])
        pathway.conditions[name] = (
            _molar(table, row, "value", "M")
            if name == "ionic_strength"
            else required_number(Table(table.path, [name], [], [name]), value, name)
        )
    elif quantity in ("flux", "rate of reaction"):
        pathway.fluxes[table.cell(row, "reaction")] = required_number(table, row, "value")
    elif quantity == "equilibrium constant":
        temperature = pathway.conditions.get("temperature", REFERENCE.temperature)
        pathway.energies[table.cell(row, "reaction")] = energy_from_constant(
            required_number(table, row, "value"), temperature
        )
    elif quantity == "reaction gibbs energy":
        if unit.lower() not in ("", "kj/mol"):
            raise Refusal("invalid", f"an energy must be in kJ/mol, not {unit}")
        pathway.energies[table.cell(row, "reaction")] = required_number(table, row, "value")
    compound = table.cell(row, "compound") or table.cell(row, "id")
    if quantity == "concentration" and (
        low := next((key for key in ("concentration:min", "min") if key in table), None)
    ):
        pathway.bounds[compound] = (
            _molar(table, row, low, unit or "M"),
            _molar(table, row, low.replace("min", "max"), unit or "M"),
        )
    for key in table.keys:
        # A column is Identifiers, holding kegg:C00002, or Identifiers:kegg.compound, holding C00002.
        _, found, namespace = key.removeprefix("compound:").partition("identifiers")
        if found and "reaction" not in key and "reactionformula" not in table and table.cell(row, key):
            pathway.tokens[compound] = f"{namespace[1:]}:{table.cell(row, key)}".removeprefix(":")
