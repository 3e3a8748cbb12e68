"""The ids of redox carriers in KEGG, BiGG and ModelSEED, and their potentials as measurements."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gibbsdb.chem.carriers import CARRIERS, OXIDIZED, REDUCED
from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.reactions import ACCEPTOR_KEY, DONOR_KEY
from gibbsdb.chem.structure import Structure
from gibbsdb.chem.tokens import classify
from gibbsdb.store.records import CONVENTIONAL, CompoundRecord, Measurement, ReactionRecord, Release

_READ_TO_KJ_MOL = 0.5  # a titration is good to a few mV; the spread between organisms is added to each answer

# The oxidized form and the reduced one. What is not a KEGG or ModelSEED id is BiGG's.
_PROTEIN_IDS = {
    "ferredoxin": (
        "C00139 fdxox fdox fdxo_2_2 fdxo_42 cpd11621 cpd15876 cpd27738 cpd27739 cpd27757 cpd41769 cpd41772",
        "C00138 fdxrd fdred fdxr_2_2 fdxr_42 cpd11620 cpd15877 cpd28062 cpd28063 cpd28082 cpd41770 cpd41771",
    ),
    "adrenodoxin": ("C00667 adfdOX cpd11724 cpd27753", "C00662 adfdRD cpd11723 cpd28078"),
    "rubredoxin": ("C00435 rbrdxOX rdxo cpd11681 cpd27750", "C00340 rbrdxRD rdxr cpd11651 cpd28075"),
    # The couple that cells use is the semiquinone and the hydroquinone, whatever a database calls the first.
    "flavodoxin": (
        "C02869 C05199 fldox flxso cpd12207 cpd15464 cpd27758",
        "C02745 C05196 fldrd flxr cpd12173 cpd15465 cpd28083",
    ),
    "thioredoxin": ("C00343 trdox cpd11420 cpd27735", "C00342 trdrd cpd11421 cpd16831 cpd28060"),
    "glutaredoxin": ("C07293 grxox cpd13050 cpd15480 cpd27732", "C07292 grxrd cpd13049 cpd15481 cpd28057 cpd42072"),
    "cytochrome c": (
        "C00125 C00923 ficytc ficytC cpd00109 cpd00685 cpd18072 cpd26784 cpd42687",
        "C00126 C00924 focytc focytC cpd00110 cpd00686 cpd18074 cpd26785 cpd41933",
    ),
    "cytochrome c3": ("C02682 cpd12157 cpd26795 cpd48973", "C02684 cpd12159 cpd26796 cpd48974"),
    "cytochrome b5": ("C00996 ficytb5 cpd11795 cpd27029 cpd41999", "C00999 focytb5 cpd11797 cpd27031 cpd41998"),
    "plastocyanin": ("C03162 pcox cpd12265 cpd27746 cpd30035", "C03025 pcrd cpd12239 cpd27884 cpd30034"),
    "ETF": ("C04253 etfox cpd12505 cpd27005 cpd30310 cpd42062", "C04570 etfrd cpd12576 cpd27006 cpd30311"),
    "P450 reductase": (
        "C03161 C06109 cytP450o cpd12264 cpd30225 cpd42232",
        "C03024 C06110 cytP450r cpd12238 cpd30227 cpd42231",
    ),
}
# Small molecules that other databases list without a structure, by the KEGG id that has it.
_MOLECULE_IDS = {
    "C00876": "f420_2 f420 cpd15866 cpd43381",
    "C01080": "f420_2h2 f420h2 cpd15867 cpd43429",
    "C04832": "hsfd cpd15887",
    "C11903": "mphen cpd15897",
    "C11904": "mphenh2 cpd15898",
}


class Form(NamedTuple):
    """One state of a carrier that has no drawing."""

    structure: Structure
    names: list[str]
    ids: list[tuple[str, str]]


def _xrefs(accessions: str) -> list[tuple[str, str]]:
    return [(classify(accession).namespace or "bigg", accession) for accession in accessions.split()]


def _protein_forms(name: str) -> list[Form]:
    carrier = CARRIERS[name]
    hydrogens_and_charge = {OXIDIZED: (0, carrier.electrons - carrier.protons), REDUCED: (carrier.protons, 0)}
    return [
        Form(
            Structure(carrier.key(state), carrier.key(state), None, "", {name: 1}, *hydrogens_and_charge[state]),
            [f"{state} {name}", f"{name} ({state})", f"{name}({short})"]
            + [f"Fd({short})", f"Fd_{short}"] * (name == "ferredoxin"),
            _xrefs(accessions),
        )
        for state, short, accessions in zip((OXIDIZED, REDUCED), ("ox", "red"), _PROTEIN_IDS[name], strict=True)
    ]


_FORMS = [
    *(form for name in _PROTEIN_IDS for form in _protein_forms(name)),
    Form(
        Structure(ACCEPTOR_KEY, ACCEPTOR_KEY, None, "", {}, 0, 0), ["acceptor", "A"], _xrefs("C00028 cpd11609 cpd22290")
    ),
    Form(
        Structure(DONOR_KEY, DONOR_KEY, None, "", {}, 2, 0),
        ["reduced acceptor", "AH2"],
        _xrefs("C00030 cpd11610 cpd26978"),
    ),
]
_FORM_BY_ID = {xref: form for form in _FORMS for xref in form.ids}


def form_with(ids: Iterable[tuple[str, str]]) -> Form | None:
    return next((_FORM_BY_ID[xref] for xref in ids if xref in _FORM_BY_ID), None)


def read(path: Path) -> Release:
    """`path` is the table that chem/carriers.py has read."""
    release = Release(links_aliases=True)
    for form in _FORMS:
        names = [(name, CONVENTIONAL) for name in form.names]
        place = form.names[0]
        release.implied.append(CompoundRecord(place, place, list(form.ids), form.structure, name=place, names=names))
    for accession, others in _MOLECULE_IDS.items():
        release.implied.append(CompoundRecord(accession, others, [("kegg", accession)], aliases=_xrefs(others)))
    for line, carrier in enumerate(CARRIERS.values(), start=2):
        measurement = Measurement(
            "potential",
            carrier.reference,
            e_prime_mv=carrier.e_prime_mv,
            sd_kj_mol=_READ_TO_KJ_MOL,
            note=f"± {carrier.spread_mv:g} mV between organisms" if carrier.is_protein else None,
            unusable="Noor's set has this potential" if carrier.in_noor else None,
            **REFERENCE._asdict(),
        )
        release.reactions.append(
            ReactionRecord(f"line {line}", carrier.name, carrier.half_reaction, measurement=measurement)
        )
    return release
