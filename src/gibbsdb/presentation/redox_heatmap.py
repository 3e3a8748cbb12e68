"""Which substructures go with which potentials (Jinich et al. 2019, the reaction-fingerprint heatmap)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from gibbsdb.chem.identity import parent_mol
from gibbsdb.chem.redox import fingerprint_generator
from gibbsdb.presentation.drawing import molecule_svg
from gibbsdb.training.redox_couples import smiles_changes

_BINS, _BITS, _RADIUS = 100, 16, 2
_MAX_REACTIONS = 30_000


class Heatmap(NamedTuple):
    averages: np.ndarray  # [bits, bins]
    potentials: np.ndarray  # [bins]
    pictures: list[str]  # SVG of each bit's substructure


def heatmap(potentials: pd.DataFrame) -> Heatmap:
    rows = potentials.sample(min(len(potentials), _MAX_REACTIONS), random_state=0).sort_values("e_prime_m_mv")
    changes = smiles_changes(rows["oxidized"].tolist(), rows["reduced"].tolist(), "morgan", _RADIUS)
    bins = np.array_split(np.arange(len(rows)), min(_BINS, len(rows)))
    averages = np.array([changes[members].mean(axis=0) for members in bins]).T
    bits = np.argsort(-averages.std(axis=1), kind="stable")[:_BITS]
    bits = bits[np.abs(averages[bits]).max(axis=1) > 0]
    bits = bits[np.argsort(np.abs(averages[bits]) @ np.arange(len(bins)) / np.abs(averages[bits]).sum(axis=1))]
    pictures = []
    for bit in bits:
        column = changes[:, [bit]].toarray().ravel() * np.sign(averages[bit].sum() or 1)
        side = "reduced" if averages[bit].sum() >= 0 else "oxidized"
        # Several substructures can share a bit, so the commonest among some reactions that change it is drawn.
        examples = rows[side].to_numpy()[column > 0]
        fragments = [
            fragment for smiles in examples[:: len(examples) // 30 + 1] for fragment in _fragments(smiles, int(bit))
        ]
        pictures.append(molecule_svg(parent_mol(max(sorted(set(fragments)), key=fragments.count)), 130, 100))
    return Heatmap(
        averages[bits], np.array([rows["e_prime_m_mv"].iloc[members].median() for members in bins]), pictures
    )


def _fragments(smiles: str, bit: int) -> list[str]:
    """The environments that set this bit, as SMILES with * where the molecule goes on."""
    mol, output = parent_mol(smiles), rdFingerprintGenerator.AdditionalOutput()
    output.AllocateBitInfoMap()
    fingerprint_generator("morgan", _RADIUS).GetCountFingerprint(mol, additionalOutput=output)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    distances, fragments = Chem.GetDistanceMatrix(mol), []
    for centre, radius in output.GetBitInfoMap().get(bit, ()):
        part = Chem.RWMol(mol)
        part.BeginBatchEdit()
        for index, distance in enumerate(distances[centre]):
            if distance > radius + 1:
                part.RemoveAtom(index)
            elif distance > radius:
                part.ReplaceAtom(index, Chem.Atom(0))
        part.CommitBatchEdit()
        fragments.append(Chem.MolToSmiles(part, isomericSmiles=False))
    return fragments
