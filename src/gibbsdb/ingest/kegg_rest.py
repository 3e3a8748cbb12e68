"""Fetches KEGG over its REST API into one flat file.

Biopython's client has a fixed address and no retries, so this uses requests.
"""

import hashlib
import logging
import os
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import requests
from tqdm import tqdm

from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.kegg_flat import entries

log = logging.getLogger(__name__)

_ENTRIES_PER_CALL = 10  # KEGG's limit
_SECONDS_BETWEEN_CALLS = 0.34  # it blocks an address that makes more than 3 calls a second
_ATTEMPTS = 5
_WORTH_RETRYING = {429, 500, 502, 503, 504}


class _Client:
    """Keeps each reply in `folder`, so that an interrupted fetch goes on where it stopped."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._base = os.environ.get("GIBBSDB_KEGG_URL", "https://rest.kegg.jp").rstrip("/")
        self._session = requests.Session()

    def get(self, operation: str, ending: str) -> str:
        kept = self._folder / hashlib.sha256(operation.encode()).hexdigest()
        if not kept.exists():
            kept.with_suffix(".part").write_text(self._call(operation, ending), "utf-8")
            kept.with_suffix(".part").replace(kept)
        return kept.read_text("utf-8")

    def _call(self, operation: str, ending: str) -> str:
        for attempt in range(_ATTEMPTS):
            time.sleep(_SECONDS_BETWEEN_CALLS * 2**attempt)
            try:
                reply = self._session.get(f"{self._base}/{operation}", timeout=60)
            except requests.RequestException as error:
                cause = type(error).__name__
                continue
            if reply.status_code == 404 and operation.startswith("get/"):  # none of these entries exists
                return ""
            text = reply.content.decode("utf-8", "replace")
            if reply.ok and text.strip() and text.rstrip().endswith(ending):
                return text
            cause = "an incomplete reply" if reply.ok else f"HTTP {reply.status_code}"
            if not reply.ok and reply.status_code not in _WORTH_RETRYING:
                break
        raise GibbsdbError(f"KEGG did not answer {operation} ({cause}); run the command again to resume")

    def entries(self, accessions: list[str], label: str) -> str:
        log.info("Fetching %d KEGG %s", len(accessions), label)
        starts = tqdm(range(0, len(accessions), _ENTRIES_PER_CALL), desc=label, leave=False, disable=None)
        return "".join(self.get("get/" + "+".join(accessions[at : at + _ENTRIES_PER_CALL]), "///") for at in starts)


def fetch(cache: Path, lacking: Callable[[set[str]], set[str]]) -> Path:
    """All reactions, and those of their compounds for which `lacking` says that there is no structure yet."""
    replies = cache / "kegg-rest-replies"
    replies.mkdir(parents=True, exist_ok=True)
    client = _Client(replies)
    reactions = client.entries(
        sorted(set(re.findall(r"(?m)^(?:rn:)?(R\d{5})\t", client.get("list/reaction", "")))), "reactions"
    )
    named = {
        found for _, fields, _ in entries(reactions) for found in re.findall(r"C\d{5}", " ".join(fields["EQUATION"]))
    }
    target = cache / "kegg-rest.txt"
    target.write_text(client.entries(sorted(lacking(named)), "compounds") + reactions, "utf-8")
    shutil.rmtree(replies)
    return target
