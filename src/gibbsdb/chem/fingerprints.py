"""The four feature families of Alazmi et al. 2019: the input of the fc models."""

from functools import cache

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, MACCSkeys

from gibbsdb.chem.features import BLOCK_SHIFT, Block, Features, feature_id
from gibbsdb.chem.identity import capped

PUBCHEM, FP4, MACCS, DESCRIPTOR = range(32, 36)  # blocks, clear of those in features.Block
_FAMILIES = {PUBCHEM: "pubchem", FP4: "fp4", MACCS: "maccs"}

# Left out: those that overflow (Ipc), are undefined for metals (BCUT2D), or are scores and not properties.
_DESCRIPTORS = [
    (name, function)
    for name, function in Descriptors.descList
    if not name.startswith(("Ipc", "AvgIpc", "BCUT2D", "qed", "SPS"))
]


def feature_name(feature: int) -> str:
    block, index = divmod(feature, 1 << BLOCK_SHIFT)
    if block == DESCRIPTOR:
        return f"descriptor:{_DESCRIPTORS[index][0]}"
    return f"{_FAMILIES[block]}:{index}"


@cache
def _pubchem() -> object:
    from skfp.fingerprints import PubChemFingerprint

    return PubChemFingerprint(n_jobs=1)


def _fp4_bits(smiles: str) -> list[int]:
    from openbabel import openbabel, pybel

    openbabel.obErrorLog.StopLogging()
    return list(pybel.readstring("smi", smiles).calcfp("FP4").bits)


def paper_features(compound: tuple[str, str]) -> Features:
    """Features of a (parent SMILES, energy key). Imports scikit-learn, so queries call it in a worker."""
    smiles, energy_key = compound
    with rdBase.BlockLogs():
        mol = capped(smiles)
        bits = {
            PUBCHEM: np.flatnonzero(_pubchem().transform([mol])[0]).tolist(),  # type: ignore[attr-defined]
            FP4: _fp4_bits(Chem.MolToSmiles(mol, isomericSmiles=False)),
            MACCS: MACCSkeys.GenMACCSKeys(mol).GetOnBits(),
        }
        values = {block << BLOCK_SHIFT | bit: 1.0 for block, on in bits.items() for bit in on}
        for index, (_, function) in enumerate(_DESCRIPTORS):
            # Rounding removes what depends on the order of the atoms, so that mirror images agree.
            if np.isfinite(value := round(function(mol), 6)) and value:
                values[DESCRIPTOR << BLOCK_SHIFT | index] = value
    values[feature_id(Block.COMPOUND, energy_key)] = 1.0
    ids = sorted(values)
    return Features(np.array(ids), np.array([values[feature] for feature in ids], float))
