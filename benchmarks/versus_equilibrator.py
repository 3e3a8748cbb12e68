"""The same equations through eQuilibrator 0.8.1 and through gibbsdb."""

import json
import sys
from pathlib import Path

from timing import GIBBSDB, environment, repeated, report, seconds, side

# eQuilibrator starts a 1.3 GB download for an id that it lacks, so it gets only those of its own data.
EQUATIONS = """
    SELECT string_agg(-amount || ' ' || token, ' + ' ORDER BY token) FILTER (WHERE amount < 0) || ' = '
        || string_agg(amount || ' ' || token, ' + ' ORDER BY token) FILTER (WHERE amount > 0)
    FROM reaction_xrefs x JOIN participants p USING (reaction_id), LATERAL (
        SELECT scale * coefficient AS amount, (
            SELECT %(prefix)s || min(accession) FROM compound_xrefs c JOIN sources s USING (source_id)
            WHERE c.compound_id = p.compound_id AND c.namespace = x.namespace AND s.name = 'equilibrator'
        ) AS token) term
    WHERE namespace = %(namespace)s GROUP BY accession
    HAVING every(token IS NOT NULL) AND bool_or(amount < 0) AND bool_or(amount > 0) ORDER BY accession"""
AT_25 = {"ph": 7.3, "ionic_strength": 0.15, "pmg": 2.5}
AT_37 = AT_25 | {"temperature": 310.15}


def stored_equations(connection):
    """KEGG's if it is loaded, and otherwise iJO1366's."""
    return equations_of(connection, "kegg", "kegg:") or equations_of(connection, "bigg", "bigg.metabolite:")


def equations_of(connection, namespace, prefix):
    return [row[0] for row in connection.execute(EQUATIONS, {"namespace": namespace, "prefix": prefix})]


def _memory(ours, theirs):
    return f"{ours['megabytes']:.0f} MB against {theirs['megabytes']:.0f}"


def run(connection, folder):
    python = environment(folder / "equilibrator", "equilibrator-api==0.8.1")

    def job(work, equations, conditions=AT_25, singles=()):
        settings = {"work": work, "equations": equations, "conditions": conditions, "singles": singles}
        (folder / "job.json").write_text(json.dumps(settings))
        return folder / "job.json"

    def ours(*arguments):
        return side(sys.executable, "side_gibbsdb.py", job(*arguments))

    def theirs(*arguments):
        return side(python, "side_equilibrator.py", job(*arguments))

    every = stored_equations(connection)
    unasked = [" = ".join(equation.split(" = ")[::-1]) for equation in every[::20]]
    their_ways = {way: theirs(way, every, AT_25, unasked) for way in ("loop", "batch")}
    way, other = sorted(their_ways, key=lambda way: their_ways[way]["cold"])
    own, their = ours("batch", every, AT_25, unasked), their_ways[way]
    note = f"{_memory(own, their)}; its {way}, since its {other} takes {their_ways[other]['cold']:.0f} s"
    report(f"{len(every):,} equations, cold, at 25 °C", own["cold"], their["cold"], note)
    warmer, their_warmer = ours("batch", every, AT_37), theirs(way, every, AT_37)
    report("The same at 37 °C", warmer["cold"], their_warmer["cold"], _memory(warmer, their_warmer))
    report("One warm `db.predict` of a new text", own["single"], their["single"])
    ids = iter(connection.execute("SELECT reaction_id FROM reaction_xrefs ORDER BY random() LIMIT 501").fetchall())
    query = "SELECT * FROM dg_prime(%s, 6.9)"
    report("One `dg_prime` in SQL", seconds(lambda: connection.execute(query, next(ids)), 501), their["single"])

    equation = "kegg:C00002 + kegg:C00001 = kegg:C00008 + kegg:C00009"
    our_start = repeated(GIBBSDB, "predict", equation, "--ph", 7.3, repeats=7)
    script = Path(__file__).with_name("side_equilibrator.py")
    their_start = repeated(python, script, job("loop", [equation], {"ph": 7.3}), repeats=7)
    note = _memory(our_start._asdict(), their_start._asdict())
    report("One `gibbsdb predict`, from process start", our_start.seconds, their_start.seconds, note)

    bigg = equations_of(connection, "bigg", "bigg.metabolite:")
    own, their, whole = ours("covariance", bigg), theirs("covariance", bigg), ours("model", [])
    report(f"{len(bigg):,} iJO1366 equations with covariance", own["cold"], their["cold"], _memory(own, their))
    report("`db.annotation` of iJO1366 with covariance", whole["cold"], their["cold"], _memory(whole, their))
