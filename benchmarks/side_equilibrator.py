"""eQuilibrator's half of a comparison. It runs in an environment of its own, and can reach no network."""

import json
import statistics
import sys
import time
import warnings
from pathlib import Path


def _stay_offline(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("eQuilibrator tried to download its full database")


sys.addaudithook(_stay_offline)
warnings.simplefilter("ignore")
job = json.loads(Path(sys.argv[1]).read_text())

from equilibrator_api import Q_, ComponentContribution  # noqa: E402

calculator = ComponentContribution()


def in_a_loop(equations):
    for equation in equations:
        calculator.standard_dg_prime(calculator.parse_reaction_formula(equation))


def in_one_call(representation):
    return lambda equations: calculator.standard_dg_prime_multi(
        list(map(calculator.parse_reaction_formula, equations)), representation
    )


def timed(answer, equations):
    started = time.perf_counter()
    answer(equations)
    return time.perf_counter() - started


units = {
    "ph": ("p_h", ""),
    "ionic_strength": ("ionic_strength", "M"),
    "pmg": ("p_mg", ""),
    "temperature": ("temperature", "K"),
}
for name, value in job["conditions"].items():
    attribute, unit = units[name]
    setattr(calculator, attribute, Q_(value, unit))
ways = {"loop": in_a_loop, "batch": in_one_call("sqrt"), "covariance": in_one_call("cov")}
figures = {"cold": timed(ways[job["work"]], job["equations"])}
if job["singles"]:
    figures["single"] = statistics.median(timed(in_a_loop, [equation]) for equation in job["singles"])
print(json.dumps(figures))
