"""The default model: a Gaussian process over compound energies, observed through the stoichiometric matrix."""

import numpy as np

from gibbsdb.chem.features import BLOCK_SHIFT, Block
from gibbsdb.models.fit import Fit
from gibbsdb.models.least_squares import PER_HYDROGEN
from gibbsdb.models.linear import Design, LinearModel, leave_one_out, transposed, whitener_of
from gibbsdb.models.training_set import TrainingSet

_EXPECTED_SD = {Block.ELEMENT: 100, Block.BOND: 30, Block.INORGANIC: 30, Block.STRUCTURELESS: 200}


def fit_gp(training: TrainingSet, compounds: Design, *, noise_scale: float = 1.0) -> Fit:
    from gibbsdb.models.gp_hyperparameters import fit_variances

    design = compounds.combine(training.stoichiometry).compact()
    targets = training.dg - PER_HYDROGEN * training.hydrogens
    blocks = design.ids >> BLOCK_SHIFT
    parts = [design.matrix[:, np.flatnonzero(blocks == block)] for block in Block]
    grams = [(part @ part.T).toarray() for part in parts] + [np.eye(len(targets)), np.diag(1 / training.support)]
    expected = np.array([_EXPECTED_SD.get(block, 2) for block in Block] + [2, 2]) ** 2.0
    variances = fit_variances(np.array(grams), targets, expected, np.full(len(grams), 3.0))
    block_prior, noise = variances[:-2], variances[-2:] * noise_scale**2
    prior = block_prior[blocks]
    whitener = whitener_of(design.matrix, prior, noise[0] + noise[1] / training.support)
    model = LinearModel(
        ids=design.ids,
        weights=prior * (design.matrix.T @ (whitener.T @ (whitener @ targets))),
        prior=prior,
        unconstrained=np.zeros(len(prior), bool),
        block_prior=block_prior,
        block_unconstrained=np.isin(list(Block), [Block.ELEMENT, Block.BOND, Block.ATOM, Block.INORGANIC]),
        whitener=whitener,
        row_space=np.empty((0, len(targets))),
        range_weights=np.zeros(len(prior)),
        noise=noise,
        per_hydrogen=np.array(PER_HYDROGEN),
        **transposed(design.matrix),
    )
    held = leave_one_out(whitener, targets)
    summary = {block.name.lower(): round(float(v) ** 0.5, 3) for block, v in zip(Block, block_prior, strict=True)}
    return Fit(
        model, held._replace(mean=held.mean + training.dg - targets), summary | {"noise": np.sqrt(noise).tolist()}
    )
