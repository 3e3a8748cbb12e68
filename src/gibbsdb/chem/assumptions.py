"""What a compound with an R group is taken to be. stand_ins.py draws those of proteins and tRNAs."""

from gibbsdb.chem.polymers import chain_of
from gibbsdb.chem.reactions import Reactant

ACP = "*C(=O)NCCS"  # the end of the phosphopantetheine arm
_ADENOSINE = "*OC[C@H]1O[C@@H](n2cnc3c(N)ncnc32)"
TRNA = _ADENOSINE + "[C@H](O)[C@@H]1O"  # its last adenosine, ending with the 3′ oxygen


def is_stand_in(reactant: Reactant) -> bool:
    return (reactant.smiles or "").startswith(ACP) or _is_trna(reactant)


def _is_trna(reactant: Reactant) -> bool:
    return (reactant.smiles or "").startswith(_ADENOSINE)


def assumption_about(generic: Reactant) -> str:
    """What an answer takes a compound with an R group to be."""
    if _is_trna(generic):
        return "tRNA is taken to react as its last adenosine does"
    if is_stand_in(generic):
        return "acyl carrier protein is taken to react as the thiol of its arm does"
    if chain_of(generic.name):
        return "a polymer is taken to grow as a short dissolved chain does"
    return "R groups are taken to be alkyl and unchanged"
