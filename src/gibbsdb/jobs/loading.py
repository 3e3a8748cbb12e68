"""Finds the files of sources, reads them, and stores each as a release."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest import fetch, kegg_flat
from gibbsdb.ingest.files import checksum
from gibbsdb.ingest.registry import DEFAULT_SOURCES, KEGG_TERMS, PINNED, PINNED_SOURCES, SOURCES, Source, find_source
from gibbsdb.jobs.reading_ahead import read_or_take
from gibbsdb.store import server, sources
from gibbsdb.store.connection import Connection, connect, external_url
from gibbsdb.store.records import Provenance, Release
from gibbsdb.store.resolver import Resolver
from gibbsdb.store.writing import writing

log = logging.getLogger(__name__)

ACCEPT_KEGG = (
    "KEGG is free for academic use only (https://www.kegg.jp/kegg/legal.html); fetching it needs --accept-kegg-terms"
)


class Located(NamedTuple):
    """A source whose files are at hand."""

    source: Source
    paths: list[Path]
    provenance: Provenance

    def read(self, **options: str) -> Release:
        return self.source.read(*self.paths, **options)


def _located(source: Source, paths: list[Path], version: str | None = None) -> Located:
    sha256 = checksum(paths)
    if source.files and checksum(paths[:1]) == PINNED[source.files[0]].sha256:
        version = PINNED[source.files[0]].version
    own_path = None if source.files or source in DEFAULT_SOURCES else str(paths[0].resolve())
    return Located(
        source,
        paths,
        Provenance(
            source.name,
            own_path,
            version or sha256[:12],
            sha256,
            source.licence,
            source.citation,
            source.reader_version,
        ),
    )


def _default(source: Source) -> Located:
    return _located(source, *fetch.default_files(source, server.folder("cache")))


def locate_for_build(data: Path | None, *, download: bool, accept_kegg_terms: bool) -> list[Located]:
    """In loading order. Every checksum is verified before anything is loaded."""
    if data and not data.is_dir():
        raise GibbsdbError(f"{data} is not a folder")
    found = []
    for source in PINNED_SOURCES:
        paths = fetch.files_in(data, source) if data else None
        if paths is None and download:
            if source.licence == KEGG_TERMS and not accept_kegg_terms:
                continue
            paths = fetch.download(source, server.folder("cache"))
        if paths:
            found.append(_located(source, paths))
    if data and not found:
        raise GibbsdbError(f"{data} has none of the registered files, such as {SOURCES['tecrdb'].files[0]}")
    return [*map(_default, DEFAULT_SOURCES), *found]


def locate(
    connection: Connection, name: str, path: Path | None = None, *, accept_kegg_terms: bool = False
) -> list[Located]:
    """One source, after those that it builds on and that are not loaded yet."""
    source = find_source(name)
    if path and path.is_dir() and source.files:
        path = path / source.files[0] if (path / source.files[0]).exists() else path / Path(source.files[0]).name
    if path and source.name in ("kegg", "kegg-compounds") and kegg_flat.is_flat_file(path):
        source = SOURCES["kegg-flat"]
    if path is None and source.licence == KEGG_TERMS and not accept_kegg_terms and source.name != "kegg-flat":
        raise GibbsdbError(ACCEPT_KEGG)
    loaded = {active.name for active in sources.active_sources(connection)}
    needed = [] if "equilibrator" in loaded or source.name == "equilibrator" else [_default(SOURCES["equilibrator"])]
    for other in (SOURCES[other] for other in source.needs if other not in loaded):
        paths = _beside(path, other) if path else fetch.download(other, server.folder("cache"))
        if paths[0].exists():
            needed.append(_located(other, paths))
    return [*needed, _locate_own(connection, source, path)]


def _locate_own(connection: Connection, source: Source, path: Path | None) -> Located:
    if source in DEFAULT_SOURCES:
        if path:
            raise GibbsdbError(f"{source.name} comes with gibbsdb's packages, and takes no path")
        return _default(source)
    if path:
        return _located(source, [path, *_beside(path, source)[1:]])
    if source.files:
        return _located(source, fetch.download(source, server.folder("cache")))
    if source.name != "kegg-rest":
        raise GibbsdbError(f"give the file to load: gibbsdb ingest {source.name} PATH")
    from gibbsdb.ingest import kegg_rest

    def lacking(accessions: set[str]) -> set[str]:
        own = [one.source_id for one in sources.active_sources(connection) if one.name == source.name]
        known = Resolver(connection).by_id({("kegg", accession) for accession in accessions})
        supplied = sources.compounds_of(connection, own)  # the new release replaces the old, so it needs them too
        return accessions - {
            accession
            for (_, accession), found in known.items()
            if found.elements is not None and found.compound_id not in supplied
        }

    return _located(source, [kegg_rest.fetch(server.folder("cache"), lacking)])


def _beside(path: Path, source: Source) -> list[Path]:
    """The source's files in the folder of this one, or where they are if that is part of a data folder."""
    places = ((path.with_name(Path(file).name), path.parent.parent / file) for file in source.files)
    return [in_layout if in_layout.exists() and not beside.exists() else beside for beside, in_layout in places]


def is_loaded(connection: Connection, located: Located) -> bool:
    return sources.already_loaded(connection, located.provenance) is not None


def not_yet_loaded(located: list[Located]) -> list[Located]:
    """Can be asked before the database is made or upgraded. It gives none if it cannot tell."""
    if not external_url() and not server.exists():
        return located
    with suppress(GibbsdbError), connect() as connection:
        return [one for one in located if not is_loaded(connection, one)]
    return []


def load(connection: Connection, located: Located, column: str | None = None) -> sources.Summary:
    """`column` is the title of the equations in a user's table."""
    if column and located.source.name not in ("reactions", "measurements"):
        raise GibbsdbError("--column is for a file of reactions or measurements")
    if summary := sources.already_loaded(connection, located.provenance):
        return summary
    log.info("Loading %s", located.provenance.path or located.source.name)
    release = read_or_take(located.provenance, partial(located.read, **({"column": column} if column else {})))
    with writing(connection):  # no other load between finding a constant's compound and storing it
        if release.constants:
            from gibbsdb.jobs.constants import place_constants  # only this load needs the models

            release = place_constants(connection, release)
        summary = sources.load(connection, located.provenance, release)
    log.info("%s", summary)
    return summary
