"""Expands seeds into the redox network, and stores it as a source of its own."""

import logging
from pathlib import Path

from gibbsdb.chem import redox
from gibbsdb.chem.equations import Terms
from gibbsdb.chem.tokens import KEGG_AMMONIA, KEGG_WATER
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.user_files import read_compounds
from gibbsdb.store import sources
from gibbsdb.store.connection import Connection
from gibbsdb.store.records import Provenance, ReactionRecord, RedoxOrigin, Release
from gibbsdb.store.redox import read_seeds
from gibbsdb.training.plans import digest

log = logging.getLogger(__name__)

_AMINATION: Terms = [(-1, KEGG_AMMONIA), (1, KEGG_WATER)]


def _seeds(connection: Connection, path: Path | None, max_carbons: int) -> list[str]:
    if path is None:
        forms = [redox.seed_form(smiles, max_carbons) for smiles in read_seeds(connection)]
    else:
        release = read_compounds(path)
        if release.rejections:
            raise GibbsdbError(f"{path}, {release.rejections[0].place}: {release.rejections[0].reason}")
        drawn = [record.structure.smiles or "*" for record in release.compounds if record.structure]
        forms = [redox.seed_form(smiles, max_carbons, like_paper=False) for smiles in drawn]
        if left_out := forms.count(None):
            log.warning("%d seeds are left out: a salt, an R group, no carbon, or more than %d", left_out, max_carbons)
    return sorted(set(filter(None, forms)), key=lambda smiles: (len(smiles), smiles))


def expand(connection: Connection, path: Path | None, max_carbons: int, max_reactions: int) -> sources.Summary:
    """A new expansion from the same seeds, KEGG's or a file's, replaces the last."""
    seeds = _seeds(connection, path, max_carbons)
    checksum = digest(seeds)
    provenance = Provenance(
        sources.NETWORK,
        str(path.resolve()) if path else None,
        checksum[:12],
        checksum,
        "that of its seeds",
        "Jinich et al. 2019",
    )
    if summary := sources.already_loaded(connection, provenance):
        return summary
    pairs = redox.expand(seeds, max_reactions)
    if not pairs:
        raise GibbsdbError(f"none of the {len(seeds)} seeds has an aldehyde, ketone, alcohol or primary amine")
    log.info("%d seeds give %d reactions", len(seeds), len(pairs))
    tokens = {smiles: f"smiles:{smiles}" for pair in pairs for smiles in (pair.oxidized, pair.reduced)}
    release = Release()
    for number, pair in enumerate(pairs, start=1):
        oxidized, reduced = tokens[pair.oxidized], tokens[pair.reduced]
        terms: Terms = [(-1, oxidized), (1, reduced), *(_AMINATION if pair.category == redox.AMINE else ())]
        origin = RedoxOrigin(oxidized, reduced, tokens[seeds[pair.seed]], pair.category, pair.rule)
        release.reactions.append(
            ReactionRecord(f"reaction {number}", f"{pair.oxidized}>>{pair.reduced}", terms, redox=origin)
        )
    return sources.load(connection, provenance, release)
