"""Du et al. 2018: formation energies of aqueous species, and Mg²⁺ constants."""

from pathlib import Path

from gibbsdb.chem.equations import ELEMENTS
from gibbsdb.chem.species import COMPILED, Constant
from gibbsdb.errors import Refusal
from gibbsdb.ingest.constants import charge_of
from gibbsdb.ingest.rows import collect, required_number
from gibbsdb.ingest.structures import add_structures, standardise
from gibbsdb.ingest.tables import Row, read_published
from gibbsdb.store.records import CompoundRecord, Measurement, ReactionRecord, Release

_REFERENCE = "Du et al. 2018"


def _pairs(path: Path, key: str, value: str) -> dict[str, str]:
    table = read_published(path, key, value)
    return {table.cell(row, key): table.cell(row, value) for row in table.rows if table.cell(row, value)}


def read_magnesium(path: Path, names_path: Path) -> Release:
    table = read_published(path, "species_id", "smiles_form", "pKMg")
    names = _pairs(names_path, "compound id", "compound name")

    def convert(row: Row) -> CompoundRecord:
        log_k, smiles = required_number(table, row, "pKMg"), table.cell(row, "smiles_form")
        name = names.get(table.cell(row, "species_id").rpartition("_")[0])
        constant = Constant(charge_of(smiles), 1, round(log_k, 4), COMPILED, _REFERENCE)
        return CompoundRecord(row.place, row.text, submitted=smiles, name=name, constants=[constant])

    return add_structures(collect(table, convert))


def read_formation(path: Path, species_path: Path, names_path: Path) -> Release:
    table = read_published(path, "updated_species_id", "updated_compound_id", "charge", "value", "data type")
    smiles = _pairs(species_path, "compound_id", "smiles_form") | _pairs(species_path, "species_id", "smiles_form")
    names = _pairs(names_path, "compound id", "compound name")
    release = Release()

    def convert(row: Row) -> ReactionRecord:
        quantity, compound = table.cell(row, "data type"), table.cell(row, "updated_compound_id")
        if quantity != "dG_f":
            repeats = quantity == "dG_f_prime"
            raise Refusal("unsupported", "it repeats Noor's table" if repeats else f"{quantity} is not a Gibbs energy")
        drawn = smiles.get(table.cell(row, "updated_species_id")) or smiles.get(compound)
        if not drawn:
            raise Refusal("no_structure", f"{compound} has no structure")
        measurement = Measurement("formation", _REFERENCE, ionic_strength=0, temperature=298.15)
        measurement.species_dg_kj_mol = required_number(table, row, "value") / 1000
        measurement.species_charge = int(required_number(table, row, "charge"))
        release.implied.append(CompoundRecord(row.place, row.text, submitted=drawn, name=names.get(compound)))
        return ReactionRecord(row.place, row.text, [(-1, ELEMENTS), (1, f"smiles:{drawn}")], measurement=measurement)

    collect(table, convert, release)
    standardise(release.implied)
    release.implied = [record for record in release.implied if record.structure]
    return release
