"""Our half of a comparison, in a fresh process."""

import json
import statistics
import sys
import time
from pathlib import Path

import gibbsdb

job = json.loads(Path(sys.argv[1]).read_text())
equations, db = job["equations"], gibbsdb.connect()


def answer(texts, ph):
    started = time.perf_counter()
    db.predict(texts, ph=ph)
    return time.perf_counter() - started


if job["work"] == "batch":
    figures = {"cold": answer(equations, 7.3), "warm": answer(equations, 6.6)}
    figures["single"] = statistics.median(answer(equation, 6.9) for equation in equations[::20])
    # Known compounds in a text that has not been asked before, so that no remembered answer helps.
    reversed_texts = [" = ".join(equation.split(" = ")[::-1]) for equation in equations]
    figures["single_new"] = statistics.median(answer(equation, 6.9) for equation in reversed_texts[::20])
    figures["warm_new"] = answer([f" {equation}" for equation in reversed_texts], 6.2)
elif job["work"] == "covariance":
    started = time.perf_counter()
    db.predict(equations, ph=7.3)
    db.covariance(equations)
    figures = {"cold": time.perf_counter() - started}
else:
    import cobra

    model = cobra.io.read_sbml_model(Path(cobra.__file__).parent / "data" / "iJO1366.xml.gz")
    started = time.perf_counter()
    size = len(db.annotation(model, ph=7.3).covariance)
    figures = {"cold": time.perf_counter() - started, "reactions": size}
print(json.dumps(figures))
