"""Medians, peak memory, and the table of results."""

import json
import os
import statistics
import subprocess
import sys
import time
import venv
from pathlib import Path
from typing import NamedTuple

GIBBSDB = str(Path(sys.executable).with_name("gibbsdb"))
REPEATS = 3


class Finished(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of its workers, and without PostgreSQL's
    megabytes: float  # of its largest process
    output: str


def process(*command, **environment):
    """Run a command to its end. GNU time starts it, since a child of this process would inherit its peak memory."""
    started = time.perf_counter()
    result = subprocess.run(
        ["/usr/bin/time", "--format=%U %S %M", *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    if result.returncode:
        sys.exit(result.stderr)
    user, system, kilobytes = map(float, result.stderr.split()[-3:])
    return Finished(time.perf_counter() - started, user + system, kilobytes / 1024, result.stdout)


def environment(folder, requirement):
    """The Python of a virtual environment that has this package."""
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", requirement], check=True)
    return python


def repeated(*command, repeats=REPEATS):
    return sorted(process(*command) for _ in range(repeats))[repeats // 2]


def side(python, script, job):
    """The medians of what a side's script prints, over fresh processes, with its peak memory."""
    runs = [process(python, Path(__file__).with_name(script), job) for _ in range(REPEATS)]
    figures = [json.loads(run.output) for run in runs]
    medians = {key: statistics.median(own[key] for own in figures) for key in figures[0]}
    return medians | {"megabytes": max(run.megabytes for run in runs)}


def seconds(function, repeats=REPEATS):
    def once():
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


def _shown(duration):
    if duration is None:
        return ""
    if duration < 1:
        return f"{duration * 1000:.3g} ms"
    return f"{duration:.3g} s" if duration < 999 else f"{duration:.0f} s"


def report(work, ours, baseline=None, note=""):
    ratio = f"{baseline / ours:.3g}×" if baseline else ""
    print(f"| {work} | {_shown(ours)} | {_shown(baseline)} | {ratio} | {note} |", flush=True)
