"""The redox network, and the functional groups that make searching it quick."""

from typing import Any

from sqlalchemy import CheckConstraint, Column, Double, ForeignKey, Integer, Table, Text

from gibbsdb.schema.columns import compound_id, metadata, reaction_id, required, source_id
from gibbsdb.schema.runs import run_id


def _compound(name: str, comment: str, **options: Any) -> Column[Any]:
    return required(name, Integer, comment, ForeignKey("compounds.compound_id"), **options)


redox_pairs = Table(
    "redox_pairs",
    metadata,
    reaction_id(primary_key=True),
    source_id(primary_key=True),
    _compound("oxidized_id", "The aldehyde or ketone.", index=True),
    _compound("reduced_id", "The alcohol or amine."),
    required("category", Text, "alcohol or amine."),
    _compound("seed_id", "The seed that first led to this reaction, without its stereochemistry."),
    required("rule", Text, "Whether reduction or oxidation of the seed led to it."),
    CheckConstraint("category IN ('alcohol', 'amine')", name="category"),
    comment="The reactions of each expansion.",
)

redox_records = Table(
    "redox_records",
    metadata,
    run_id(deferred=True, primary_key=True),
    reaction_id(primary_key=True),
    required("e_prime_m_mv", Double, "Reduction potential E′m in mV: pH 7, ionic strength 0.25 M, solutes at 1 mM."),
    required("sd_mv", Double, "Its standard deviation in mV."),
    required("baseline", Text, "The estimate that was calibrated: gp, gp+pm7, …"),
    comment="Each redox run's answers. See redox_potentials.",
)

functional_groups = Table(
    "functional_groups",
    metadata,
    required("name", Text, "A name that search takes in the place of a pattern.", primary_key=True),
    required("smarts", Text, "Its pattern."),
    comment="Common groups by name.",
)

compound_groups = Table(
    "compound_groups",
    metadata,
    required("name", Text, "The functional group; every indexed compound has the group molecule.", primary_key=True),
    compound_id(primary_key=True),
    required("groups", Integer, "How many the compound has."),
    comment="The named groups of the compounds that take part in stored reactions.",
)

reaction_groups = Table(
    "reaction_groups",
    metadata,
    required("name", Text, "A functional group that some participant has.", primary_key=True),
    required("reaction_id", Integer, "The stored reaction.", primary_key=True),
    required("change", Double, "How many the reaction forms, as stored; negative if it consumes them."),
    comment="compound_groups summed over each reaction, so that a search by a group's name matches nothing anew.",
)
