"""From the terms of an equation and the meanings of its tokens to the reaction."""

from collections.abc import Mapping

from gibbsdb.chem.carriers import two_electron_proteins, with_doubled
from gibbsdb.chem.equations import Terms
from gibbsdb.chem.reactions import ACCEPTOR_KEY, CARRIER_PREFIX, DONOR_KEY, Reactant, Reaction, net
from gibbsdb.errors import Refusal


def resolve_terms(terms: Terms, meanings: Mapping[str, Reactant | Refusal]) -> Reaction:
    """The net reaction of parsed terms. Raises the Refusal of the first token that has no meaning."""
    resolved, is_ordinary = [], True
    for coefficient, token in terms:
        reactant = meanings[token]
        if isinstance(reactant, Refusal):
            raise Refusal(reactant.status, reactant.detail)  # a fresh one, or tracebacks would pile up on it
        if reactant.compartment or (not reactant.smiles and reactant.energy_key.startswith(CARRIER_PREFIX)):
            is_ordinary = False
        resolved.append((reactant, coefficient))
    if is_ordinary:
        return net(resolved)
    _refuse_transport([reactant for reactant, _ in resolved])
    if sum(count for reactant, count in resolved if reactant.key in (ACCEPTOR_KEY, DONOR_KEY)):
        raise Refusal("unbalanced", "an acceptor on one side needs its reduced form on the other")
    reaction = net(resolved)
    return with_doubled(reaction, two_electron_proteins(reaction))


def _refuse_transport(reactants: list[Reactant]) -> None:
    """A compound that is written both with a compartment and without one is in two places too."""
    places = sorted({one.compartment for one in reactants if one.compartment})
    placed, unplaced = ({one.key for one in reactants if bool(one.compartment) == has} for has in (True, False))
    if len(places) > 1 or placed & unplaced:
        sides = " and ".join(places if len(places) > 1 else [*places, "the rest"])
        raise Refusal("unsupported", f"it crosses a membrane between {sides}; annotate takes a model with compartments")
