"""Small molecules that stand in for acyl carrier protein and tRNA: the group that reacts, on an R group."""

import re
from collections.abc import Callable, Iterable

from rdkit import Chem
from rdkit.Chem import rdChemReactions

from gibbsdb.chem.assumptions import ACP, TRNA
from gibbsdb.chem.identity import parent_mol, try_structure
from gibbsdb.chem.structure import Structure

_ACP_NAME = r"\[?(?:acp|acyl[- ]?carrier[- ]?protein)s?\]?"
_MENTIONS_ACP = re.compile(r"acp\b|acyl[- ]?carrier[- ]?protein", re.IGNORECASE)
_HOLO_ACP = re.compile(rf"(?:an? )?(?:holo-)?{_ACP_NAME}", re.IGNORECASE)
_ACYL_ACP = re.compile(rf"(?:an? )?(.+?)[- ]{_ACP_NAME}-?(?: \(.*\))?", re.IGNORECASE)
_TO_ARM = [
    rdChemReactions.ReactionFromSmarts(f"{drawn}>>[S:1]CCNC(=O)[#0]")
    for drawn in ("[S:1][CH2][CH2]NC(=O)[CH2][CH2]NC(=O)C(O)C(C)(C)CO", "[S;H1,$(SC=O):1][#0]")
]

_BARE_TRNA = re.compile(r"tRNA ?\((?:f?Met|[A-Z][a-z]{2})\)", re.IGNORECASE)
_CHARGED_TRNA = re.compile(r"(?:L-)?(.+?yl)-tRNA ?(?:\(\w{3,4}\))?", re.IGNORECASE)
_SIDE_CHAINS = {
    "alanyl": "C",
    "arginyl": "CCCNC(=N)N",
    "asparaginyl": "CC(N)=O",
    "aspartyl": "CC(=O)O",
    "cysteinyl": "CS",
    "glutaminyl": "CCC(N)=O",
    "glutamyl": "CCC(=O)O",
    "histidyl": "Cc1c[nH]cn1",
    "isoleucyl": "[C@@H](C)CC",
    "leucyl": "CC(C)C",
    "lysyl": "CCCCN",
    "methionyl": "CCSC",
    "phenylalanyl": "Cc1ccccc1",
    "selenocysteinyl": "C[SeH]",
    "seryl": "CO",
    "threonyl": "[C@@H](C)O",
    "tryptophanyl": "Cc1c[nH]c2ccccc12",
    "tryptophyl": "Cc1c[nH]c2ccccc12",
    "tyrosyl": "Cc1ccc(O)cc1",
    "valyl": "C(C)C",
}
_AMINOACYLS = {name: f"C(=O)[C@@H](N){side_chain}" for name, side_chain in _SIDE_CHAINS.items()} | {
    "glycyl": "C(=O)CN",
    "prolyl": "C(=O)[C@@H]1CCCN1",
    "n-formylmethionyl": "C(=O)[C@H](CCSC)NC=O",
    "n-formyl-l-methionyl": "C(=O)[C@H](CCSC)NC=O",
}


def on_carrier_protein(drawing: str) -> str | None:
    """The stand-in for a thiol or thioester on an R group or on pantetheine, from a SMILES or an InChI."""
    structure = try_structure(drawing)
    if isinstance(structure, Structure) and structure.smiles:
        for rule in _TO_ARM:
            products = {Chem.MolToSmiles(one) for (one,) in rule.RunReactants((parent_mol(structure.smiles),))}
            if len(products) == 1 and isinstance(drawn := try_structure(products.pop()), Structure):
                return drawn.smiles
    return None


def stand_in(names: Iterable[str], drawing: str | None, drawing_named: Callable[[str], str | None]) -> str | None:
    """The SMILES that stands in for a compound of these names, if it is an acyl carrier protein or a tRNA.

    An acyl-ACP that is not drawn takes its acyl group from the acyl-CoA of the same name.
    """
    for name in names:
        if "trna" in name.lower():
            if _BARE_TRNA.fullmatch(name):
                return TRNA
            if (charged := _CHARGED_TRNA.fullmatch(name)) and charged[1].lower() in _AMINOACYLS:
                return TRNA + _AMINOACYLS[charged[1].lower()]
        elif _MENTIONS_ACP.search(name):
            if _HOLO_ACP.fullmatch(name):
                return ACP
            acyl = _ACYL_ACP.fullmatch(name)
            thioester = drawing if drawing and "*" in drawing else acyl and drawing_named(f"{acyl[1]}-CoA")
            if thioester and (drawn := on_carrier_protein(thioester)):
                return drawn
    return None
