"""Builds a database of its own, and prints a table of timings. See docs/performance.md."""

import argparse
import os
import tempfile
from pathlib import Path

import long_jobs
import modelling
import scale
import sql
import training
import versus_equilibrator
import web

from gibbsdb.store import server
from gibbsdb.store.connection import connect

PARTS = {
    "equilibrator": versus_equilibrator.run,
    "files": scale.files,
    "web": web.run,
    "annotate": modelling.annotate,
    "pathways": modelling.pathways,
    "tfa": modelling.tfa,
    "retrain": long_jobs.retrain,
    "training": training.run,
    "enumeration": scale.enumeration,
    "sql": sql.run,
    "history": sql.history,
    "ingest": scale.ingest,
}
EVALUATE = "evaluate"  # which is timed on the default build, and so only in a new home
NEED_THE_NETWORK = {"sql", "history"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join([EVALUATE, *PARTS])}; default: all")
    parser.add_argument("--data", type=Path, help="a folder of the pinned sources, for KEGG and the paper's seeds")
    parser.add_argument("--home", type=Path, help="a GIBBSDB_HOME to keep between benchmarks; never one in real use")
    parser.add_argument("--earlier", type=Path, help="the gibbsdb command of an earlier release, to time beside this")
    options = parser.parse_args()
    parts = options.parts or [EVALUATE, *PARTS]
    if unknown := set(parts) - {EVALUATE, *PARTS}:
        parser.error(f"there is no part {min(unknown)}")
    folder = Path(__file__).parents[1] / ".bench"
    folder.mkdir(exist_ok=True)
    os.environ.pop("GIBBSDB_URL", None)
    os.environ["GIBBSDB_HOME"] = str(options.home or tempfile.mkdtemp(prefix="gibbsdb-bench-"))
    os.environ["GIBBSDB_BENCH_EARLIER"] = str(options.earlier.absolute() if options.earlier else "")
    print("| Work | gibbsdb | Baseline | Speed-up | Notes |\n|---|---|---|---|---|")
    try:
        if not server.exists():
            server.home().mkdir(exist_ok=True)
            server.home().chmod(0o755)
            long_jobs.build(options.data, evaluate=EVALUATE in parts)
        with connect() as connection:
            for part in filter(PARTS.__contains__, parts):
                if part in NEED_THE_NETWORK and not connection.execute("SELECT FROM redox_records LIMIT 1").rowcount:
                    long_jobs.command("`expand`", "expand")
                    connection.execute("VACUUM ANALYZE")
                PARTS[part](connection, folder)
    finally:
        if not options.home:
            for release in long_jobs.releases():
                release.remove()


if __name__ == "__main__":
    main()
