"""Matches a model's metabolites to compounds, and checks each match against the model's own formula."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gibbsdb.chem.assumptions import is_stand_in
from gibbsdb.chem.carriers import protein_of
from gibbsdb.chem.identity import is_same_compound
from gibbsdb.chem.lipids import lipid_named
from gibbsdb.chem.polymers import Chain, polymers_called
from gibbsdb.chem.reactions import NO_CONCENTRATION, PROTON_KEY, R_GROUP, WATER_KEY, Reactant
from gibbsdb.chem.sites import can_have_charge
from gibbsdb.errors import GibbsdbError, Refusal, quoted
from gibbsdb.ingest.formulas import read_formula
from gibbsdb.ingest.metabolite_ids import Given, base_id, candidate_tokens, kind_of_token
from gibbsdb.ingest.model_outline import Metabolite
from gibbsdb.store.names import Resolved
from gibbsdb.store.resolver import Resolver

_NAMED_COMPARTMENT = re.compile(r" \[[\w ]+\]$")  # as in "ATP [cytoplasm]"
_MAJORITY = 3  # namespaces that must agree, for each one that names another compound


class Match(NamedTuple):
    found: Resolved
    token: str | None
    protons: int | None  # of the species that the model writes
    charge: int | None
    shorter: Reactant | None = None  # for one unit of a polymer, which is the chain `found` less this one
    as_written: Reactant | None = None  # for an unknown compound, the species of its formula
    by_name: bool = False

    @property
    def species_charge(self) -> int | None:
        """The model's charge, or else the one that the hydrogens of its formula imply; None if it is unknown."""
        if self.protons is None:
            return self.charge or None  # COBRApy reads a charge that SBML leaves out as zero
        if self.charge is None and isinstance(self.found, Reactant):
            return self.protons - self.found.neutral_protons + (self.shorter.neutral_protons if self.shorter else 0)
        return self.charge


class _Written(NamedTuple):
    """A metabolite's formula and charge, as far as the model gives them."""

    elements: dict[str, int] | None
    protons: int | None
    charge: int | None

    def has_atoms_of(self, found: Reactant) -> bool:
        """A protein is written with as much of it as each author chose. The reaction's own balance checks those."""
        if self.elements is None or _is_undrawn(found):
            return True
        if R_GROUP in self.elements:
            return R_GROUP in (found.elements or ()) or self.elements.keys() == {R_GROUP}
        return found.elements == self.elements

    def is_species_of(self, found: Reactant) -> bool:
        if self.protons is None or self.charge is None or R_GROUP in (self.elements or ()) or _is_undrawn(found):
            return self.has_atoms_of(found)
        return self.has_atoms_of(found) and self.protons - self.charge == found.neutral_protons

    def has_wrong_charge_for(self, found: Reactant) -> bool:
        """Whether the formula is a protonation state of the compound, and the charge is zero or makes it a radical."""
        if self.protons is None or self.charge is None or not self.has_atoms_of(found):
            return False
        implied = self.protons - found.neutral_protons
        is_plainly_wrong = not self.charge or ("C" in (self.elements or ()) and (self.charge - implied) % 2 == 1)
        return is_plainly_wrong and (implied == found.charge or can_have_charge(found.smiles or "", implied))


def _is_undrawn(found: Reactant) -> bool:
    """A carrier protein, a generic acceptor or an electron, which have no formula to compare."""
    return bool(protein_of(found)) or (found.key in NO_CONCENTRATION and found.key not in (WATER_KEY, PROTON_KEY))


def _written(metabolite: Metabolite, *, has_charges: bool) -> _Written:
    charge = metabolite.charge if has_charges else None
    formula = read_formula(str(metabolite.formula or "").replace("FULLR", R_GROUP), 0)
    whole_charge = None if charge is None or charge != charge else int(float(charge))  # a .mat file has NaN for a blank
    if formula is None:
        return _Written(None, None, whole_charge)
    return _Written(formula.elements, formula.neutral_protons, whole_charge)


def match_metabolites(
    resolver: Resolver, metabolites: Sequence[Metabolite], structures: Mapping[str, Given]
) -> dict[str, Match]:
    """`structures` goes by metabolite id, with or without the compartment.

    A text is the compound, written in any way. A list has further ids, and may be for a metabolite of another model.
    """
    stated = {name for name, given in structures.items() if isinstance(given, str)}
    if strays := stated - {name for one in metabolites for name in (one.id, base_id(one))}:
        raise GibbsdbError(f"a structure is given for {quoted(min(strays))}, which is not a metabolite of the model")
    tokens = {}
    for one in metabolites:
        given = structures.get(one.id) or structures.get(base_id(one))
        tokens[one.id] = [given] if isinstance(given, str) else candidate_tokens(one, given)
    meanings = resolver.resolve({token for own in tokens.values() for token in own}, suggest=False)
    # Some models give every metabolite a charge of zero, which says nothing.
    has_charges = any(one.charge for one in metabolites)
    written = {one.id: _written(one, has_charges=has_charges) for one in metabolites}
    matches = {}
    for one in metabolites:
        # An id that only a later release knows may not unsettle a match that the run could make without it.
        own = [token for token in tokens[one.id] if token not in resolver.newer]
        settled = any(isinstance(meanings[token], Reactant) for token in own)
        candidates = {token: meanings[token] for token in (own if settled else tokens[one.id])}
        matches[one.id] = _polymer_unit(resolver, tokens[one.id], written[one.id]) or _choose(
            one, candidates, written[one.id]
        )

    unknown = [
        one for one in metabolites if _is_unknown(matches[one.id]) and written[one.id].protons is not None and one.name
    ]
    lipids = {one.name: f"smiles:{smiles}" for one in unknown if (smiles := lipid_named(one.name))}
    names = {one.name: _NAMED_COMPARTMENT.sub("", one.name) for one in unknown}
    named = resolver.resolve({*names.values(), *lipids.values()}, suggest=False)
    for one in unknown:
        for token in filter(None, [names[one.name], lipids.get(one.name)]):
            if _is_unknown(matches[one.id]) and _bears_out(written[one.id], found := named[token]):
                assert isinstance(found, Reactant)
                found = replace(found, note=f"{one.id} is matched by its name and formula alone")
                matches[one.id] = matches[one.id]._replace(found=found, token=token, by_name=True)
    return {one.id: _with_species(one, matches[one.id], written[one.id]) for one in metabolites}


def _bears_out(written: _Written, found: Resolved) -> bool:
    return isinstance(found, Reactant) and bool(found.inchikey or is_stand_in(found)) and written.is_species_of(found)


def _is_unknown(match: Match) -> bool:
    return isinstance(match.found, Refusal) and match.found.status != "ambiguous"


def _with_species(metabolite: Metabolite, match: Match, written: _Written) -> Match:
    """What crosses a membrane unchanged needs no more than its formula and charge."""
    if isinstance(match.found, Reactant) or written.protons is None:
        return match
    key, charge = f"metabolite:{base_id(metabolite)}:{metabolite.formula}:{written.charge}", written.charge or 0
    return match._replace(
        as_written=Reactant(None, key, key, metabolite.id, None, None, written.elements, written.protons, charge)
    )


def _polymer_unit(resolver: Resolver, tokens: list[str], written: _Written) -> Match | None:
    """Models write glycogen as one glucose of it."""
    for token in tokens:
        for polymer in polymers_called(token):
            names = [Chain(polymer, beyond_n).name for beyond_n in (1, 0)]
            longer, shorter = resolver.resolve(names).values()
            assert isinstance(longer, Reactant) and isinstance(shorter, Reactant)
            unit = Counter(longer.elements) - Counter(shorter.elements)
            if unit == Counter(written.elements):
                return Match(longer, token, written.protons, None, shorter)
    return None


def _choose(metabolite: Metabolite, candidates: dict[str, Resolved], written: _Written) -> Match:
    def refused(status: str, detail: str) -> Match:
        return Match(Refusal(status, detail), None, written.protons, written.charge)

    known = {token: found for token, found in candidates.items() if isinstance(found, Reactant)}
    drawn = {token: found for token, found in known.items() if found.elements is not None}
    if not known:
        return refused("unknown_compound", f"{metabolite.id}: {next(iter(candidates.values()))}")
    if not drawn:
        return refused("no_structure", f"{metabolite.id} has no structure")
    fitting, charge, notes = (
        {token: one for token, one in drawn.items() if written.is_species_of(one)},
        written.charge,
        [],
    )
    if not fitting:
        fitting, charge = {token: one for token, one in drawn.items() if written.has_wrong_charge_for(one)}, None
        notes.append(f"the charge {written.charge} of {metabolite.id} does not fit its formula, and is not used")
    if not fitting:
        token, found = next(iter(drawn.items()))
        own = f"{metabolite.formula} with charge {metabolite.charge}"
        return refused(
            "ambiguous",
            f"{metabolite.id} is {own} in the model, but {token} is {found.formula} with charge {found.charge}",
        )

    # Annotations list isotopes, tautomers and stereoisomers side by side, so a namespace objects only if none fits.
    token, found = next(iter(fitting.items()))
    agreeing = {kind_of_token(own) for own, other in fitting.items() if is_same_compound(found, other)}
    objecting = {kind_of_token(own): own for own in fitting if kind_of_token(own) not in agreeing}
    if objecting and not _is_undrawn(found) and not is_stand_in(found):
        other_token = next(iter(objecting.values()))
        conflict = f"{metabolite.id} is {found.name} by {token}, but {fitting[other_token].name} by {other_token}"
        if len(agreeing) < _MAJORITY * len(objecting):
            return refused("ambiguous", conflict)
        notes.append(f"{conflict}; {len(agreeing)} namespaces outvote {len(objecting)}")
    return Match(replace(found, note="; ".join(notes)) if notes else found, token, written.protons, charge)
