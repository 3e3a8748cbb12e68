"""Stored DFT energies as the rows that gp is fitted to."""

from collections.abc import Sequence

import numpy as np

from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import CHEMICAL_STANDARD
from gibbsdb.chem.feature_ids import BLOCK_SHIFT
from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import CONSTANT_SD
from gibbsdb.matrices import squared
from gibbsdb.models.calculations import Calculations
from gibbsdb.models.qc_errors import describe_species
from gibbsdb.models.training_set import unit_matrix, unit_of
from gibbsdb.prediction.computed_species import formations
from gibbsdb.prediction.shifts import questions
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store.quantum import Computed


def gather_calculations(
    speciation: Speciation, computed: Sequence[Computed], compounds: Sequence[Reactant]
) -> Calculations | None:
    """`compounds` are the training set's, which include those that were computed."""
    formed = formations(speciation, [one.compound for one in computed], [one.smiles for one in computed])
    if not formed:
        return None
    usable, reactions = [computed[at] for at in formed], list(formed.values())
    smiles = [one.smiles for one in usable]
    asked = questions(
        speciation,
        stoichiometry_of(reactions),
        np.arange(len(reactions)),
        condition_rows([CHEMICAL_STANDARD]),
        thermal=False,
    )
    constant_ids = asked.mixtures.constant_ids
    shifts, sensitivities = asked.mixtures.pool(np.zeros(len(constant_ids)))
    constant_sd = np.array([CONSTANT_SD.get(block, 0.0) for block in (constant_ids >> BLOCK_SHIFT).tolist()])
    return Calculations(
        compounds=unit_matrix([unit_of(reaction)[0] for reaction in reactions], compounds),
        energies=np.array([one.energy_kj_mol for one in usable]) - shifts,
        ionisation_variance=squared(sensitivities) @ constant_sd**2,
        smiles=smiles,
        species=describe_species(smiles),
    )
