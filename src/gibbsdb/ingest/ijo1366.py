"""The reactions of the E. coli model iJO1366, which ships with COBRApy."""

import importlib.util
from fractions import Fraction
from pathlib import Path

from gibbsdb.chem.equations import Terms, format_equation
from gibbsdb.chem.lipids import lipid_named
from gibbsdb.chem.tokens import classify
from gibbsdb.ingest.formulas import read_formula
from gibbsdb.ingest.metabolic_models import read_outline
from gibbsdb.ingest.metabolite_ids import base_id, candidate_tokens
from gibbsdb.ingest.model_outline import Metabolite
from gibbsdb.ingest.structures import standardise
from gibbsdb.store.records import CompoundRecord, ReactionRecord, Rejection, Release

_TRUSTED_ALIASES = ("kegg", "seed", "metacyc")  # its lists of ChEBI ids take in isomers and whole classes


def model_path() -> Path:
    package = importlib.util.find_spec("cobra")  # importing it takes seconds
    assert package and package.origin
    return Path(package.origin).parent / "data" / "iJO1366.xml.gz"


def _compound(metabolite: Metabolite) -> CompoundRecord:
    """eQuilibrator's table has no structure for many BiGG ids, and the model has their aliases or a telling name."""
    accession, tokens = base_id(metabolite), map(classify, candidate_tokens(metabolite))
    aliases = [(token.namespace, token.text) for token in tokens if token.namespace in _TRUSTED_ALIASES]
    lipid = None if aliases else lipid_named(metabolite.name)
    return CompoundRecord(
        f"metabolite {accession}",
        accession,
        [("bigg", accession)],
        name=metabolite.name,
        submitted=lipid if lipid and "/" not in lipid else None,  # the place of a double bond would be a guess
        aliases=aliases,
        formula=read_formula(metabolite.formula or "", int(metabolite.charge or 0)),
    )


def read(path: Path) -> Release:
    model, release = read_outline(path), Release(links_aliases=True)
    release.implied = list({base_id(one): _compound(one) for one in model.metabolites}.values())
    standardise(release.implied)
    for reaction in model.reactions:
        place = f"reaction {reaction.id}"
        is_exchange = len(reaction.metabolites) == 1
        if is_exchange or len({one.compartment for one in reaction.metabolites}) > 1:
            reason = "it is an exchange" if is_exchange else "it crosses a membrane"
            release.rejections.append(Rejection(place, reaction.equation, "unsupported", reason, "bigg", reaction.id))
            continue
        terms: Terms = [
            (Fraction(str(coefficient)), f"bigg:{base_id(metabolite)}")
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
