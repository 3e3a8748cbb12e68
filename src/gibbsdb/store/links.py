"""Joins the ids that a source calls one compound, where their structures and its formula bear that out."""

from collections import defaultdict
from collections.abc import Mapping

from rdkit import Chem
from rdkit.Chem import rdMolHash

from gibbsdb.chem.assumptions import is_stand_in
from gibbsdb.chem.identity import is_same_compound, parent_mol
from gibbsdb.chem.reactions import R_GROUP, Reactant
from gibbsdb.chem.structure import Structure
from gibbsdb.store.records import CompoundRecord, Formula
from gibbsdb.store.resolver import unstored

Xref = tuple[str, str]

_TAUTOMER = "tautomer"


def link_aliases(records: list[CompoundRecord], known: Mapping[Xref, Reactant]) -> None:
    """Settle each record's structure, and add to its ids the aliases that take it. The others get a `conflict`."""
    claims: dict[Xref, list[tuple[CompoundRecord, Reactant]]] = defaultdict(list)
    for record in records:
        meant = _settle(record, known)
        if record.conflict:
            record.names = record.names if meant and not _drawn(known.get(record.ids[0])) else []
        elif meant and (meant.inchikey or is_stand_in(meant)):  # an R group stands for something else under each id
            for xref in record.aliases:
                if not _drawn(known.get(xref)):
                    claims[xref].append((record, meant))
    for xref, ((record, meant), *rivals) in claims.items():
        if rival := next((other for other, drawn in rivals if not is_same_compound(meant, drawn)), None):
            record.conflict = (
                f"{':'.join(xref)} is also an alias of {':'.join(rival.ids[0])}, which is another compound"
            )
        else:
            record.ids.append(xref)


def _drawn(reactant: Reactant | None) -> Reactant | None:
    return reactant if reactant and reactant.elements is not None else None


def _fits(drawn: Structure | Reactant, formula: Formula | None) -> bool:
    """Each source includes as much of a protein in its formula as it likes, so only the R group is asked for."""
    if formula and R_GROUP in formula.elements:
        return not drawn.inchikey
    return formula is None or Formula(drawn.elements or {}, drawn.neutral_protons) == formula


def _heavy_atom_graph(reactant: Reactant) -> str:
    mol = parent_mol(reactant.smiles or "")
    Chem.RemoveStereochemistry(mol)
    return str(rdMolHash.MolHash(mol, rdMolHash.HashFunction.ElementGraph))


def _differs(one: Reactant, other: Reactant) -> str | None:
    if not (one.inchikey and other.inchikey):
        return "R group" if one.inchikey or other.inchikey else None
    if (one.elements, one.neutral_protons) != (other.elements, other.neutral_protons):
        return "formula"
    if one.skeleton == other.skeleton:
        return None
    return _TAUTOMER if _heavy_atom_graph(one) == _heavy_atom_graph(other) else "skeleton"


def _settle(record: CompoundRecord, known: Mapping[Xref, Reactant]) -> Reactant | None:
    """The compound that the record means, if it has a structure. An id that has one already keeps it."""
    named = {":".join(xref): found for xref in (record.ids[0], *record.aliases) if (found := _drawn(known.get(xref)))}
    kept = _drawn(known.get(record.ids[0]))
    if not record.structure:
        return _settle_by_aliases(record, named, kept)
    if not kept and not _fits(record.structure, record.formula):
        record.structure, record.conflict = None, "its structure does not have its formula"
        return None
    own = unstored(record.structure)
    differences = {label: _differs(own, other) for label, other in named.items()}
    # A program chose the tautomer of the source's drawing, and often an unlikely one. The stored one counts.
    record.conflict = _conflict({label: how for label, how in differences.items() if how != _TAUTOMER})
    if not kept and not record.conflict:
        same = [other for other in named.values() if _adds_nothing(own, other)]
        tautomers = [named[label] for label, how in differences.items() if how == _TAUTOMER]
        record.found = next(iter(same + tautomers), None)
    return kept or record.found or own


def _settle_by_aliases(record: CompoundRecord, named: dict[str, Reactant], kept: Reactant | None) -> Reactant | None:
    """For a record that has no drawing. An alias of another formula, such as a salt, is passed over."""
    fitting = {label: one for label, one in named.items() if record.formula and _fits(one, record.formula)}
    meant = kept or next(iter(fitting.values()), None)
    if record.formula and named and (meant is None or (meant.inchikey and not _fits(meant, record.formula))):
        record.conflict = f"its formula is not that of {next(iter(named))}"
    elif meant:
        rivals = {label: one for label, one in fitting.items() if one.inchikey and not is_same_compound(meant, one)}
        record.conflict = _conflict({label: _differs(meant, one) or "stereochemistry" for label, one in rivals.items()})
        record.found = None if record.conflict else meant
    return kept or record.found


def _conflict(differences: Mapping[str, str | None]) -> str | None:
    return "; ".join(f"{label} has another {how}" for label, how in differences.items() if how) or None


def _adds_nothing(drawn: Reactant, stored: Reactant) -> bool:
    """Whether a drawing is the stored compound, with no more of its stereochemistry."""
    stereocentres = [(one.smiles or "").replace("@@", "@").count("@") for one in (drawn, stored)]
    is_mirror_image = drawn.energy_key == stored.energy_key and drawn.key != stored.key
    return (
        bool(drawn.inchikey)
        and not is_mirror_image
        and is_same_compound(drawn, stored)
        and stereocentres[0] <= stereocentres[1]
    )
