"""The constants of a compound in the order of trust: measured, then imported, then predicted here."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.sites import SiteGraph, charge_range, ionised, site_graph
from gibbsdb.chem.species import IMPORTED, MEASURED, Constant, consensus, ladder_of, overlay
from gibbsdb.models.magnesium import binding_groups, predict_magnesium
from gibbsdb.models.pka import microstates, predict_ladders
from gibbsdb.parallel import map_batches, map_in_workers

_CHECKED_PH = np.linspace(4, 10, 13)
_MAX_DISAGREEMENT = 0.6  # protons, averaged over those pH values


class Described(NamedTuple):
    graph: SiteGraph
    groups: np.ndarray | None


def describe(smiles: str) -> Described:
    return Described(site_graph(smiles), binding_groups(smiles))


def describe_all(smiles: Sequence[str]) -> list[Described]:
    return map_in_workers(describe, smiles, "Finding ionisable sites")


def fits_structure(graph: SiteGraph, ladder: list[Constant]) -> bool:
    """Whether an imported ladder can belong to this structure.

    Those of amides were computed on the imidic acid that an InChI gives back, and so make bases of them:
    N-acetylglucosamine has a cation of pKa 5.7. Others have steps that no atom could account for.
    """
    lowest, highest = charge_range(graph)
    return not graph.has_amide and all(
        lowest < step.charge <= highest for step in ladder if step.log_k is not None and 2 <= step.log_k <= 11
    )


def _major_charges(ladder: list[Constant]) -> np.ndarray:
    return ladder[0].charge + (np.array([step.log_k for step in ladder[1:]], float)[:, None] > _CHECKED_PH).sum(axis=0)


def _trusted(graph: SiteGraph, imported: list[Constant], predicted: list[Constant]) -> bool:
    # A ladder with the right constants on the wrong charges is off by a whole proton at every pH.
    disagreement = np.abs(_major_charges(imported) - _major_charges(predicted)).mean()
    return fits_structure(graph, imported) and disagreement <= _MAX_DISAGREEMENT


def choose_constants(
    weights: Mapping[str, np.ndarray], policy: str, compounds: Sequence[tuple[str, list[Constant]]]
) -> list[list[Constant]]:
    """A complete ladder and the Mg²⁺ constants for each SMILES, given those that are stored for it."""
    return map_batches(
        partial(_choose, weights, policy), compounds, "Predicting pKa values", batch=500, local_below=2000
    )


def _choose(
    weights: Mapping[str, np.ndarray], policy: str, compounds: Sequence[tuple[str, list[Constant]]]
) -> list[list[Constant]]:
    chosen = []
    described = [describe(smiles) for smiles, _ in compounds]
    predictions = predict_ladders(weights, [one.graph for one in described])
    for (graph, groups), (_, stored), ladder in zip(described, compounds, predictions, strict=True):
        imported = [constant for constant in stored if constant.evidence == IMPORTED]
        if imported and policy == "imported":
            chosen.append(imported)
            continue
        if imported and _trusted(graph, ladder_of(imported), ladder):
            ladder = ladder_of(imported)
        else:
            imported = []
        measured = consensus(constant for constant in stored if constant.evidence == MEASURED)
        ladder = overlay(ladder, ladder_of(measured))
        complexes = [constant for constant in imported if constant.magnesiums]
        complexes = complexes or predict_magnesium(weights["magnesium"], groups, ladder)
        by_species = {constant[:2]: constant for constant in complexes + measured if constant.magnesiums}
        chosen.append(ladder + list(by_species.values()))
    return chosen


def major_species(
    weights: Mapping[str, np.ndarray], smiles: Sequence[str], constants: Sequence[list[Constant]], ph: float
) -> list[str]:
    """The constants decide each compound's charge, and the network which sites carry it."""
    graphs = [one.graph for one in describe_all(smiles)]
    forms = []
    for parent, graph, own, (_, occupancies) in zip(
        smiles, graphs, constants, microstates(weights, graphs), strict=True
    ):
        last_base, *steps = ladder_of(own)
        charge = last_base.charge + sum(step.log_k is not None and step.log_k > ph for step in steps)
        protons = np.clip(charge - charge_range(graph)[0], 0, len(graph.sites))
        forms.append(ionised(parent, graph, occupancies[protons]))
    return forms
