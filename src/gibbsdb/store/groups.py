"""Counts the named functional groups of the compounds in stored reactions."""

from functools import cache, partial

from rdkit import Chem

from gibbsdb.chem.identity import parent_mol
from gibbsdb.parallel import map_in_workers
from gibbsdb.store.connection import Connection, analyse, copy_rows, writing

_compiled = cache(Chem.MolFromSmarts)


def _count(patterns: tuple[str, ...], smiles: str) -> list[int]:
    mol = parent_mol(smiles)
    return [len(mol.GetSubstructMatches(_compiled(pattern))) for pattern in patterns]


def index_groups(connection: Connection) -> None:
    with writing(connection):
        compounds = connection.execute(
            """SELECT compound_id, smiles FROM compounds
               WHERE smiles IS NOT NULL AND compound_id IN (SELECT compound_id FROM participants
                   EXCEPT SELECT compound_id FROM compound_groups WHERE name = 'molecule')"""
        ).fetchall()
        if not compounds:
            return
        names, patterns = zip(*connection.execute("SELECT name, smarts FROM functional_groups"), strict=True)
        counts = map_in_workers(
            partial(_count, patterns), [row[1] for row in compounds], "Finding groups", local_below=3000
        )
        rows = (
            (name, compound[0], count)
            for compound, own in zip(compounds, counts, strict=True)
            for name, count in zip(names, own, strict=True)
            if count
        )
        copy_rows(connection, "compound_groups", "name compound_id groups", rows)
        analyse(connection, "compound_groups")
