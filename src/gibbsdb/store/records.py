"""What a reader hands to the store. Nothing here touches the database."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gibbsdb.chem.equations import Terms
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import Constant, Species
from gibbsdb.chem.structure import Structure

CONVENTIONAL, BIGG_ID, SYNONYM = 0, 1, 2  # ranks of names


class Provenance(NamedTuple):
    name: str
    path: str | None
    version: str
    sha256: str
    licence: str
    citation: str
    reader_version: int = 1


class Rejection(NamedTuple):
    place: str
    text: str
    status: str
    reason: str
    namespace: str | None = None
    accession: str | None = None


class PublishedEnergy(NamedTuple):
    method: str
    smiles: str | None
    energy_kj_mol: float
    cpu_s: float | None


class Formula(NamedTuple):
    """As a source states it, beside or in the place of a structure."""

    elements: dict[str, int]  # without hydrogen
    neutral_protons: int


@dataclass(slots=True)
class CompoundRecord:
    """A compound and what a source says of it. Unless it is `found`, its first id names it, or else its structure."""

    place: str
    text: str
    ids: list[tuple[str, str]] = field(default_factory=list)
    structure: Structure | None = None
    submitted: str | None = None
    drawn_key: str | None = None
    name: str | None = None  # without it or a structure, the compound must exist already
    names: list[tuple[str, int]] = field(default_factory=list)
    preference: int = 0  # of records for one new compound, the lowest names it
    constants: list[Constant] = field(default_factory=list)
    groups: dict[int, float] | None = None
    energy: PublishedEnergy | None = None
    found: Reactant | None = None
    aliases: list[tuple[str, str]] = field(default_factory=list)  # ids that the source says are the same compound
    formula: Formula | None = None
    conflict: str | None = None  # how its structure, its formula and its aliases disagree


class ConstantRecord(NamedTuple):
    """A user's pKa or Mg²⁺ constant as it was written. It becomes a CompoundRecord once its species is found."""

    place: str
    text: str
    token: str
    charge: int | None  # of the acid, or of the species that binds Mg²⁺
    magnesiums: int
    log_k: float
    ionic_strength: float  # M, at which it was measured
    reference: str


@dataclass(slots=True)
class Measurement:
    """The columns of observation_records that a source fills."""

    kind: str
    reference: str
    dg_prime_kj_mol: float | None = None
    k_prime: float | None = None
    printed_k_prime: float | None = None
    e_prime_mv: float | None = None
    dh_prime_kj_mol: float | None = None
    ds_j_mol_k: float | None = None
    sd_kj_mol: float | None = None
    species_dg_kj_mol: float | None = None
    species_charge: int | None = None
    ph: float | None = None
    ionic_strength: float | None = None
    pmg: float | None = None
    temperature: float | None = None
    ec: str | None = None
    enzyme: str | None = None
    method: str | None = None
    grade: str | None = None
    url: str | None = None
    note: str | None = None
    estimates: dict[str, float | None] | None = None
    unusable: str | None = None
    total_co2: bool = False


class RedoxOrigin(NamedTuple):
    oxidized: str  # compound tokens
    reduced: str
    seed: str
    category: str
    rule: str


@dataclass(slots=True)
class ReactionRecord:
    place: str
    text: str
    terms: Terms
    equation: str | None = None  # as written, where that is in our grammar
    namespace: str | None = None
    accession: str | None = None
    name: str | None = None
    ec: str | None = None
    measurement: Measurement | None = None
    redox: RedoxOrigin | None = None
    other_readings: list[Terms] = field(default_factory=list)  # of which the first that balances replaces `terms`


class ChemicalReference(NamedTuple):
    """Says that a release's energies are chemical ΔG° relative to these species, found with this gas constant."""

    species: dict[str, list[Species]]  # by compound token
    gas_constant: float


@dataclass
class Release:
    """Every record of one file. `implied` compounds are needed by the records without being records themselves."""

    compounds: list[CompoundRecord] = field(default_factory=list)
    reactions: list[ReactionRecord] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    constants: list[ConstantRecord] = field(default_factory=list)
    implied: list[CompoundRecord] = field(default_factory=list)
    chemical_reference: ChemicalReference | None = None
    omits_water: bool = False
    names_compounds: bool = False  # its names are those that are shown, also for compounds that are stored already
    links_aliases: bool = False  # its records are checked against their aliases, and pass their structures on to them
    from_user: bool = False  # held to more: it must balance, and may not reuse a name or an id
    group_set: str | None = None  # the feature set that the records' group vectors belong to

    def __len__(self) -> int:
        return len(self.compounds) + len(self.reactions) + len(self.constants) + len(self.rejections)

    def add(self, record: CompoundRecord | ReactionRecord | ConstantRecord) -> None:
        if isinstance(record, CompoundRecord):
            self.compounds.append(record)
        elif isinstance(record, ReactionRecord):
            self.reactions.append(record)
        else:
            self.constants.append(record)
