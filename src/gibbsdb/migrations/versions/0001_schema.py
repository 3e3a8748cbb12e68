"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


class Cartridge(sa.types.UserDefinedType[str]):
    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **_: Any) -> str:
        return self.name


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS rdkit")
    op.create_table(
        "compounds",
        sa.Column("compound_id", sa.Integer(), autoincrement=False, nullable=False, comment="The compound."),
        sa.Column(
            "key",
            sa.Text(),
            nullable=False,
            comment="Identity: the first two InChIKey blocks, or else a namespaced id.",
        ),
        sa.Column(
            "energy_key",
            sa.Text(),
            nullable=False,
            comment="Shared by compounds of equal energy, such as mirror images.",
        ),
        sa.Column("name", sa.Text(), nullable=False, comment="The usual name."),
        sa.Column(
            "smiles",
            sa.Text(),
            nullable=True,
            comment="The parent form: acids protonated, bases neutral, * for an R group.",
        ),
        sa.Column("inchikey", sa.Text(), nullable=True, comment="InChIKey of the parent form; empty with R groups."),
        sa.Column(
            "elements",
            postgresql.JSONB(none_as_null=True),
            nullable=True,
            comment="Atoms other than hydrogen, by symbol.",
        ),
        sa.Column("protons", sa.Integer(), nullable=True, comment="Hydrogen atoms."),
        sa.Column("charge", sa.Integer(), nullable=True, comment="Net charge."),
        sa.Column(
            "mol",
            Cartridge("mol"),
            sa.Computed("mol_from_smiles(smiles::cstring)", persisted=True),
            nullable=True,
            comment="The parent form, for substructure search.",
        ),
        sa.Column(
            "fp",
            Cartridge("bfp"),
            sa.Computed("morganbv_fp(mol_from_smiles(smiles::cstring))", persisted=True),
            nullable=True,
            comment="Morgan fingerprint of radius 2, for similarity search.",
        ),
        sa.PrimaryKeyConstraint("compound_id"),
        sa.UniqueConstraint("key"),
        comment="One row a reactant, whatever its protonation state.",
    )
    op.create_index(op.f("compounds_energy_key_idx"), "compounds", ["energy_key"])
    op.create_index(op.f("compounds_fp_idx"), "compounds", ["fp"], postgresql_using="gist")
    op.create_index(op.f("compounds_inchikey_idx"), "compounds", ["inchikey"])
    op.create_index(op.f("compounds_mol_idx"), "compounds", ["mol"], postgresql_using="gist")
    op.create_table(
        "fits",
        sa.Column(
            "fit_id",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="The fitted model. Runs that differ only in what they predict share one.",
        ),
        sa.Column(
            "checksum", sa.Text(), nullable=False, comment="Hash of the model, its parameters and its training data."
        ),
        sa.Column("summary", postgresql.JSONB(), nullable=False, comment="Fitted hyperparameters and counts."),
        sa.PrimaryKeyConstraint("fit_id"),
        sa.UniqueConstraint("checksum"),
        comment="Fitted models.",
    )
    op.create_table(
        "functional_groups",
        sa.Column("name", sa.Text(), nullable=False, comment="A name that search takes in the place of a pattern."),
        sa.Column("smarts", sa.Text(), nullable=False, comment="Its pattern."),
        sa.PrimaryKeyConstraint("name"),
        comment="Common groups by name.",
    )
    op.create_table(
        "qc_methods",
        sa.Column("method", sa.Text(), nullable=False, comment="The model chemistry."),
        sa.Column("settings", postgresql.JSONB(), nullable=False, comment="Everything that decides the result."),
        sa.PrimaryKeyConstraint("method"),
        sa.UniqueConstraint("settings"),
        comment="Quantum-chemical methods.",
    )
    op.create_table(
        "reactions",
        sa.Column("reaction_id", sa.Integer(), autoincrement=False, nullable=False, comment="The stored reaction."),
        sa.Column("key", sa.Uuid(), nullable=False, comment="Identity, the same for every direction and scale."),
        sa.Column(
            "equation",
            sa.Text(),
            nullable=False,
            comment="The reaction in its stored direction and scale, as predict reads it.",
        ),
        sa.Column("kind", sa.Text(), nullable=False, comment="reaction, or formation from the elements."),
        sa.CheckConstraint("kind IN ('reaction', 'formation')", name=op.f("reactions_kind")),
        sa.PrimaryKeyConstraint("reaction_id"),
        sa.UniqueConstraint("key"),
        comment="One row a reaction, whatever its direction or scale.",
    )
    op.create_table(
        "sources",
        sa.Column("source_id", sa.Integer(), autoincrement=False, nullable=False, comment="One release of one file."),
        sa.Column("name", sa.Text(), nullable=False, comment="The registered source, or the kind of a user's file."),
        sa.Column(
            "path",
            sa.Text(),
            nullable=True,
            comment="Where a user's file was read. A changed file at the same path is a new release.",
        ),
        sa.Column(
            "version", sa.Text(), nullable=False, comment="The package version or commit, or the start of the checksum."
        ),
        sa.Column("sha256", sa.Text(), nullable=False, comment="Checksum of the file."),
        sa.Column("licence", sa.Text(), nullable=False, comment="Terms of use."),
        sa.Column("citation", sa.Text(), nullable=False, comment="Whom to credit."),
        sa.Column("records", sa.Integer(), nullable=False, comment="Records in the file: stored plus rejected."),
        sa.Column("stored", sa.Integer(), nullable=False, comment="Records that were stored."),
        sa.Column("rejected", sa.Integer(), nullable=False, comment="Records that are in rejections."),
        sa.Column(
            "loaded_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When it was loaded.",
        ),
        sa.Column("withdrawn_at", sa.DateTime(timezone=True), nullable=True, comment="When it was withdrawn."),
        sa.Column(
            "active", sa.Boolean(), nullable=False, comment="False once withdrawn or replaced by a later release."
        ),
        sa.PrimaryKeyConstraint("source_id"),
        comment="Every release of every file that was loaded.",
    )
    op.create_table(
        "species_sets",
        sa.Column("species_set_id", sa.Integer(), autoincrement=False, nullable=False, comment="The set of species."),
        sa.Column("checksum", sa.Text(), nullable=False, comment="Hash of all that the set was derived from."),
        sa.Column(
            "policy",
            sa.Text(),
            nullable=False,
            comment="best follows the order of trust; imported prefers eQuilibrator's constants.",
        ),
        sa.Column(
            "pka_run_id",
            sa.Integer(),
            nullable=True,
            comment="The run of the pka model that supplied the predicted constants.",
        ),
        sa.PrimaryKeyConstraint("species_set_id"),
        sa.UniqueConstraint("checksum"),
        comment="One consistent choice of species for the compounds.",
    )
    op.create_table(
        "binding_constants",
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column(
            "protons",
            sa.Integer(),
            nullable=False,
            comment="Hydrogen atoms of the acid, or of the species that binds Mg²⁺.",
        ),
        sa.Column("magnesiums", sa.Integer(), nullable=False, comment="Mg²⁺ ions bound; 0 for a pKa."),
        sa.Column(
            "log_k",
            sa.Double(),
            nullable=True,
            comment="pKa, or log10 of the overall Mg²⁺ association constant. NULL marks the last base.",
        ),
        sa.Column(
            "evidence", sa.Text(), nullable=False, comment="measured, or imported for another program's prediction."
        ),
        sa.Column("reference", sa.Text(), nullable=True, comment="The publication."),
        sa.CheckConstraint("evidence IN ('measured', 'imported')", name=op.f("binding_constants_evidence")),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        comment="Proton and Mg²⁺ constants as each source gives them. pkas shows those in use.",
    )
    op.create_index(op.f("binding_constants_compound_id_idx"), "binding_constants", ["compound_id"])
    op.create_table(
        "compound_groups",
        sa.Column(
            "name",
            sa.Text(),
            nullable=False,
            comment="The functional group; every indexed compound has the group molecule.",
        ),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column("groups", sa.Integer(), nullable=False, comment="How many the compound has."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.PrimaryKeyConstraint("name", "compound_id"),
        comment="The named groups of the compounds that take part in stored reactions.",
    )
    op.create_table(
        "reaction_groups",
        sa.Column("name", sa.Text(), nullable=False, comment="A functional group that some participant has."),
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column(
            "change",
            sa.Double(),
            nullable=False,
            comment="How many the reaction forms, as stored; negative if it consumes them.",
        ),
        sa.PrimaryKeyConstraint("name", "reaction_id"),
        comment="compound_groups summed over each reaction, so that a search by a group's name matches nothing anew.",
    )
    op.create_table(
        "compound_names",
        sa.Column("name", sa.Text(), nullable=False, comment="A name of the compound."),
        sa.Column(
            "folded",
            sa.Text(),
            nullable=False,
            comment="The name in lower case and plain punctuation, as it is looked up.",
        ),
        sa.Column(
            "rank",
            sa.Integer(),
            nullable=False,
            comment="0 for a name that convention settles, 1 for a BiGG id, 2 for any other.",
        ),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        comment="Names and synonyms of compounds.",
    )
    op.create_index(op.f("compound_names_compound_id_idx"), "compound_names", ["compound_id"])
    op.create_index(op.f("compound_names_folded_idx"), "compound_names", ["folded"], postgresql_using="hash")
    op.create_table(
        "compound_records",
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("place", sa.Text(), nullable=False, comment="Where the record stands in its file."),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column("submitted", sa.Text(), nullable=True, comment="The structure as the source drew it."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        comment="What each source submitted for a compound.",
    )
    op.create_index(op.f("compound_records_compound_id_idx"), "compound_records", ["compound_id"])
    op.create_table(
        "compound_xrefs",
        sa.Column(
            "namespace", sa.Text(), nullable=False, comment="Who issued the id: kegg, bigg, chebi, seed, metanetx, …"
        ),
        sa.Column("accession", sa.Text(), nullable=False, comment="The id."),
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        sa.PrimaryKeyConstraint("namespace", "accession", "source_id"),
        comment="Ids of compounds. The namespace inchikey holds the keys of other drawings of a compound.",
    )
    op.create_index(op.f("compound_xrefs_compound_id_idx"), "compound_xrefs", ["compound_id"])
    op.create_table(
        "fingerprints",
        sa.Column("feature_set", sa.Text(), nullable=False, comment="Name and version of the features."),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column(
            "features",
            postgresql.ARRAY(sa.BigInteger()),
            nullable=False,
            comment="Ids of the features that are present, ascending.",
        ),
        sa.Column("counts", postgresql.ARRAY(sa.Double()), nullable=False, comment="Their values."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.PrimaryKeyConstraint("feature_set", "compound_id"),
        comment="Sparse model inputs.",
    )
    op.create_table(
        "fit_arrays",
        sa.Column("fit_id", sa.Integer(), nullable=False, comment="The fitted model."),
        sa.Column("name", sa.Text(), nullable=False, comment="What the array holds."),
        sa.Column(
            "data", sa.LargeBinary(), nullable=False, comment="The array in NumPy's .npy format, never a pickle."
        ),
        sa.ForeignKeyConstraint(["fit_id"], ["fits.fit_id"], initially="DEFERRED", deferrable=True),
        sa.PrimaryKeyConstraint("fit_id", "name"),
        comment="The numbers of a fitted model.",
    )
    op.create_table(
        "fit_features",
        sa.Column("fit_id", sa.Integer(), nullable=False, comment="The fitted model."),
        sa.Column("feature", sa.Text(), nullable=False, comment="The feature's family and name."),
        sa.Column("weight_kj_mol", sa.Double(), nullable=False, comment="Energy per unit of the feature."),
        sa.ForeignKeyConstraint(["fit_id"], ["fits.fit_id"], initially="DEFERRED", deferrable=True),
        sa.PrimaryKeyConstraint("fit_id", "feature"),
        comment="The features that a model selected, where they have names.",
    )
    op.create_table(
        "observation_records",
        sa.Column("observation_id", sa.Integer(), autoincrement=False, nullable=False, comment="The measurement."),
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("place", sa.Text(), nullable=False, comment="Where the record stands in its file."),
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column(
            "scale",
            sa.Double(),
            nullable=False,
            comment="The measured reaction is this multiple of the stored one; negative if reversed.",
        ),
        sa.Column(
            "equation",
            sa.Text(),
            nullable=False,
            comment="The reaction in the direction and scale that it was measured in.",
        ),
        sa.Column("kind", sa.Text(), nullable=False, comment="equilibrium, formation or potential."),
        sa.Column(
            "dg_prime_kj_mol",
            sa.Double(),
            nullable=True,
            comment="Measured ΔG′° of the equation, at the conditions of this row.",
        ),
        sa.Column(
            "k_prime",
            sa.Double(),
            nullable=True,
            comment="Apparent equilibrium constant, where that was the reported quantity.",
        ),
        sa.Column(
            "printed_k_prime",
            sa.Double(),
            nullable=True,
            comment="K′ as the source prints it, where that is known to be wrong.",
        ),
        sa.Column(
            "e_prime_mv",
            sa.Double(),
            nullable=True,
            comment="Reduction potential E′°, where that was the reported quantity.",
        ),
        sa.Column(
            "species_dg_kj_mol",
            sa.Double(),
            nullable=True,
            comment="Chemical ΔfG° of one species, where that was the reported quantity.",
        ),
        sa.Column("species_charge", sa.Integer(), nullable=True, comment="Charge of that species."),
        sa.Column("ph", sa.Double(), nullable=True, comment="pH; NULL if not reported."),
        sa.Column("ionic_strength", sa.Double(), nullable=True, comment="Ionic strength in M; NULL if not reported."),
        sa.Column("pmg", sa.Double(), nullable=True, comment="−log10 of free Mg²⁺ in M; NULL if not reported."),
        sa.Column("temperature", sa.Double(), nullable=True, comment="Temperature in K; NULL if not reported."),
        sa.Column("ec", sa.Text(), nullable=True, comment="EC number."),
        sa.Column("enzyme", sa.Text(), nullable=True, comment="The enzyme."),
        sa.Column("method", sa.Text(), nullable=True, comment="How it was measured."),
        sa.Column("grade", sa.Text(), nullable=True, comment="TECRDB's rating, from A (best) down."),
        sa.Column("reference", sa.Text(), nullable=False, comment="The publication."),
        sa.Column("url", sa.Text(), nullable=True, comment="The entry at its source."),
        sa.Column("note", sa.Text(), nullable=True, comment="Anything that was corrected or assumed."),
        sa.Column(
            "estimates",
            postgresql.JSONB(none_as_null=True),
            nullable=True,
            comment="The source's own computed estimates of E′m in mV, by method.",
        ),
        sa.Column(
            "unusable", sa.Text(), nullable=True, comment="Why no model of reaction energies can ever train on it."
        ),
        sa.CheckConstraint("kind IN ('equilibrium', 'formation', 'potential')", name=op.f("observation_records_kind")),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        sa.PrimaryKeyConstraint("observation_id"),
        comment="Measurements from every release, withdrawn ones included. See observations.",
    )
    op.create_index(op.f("observation_records_reaction_id_idx"), "observation_records", ["reaction_id"])
    op.create_index(op.f("observation_records_source_id_idx"), "observation_records", ["source_id"])
    op.create_table(
        "participants",
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column(
            "coefficient",
            sa.Double(),
            nullable=False,
            comment="A whole number: negative for a substrate, positive for a product.",
        ),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.PrimaryKeyConstraint("reaction_id", "compound_id"),
        comment="The sparse stoichiometric matrix, without protons and electrons.",
    )
    op.create_index(
        op.f("participants_compound_id_idx"), "participants", ["compound_id"], postgresql_include=["reaction_id"]
    )
    op.create_table(
        "qc_energies",
        sa.Column("calculation_id", sa.Integer(), autoincrement=False, nullable=False, comment="The calculation."),
        sa.Column("method", sa.Text(), nullable=False, comment="The model chemistry."),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column("source_id", sa.Integer(), nullable=True, comment="The release of a source that this row came from."),
        sa.Column("smiles", sa.Text(), nullable=True, comment="The species that was computed."),
        sa.Column(
            "energy_kj_mol",
            sa.Double(),
            nullable=True,
            comment="Energy in water: a heat of formation from MOPAC, else an electronic energy.",
        ),
        sa.Column("geometry", sa.Text(), nullable=True, comment="The lowest conformer, in XYZ format."),
        sa.Column("program", sa.Text(), nullable=True, comment="Program and version."),
        sa.Column("cpu_s", sa.Double(), nullable=True, comment="CPU time in seconds."),
        sa.Column("failure", sa.Text(), nullable=True, comment="Why there is no energy."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["method"], ["qc_methods.method"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        sa.PrimaryKeyConstraint("calculation_id"),
        comment="Quantum-chemical energies, published or computed here, and failed attempts.",
    )
    op.create_index(op.f("qc_energies_compound_id_idx"), "qc_energies", ["compound_id"])
    op.create_index(
        op.f("qc_energies_method_smiles_idx"),
        "qc_energies",
        ["method", "smiles"],
        unique=True,
        postgresql_where=sa.text("source_id IS NULL AND failure IS NULL"),
    )
    op.create_table(
        "reaction_records",
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("place", sa.Text(), nullable=False, comment="Where the record stands in its file."),
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column(
            "scale",
            sa.Double(),
            nullable=False,
            comment="The source's reaction is this multiple of the stored one; negative if reversed.",
        ),
        sa.Column("namespace", sa.Text(), nullable=True, comment="Who issued the id: kegg, bigg or user."),
        sa.Column("accession", sa.Text(), nullable=True, comment="The id."),
        sa.Column("name", sa.Text(), nullable=True, comment="The source's name for the reaction."),
        sa.Column("ec", sa.Text(), nullable=True, comment="EC numbers."),
        sa.Column("equation", sa.Text(), nullable=False, comment="The reaction as the source wrote it."),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        comment="What each source submitted for a reaction.",
    )
    op.create_index(op.f("reaction_records_accession_idx"), "reaction_records", ["accession"])
    op.create_index(op.f("reaction_records_reaction_id_idx"), "reaction_records", ["reaction_id"])
    op.create_table(
        "redox_pairs",
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("oxidized_id", sa.Integer(), nullable=False, comment="The aldehyde or ketone."),
        sa.Column("reduced_id", sa.Integer(), nullable=False, comment="The alcohol or amine."),
        sa.Column("category", sa.Text(), nullable=False, comment="alcohol or amine."),
        sa.Column(
            "seed_id",
            sa.Integer(),
            nullable=False,
            comment="The seed that first led to this reaction, without its stereochemistry.",
        ),
        sa.Column("rule", sa.Text(), nullable=False, comment="Whether reduction or oxidation of the seed led to it."),
        sa.CheckConstraint("category IN ('alcohol', 'amine')", name=op.f("redox_pairs_category")),
        sa.ForeignKeyConstraint(["oxidized_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.ForeignKeyConstraint(["reduced_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["seed_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        sa.PrimaryKeyConstraint("reaction_id", "source_id"),
        comment="The reactions of each expansion.",
    )
    op.create_index(op.f("redox_pairs_oxidized_id_idx"), "redox_pairs", ["oxidized_id"])
    op.create_table(
        "rejections",
        sa.Column(
            "source_id", sa.Integer(), nullable=False, comment="The release of a source that this row came from."
        ),
        sa.Column("place", sa.Text(), nullable=False, comment="Where the record stands in its file."),
        sa.Column("text", sa.Text(), nullable=False, comment="The record as it was written."),
        sa.Column(
            "status", sa.Text(), nullable=False, comment="The kind of reason, in the words of a prediction's status."
        ),
        sa.Column("reason", sa.Text(), nullable=False, comment="Why the record was left out."),
        sa.Column("namespace", sa.Text(), nullable=True, comment="For a reaction with an id, who issued the id."),
        sa.Column("accession", sa.Text(), nullable=True, comment="For a reaction with an id, the id."),
        sa.ForeignKeyConstraint(["source_id"], ["sources.source_id"]),
        comment="Records that were left out, and why.",
    )
    op.create_index(op.f("rejections_accession_idx"), "rejections", ["accession"])
    op.create_index(op.f("rejections_source_id_idx"), "rejections", ["source_id"])
    op.create_table(
        "runs",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False, comment="The run."),
        sa.Column("model", sa.Text(), nullable=False, comment="The model's name."),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When the run was sealed.",
        ),
        sa.Column(
            "parameters",
            postgresql.JSONB(),
            nullable=False,
            comment="Its settings, with the conditions that stand in for unreported ones.",
        ),
        sa.Column("seed", sa.Integer(), nullable=False, comment="Seed of every random choice."),
        sa.Column(
            "source_ids",
            postgresql.ARRAY(sa.Integer()),
            nullable=False,
            comment="The releases that were active; sources has their checksums.",
        ),
        sa.Column(
            "observation_ids",
            postgresql.ARRAY(sa.Integer()),
            nullable=False,
            comment="The measurements that it was trained on.",
        ),
        sa.Column("feature_set", sa.Text(), nullable=True, comment="Name and version of the features."),
        sa.Column("species_set_id", sa.Integer(), nullable=True, comment="The set of species."),
        sa.Column("fit_id", sa.Integer(), nullable=False, comment="The fitted model."),
        sa.Column(
            "versions",
            postgresql.JSONB(),
            nullable=False,
            comment="Versions of gibbsdb, of its libraries and of the standardisation recipe.",
        ),
        sa.Column(
            "checksum",
            sa.Text(),
            nullable=False,
            comment="Hash of all its inputs: equal inputs give the same run, unless that is retired.",
        ),
        sa.ForeignKeyConstraint(["fit_id"], ["fits.fit_id"]),
        sa.ForeignKeyConstraint(["species_set_id"], ["species_sets.species_set_id"]),
        sa.PrimaryKeyConstraint("run_id"),
        comment="Every version of every model. Writing this row seals the run.",
    )
    op.create_table(
        "species",
        sa.Column("species_set_id", sa.Integer(), nullable=False, comment="The set of species."),
        sa.Column("compound_id", sa.Integer(), nullable=False, comment="The compound."),
        sa.Column("protons", sa.Integer(), nullable=False, comment="Hydrogen atoms."),
        sa.Column("magnesiums", sa.Integer(), nullable=False, comment="Mg²⁺ ions bound."),
        sa.Column("charge", sa.Integer(), nullable=False, comment="Net charge."),
        sa.Column(
            "dg_kj_mol",
            sa.Double(),
            nullable=False,
            comment="Chemical ΔfG° less the compound's ΔfG′° at the reference conditions.",
        ),
        sa.Column(
            "log_k",
            sa.Double(),
            nullable=True,
            comment="pKa of this species, or log10 of its overall Mg²⁺ association constant.",
        ),
        sa.Column(
            "source",
            sa.Text(),
            nullable=True,
            comment="Where that constant came from: measured, imported or predicted.",
        ),
        sa.Column("reference", sa.Text(), nullable=True, comment="The publication or program behind it."),
        sa.ForeignKeyConstraint(["compound_id"], ["compounds.compound_id"]),
        sa.ForeignKeyConstraint(
            ["species_set_id"], ["species_sets.species_set_id"], initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("species_set_id", "compound_id", "protons", "magnesiums"),
        comment="Protonation states and Mg²⁺ complexes.",
    )
    op.create_table(
        "comparisons",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("model", sa.Text(), nullable=False, comment="The model's name."),
        sa.Column("protocol", sa.Text(), nullable=False, comment="How rows were held out."),
        sa.Column("subset", sa.Text(), nullable=False, comment="Which rows were scored."),
        sa.Column(
            "versus_run_id", sa.Integer(), nullable=False, comment="The run that was scored on the same rows and folds."
        ),
        sa.Column("mae_difference", sa.Double(), nullable=False, comment="This run's MAE less the other's."),
        sa.Column(
            "difference_low",
            sa.Double(),
            nullable=False,
            comment="Lower end of the paired 95% bootstrap interval of that difference.",
        ),
        sa.Column("difference_high", sa.Double(), nullable=False, comment="Upper end of that interval."),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("run_id", "model", "protocol", "subset", "versus_run_id"),
        comment="Paired comparisons of scores. See evaluations.",
    )
    op.create_table(
        "prediction_records",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column("dg_prime_kj_mol", sa.Double(), nullable=True, comment="ΔG′° in kJ/mol; NULL for a refusal."),
        sa.Column("sd_kj_mol", sa.Double(), nullable=True, comment="Standard deviation of the true value, in kJ/mol."),
        sa.Column("electrons", sa.Double(), nullable=True, comment="Electrons that a half reaction takes up."),
        sa.Column(
            "status", sa.Text(), nullable=False, comment="ok, extrapolated, half_reaction, or the kind of refusal."
        ),
        sa.Column("detail", sa.Text(), nullable=True, comment="The cause of a refusal, or what was assumed."),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], initially="DEFERRED", deferrable=True),
        sa.PrimaryKeyConstraint("run_id", "reaction_id"),
        comment="Each run's answers at the reference conditions. See predictions.",
    )
    op.create_table(
        "promotions",
        sa.Column(
            "promotion_id",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="The latest promotion of a model is in force.",
        ),
        sa.Column("model", sa.Text(), nullable=False, comment="The model's name."),
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("reason", sa.Text(), nullable=False, comment="Why the run was promoted."),
        sa.Column(
            "promoted_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False, comment="When."
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("promotion_id"),
        comment="Which run answers for each model. A rollback is one more row.",
    )
    op.create_index(op.f("promotions_model_promotion_id_idx"), "promotions", ["model", "promotion_id"])
    op.create_table(
        "redox_records",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("reaction_id", sa.Integer(), nullable=False, comment="The stored reaction."),
        sa.Column(
            "e_prime_m_mv",
            sa.Double(),
            nullable=False,
            comment="Reduction potential E′m in mV: pH 7, ionic strength 0.25 M, solutes at 1 mM.",
        ),
        sa.Column("sd_mv", sa.Double(), nullable=False, comment="Its standard deviation in mV."),
        sa.Column("baseline", sa.Text(), nullable=False, comment="The estimate that was calibrated: gp, gp+pm7, …"),
        sa.ForeignKeyConstraint(["reaction_id"], ["reactions.reaction_id"]),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], initially="DEFERRED", deferrable=True),
        sa.PrimaryKeyConstraint("run_id", "reaction_id"),
        comment="Each redox run's answers. See redox_potentials.",
    )
    op.create_table(
        "run_statistics",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("statistic", sa.Text(), nullable=False, comment="What was computed."),
        sa.Column("value", sa.Double(), nullable=False, comment="The result."),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("run_id", "statistic"),
        comment="Results of an evaluation that are not error statistics.",
    )
    op.create_table(
        "scores",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column(
            "model", sa.Text(), nullable=False, comment="The model's name, or that of a baseline scored beside it."
        ),
        sa.Column("protocol", sa.Text(), nullable=False, comment="How rows were held out."),
        sa.Column("subset", sa.Text(), nullable=False, comment="Which rows were scored."),
        sa.Column("n", sa.Integer(), nullable=False, comment="Rows scored."),
        sa.Column(
            "mae",
            sa.Double(),
            nullable=False,
            comment="Mean absolute error: kJ/mol, or pKa units for pka, or mV for redox.",
        ),
        sa.Column("median_ae", sa.Double(), nullable=False, comment="Median absolute error."),
        sa.Column("rmse", sa.Double(), nullable=False, comment="Root mean square error."),
        sa.Column(
            "pearson_r", sa.Double(), nullable=True, comment="Pearson's correlation of prediction and measurement."
        ),
        sa.Column("spearman_r", sa.Double(), nullable=True, comment="Spearman's rank correlation."),
        sa.Column("r2", sa.Double(), nullable=True, comment="Coefficient of determination."),
        sa.Column(
            "coverage_95",
            sa.Double(),
            nullable=True,
            comment="Share of measurements inside the 95% interval, measurement noise included.",
        ),
        sa.Column("mae_low", sa.Double(), nullable=False, comment="Lower end of the 95% bootstrap interval of mae."),
        sa.Column("mae_high", sa.Double(), nullable=False, comment="Upper end of that interval."),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("run_id", "model", "protocol", "subset"),
        comment="Held-out scores. Rows can be added to a sealed run, and never changed. See evaluations.",
    )
    op.create_table(
        "gate_decisions",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column("versus_run_id", sa.Integer(), nullable=False, comment="The run that was in force."),
        sa.Column("passed", sa.Boolean(), nullable=False, comment="Whether the run was promoted."),
        sa.Column("reason", sa.Text(), nullable=False, comment="The evidence."),
        sa.Column(
            "decided_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False, comment="When."
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("run_id", "versus_run_id"),
        comment="What the promotion gate found.",
    )
    op.create_table(
        "retirements",
        sa.Column("run_id", sa.Integer(), nullable=False, comment="The run."),
        sa.Column(
            "retired_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False, comment="When."
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
        sa.PrimaryKeyConstraint("run_id"),
        comment="Runs that no longer answer. Their predictions are deleted; their inputs and scores stay.",
    )
