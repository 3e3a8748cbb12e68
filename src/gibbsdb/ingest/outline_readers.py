"""Reads the outline of a model from SBML with flux bounds of version 2, or from COBRApy's JSON.

These are the files that are shared today, and they are read as COBRApy would read them, in a tenth of its time.
Whatever is unusual in a file raises one of UNUSUAL, and is left to COBRApy.
"""

import json
import re
from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gibbsdb.ingest.model_outline import Annotations, Metabolite, ModelReaction, Outline

UNUSUAL = (LookupError, ValueError, TypeError, AttributeError, OverflowError, RecursionError, ElementTree.ParseError)

_FBC = "{http://www.sbml.org/sbml/level3/version1/fbc/version2}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_ESCAPED = re.compile(r"__(\d+)__")
_IDENTIFIER = re.compile(r"https?://identifiers.org/(.+?)[:/](.+)")


def _plain_id(sbml_id: str, prefix: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1])), sbml_id).removeprefix(prefix)


def _annotations(element: Element) -> Annotations:
    """By database, a list of ids."""
    found: dict[str, list[str]] = defaultdict(list)
    for description in element.iterfind(f"{{*}}annotation/{_RDF}RDF/{_RDF}Description"):
        for item in description.iter(f"{_RDF}li"):
            if parts := _IDENTIFIER.match(item.get(f"{_RDF}resource", "")):
                database, accession = parts.groups()
                if database.isupper():
                    database, accession = database.lower(), f"{database}:{accession}"
                if accession not in found[database]:
                    found[database].append(accession)
    return dict(found)


def _notes(element: Element) -> Annotations:
    """Those of the form "key: value"."""
    parts = ("".join(one.itertext()).partition(":") for one in element.iterfind("{*}notes//{*}p"))
    return {key.strip(): value.strip() for key, _, value in parts if value.strip()}


def drawn_structures(species: Element) -> Annotations:
    """RetroPath's SBML has its structures in annotations of its own."""
    drawn = {kind: species.find(f".//{{*}}brsynth/{{*}}{kind}") for kind in ("smiles", "inchi")}
    return {kind: text for kind, one in drawn.items() if one is not None and (text := one.get("value") or one.text)}


def _metabolite(species: Element, *, may_be_drawn: bool) -> Metabolite:
    if species.get("boundaryCondition") not in ("false", "0"):
        raise ValueError("COBRApy adds an exchange for it")
    return Metabolite(
        _plain_id(species.attrib["id"], "M_"),
        species.get("name", ""),
        species.attrib["compartment"],
        species.get(f"{_FBC}chemicalFormula") or None,
        int(species.get(f"{_FBC}charge", 0)),
        (drawn_structures(species) if may_be_drawn else {}) | _annotations(species),
        _notes(species),
    )


def _reaction(reaction: Element, metabolites: dict[str, Metabolite], parameters: dict[str, str]) -> ModelReaction:
    counts: dict[Metabolite, float] = defaultdict(float)
    for sign, side in ((-1, "listOfReactants"), (1, "listOfProducts")):
        for term in reaction.iterfind(f"{{*}}{side}/{{*}}speciesReference"):
            counts[metabolites[term.attrib["species"]]] += sign * float(term.attrib["stoichiometry"])
    least, greatest = (float(parameters[reaction.attrib[f"{_FBC}{end}FluxBound"]]) for end in ("lower", "upper"))
    return ModelReaction(
        _plain_id(reaction.attrib["id"], "R_"),
        reaction.get("name", "").strip(),
        {one: count for one, count in counts.items() if count},
        (least, greatest),
        _annotations(reaction),
    )


def from_sbml(text: str) -> Outline:
    (model,) = ElementTree.fromstring(text).iterfind("{*}model")

    def listed(name: str, kind: str) -> list[Element]:
        return model.findall(f"{{*}}listOf{name}/{{*}}{kind}")

    may_be_drawn, species = "brsynth" in text, listed("Species", "species")
    metabolites = [_metabolite(one, may_be_drawn=may_be_drawn) for one in species]
    by_sbml_id = dict(zip((one.attrib["id"] for one in species), metabolites, strict=True))
    parameters = {one.attrib["id"]: one.get("value", "") for one in listed("Parameters", "parameter")}
    (objectives,) = model.iterfind(f"{_FBC}listOfObjectives")
    (active,) = (one for one in objectives if one.get(f"{_FBC}id") == objectives.get(f"{_FBC}activeObjective"))
    weights = (one.attrib for one in active.iter(f"{_FBC}fluxObjective"))
    return _checked(
        Outline(
            metabolites,
            [_reaction(one, by_sbml_id, parameters) for one in listed("Reactions", "reaction")],
            {one.attrib["id"]: one.get("name", "") for one in listed("Compartments", "compartment")},
            {_plain_id(one[f"{_FBC}reaction"], "R_"): float(one[f"{_FBC}coefficient"]) for one in weights},
            {"maximize": False, "minimize": True}[active.attrib[f"{_FBC}type"]],
        )
    )


def from_json(text: str) -> Outline:
    model, metabolites = json.loads(text), []
    for entry in model["metabolites"]:
        metabolites.append(metabolite := Metabolite(entry["id"]))
        vars(metabolite).update(entry)  # a further field, such as inchi, may say what it is
    by_id = {one.id: one for one in metabolites}
    reactions = [
        ModelReaction(
            one["id"],
            one.get("name", ""),
            {by_id[name]: +count for name, count in one["metabolites"].items() if count},
            (float(one["lower_bound"]), float(one["upper_bound"])),
            one.get("annotation", {}),
        )
        for one in model["reactions"]
    ]
    weights = {one["id"]: float(weight) for one in model["reactions"] if (weight := one.get("objective_coefficient"))}
    return _checked(Outline(metabolites, reactions, dict(model.get("compartments", {})), weights))


def _are_distinct(ids: list[str]) -> bool:
    return len(set(ids)) == len(ids) and all(one.split() == [one] for one in ids)


def _checked(model: Outline) -> Outline:
    reaction_ids = [one.id for one in model.reactions]
    is_usual = (
        _are_distinct([one.id for one in model.metabolites])
        and _are_distinct(reaction_ids)
        and model.objective.keys() <= set(reaction_ids)
        and all(least <= greatest for least, greatest in (one.bounds for one in model.reactions))
    )
    if not is_usual:
        raise ValueError("its ids or bounds are not in order")
    return model
