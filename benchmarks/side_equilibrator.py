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


def answer(equations, ph):
    started = time.perf_counter()
    calculator.p_h = Q_(ph)
    for equation in equations:
        calculator.standard_dg_prime(calculator.parse_reaction_formula(equation))
    return time.perf_counter() - started


def covariance(equations):
    started = time.perf_counter()
    calculator.p_h = Q_(7.3)
    calculator.standard_dg_prime_multi(list(map(calculator.parse_reaction_formula, equations)), "cov")
    return time.perf_counter() - started


equations = job["equations"]
if job["work"] == "batch":
    figures = {"cold": answer(equations, 7.3), "warm": answer(equations, 6.6)}
    figures["single"] = statistics.median(answer([equation], 6.9) for equation in equations[::20])
else:
    figures = {"cold": covariance(equations) if job["work"] == "covariance" else answer(equations, 7.3)}
print(json.dumps(figures))
