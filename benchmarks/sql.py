"""Queries on the full redox network, beside the plain cartridge."""

from timing import report, seconds

JOINED = "SELECT count(*), avg(dg_prime_kj_mol) FROM {} JOIN predictions USING (reaction_id) WHERE model = 'gp'"
BARE = "SELECT count(*) FROM compounds WHERE mol @> '{}'::qmol"
PLAIN = "(SELECT DISTINCT reaction_id FROM compounds JOIN participants USING (compound_id) WHERE mol @> '{}'::qmol) m"
PLAIN_CHANGE = """(SELECT reaction_id, sum(coefficient * substruct_count(mol, '{0}'::qmol, true)) AS change
    FROM compounds JOIN participants USING (compound_id) WHERE mol @> '{0}'::qmol GROUP BY 1)"""
NEXT_TO_A_RING = """
    SELECT c.smiles, e_prime_m_mv, sd_mv FROM redox_potentials
    JOIN group_counts('ketone next to a ring') o ON o.compound_id = oxidized_id JOIN compounds c USING (compound_id)
    LEFT JOIN group_counts('ketone next to a ring') r ON r.compound_id = reduced_id
    WHERE coalesce(r.groups, 0) < o.groups AND category = 'alcohol' AND e_prime_m_mv > -320"""
HISTORY_ROWS = 10_000_000


def run(connection, folder):
    def timed(query):
        return seconds(lambda: connection.execute(query, prepare=False).fetchall())

    def found(matches):
        return f"{connection.execute(JOINED.format(matches)).fetchone()[0]:,} reactions"

    smarts = dict(connection.execute("SELECT name, smarts FROM functional_groups"))
    for name in ("thioester", "phosphate ester", "aldehyde", "ketone"):
        ours = f"reactions_matching('{name}')"
        report(
            f"Named group {name}",
            timed(JOINED.format(ours)),
            timed(JOINED.format(PLAIN.format(smarts[name]))),
            found(ours),
        )
    for lost, gained in (("thioester", "thiol"), ("aldehyde", "primary amine"), ("ketone", "alcohol")):
        ours = f"reactions_changing('{lost}', '{gained}')"
        plain = f"""(SELECT reaction_id FROM {PLAIN_CHANGE.format(smarts[lost])} l
            JOIN {PLAIN_CHANGE.format(smarts[gained])} g USING (reaction_id) WHERE l.change * g.change < 0) m"""
        report(
            f"{lost.capitalize()} lost, {gained} gained",
            timed(JOINED.format(ours)),
            timed(JOINED.format(plain)),
            found(ours),
        )
    for pattern in ("c1ccc2[nX3]ccc2c1", "[CX4]1[CX4][OX2][CX4][CX4]1", "[#7]~[#6]~[#6]~[#16]", "[OH][CX4][CX3]=O"):
        ours = f"reactions_matching('{pattern}')"
        report(f"Pattern `{pattern}`", timed(JOINED.format(ours)), timed(BARE.format(pattern)), found(ours))
    report("Ketones next to a ring that NADH reduces", timed(NEXT_TO_A_RING))
    everything = "SELECT count(*), avg(dg_prime_kj_mol) FROM dg_prime_all(6.5, 0.1, 3, 310)"
    report("`dg_prime_all`", timed(everything), note=f"{connection.execute(everything).fetchone()[0]:,} reactions")


def history(connection, folder):
    current = "SELECT count(*), avg(dg_prime_kj_mol), max(reaction) FROM predictions WHERE model = 'gp'"
    one_run = seconds(lambda: connection.execute(current, prepare=False), 7)
    with connection.transaction(force_rollback=True):  # copies of the promoted run, which are never kept
        connection.execute("SET LOCAL session_replication_role = replica")
        while (rows := connection.execute("SELECT count(*) FROM prediction_records").fetchone()[0]) < HISTORY_ROWS:
            connection.execute(
                """WITH new AS (
                       INSERT INTO runs SELECT (jsonb_populate_record(r, jsonb_build_object(
                           'run_id', (SELECT max(run_id) + 1 FROM runs)))).*
                       FROM runs r JOIN promoted_runs USING (run_id, model) WHERE model = 'gp' RETURNING run_id)
                   INSERT INTO prediction_records SELECT new.run_id, reaction_id, dg_prime_kj_mol, sd_kj_mol, electrons,
                       status, detail
                   FROM new, prediction_records p JOIN promoted_runs USING (run_id) WHERE model = 'gp'"""
            )
        connection.execute("ANALYZE prediction_records, runs")
        with_history = seconds(lambda: connection.execute(current, prepare=False), 7)
    connection.execute("VACUUM ANALYZE prediction_records, runs")
    report(f"Current predictions among {rows / 1e6:.0f} million rows", with_history, one_run, "beside no history")
