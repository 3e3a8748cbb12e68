"""Semi-empirical energies in water: RDKit conformers, optimised by MOPAC with PM7 and COSMO."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

from gibbsdb.chem.conditions import REFERENCE_RT

_HEAT = re.compile(r"FINAL HEAT OF FORMATION =.*=\s*(\S+) KJ/MOL")
_CPU_TIME = re.compile(r"COMPUTATION TIME\s*=\s*(?:(\d+) MINUTES? AND)?\s*([\d.]+) SECONDS")
_VERSION = re.compile(r"MOPAC v(\S+)")
_ATOM = re.compile(r"^\s+\d+\s+[A-Z][a-z]?\s+(-?\d+\.\d+)\s+(-?\d+\.\d+)\s+(-?\d+\.\d+)\s*$", re.MULTILINE)
_BOND_STRETCH = 1.3  # a bond longer than this multiple of its covalent radii has broken
_TRIPLETS = ("O=O", "O=S", "S=S")  # drawn with a double bond, though two electrons are unpaired
_SEED = 2019
_GRADIENT_NORM = 5
_SMALL = 30  # atoms, with hydrogens


@dataclass(frozen=True)
class Settings:
    keywords: str = "PM7 EPS=78.4"
    quick: bool = True  # spend less on a large molecule, whose energy from one conformer is rough anyway
    conformers: int = 1  # optimised by MOPAC and Boltzmann-averaged
    candidates: int = 4  # force-field conformers tried for each of those
    timeout_s: float = 300

    @property
    def name(self) -> str:
        effort = "quick" if self.quick else f"GNORM={_GRADIENT_NORM}"
        return f"{self.keywords} {effort}, {self.conformers} of {self.conformers * self.candidates} conformers"

    def convergence(self, atoms: int) -> str:
        if not self.quick or atoms <= _SMALL:
            return f"GNORM={_GRADIENT_NORM}"
        return f"GNORM={min(_GRADIENT_NORM + 1.3 * (atoms - _SMALL), 50):.0f} RELSCF=100"


def scatter_kj_mol(atoms: np.ndarray) -> np.ndarray:
    """The error that a quick energy has beyond a small molecule's. Two seeds of 57 atoms differed by 40."""
    return 1.2 * np.maximum(atoms - _SMALL, 0)


@dataclass(frozen=True)
class Calculation:
    """A heat of formation in water, or the reason that there is none."""

    energy_kj_mol: float | None
    geometry: str | None  # XYZ of the lowest conformer
    program: str | None
    cpu_s: float
    failure: str | None = None


class _Failed(Exception):
    pass


def calculate(smiles: str, executable: Path, settings: Settings) -> Calculation:
    """The energy of one species, as drawn. Never raises for a molecule that MOPAC or RDKit cannot handle."""
    started = time.thread_time()
    outputs: list[str] = []
    results: list[tuple[float, str]] = []
    failure = None
    with rdBase.BlockLogs():
        mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
        try:
            for conformer in _conformers(mol, settings):
                outputs.append(_run(mol, conformer, executable, settings))
                try:
                    results.append(_read(mol, conformer, outputs[-1]))
                except _Failed as error:
                    failure = str(error)
                if len(results) == settings.conformers:
                    break
        except _Failed as error:
            failure = str(error)
    times = [found for output in outputs if (found := _CPU_TIME.search(output))]
    cpu_s = time.thread_time() - started + sum(60 * int(found[1] or 0) + float(found[2]) for found in times)
    if not results:
        return Calculation(None, None, None, cpu_s, failure)
    energies = np.array([energy for energy, _ in results])
    average = np.average(energies, weights=np.exp((energies.min() - energies) / REFERENCE_RT))
    version = _VERSION.search(outputs[0])
    _, lowest_geometry = min(results)
    return Calculation(float(average), lowest_geometry, f"MOPAC {version[1] if version else ''}".strip(), cpu_s)


def _conformers(mol: Chem.Mol, settings: Settings) -> list[int]:
    """Distinct conformers, lowest force-field energy first, with one to spare in case a bond breaks."""
    if len(Chem.GetMolFrags(mol)) > 1 or any(not atom.GetAtomicNum() for atom in mol.GetAtoms()):
        raise _Failed("not one complete molecule")
    parameters = rdDistGeom.ETKDGv3()
    parameters.randomSeed, parameters.pruneRmsThresh, parameters.maxIterations = _SEED, 0.5, 50
    wanted = settings.conformers * settings.candidates
    if settings.quick and mol.GetNumAtoms() > _SMALL:
        wanted = max(wanted // 2, 1)
    ids = list(rdDistGeom.EmbedMultipleConfs(mol, wanted, parameters))
    if not ids:
        parameters.useRandomCoords = True
        ids = list(rdDistGeom.EmbedMultipleConfs(mol, wanted, parameters))
    if not ids:
        raise _Failed("no conformer could be embedded")
    if rdForceFieldHelpers.MMFFHasAllMoleculeParams(mol):
        optimised = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(mol, maxIters=400)
        ids = [conformer for _, conformer in sorted(zip((energy for _, energy in optimised), ids, strict=True))]
    return ids[: settings.conformers + 1]


def _run(mol: Chem.Mol, conformer: int, executable: Path, settings: Settings) -> str:
    atoms = Chem.MolToXYZBlock(mol, confId=conformer).split("\n", 2)[2]
    with tempfile.TemporaryDirectory(prefix="gibbsdb-mopac-") as folder:
        job = Path(folder, "job.mop")
        keywords = f"{settings.keywords} {settings.convergence(mol.GetNumAtoms())} CHARGE={Chem.GetFormalCharge(mol)}"
        spin = "UHF TRIPLET" if Chem.MolToSmiles(mol) in _TRIPLETS else ""
        job.write_text(f"{keywords} {spin} THREADS=1\n\n\n{atoms}")
        try:
            subprocess.run(
                [executable, job.name],
                cwd=folder,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=settings.timeout_s,
                check=True,
            )
        except subprocess.TimeoutExpired as error:
            raise _Failed(f"timed out after {settings.timeout_s:g} s") from error
        except subprocess.CalledProcessError as error:
            raise _Failed(f"MOPAC exited with status {error.returncode}") from error
        return job.with_suffix(".out").read_text(errors="replace")


def _read(mol: Chem.Mol, conformer: int, output: str) -> tuple[float, str]:
    heat = _HEAT.search(output)
    rows = _ATOM.findall(output, heat.end())[: mol.GetNumAtoms()] if heat else []
    if not heat or len(rows) < mol.GetNumAtoms():
        raise _Failed("MOPAC gave no final energy")
    positions = np.array(rows, dtype=float)
    radii = np.array([Chem.GetPeriodicTable().GetRcovalent(atom.GetAtomicNum()) for atom in mol.GetAtoms()])
    stretch = np.linalg.norm(positions[:, None] - positions, axis=2) / (radii[:, None] + radii)
    np.fill_diagonal(stretch, np.inf)
    bonded = Chem.GetAdjacencyMatrix(mol).astype(bool)
    if (stretch[bonded] > _BOND_STRETCH).any() or (stretch[~bonded] < 1.1).any():
        raise _Failed("bonds changed during the optimisation")
    mol.GetConformer(conformer).SetPositions(positions)
    return float(heat[1]), Chem.MolToXYZBlock(mol, confId=conformer, precision=3)
