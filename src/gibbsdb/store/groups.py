"""Counts the named functional groups of stored reactions and of their compounds."""

from functools import cache, partial

from rdkit import Chem

from gibbsdb.chem.identity import parent_mol
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.writing import analyse, insert_rows, writing

_compiled = cache(Chem.MolFromSmarts)


def _count(patterns: tuple[str, ...], smiles: str) -> list[int]:
    mol = parent_mol(smiles)
    return [len(mol.GetSubstructMatches(_compiled(pattern))) for pattern in patterns]


def index_groups(connection: Connection) -> None:
    with writing(connection):
        _sum_over_reactions(connection, _count_in_compounds(connection))


def forget_groups(connection: Connection, compound_ids: list[int]) -> None:
    """The next `index_groups` counts these compounds again."""
    connection.execute("DELETE FROM compound_groups WHERE compound_id = ANY(%b::int[])", [compound_ids])


def _count_in_compounds(connection: Connection) -> list[int]:
    """Returns the compounds that had not been counted."""
    query = """SELECT compound_id, smiles FROM compounds
               WHERE smiles IS NOT NULL AND compound_id IN (SELECT compound_id FROM participants
                   EXCEPT SELECT compound_id FROM compound_groups WHERE name = 'molecule')"""
    compounds = dict(connection.execute(query).fetchall())
    if not compounds:
        return []
    names, patterns = zip(*connection.execute("SELECT name, smarts FROM functional_groups"), strict=True)
    counts = map_in_workers(partial(_count, patterns), list(compounds.values()), "Finding groups", local_below=3000)
    rows = (
        {"name": name, "compound_id": compound_id, "groups": count}
        for compound_id, own in zip(compounds, counts, strict=True)
        for name, count in zip(names, own, strict=True)
        if count
    )
    insert_rows(connection, "compound_groups", rows)
    analyse(connection, "compound_groups")
    return list(compounds)


def _sum_over_reactions(connection: Connection, counted: list[int]) -> None:
    """From the first reaction that is new, or whose participant has only now got a structure."""
    last = scalar(connection, "SELECT coalesce(max(reaction_id), 0) FROM reaction_groups WHERE name = 'molecule'")
    query = "SELECT min(reaction_id + 0) FROM participants JOIN unnest(%b::int[]) AS compound_id USING (compound_id)"
    first = min(scalar(connection, query, [counted]) or last + 1, last + 1)
    if first <= last:
        connection.execute("DELETE FROM reaction_groups WHERE reaction_id >= %s", [first])
    added = connection.execute(
        """INSERT INTO reaction_groups SELECT name, reaction_id, sum(coefficient * groups)
           FROM participants JOIN compound_groups USING (compound_id) WHERE reaction_id >= %s
           GROUP BY 1, 2 ORDER BY 1, 2""",
        [first],
        prepare=False,
    )
    if added.rowcount:
        analyse(connection, "reaction_groups")
