"""Stored reactions and their predictions, by substructure."""

from typing import Any

from psycopg import sql

from gibbsdb.chem.conditions import REFERENCE, Conditions


def search_query(pattern: str, run_id: int, conditions: Conditions) -> tuple[sql.Composed, dict[str, Any]]:
    shifted = "dg_prime(m.reaction_id, %(ph)s, %(ionic_strength)s, %(pmg)s, %(temperature)s, run => %(run)s) p"
    stored = "(SELECT * FROM prediction_history h WHERE h.run_id = %(run)s AND h.reaction_id = m.reaction_id) p"
    query = sql.SQL(
        """SELECT p.* FROM reactions_matching(%(pattern)s) m JOIN reactions r USING (reaction_id)
           JOIN prediction_records k ON k.reaction_id = m.reaction_id AND k.run_id = %(run)s, LATERAL {}
           WHERE r.kind = 'reaction' ORDER BY m.reaction_id"""
    ).format(sql.SQL(stored if conditions == REFERENCE else shifted))
    return query, {"pattern": pattern.removeprefix("smiles:"), "run": run_id} | conditions._asdict()
