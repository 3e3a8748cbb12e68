"""KEGG flat files of reactions and compounds, as its FTP site and REST API write them.

Biopython has no parser for reactions, and its parser for compounds drops the ATOM and BOND fields.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem, rdBase

from gibbsdb.chem.equations import parse_equation
from gibbsdb.errors import GibbsdbError, Refusal
from gibbsdb.ingest.files import read_text
from gibbsdb.ingest.structures import standardise
from gibbsdb.store.records import SYNONYM, CompoundRecord, ReactionRecord, Rejection, Release

Fields = dict[str, list[str]]

_KEY_WIDTH = 12
_WEDGES = {"#Up": 1, "#Down": 6, "#Either": 4}
_CHARGE = re.compile(r"#(\d*)([+-])")


def is_flat_file(path: Path) -> bool:
    return read_text(path).lstrip().startswith("ENTRY")


def entries(text: str) -> Iterator[tuple[int, Fields, bool]]:
    """Each entry's first line, its fields' lines, and whether it was closed by ///."""
    fields: Fields = defaultdict(list)
    key, first = "", 0
    for number, line in enumerate(text.splitlines(), start=1):
        if line.startswith("///"):
            if fields:
                yield first, fields, True
            fields = defaultdict(list)
        elif line.strip():
            first = first if fields else number
            key = line[:_KEY_WIDTH].strip() or key
            fields[key].append(line[_KEY_WIDTH:].strip())
    if fields:
        yield first, fields, False


def read(path: Path) -> Release:
    if not is_flat_file(path):
        raise GibbsdbError(f"{path} is not a KEGG flat file: it does not start with ENTRY")
    release = Release()
    for line, fields, closed in entries(read_text(path)):
        accession, place = (" ".join(fields["ENTRY"]).split() or ["?"])[0], f"line {line}"
        names = [name.strip() for name in " ".join(fields["NAME"]).split("; ") if name.strip()]
        equation = " ".join(fields["EQUATION"])
        try:
            if not closed:
                raise Refusal("invalid", "the entry has no closing ///, so the file is cut short")
            if accession.startswith("R"):
                ec = " ".join(" ".join(fields["ENZYME"]).split()) or None
                record = ReactionRecord(
                    place, equation, parse_equation(equation), None, "kegg", accession, "; ".join(names) or None, ec
                )
                release.reactions.append(record)
            elif re.fullmatch(r"[CGD]\d{5}", accession):
                compound = CompoundRecord(place, accession, [("kegg", accession)], submitted=_smiles(fields))
                compound.name, compound.names = (names or [f"kegg:{accession}"])[0], [(name, SYNONYM) for name in names]
                release.compounds.append(compound)
            else:
                raise Refusal("unsupported", f"{accession} is neither a reaction nor a compound")
        except Refusal as refusal:
            xref = ("kegg", accession) if accession.startswith("R") else (None, None)
            release.rejections.append(Rejection(place, equation or accession, refusal.status, refusal.detail, *xref))
    standardise(release.compounds)  # a compound whose drawing cannot be read is still known by its id
    return release


def _smiles(fields: Fields) -> str | None:
    """From KEGG's own connection table. A polymer, whose repeat unit is bracketed, has none."""
    if not fields["ATOM"] or fields["BRACKET"]:
        return None
    try:
        atoms, bonds = ([line.split() for line in fields[key][1:]] for key in ("ATOM", "BOND"))
        lines = ["", "", "", f"{len(atoms):3}{len(bonds):3}  0  0  1  0  0  0  0  0999 V2000"]
        charges = []
        for number, _, element, x, y, *marks in atoms:
            symbol = element if re.fullmatch(r"[A-Z][a-z]?", element) and element not in ("R", "X") else "*"
            lines.append(f"{float(x):10.4f}{float(y):10.4f}    0.0000 {symbol:<3} 0  0")
            if marks and (charge := _CHARGE.fullmatch(marks[0])):
                charges.append(f"M  CHG  1{int(number):4}{int(charge[2] + (charge[1] or '1')):4}")
        for _, begin, end, order, *marks in bonds:
            lines.append(f"{int(begin):3}{int(end):3}{int(order):3}{_WEDGES.get(''.join(marks), 0):3}")
    except ValueError as error:
        raise Refusal("invalid", "its ATOM or BOND field is malformed") from error
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock("\n".join([*lines, *charges, "M  END"]))
    return Chem.MolToSmiles(mol) if mol else None
