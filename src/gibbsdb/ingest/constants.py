"""Measured pKa values and Mg²⁺ constants: the textbook list, Alberty's species table, DataWarrior and iBonD."""

from pathlib import Path

from rdkit import Chem, rdBase

from gibbsdb.chem.species import MEASURED, Constant, Species, constants_of
from gibbsdb.errors import Refusal, quoted
from gibbsdb.ingest.files import read_json_records
from gibbsdb.ingest.rows import collect, required_number
from gibbsdb.ingest.structures import add_structures
from gibbsdb.ingest.tables import Row, read_published
from gibbsdb.store.records import CompoundRecord, Rejection, Release

_ACYL_PHOSPHATE = "its pKa near 8 is not that of an acyl phosphate; the species seem to be listed one charge too low"
_ALBERTY_UNUSABLE = {
    "C00288": "its pKa of 6.37 counts dissolved CO2, which is a compound of its own here",
    "C00342": "its constants are those of the protein, and the stored structure is a short peptide",
    "C00169": _ACYL_PHOSPHATE,
    "C00227": _ACYL_PHOSPHATE,
    "C00236": _ACYL_PHOSPHATE,
}


def charge_of(smiles: str) -> int:
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
    if mol is None:
        raise Refusal("invalid", f"{quoted(smiles)} is not a valid SMILES")
    return int(Chem.GetFormalCharge(mol))


def read_textbook(path: Path) -> Release:
    table = read_published(path, "kegg", "charge", "magnesiums", "log_k", "reference")

    def convert(row: Row) -> CompoundRecord:
        charge, magnesiums, log_k = (required_number(table, row, name) for name in ("charge", "magnesiums", "log_k"))
        constant = Constant(int(charge), int(magnesiums), log_k, MEASURED, table.cell(row, "reference"))
        return CompoundRecord(row.place, row.text, [("kegg", table.cell(row, "kegg"))], constants=[constant])

    return collect(table, convert)


def read_alberty(path: Path) -> Release:
    release = Release()
    for place, entry in read_json_records(path, "cid", "name", "species"):
        accession = f"C{entry['cid']:05}"
        species = [
            Species(one["nH"], one["z"], one.get("nMg", 0), one["dG0_f"])
            for one in entry["species"]
            if one.get("phase", "aqueous") == "aqueous"
        ]
        constants = constants_of(species, MEASURED, entry.get("source", "Alberty"))
        text = f"{accession} {entry['name']}"
        if constants and accession not in _ALBERTY_UNUSABLE:
            release.compounds.append(CompoundRecord(place, text, [("kegg", accession)], constants=constants))
        else:
            reason = _ALBERTY_UNUSABLE.get(accession, "its species imply no constant")
            release.rejections.append(Rejection(place, text, "unsupported", reason))
    return release


def read_dwar(path: Path) -> Release:
    table = read_published(path, "SMILES", "TARGET", "ref.", separator="\t")

    def convert(row: Row) -> CompoundRecord:
        acids, _, bases = table.cell(row, "SMILES").partition(">>")
        acid = acids.split(",")[0]
        if charge_of(acid) != charge_of(bases.split(",")[0]) + 1:
            raise Refusal("invalid", "the acid and the base do not differ by one proton")
        constant = Constant(
            charge_of(acid), 0, required_number(table, row, "TARGET"), MEASURED, table.cell(row, "ref.")
        )
        return CompoundRecord(row.place, row.text, submitted=acid, constants=[constant])

    return add_structures(collect(table, convert))
