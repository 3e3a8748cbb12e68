"""What identity.py makes of a drawing."""

from dataclasses import dataclass

from gibbsdb.chem.reactions import ELECTRON_KEY, PROTON_KEY

KEY_LENGTH = 25  # the first two InChIKey blocks: all but the protonation state


@dataclass(frozen=True, slots=True)
class Structure:
    """A reactant's parent form: acids protonated, bases neutral, amides as amides, sugars as rings, metals bound."""

    key: str
    energy_key: str  # shared by mirror images, whose energies are equal
    smiles: str | None
    inchikey: str  # empty with R groups
    elements: dict[str, int]  # without hydrogen
    protons: int
    charge: int

    @property
    def neutral_protons(self) -> int:
        return self.protons - self.charge


PROTON = Structure(PROTON_KEY, PROTON_KEY, "[H+]", "GPRLSGONYQIRFK-UHFFFAOYSA-N", {}, 1, 1)
ELECTRON = Structure(ELECTRON_KEY, ELECTRON_KEY, None, "", {}, 0, -1)
