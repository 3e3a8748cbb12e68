"""ModelSEED's snapshot of KEGG: the reaction table and the structures."""

from pathlib import Path

from gibbsdb.chem.equations import parse_equation
from gibbsdb.chem.tokens import KEGG_PROTON, KEGG_WATER
from gibbsdb.errors import Refusal
from gibbsdb.ingest.files import read_text
from gibbsdb.ingest.rows import collect
from gibbsdb.ingest.structures import add_structures
from gibbsdb.ingest.tables import Row, Table, read_published
from gibbsdb.store.records import CompoundRecord, ReactionRecord, Release

_PROTON_AND_WATER = {KEGG_PROTON, KEGG_WATER}
# Polymers that are drawn at one length, so that a reaction with a flattened n would happen to balance.
_DRAWN_POLYMERS = {"C05929"}  # 10-formyltetrahydrofolate polyglutamate


def read_structures(path: Path) -> Release:
    lines = enumerate(read_text(path).splitlines(), start=1)
    table = Table(path, ["id", "smiles"], (Row(number, line.split("\t")) for number, line in lines))

    def convert(row: Row) -> CompoundRecord:
        accession, smiles = table.cell(row, "id"), table.cell(row, "smiles")
        if not smiles:
            raise Refusal("invalid", "it is not an id, a tab and a SMILES")
        return CompoundRecord(row.place, row.text, [("kegg", accession)], submitted=smiles, name=f"kegg:{accession}")

    return add_structures(collect(table, convert))


def read_table(path: Path) -> Release:
    table = read_published(path, "ID", "NAMES", "EQUATION", "ECs", separator="\t")

    def convert(row: Row) -> ReactionRecord:
        equation = table.cell(row, "EQUATION").replace("[0]", "")
        terms = parse_equation(equation)
        left, right = ({token for count, token in terms if count * sign > 0} for sign in (-1, 1))
        if both := sorted(left & right - _PROTON_AND_WATER):
            # The table writes polymer(n) and polymer(n+1) as one and two of the same compound.
            raise Refusal("unsupported", f"{both[0]} is on both sides, as a polymer of variable length is")
        if polymers := (left | right) & _DRAWN_POLYMERS:
            raise Refusal("unsupported", f"{min(polymers)} is a polymer of variable length")
        name, ec = table.cell(row, "NAMES") or None, table.cell(row, "ECs").replace("|", " ") or None
        return ReactionRecord(row.place, equation, terms, None, "kegg", table.cell(row, "ID"), name, ec)

    return collect(table, convert, identify=lambda row: ("kegg", table.cell(row, "ID")))
