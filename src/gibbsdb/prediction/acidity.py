"""The pKa values of any compound, with their sources."""

from collections.abc import Sequence
from typing import Any

from gibbsdb.chem.reactions import Reactant
from gibbsdb.chem.species import ladder_of
from gibbsdb.errors import Refusal
from gibbsdb.prediction.predictor import Predictor

COLUMNS = ["compound", "pka", "source", "charge", "status", "detail"]


def pka_rows(predictor: Predictor, tokens: Sequence[str], predicted: bool) -> list[tuple[Any, ...]]:
    """`charge` is that of the acid. A compound that is refused, or does not ionise, has one row without a pKa."""
    return [row for own in pka_groups(predictor, tokens, predicted) for row in own]


def pka_groups(predictor: Predictor, tokens: Sequence[str], predicted: bool) -> list[list[tuple[Any, ...]]]:
    """For each token, a row for each of its pKa values, or one row that says why it has none."""
    meanings = predictor.resolver.resolve(token.strip() for token in tokens)
    found = [meanings[token.strip()] for token in tokens]
    drawn = {one.energy_key: one for one in found if isinstance(one, Reactant) and one.smiles}
    constants = dict(
        zip(drawn, predictor.speciation.constants(list(drawn.values()), ignore_stored=predicted), strict=True)
    )
    groups: list[list[tuple[Any, ...]]] = []
    for token, one in zip(tokens, found, strict=True):
        if isinstance(one, Refusal):
            groups.append([(token, None, None, None, one.status, one.detail)])
        elif not one.smiles:
            groups.append([(token, None, None, None, "no_structure", f"{one.name} has no structure")])
        else:
            last_base, *steps = ladder_of(constants[one.energy_key])
            rows = [
                (token, s.log_k, s.evidence, s.charge, "ok", "; ".join(filter(None, [s.reference, one.note])) or None)
                for s in steps
            ]
            groups.append(
                rows[::-1] or [(token, None, last_base.evidence, last_base.charge, "ok", "it does not ionise in water")]
            )
    return groups
