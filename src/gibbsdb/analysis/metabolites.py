"""Matches a model's metabolites to compounds, and checks each match against the model's own formula."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.reactions import R_GROUP, Reactant
from gibbsdb.errors import GibbsdbError, Refusal, quoted
from gibbsdb.ingest.metabolic_models import base_id, candidate_tokens
from gibbsdb.store.resolver import Resolver

if TYPE_CHECKING:
    import cobra

_PLACEHOLDERS = {R_GROUP, "X", "Z"}
_MAJORITY = 3  # namespaces that must agree, for each one that names another compound


class Match(NamedTuple):
    found: Reactant | Refusal
    token: str | None
    protons: int | None  # of the species that the model writes
    charge: int | None

    @property
    def species_charge(self) -> int | None:
        """The model's charge, or else the one that the hydrogens of its formula imply; None if it is unknown."""
        if self.protons is None:
            return self.charge or None  # COBRApy reads a charge that SBML leaves out as zero
        if self.charge is None and isinstance(self.found, Reactant):
            return self.found.charge + self.protons - self.found.protons
        return self.charge


def match_metabolites(
    resolver: Resolver, metabolites: Sequence["cobra.Metabolite"], structures: Mapping[str, str]
) -> dict[str, Match]:
    """`structures` has a compound, written in any way, by metabolite id with or without the compartment."""
    if strays := structures.keys() - {name for one in metabolites for name in (one.id, base_id(one))}:
        raise GibbsdbError(f"a structure is given for {quoted(min(strays))}, which is not a metabolite of the model")
    tokens = {}
    for one in metabolites:
        given = structures.get(one.id) or structures.get(base_id(one))
        tokens[one.id] = [given] if given else candidate_tokens(one)
    meanings = resolver.resolve({token for own in tokens.values() for token in own}, suggest=False)
    # Some models give every metabolite a charge of zero, which says nothing.
    has_charges = any(one.charge for one in metabolites)
    matches = {}
    for one in metabolites:
        elements = dict(one.elements or {})
        protons, charge = (int(elements.pop("H", 0)) if one.formula else None), one.charge if has_charges else None
        neutral = None if protons is None or charge is None else protons - charge
        # An id that only a later release knows may not unsettle a match that the run could make without it.
        own = [token for token in tokens[one.id] if token not in resolver.newer]
        settled = any(isinstance(meanings[token], Reactant) for token in own)
        candidates = {token: meanings[token] for token in (own if settled else tokens[one.id])}
        matches[one.id] = Match(*_choose(one, candidates, elements, neutral), protons, charge)
    return matches


def _choose(
    metabolite: "cobra.Metabolite",
    candidates: dict[str, Reactant | Refusal],
    elements: dict[str, int],
    neutral: int | None,
) -> tuple[Reactant | Refusal, str | None]:
    known = {token: found for token, found in candidates.items() if isinstance(found, Reactant)}
    drawn = {token: found for token, found in known.items() if found.elements is not None}
    fitting = {
        token: found for token, found in drawn.items() if not metabolite.formula or _fits(found, elements, neutral)
    }
    if not known:
        return Refusal("unknown_compound", f"{metabolite.id}: {next(iter(candidates.values()))}"), None
    if not drawn:
        return Refusal("no_structure", f"{metabolite.id} has no structure"), None
    if not fitting:
        token, found = next(iter(drawn.items()))
        counts = {**(found.elements or {}), "H": found.protons}
        formula = "".join(f"{element}{count}" for element, count in sorted(counts.items()) if count)
        own = f"{metabolite.formula} with charge {metabolite.charge}"
        return Refusal(
            "ambiguous", f"{metabolite.id} is {own} in the model, but {token} is {formula} with charge {found.charge}"
        ), None
    # Annotations list isotopes, tautomers and stereoisomers side by side, so a namespace objects only if none fits.
    token, found = next(iter(fitting.items()))
    agreeing = {_namespace(other_token) for other_token, other in fitting.items() if _same(found, other)}
    objecting = {
        _namespace(other_token): other_token for other_token in fitting if _namespace(other_token) not in agreeing
    }
    if not objecting:
        return found, token
    other_token = next(iter(objecting.values()))
    conflict = f"{metabolite.id} is {found.name} by {token}, but {fitting[other_token].name} by {other_token}"
    if len(agreeing) < _MAJORITY * len(objecting):
        return Refusal("ambiguous", conflict), None
    return replace(found, note=f"{conflict}; {len(agreeing)} namespaces outvote {len(objecting)}"), token


def _namespace(token: str) -> str:
    return token.partition(":")[0] if ":" in token else "inchikey"


def _same(one: Reactant, other: Reactant) -> bool:
    return one.energy_key == other.energy_key or _compatible(one.smiles, other.smiles)


def _fits(found: Reactant, elements: dict[str, int], neutral: int | None) -> bool:
    # A carrier protein is drawn with as much of it as each author chose. The reaction's own balance checks those.
    if _PLACEHOLDERS & elements.keys():
        return R_GROUP in (found.elements or ()) or elements.keys() <= _PLACEHOLDERS | {"H"}
    return found.elements == elements and neutral in (None, found.neutral_protons)


@lru_cache(maxsize=10_000)
def _compatible(one: str | None, other: str | None) -> bool:
    """Whether one only states more of the stereochemistry than the other."""
    if not one or not other:
        return False
    first, second = parent_mol(one), parent_mol(other)
    return first.GetNumAtoms() == second.GetNumAtoms() and (
        first.HasSubstructMatch(second, useChirality=True) or second.HasSubstructMatch(first, useChirality=True)
    )
