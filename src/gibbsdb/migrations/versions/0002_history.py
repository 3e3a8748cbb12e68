"""Keeps what a sealed run rests on: former structures, readers' versions and editions of scores."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"

# A compound that has a structure under an id for its key got it from a later source, unless its first source drew it
# with an R group.
_SUPPLIED_STRUCTURES = """
    INSERT INTO former_structures (compound_id, last_source_id, energy_key)
    SELECT c.compound_id, min(later.source_id) - 1, c.key
    FROM compounds c, LATERAL (
        SELECT source_id, submitted FROM compound_records r WHERE r.compound_id = c.compound_id
        ORDER BY source_id, submitted NULLS LAST LIMIT 1
    ) first, compound_records later
    WHERE c.smiles IS NOT NULL AND c.key ~ ':' AND c.key !~ '^smiles:'
      AND (c.inchikey <> '' OR coalesce(first.submitted, '') !~ '[A-GI-Za-z]' OR first.submitted ~ '^InChI=')
      AND later.compound_id = c.compound_id AND later.source_id > first.source_id AND later.submitted IS NOT NULL
    GROUP BY c.compound_id"""

_MAGNESIUM_CREDIT = """UPDATE binding_constants SET reference = 'Du et al. 2018, through eQuilibrator'
                       WHERE magnesiums > 0 AND reference = 'ChemAxon, through eQuilibrator'"""

# These tables draw KEGG's structures.
_KEGG_TERMS = """UPDATE sources SET licence = 'KEGG terms: academic use only, no redistribution'
                 WHERE name = 'redox-seeds'
                    OR source_id IN (SELECT source_id FROM qc_energies WHERE smiles IS NOT NULL)"""

# Under a method of their own, so that the triplets are computed when they are next asked for.
_SINGLETS = """
    WITH singlet AS (
        INSERT INTO qc_methods SELECT DISTINCT method || ', singlet', settings || '{"spin": "singlet"}'
        FROM qc_methods JOIN qc_energies USING (method) WHERE source_id IS NULL AND smiles IN ('O=O', 'O=S', 'S=S'))
    UPDATE qc_energies SET method = method || ', singlet' WHERE source_id IS NULL AND smiles IN ('O=O', 'O=S', 'S=S')"""

_SCORED = ["run_id", "model", "protocol", "subset"]


def _add_column(table: str, name: str, kind: sa.types.TypeEngine, of_old_rows: str, comment: str) -> None:
    op.add_column(table, sa.Column(name, kind, nullable=False, server_default=of_old_rows, comment=comment))
    op.alter_column(table, name, server_default=None)


def _add_edition(table: str, old_key: str, key_columns: list[str]) -> None:
    _add_column(table, "edition", sa.Integer(), "1", "Goes up each time that this is computed. The last counts.")
    op.drop_constraint(old_key, table)
    op.create_primary_key(f"{table}_pkey", table, [*key_columns, "edition"])


def upgrade() -> None:
    op.execute("DROP VIEW IF EXISTS observations")  # its columns change places
    _add_column(
        "sources",
        "reader_version",
        sa.Integer(),
        "1",
        "How the file was read. A later reader makes a new release of the same file.",
    )
    _add_column(
        "observation_records",
        "total_co2",
        sa.Boolean(),
        "false",
        "Whether the reaction's carbonic acid stands for total CO₂ in this measurement.",
    )

    op.create_table(
        "former_structures",
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column(
            "last_source_id",
            sa.Integer(),
            nullable=False,
            comment="Runs with no later release than this know the compound so.",
        ),
        sa.Column("energy_key", sa.Text(), nullable=False, comment="Its energy key then."),
        sa.Column("smiles", sa.Text(), comment="Its parent form then; NULL if it had no structure."),
        sa.Column("inchikey", sa.Text(), comment="InChIKey of that form."),
        sa.Column("elements", postgresql.JSONB(), comment="Atoms other than hydrogen, by symbol."),
        sa.Column("protons", sa.Integer(), comment="Hydrogen atoms."),
        sa.Column("charge", sa.Integer(), comment="Net charge."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.PrimaryKeyConstraint("compound_id", "last_source_id"),
        comment="What a compound was before it gained a structure or a corrected one. See compounds_as_of.",
    )
    op.execute(_SUPPLIED_STRUCTURES)

    op.execute(
        """ALTER TABLE binding_constants DROP CONSTRAINT binding_constants_evidence,
           ADD CONSTRAINT binding_constants_evidence CHECK (evidence IN ('measured', 'compiled', 'imported'))"""
    )
    op.alter_column(
        "binding_constants",
        "evidence",
        comment="measured; compiled, if measured or fitted; or imported from another program.",
    )
    op.execute(_MAGNESIUM_CREDIT)
    op.execute(_KEGG_TERMS)
    op.get_bind().exec_driver_sql(_SINGLETS)

    op.rename_table("run_statistics", "statistic_records")
    op.create_table_comment(
        "statistic_records", "Results of an evaluation that are not error statistics. See run_statistics."
    )
    _add_edition("scores", "scores_pkey", _SCORED)
    _add_edition("comparisons", "comparisons_pkey", [*_SCORED, "versus_run_id"])
    _add_edition("statistic_records", "run_statistics_pkey", ["run_id", "statistic"])
    op.alter_column(
        "gate_decisions", "versus_run_id", comment="The run that was in force, or this one if there was none."
    )
