"""Training on many more measurements than there are."""

import itertools
import random

import numpy as np
import pandas as pd
from scale import PARTS
from timing import GIBBSDB, process, report

import gibbsdb

REACTIONS, ROWS_EACH = 10_000, 2


def made_up_measurements(path):
    """Hydrolyses of distinct esters, at the run's own values plus noise, so that the gate has nothing against them."""
    chains = ["".join(chain) for chain in random.Random(0).sample(list(itertools.product(PARTS, repeat=3)), 200)]
    equations = [
        f"smiles:C{acid}C(=O)OC{alcohol}C + H2O = smiles:C{acid}C(=O)O + smiles:OC{alcohol}C"
        for acid, alcohol in itertools.product(chains[:100], chains[100:])
    ]
    chance, count = np.random.default_rng(0), REACTIONS * ROWS_EACH
    rows = pd.DataFrame(
        {
            "reaction": equations * ROWS_EACH,
            "ph": chance.uniform(6, 9, count).round(1),
            "pmg": chance.choice([3, 14], count),
            "temperature": chance.choice([298.15, 310.15, 323.15], count),
        }
    )
    with gibbsdb.connect() as database:
        energies = database.predict(rows).dg_prime_kj_mol + chance.normal(0, 1, count)
    rows.assign(dg_prime_kj_mol=energies.round(2), reference=chance.integers(500, size=count)).to_csv(path, index=False)
    return path


def run(connection, folder):
    path = made_up_measurements(folder / "measurements.csv")
    loaded = process(GIBBSDB, "ingest", "measurements", path)
    report(f"`ingest measurements`, {REACTIONS * ROWS_EACH:,} rows", loaded.seconds, note=f"{loaded.megabytes:.0f} MB")
    (source_id,) = connection.execute("SELECT max(source_id) FROM sources").fetchone()
    try:
        trained = process(GIBBSDB, "train", "gp", "--no-promote")
        report("`train gp` with them", trained.seconds, note=f"{trained.megabytes:.0f} MB")
    finally:
        process(GIBBSDB, "withdraw", source_id)
