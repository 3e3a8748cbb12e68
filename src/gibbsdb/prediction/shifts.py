"""How the species of reactions move their energies away from the reference conditions."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import GAS_CONSTANT, REFERENCE, SLOPE_STEP_K, Conditions
from gibbsdb.chem.mixtures import Mixtures, dependence
from gibbsdb.chem.reactions import Reactant, Reaction
from gibbsdb.matrices import Matrix, entries, from_entries, from_rows, is_dense, scaled_rows, side_by_side
from gibbsdb.models.design import Design
from gibbsdb.models.joint import Quantity, Questions
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.prediction.stoichiometry import Stoichiometry, stoichiometry_of
from gibbsdb.store.transform import Setting, Stacked, numbered

_TEMPERATURE = Conditions._fields.index("temperature")
_AT_REFERENCE = condition_rows([REFERENCE])


class _Term(NamedTuple):
    """One part of every row: a multiple of its compounds' energies at some conditions."""

    multiple: np.ndarray  # [rows]
    conditions: ConditionRows
    compounds: np.ndarray  # [compounds] the table of species that stands for each


def is_at_reference(forms: Sequence[Reactant], conditions: ConditionRows) -> bool:
    """Whether the model's own values are the answers already."""
    return all(row == REFERENCE for row in conditions.tolist()) and all(form.is_plain for form in forms)


def questions(
    speciation: Speciation,
    reactions: Stoichiometry,
    reaction_of_row: np.ndarray,
    conditions: ConditionRows,
    quantity: np.ndarray | Quantity = Quantity.DG,
    *,
    thermal: bool,
) -> Questions:
    """Unless they are `thermal`, the species have no entropy or heat capacity, as in eQuilibrator's transform."""
    stoichiometry, forms = reactions
    tables, plain = _tables(speciation, forms)
    if not thermal:
        tables.species["tds_kj_mol"] = tables.species["cp_j_mol_k"] = 0

    rows, own = len(reaction_of_row), np.arange(len(forms))
    gibbs, sloped = np.ones(rows) * (quantity != Quantity.TDS), np.ones(rows) * (quantity != Quantity.DG)
    temperature = conditions["temperature"]
    terms = [_Term(gibbs, conditions, own), _Term(-gibbs, _AT_REFERENCE, plain)]
    for step in (-SLOPE_STEP_K, SLOPE_STEP_K) if sloped.any() else ():  # T·S′ = −T·∂G′/∂T
        warmed = conditions.copy()
        warmed["temperature"] += step
        terms.append(_Term(-temperature / (2 * step) * sloped, warmed, own))
    relative = temperature / REFERENCE.temperature
    mixtures = _mixtures(speciation, tables, stoichiometry[reaction_of_row], terms)
    return Questions(reaction_of_row, gibbs, gibbs * (1 - relative) + sloped * relative, mixtures)


def plain_shifts(speciation: Speciation, reactions: Sequence[Reaction], conditions: ConditionRows) -> np.ndarray:
    """[reactions] in kJ/mol, as the papers' methods have them: with no entropies, and the constants as they are."""
    stoichiometry = stoichiometry_of(reactions)
    if is_at_reference(stoichiometry.compounds, conditions):
        return np.zeros(len(reactions))
    asked = questions(speciation, stoichiometry, np.arange(len(reactions)), conditions, thermal=False)
    return asked.mixtures.uncorrected()


def constants_of_reactions(speciation: Speciation, reactions: Stoichiometry) -> Design:
    """[reactions, constants]: not zero for the constants of each reaction's compounds."""
    stoichiometry, compounds = reactions
    species, sizes = Stacked.of(speciation.species(compounds))
    ids, columns = np.unique(species["constant_id"], return_inverse=True)
    of_compounds = from_rows(np.ones(len(columns)), columns, sizes, len(ids))
    return Design(of_compounds, ids).combine(abs(stoichiometry))


def _tables(speciation: Speciation, forms: list[Reactant]) -> tuple[Stacked, np.ndarray]:
    """The species of the reactants and then of the plain compounds that some stand for, and where each one's is."""
    special = [at for at, form in enumerate(forms) if not form.is_plain]
    plain = np.arange(len(forms))
    if special:
        plain[special] = len(forms) + np.arange(len(special))
    return Stacked.of(speciation.species([*forms, *(forms[at].as_plain() for at in special)])), plain


class _Pairs(NamedTuple):
    """Each a table of species at some conditions."""

    weights: Matrix  # [rows, pairs]
    tables: np.ndarray  # [pairs]
    settings: np.ndarray  # [pairs]


def _mixtures(speciation: Speciation, tables: Stacked, stoichiometry: Matrix, terms: list[_Term]) -> Mixtures:
    """Each compound is transformed once for each of the distinct conditions that it is wanted at."""
    settings: dict[Setting, int] = {}
    numbers = [numbered(term.conditions, settings) for term in terms]
    is_uniform = all(len(own) == 1 for own in numbers)
    pairs = (_every_pair if is_uniform else _wanted_pairs)(stoichiometry, terms, numbers)
    transformed = speciation.transform.species(tables, pairs.tables, list(settings), pairs.settings)
    rests_on, constant_ids = dependence(*tables, dense=is_dense(stoichiometry))
    return Mixtures(
        weights=pairs.weights,
        starts=transformed.starts,
        rt=np.array([GAS_CONSTANT * setting[_TEMPERATURE] for setting in settings])[pairs.settings],
        energies=transformed.energies,
        rests_on=rests_on[transformed.places],
        constant_ids=constant_ids,
    )


def _every_pair(stoichiometry: Matrix, terms: list[_Term], numbers: list[np.ndarray]) -> _Pairs:
    """For terms that each have the same conditions in every row."""
    return _Pairs(
        reduce(side_by_side, [scaled_rows(stoichiometry, term.multiple) for term in terms]),
        np.concatenate([term.compounds for term in terms]),
        np.concatenate(numbers).repeat(stoichiometry.shape[1]),
    )


def _wanted_pairs(stoichiometry: Matrix, terms: list[_Term], numbers: list[np.ndarray]) -> _Pairs:
    coefficients, row_of_entry, compound_of_entry = entries(stoichiometry)
    table_count = 1 + max(term.compounds.max(initial=0) for term in terms)
    # Clipping gives every row the conditions of a term that has only one.
    pair_numbers = np.concatenate(
        [
            own.take(row_of_entry, mode="clip") * table_count + term.compounds[compound_of_entry]
            for term, own in zip(terms, numbers, strict=True)
        ]
    )
    rows = np.tile(row_of_entry, len(terms))
    weights = np.concatenate([coefficients * term.multiple[row_of_entry] for term in terms])
    used = weights != 0
    pairs, pair_of_entry = np.unique(pair_numbers[used], return_inverse=True)
    settings, tables = np.divmod(pairs, table_count)
    shape, dense = (stoichiometry.shape[0], len(pairs)), is_dense(stoichiometry)
    return _Pairs(from_entries(weights[used], rows[used], pair_of_entry, shape, dense=dense), tables, settings)
