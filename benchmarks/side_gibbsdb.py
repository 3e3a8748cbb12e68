"""Our half of a comparison, in a fresh process."""

import json
import statistics
import sys
import time
from pathlib import Path

import gibbsdb

job = json.loads(Path(sys.argv[1]).read_text())
db, conditions = gibbsdb.connect(), job["conditions"]


def timed(answer, question):
    started = time.perf_counter()
    answer(question, **conditions)
    return time.perf_counter() - started


def with_covariance(equations, **conditions):
    return db.predict(equations, **conditions), db.covariance(equations, **conditions)


if job["work"] == "model":
    import cobra

    model = cobra.io.read_sbml_model(Path(cobra.__file__).parent / "data" / "iJO1366.xml.gz")
    figures = {"cold": timed(lambda model, **conditions: db.annotation(model, **conditions).covariance, model)}
else:
    figures = {"cold": timed(with_covariance if job["work"] == "covariance" else db.predict, job["equations"])}
if job["singles"]:
    figures["single"] = statistics.median(timed(db.predict, equation) for equation in job["singles"])
print(json.dumps(figures))
