"""Formation energies in water, from those of the gases:  ΔfG°(aq) = ΔfH°(g) − T·ΔfS°(g) + ΔG° of hydration."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.equations import ELEMENTS, Terms
from gibbsdb.chem.identity import parent_mol, parse_structure
from gibbsdb.chem.structure import Structure
from gibbsdb.errors import Refusal
from gibbsdb.ingest.chemicals import Chemical, structures_by_cas
from gibbsdb.ingest.gas_tables import YAWS, Gas, Value, read_gases, screened_enthalpy, screened_hydration
from gibbsdb.store.records import CompoundRecord, Measurement, ReactionRecord, Rejection, Release

_STRUCTURE_TABLES = (
    "chemical identifiers pubchem large.tsv",
    "chemical identifiers pubchem small.tsv",
    "chemical identifiers example user db.tsv",
    "Inorganic db.tsv",
)
# Of the elements in their standard states, in J/(mol K) for each atom (CODATA; for Se, the CRC Handbook).
_ELEMENT_ENTROPY = {"H": 65.34, "C": 5.74, "N": 95.80, "O": 102.58, "F": 101.40, "P": 41.09, "S": 32.05}
_ELEMENT_ENTROPY |= {"Cl": 111.54, "Se": 42.44, "Br": 76.11, "I": 58.07}
# Each row slows every prediction, and these would add nothing that metabolism needs.
_MAX_HEAVY_ATOMS, _MAX_FLUORINES, _MAX_ALKANE_CARBONS = 18, 3, 7
_AMINO_ACID = Chem.MolFromSmarts("[NX3;$(N[CX4]);!$(N[C,S]=O)].[CX3](=O)[OH]")
_INORGANIC_SOLUTES = ("NO", "ClCl", "BrBr", "II", "[SeH2]", "P", "O=[O+][O-]")  # as parent SMILES
# In J/(mol K). The regression below errs by about the second on the measured entropies.
_MEASURED_ENTROPY_SD, _ESTIMATED_ENTROPY_SD, _YAWS_TOLERANCE = 2.0, 10.0, 20.0
_ENTROPY_PATTERNS = [
    Chem.MolFromSmarts(pattern)
    for pattern in ("[CH3]", "[CH2;!R]", "[CX4;H1;!R]", "[CX4;H0]", "[OH]", "a", "[A;R]", "*=*", "*#*", "*@[x3]")
]


class _Solute(NamedTuple):
    cas: str
    chemical: Chemical
    structure: Structure
    enthalpy: Value
    entropies: dict[str, float]
    hydration: Value


def _structure(chemical: Chemical | None) -> Structure:
    """Raises a Refusal unless the dissolved compound is the molecule of the gas, and is worth a row."""
    if chemical is None or not chemical.smiles or "." in chemical.smiles:
        raise Refusal("no_structure", "it is not drawn as one molecule")
    drawn, structure = parent_mol(chemical.smiles), parse_structure(chemical.smiles)
    elements = structure.elements
    if not elements.keys() <= _ELEMENT_ENTROPY.keys():
        raise Refusal("unsupported", "it has an element that metabolites lack")
    if Chem.GetFormalCharge(drawn) or any(one.GetNumRadicalElectrons() or one.GetIsotope() for one in drawn.GetAtoms()):
        raise Refusal("unsupported", "it is an ion, a radical or a labelled compound")
    if drawn.HasSubstructMatch(_AMINO_ACID):
        raise Refusal("unsupported", "it dissolves as a zwitterion, which its Henry constant leaves out")
    if "C" not in elements and structure.smiles not in _INORGANIC_SOLUTES:
        raise Refusal("unsupported", "it reacts with water, or a table of aqueous species has it")
    is_alkane = elements.keys() == {"C"} and structure.protons > 2 * elements["C"]
    if (
        sum(elements.values()) > _MAX_HEAVY_ATOMS
        or elements.get("F", 0) > _MAX_FLUORINES
        or (is_alkane and elements["C"] > _MAX_ALKANE_CARBONS)
    ):
        raise Refusal("unsupported", "it is too large or too fluorinated to say anything new of metabolites")
    return structure


def _solute(cas: str, gas: Gas, chemical: Chemical | None) -> _Solute:
    enthalpy, structure = screened_enthalpy(gas.enthalpies), _structure(chemical)
    assert chemical is not None
    return _Solute(cas, chemical, structure, enthalpy, gas.entropies, screened_hydration(gas.hydration))


def _entropy_terms(structure: Structure) -> list[float]:
    """What the entropy of a gas depends on: its mass, its atoms, how freely they turn, and its symmetry."""
    mol = parent_mol(structure.smiles or "")
    symmetry = len(mol.GetSubstructMatches(mol, uniquify=False, maxMatches=48))
    return [
        1,
        math.log(rdMolDescriptors.CalcExactMolWt(mol)),
        math.log(symmetry),
        structure.protons,
        *(structure.elements.get(element, 0) for element in _ELEMENT_ENTROPY if element != "H"),
        *(len(mol.GetSubstructMatches(pattern)) for pattern in _ENTROPY_PATTERNS),
        rdMolDescriptors.CalcNumRings(mol),
        rdMolDescriptors.CalcNumRotatableBonds(mol),
    ]


def _entropies(solutes: list[_Solute]) -> list[Value]:
    """A measured one, or Yaws's if a regression on the measured ones bears it out, or else that regression's."""
    measured = [next(((v, table) for table, v in one.entropies.items() if table != YAWS), None) for one in solutes]
    terms, known = np.array([_entropy_terms(one.structure) for one in solutes]), list(map(bool, measured))
    weights, *_ = np.linalg.lstsq(terms[known], [one[0] for one in measured if one], rcond=None)
    chosen = []
    for solute, own, estimate in zip(solutes, measured, (terms @ weights).tolist(), strict=True):
        if own:
            chosen.append(Value(own[0], _MEASURED_ENTROPY_SD, own[1]))
        elif abs(solute.entropies.get(YAWS, math.inf) - estimate) < _YAWS_TOLERANCE:
            chosen.append(Value(solute.entropies[YAWS], _ESTIMATED_ENTROPY_SD / 2, YAWS))
        else:
            chosen.append(Value(estimate, _ESTIMATED_ENTROPY_SD, "a regression on the measured entropies"))
    return chosen


def _record(solute: _Solute, entropy: Value) -> ReactionRecord:
    atoms = solute.structure.elements | {"H": solute.structure.protons}
    of_elements = sum(_ELEMENT_ENTROPY[element] * count for element, count in atoms.items())
    enthalpy, hydration, kilokelvin = solute.enthalpy, solute.hydration, REFERENCE.temperature / 1000
    measurement = Measurement(
        "formation",
        f"{enthalpy.table}, through chemicals; Sander 2015, through thermo",
        species_dg_kj_mol=round(enthalpy.value - kilokelvin * (entropy.value - of_elements) + hydration.value, 2),
        species_charge=0,
        sd_kj_mol=round(math.hypot(enthalpy.sd, kilokelvin * entropy.sd, hydration.sd), 2),
        ionic_strength=0,
        temperature=REFERENCE.temperature,
        method="gas and hydration",
        note=f"ΔfH°(g) {enthalpy.value:.1f} kJ/mol ({enthalpy.table}); S°(g) {entropy.value:.1f} J/(mol K) "
        f"({entropy.table}); hydration {hydration.value:.1f} kJ/mol ({hydration.table})",
    )
    terms: Terms = [(-1, ELEMENTS), (1, f"smiles:{solute.chemical.smiles}")]
    return ReactionRecord(f"CAS {solute.cas}", solute.chemical.name, terms, measurement=measurement)


def read(*paths: Path) -> Release:
    """One record for each compound that has a Henry constant."""
    gases, release = read_gases(*paths), Release()
    solutes: dict[str, _Solute] = {}
    chemicals = structures_by_cas(_STRUCTURE_TABLES, gases)
    for cas, gas in gases.items():
        try:
            solute = _solute(cas, gas, chemicals.get(cas))
            if (first := solutes.setdefault(solute.structure.energy_key, solute)) is not solute:
                raise Refusal("unsupported", f"it is drawn as CAS {first.cas} is, or as its mirror image")
        except Refusal as refusal:
            name = chemicals[cas].name if cas in chemicals else cas
            release.rejections.append(Rejection(f"CAS {cas}", name, refusal.status, refusal.detail))
    kept = list(solutes.values())
    for solute, entropy in zip(kept, _entropies(kept), strict=True):
        record, (smiles, name) = _record(solute, entropy), solute.chemical
        release.reactions.append(record)
        release.implied.append(CompoundRecord(record.place, name, [], solute.structure, smiles, name=name))
    return release
