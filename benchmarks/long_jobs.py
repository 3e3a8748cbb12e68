"""The commands that take minutes, each beside an earlier release if there is one."""

import itertools
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from timing import GIBBSDB, REPEATS, process, report

from gibbsdb.store import server


class Release(NamedTuple):
    command: str
    home: Path

    def run(self, *arguments):
        return process(self.command, *arguments, GIBBSDB_HOME=str(self.home))

    def remove(self):
        self.run("stop")
        shutil.rmtree(self.home)


def releases():
    """This one, and then the one that run.py was given."""
    own = Release(GIBBSDB, server.home())
    earlier = os.environ.get("GIBBSDB_BENCH_EARLIER")
    return [own, Release(earlier, Path(f"{own.home}-earlier"))] if earlier else [own]


def compare(work, job, repeats=1, *, cpu=False):
    """`job` runs a release once. The releases take turns, so that a slow minute falls on both."""
    rounds = [[job(release) for release in releases()] for _ in range(repeats)]
    medians = [sorted(runs)[repeats // 2] for runs in zip(*rounds, strict=True)]
    memory = " against ".join(f"{one.megabytes:.0f} MB" for one in medians)
    report(work, *(one.seconds for one in medians), note=memory)
    if cpu:
        report(f"{work}, in CPU time", *(one.cpu_seconds for one in medians))


def command(work, *arguments, **options):
    compare(work, lambda release: release.run(*arguments), **options)


def build(data, *, evaluate):
    command("Default `build`", "build")
    command("A second `build`", "build", repeats=REPEATS)
    if evaluate:
        command("`evaluate` on the default build", "evaluate", cpu=True)
    if data:
        command("`build --data`, after the default one", "build", "--data", data)


def retrain(connection, folder):
    lengths = itertools.count(4)

    def after_one_measurement(release):
        """Of a new reaction. One more value of a known one may leave a fit as it is."""
        acid, path = f"smiles:FC{'C' * next(lengths)}C(=O)O", folder / "one.csv"
        path.write_text(f"reaction,dg_prime_kj_mol,ph,reference\n{acid}C + H2O = {acid} + methanol,-20,7,benchmark\n")
        release.run("ingest", "measurements", path)
        return release.run("train", "gp")

    compare("`train gp` after one new measurement", after_one_measurement, REPEATS)
