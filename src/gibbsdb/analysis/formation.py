"""The formation energies of a model's metabolites, for other tools."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gibbsdb.analysis.compartments import Compartments, Term, chemistry_of, in_compartments
from gibbsdb.analysis.metabolites import Match
from gibbsdb.chem.reactions import R_GROUP, Reactant
from gibbsdb.ingest.metabolite_ids import compartment_of
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.prediction.predictor import Predictor


class FormationEnergies(NamedTuple):
    metabolites: pd.DataFrame
    covariance: pd.DataFrame  # in (kJ/mol)², by metabolite id


def formation_energies(
    predictor: Predictor, model: Outline, matches: dict[str, Match], compartments: Compartments
) -> FormationEnergies:
    """Each at the conditions of its compartment. A reaction within one compartment has the sum of these."""
    known = [one for one in model.metabolites if isinstance(matches[one.id].found, Reactant)]
    formations = [[Term(one.id, compartment_of(one), matches[one.id], 1)] for one in known]
    rows = in_compartments(predictor, formations, compartments, None)
    at_reference = predictor.estimator.predict(list(map(chemistry_of, formations)))
    covariance, ids = predictor.model.covariance(rows), pd.Index([one.id for one in known], name="metabolite_id")
    metabolites = pd.DataFrame(
        {
            "metabolite_id": ids,
            "compartment": list(map(compartment_of, known)),
            "dg_prime_kj_mol": at_reference.mean + rows.shift,
            "sd_kj_mol": np.sqrt(np.maximum(covariance.diagonal(), 0)),
            "is_relative": [any(map(_is_incomplete, chemistry_of(terms).terms)) for terms in formations],
        }
    )
    return FormationEnergies(metabolites, pd.DataFrame(covariance, index=ids, columns=ids))


def _is_incomplete(term: tuple[Reactant, object]) -> bool:
    """A protein or a compound with an R group has an energy only relative to its other forms."""
    compound, _ = term
    return not compound.smiles or R_GROUP in (compound.elements or ())
