"""Noor's training set, from the component-contribution wheel. None of its code or fitted values is read."""

import io
import zipfile
from pathlib import Path

import numpy as np

from gibbsdb.chem.equations import Terms, format_equation
from gibbsdb.chem.tokens import TOTAL_CO2
from gibbsdb.ingest import equilibrator
from gibbsdb.ingest.conventions import TOTAL_CO2_ID
from gibbsdb.store.records import ChemicalReference, CompoundRecord, Measurement, ReactionRecord, Release

_REFERENCE = "Noor et al. 2013"
_UNLISTED = "a compound's species are not published, so the value is not transformed for it"


def read(wheel: Path) -> Release:
    with zipfile.ZipFile(wheel) as archive:
        arrays = np.load(io.BytesIO(archive.read("component_contribution/data/cc_params.npz")), allow_pickle=False)
    stoichiometry, cache_ids, energies = arrays["train_S_values"], arrays["train_S_index"].tolist(), arrays["train_b"]
    total_co2 = equilibrator.cache_id_of(equilibrator.cache_path(), TOTAL_CO2_ID)
    tokens = [TOTAL_CO2 if cache_id == total_co2 else f"equilibrator:{cache_id}" for cache_id in cache_ids]
    all_species = equilibrator.read_species(equilibrator.cache_path())
    species = {token: all_species[i] for token, i in zip(tokens, cache_ids, strict=True) if i in all_species}

    release = Release(
        chemical_reference=ChemicalReference(species, equilibrator.GAS_CONSTANT),
        omits_water=True,
        group_set="noor-groups",
    )
    groups = dict(zip(arrays["train_G_index"].tolist(), arrays["train_G_values"], strict=True))
    for token, cache_id in zip(tokens, cache_ids, strict=True):
        vector = {int(group): float(groups[cache_id][group]) for group in np.flatnonzero(groups[cache_id])}
        ids = [("equilibrator", str(cache_id))]
        release.implied.append(CompoundRecord(f"compound {cache_id}", token, ids, name=token, groups=vector))

    # The columns run: equilibria, formation energies, reduction potentials.
    is_formation = np.count_nonzero(stoichiometry, axis=0) == 1
    last_formation = np.flatnonzero(is_formation)[-1]
    for column, energy in enumerate(energies.tolist()):
        terms: Terms = [
            (int(stoichiometry[row, column]), tokens[row]) for row in np.flatnonzero(stoichiometry[:, column])
        ]
        kind = "formation" if is_formation[column] else "potential" if column > last_formation else "equilibrium"
        note = None if all(token in species for _, token in terms) else _UNLISTED
        measurement = Measurement(kind, _REFERENCE, dg_prime_kj_mol=energy, note=note)
        text = format_equation(terms)
        if is_formation[column]:
            terms.append((-1, "elements"))
        release.reactions.append(ReactionRecord(f"column {column}", text, terms, measurement=measurement))
    return release
