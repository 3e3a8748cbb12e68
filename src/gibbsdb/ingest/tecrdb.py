"""NIST's Thermodynamics of Enzyme-Catalyzed Reactions, as curated by Noor et al."""

from pathlib import Path

from gibbsdb.chem.conditions import check_condition, energy_from_constant
from gibbsdb.chem.equations import parse_equation
from gibbsdb.ingest.conventions import measured_token
from gibbsdb.ingest.rows import collect, required_number
from gibbsdb.ingest.tables import Row, read_published
from gibbsdb.store.records import Measurement, ReactionRecord, Release

# Found by the openTECR curators: (reference, K′ as printed) → K′ in the paper.
CORRECTIONS = {
    ("06TAN/SUR", 5e-5): 2e7,
    ("99KAT/UED", 0.004): 0.22,
    ("99KAT/UED", 0.008): 0.41,
    ("99KAT/UED", 0.03): 1.5,
    ("99KAT/UED", 0.0004): 0.022,
    ("03WAT/YAM", 1.1): 0.8,
}
_EQUATION = "REACTION IN KEGG IDS"
_CONDITIONS = {"ph": "pH", "ionic_strength": "I", "pmg": "pMg", "temperature": "T"}
_DESCRIPTIONS = {"ec": "EC", "enzyme": "ENZYME NAME", "method": "METHOD", "grade": "EVAL", "url": "URL"}


def read(path: Path) -> Release:
    table = read_published(path, _EQUATION, "REF_ID", "K'", *_CONDITIONS.values(), *_DESCRIPTIONS.values())

    def convert(row: Row) -> ReactionRecord:
        printed, _, temperature = (required_number(table, row, column) for column in ("K'", "pH", "T"))
        measurement = Measurement("equilibrium", table.cell(row, "REF_ID"))
        measurement.k_prime = CORRECTIONS.get((measurement.reference, printed), printed)
        measurement.dg_prime_kj_mol = energy_from_constant(measurement.k_prime, temperature)
        if measurement.k_prime != printed:
            measurement.printed_k_prime, measurement.note = printed, "K′ corrected as the openTECR curators found"
        for name, column in _CONDITIONS.items():
            if (value := table.number(row, column)) is not None:
                check_condition(name, value)
                setattr(measurement, name, value)
        for name, column in _DESCRIPTIONS.items():
            setattr(measurement, name, table.cell(row, column) or None)
        terms = [(count, measured_token(token)) for count, token in parse_equation(table.cell(row, _EQUATION))]
        return ReactionRecord(row.place, row.text, terms, measurement=measurement)

    return collect(table, convert, Release(omits_water=True))
