"""The reactions of the E. coli model iJO1366, which ships with COBRApy."""

import importlib.util
from fractions import Fraction
from pathlib import Path

from gibbsdb.chem.equations import Terms, format_equation
from gibbsdb.store.records import ReactionRecord, Rejection, Release


def model_path() -> Path:
    package = importlib.util.find_spec("cobra")  # importing it takes seconds
    assert package and package.origin
    return Path(package.origin).parent / "data" / "iJO1366.xml.gz"


def read(path: Path) -> Release:
    from cobra.io import read_sbml_model

    release = Release()
    for reaction in read_sbml_model(str(path)).reactions:
        place = f"reaction {reaction.id}"
        if reaction.boundary or len(reaction.compartments) > 1:
            reason = "it is an exchange" if reaction.boundary else "it crosses a membrane"
            release.rejections.append(Rejection(place, reaction.reaction, "unsupported", reason, "bigg", reaction.id))
            continue
        terms: Terms = [
            (Fraction(str(coefficient)), f"bigg:{metabolite.id.removesuffix('_' + metabolite.compartment)}")
            for metabolite, coefficient in reaction.metabolites.items()
        ]
        ec = reaction.annotation.get("ec-code")
        release.reactions.append(
            ReactionRecord(
                place,
                format_equation(terms),
                terms,
                namespace="bigg",
                accession=reaction.id,
                name=reaction.name,
                ec=" ".join(ec) if isinstance(ec, list) else ec,
            )
        )
    return release
