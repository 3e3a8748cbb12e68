"""The tables that go with TECRDB in Noor et al. 2013: extra compounds, formation energies, potentials, groups."""

from pathlib import Path

from gibbsdb.chem.conditions import energy_from_potential
from gibbsdb.chem.equations import ELEMENTS
from gibbsdb.errors import Refusal
from gibbsdb.ingest.conventions import measured_token
from gibbsdb.ingest.files import read_json_records
from gibbsdb.ingest.rows import collect, required_number
from gibbsdb.ingest.structures import add_structures
from gibbsdb.ingest.tables import Row, Table, read_published
from gibbsdb.store.records import SYNONYM, CompoundRecord, Measurement, ReactionRecord, Rejection, Release

_CONDITIONS = ("pH", "I", "pMg", "T")


def _measurement(table: Table, row: Row, kind: str, reference: str, energy: float) -> Measurement:
    ph, ionic_strength, pmg, temperature = (table.number(row, column) for column in _CONDITIONS)
    return Measurement(kind, reference, energy, ph=ph, ionic_strength=ionic_strength, pmg=pmg, temperature=temperature)


def read_compounds(path: Path) -> Release:
    table = read_published(path, "name", "cid", "inchi")

    def convert(row: Row) -> CompoundRecord:
        name, ids = table.cell(row, "name"), [("kegg", table.cell(row, "cid").removeprefix("KEGG:"))]
        return CompoundRecord(
            row.place, row.text, ids, submitted=table.cell(row, "inchi"), name=name, names=[(name, SYNONYM)]
        )

    return add_structures(collect(table, convert))


def read_formation(path: Path) -> Release:
    table = read_published(path, "cid", "dG'0", "compound_ref", *_CONDITIONS)

    def convert(row: Row) -> ReactionRecord:
        if table.cell(row, "cid") == "C00080":
            raise Refusal("invalid", "the energy of H+ is a convention, not a measurement")
        energy = required_number(table, row, "dG'0")
        measurement = _measurement(table, row, "formation", table.cell(row, "compound_ref"), energy)
        return ReactionRecord(
            row.place, row.text, [(-1, ELEMENTS), (1, measured_token(table.cell(row, "cid")))], measurement=measurement
        )

    return collect(table, convert)


def read_redox(path: Path) -> Release:
    counts = ("nH_red", "nH_ox", "charge_red", "charge_ox")
    table = read_published(path, "name", "CID_ox", "CID_red", "E'0", "ref", *counts, *_CONDITIONS)
    release = Release(omits_water=True)

    def convert(row: Row) -> ReactionRecord:
        protons_red, protons_ox, charge_red, charge_ox = (required_number(table, row, column) for column in counts)
        potential_mv = 1000 * required_number(table, row, "E'0")
        energy = energy_from_potential(potential_mv, electrons=(protons_red - charge_red) - (protons_ox - charge_ox))
        measurement = _measurement(table, row, "potential", table.cell(row, "ref"), energy)
        measurement.e_prime_mv = potential_mv
        oxidised, reduced = table.cell(row, "CID_ox"), table.cell(row, "CID_red")
        for accession, state in ((oxidised, "oxidized"), (reduced, "reduced")):  # a few are in no other table
            name = f"{state} {table.cell(row, 'name')}"
            release.implied.append(CompoundRecord(row.place, row.text, [("kegg", accession)], name=name))
        return ReactionRecord(row.place, row.text, [(-1, oxidised), (1, reduced)], measurement=measurement)

    return collect(table, convert, release)


def read_groups(path: Path) -> Release:
    release = Release(group_set="noor-groups")
    for place, entry in read_json_records(path, "compound_id"):
        if vector := entry.get("group_vector"):
            ids = [("kegg", entry["compound_id"].removeprefix("KEGG:"))]
            release.compounds.append(CompoundRecord(place, entry["compound_id"], ids, groups=dict(vector)))
        else:
            release.rejections.append(Rejection(place, entry["compound_id"], "invalid", "it has no group vector"))
    return release
