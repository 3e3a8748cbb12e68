"""The four feature families of Alazmi et al. 2019: the input of the fc models."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, MACCSkeys

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block, Drawn, Features, feature_id
from gibbsdb.chem.identity import capped

FAMILIES = (Block.PUBCHEM, Block.FP4, Block.MACCS, Block.DESCRIPTOR)

# Left out: those that overflow (Ipc), are undefined for metals (BCUT2D), or are scores and not properties.
_DESCRIPTORS = [
    (name, function)
    for name, function in Descriptors.descList
    if not name.startswith(("Ipc", "AvgIpc", "BCUT2D", "qed", "SPS"))
]


def feature_name(feature: int) -> str:
    block, index = divmod(feature, 1 << BLOCK_SHIFT)
    if block == Block.DESCRIPTOR:
        return f"descriptor:{_DESCRIPTORS[index][0]}"
    return f"{Block(block).name.lower()}:{index}"


@cache
def _pubchem(scikit_fingerprints: Path) -> Any:
    sys.path.append(str(scikit_fingerprints))
    # The package's own __init__ is not run, since it imports the libraries of thirty other fingerprints.
    package = importlib.util.find_spec("skfp.fingerprints")
    assert package is not None
    sys.modules.setdefault(package.name, importlib.util.module_from_spec(package))
    from skfp.fingerprints.pubchem import PubChemFingerprint

    compiled = cache(Chem.MolFromSmarts)

    class Quicker(PubChemFingerprint):
        """The library compiles 600 patterns anew for each molecule, and counts matches where a bit needs only one."""

        @staticmethod
        def _get_smarts_match_counts(mol: Chem.Mol, smarts_list: list[str]) -> list[int]:
            return [int(mol.HasSubstructMatch(compiled(smarts))) for smarts in smarts_list]

    return Quicker(n_jobs=1)


def _fp4_bits(smiles: str) -> list[int]:
    from openbabel import openbabel, pybel

    openbabel.obErrorLog.StopLogging()
    without_arrows = smiles.replace("->", "").replace("<-", "")  # it does not read RDKit's dative bonds
    return list(pybel.readstring("smi", without_arrows).calcfp("FP4").bits)


def paper_features(compound: Drawn, scikit_fingerprints: Path) -> Features:
    """The features that are not zero, given that wheel. Imports scikit-learn, so queries call it in a worker."""
    with rdBase.BlockLogs():
        mol = capped(compound.smiles)
        bits = {
            Block.PUBCHEM: np.flatnonzero(_pubchem(scikit_fingerprints).transform([mol])[0]).tolist(),
            Block.FP4: _fp4_bits(Chem.MolToSmiles(mol, isomericSmiles=False)),
            Block.MACCS: MACCSkeys.GenMACCSKeys(mol).GetOnBits(),
        }
        values = {block << BLOCK_SHIFT | bit: 1.0 for block, on in bits.items() for bit in on}
        for index, (_, function) in enumerate(_DESCRIPTORS):
            # Rounding removes what depends on the order of the atoms, so that mirror images agree.
            if np.isfinite(value := round(function(mol), 6)) and value:
                values[Block.DESCRIPTOR << BLOCK_SHIFT | index] = value
    values[feature_id(Block.COMPOUND, compound.energy_key)] = 1.0
    ids = sorted(values)
    return Features(np.array(ids), np.array([values[feature] for feature in ids], float))
