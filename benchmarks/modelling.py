"""Pathways beside equilibrator-pathway-core on the same energies, and genome-scale models beside COBRApy."""

import json
import logging
import random
import sys
from pathlib import Path

import cobra
import numpy as np
from timing import GIBBSDB, environment, process, repeated, report, seconds

import gibbsdb

MODELS = Path(cobra.__file__).parent / "data"
COFACTORS = {"atp": 5, "adp": 0.5, "nad": 1, "nadh": 0.1}  # mM


def _table(name, header, rows, attributes=""):
    lines = [
        f"!!SBtab TableID='{name}' TableType='Quantity' {attributes}",
        "\t".join(f"!{one}" for one in header.split()),
    ]
    return "\n".join(lines + ["\t".join(map(str, row)) for row in rows]) + "\n"


def made_up_pathway(steps, path):
    """A chain with random energies and constants, in which every third step turns over a cofactor."""
    chance, formulas, constants, energies = random.Random(steps), [], [], []
    for at in range(steps):
        used, made = chance.choice([("atp", "adp"), ("nad", "nadh")]) if at % 3 == 2 else (None, None)
        left, right = (list(filter(None, pair)) for pair in ((f"link{at}", used), (f"link{at + 1}", made)))
        formulas.append((f"r{at}", f"{' + '.join(left)} <=> {' + '.join(right)}"))
        energies.append(("reaction gibbs energy", f"r{at}", round(chance.gauss(-4, 5), 2), "kJ/mol"))
        constants.append(("catalytic rate constant geometric mean", f"r{at}", "", 10 ** chance.uniform(1, 2.5), "1/s"))
        constants.append(("protein molecular mass", f"r{at}", "", chance.randint(20_000, 90_000), "Da"))
        constants += [
            ("Michaelis constant", f"r{at}", one, 10 ** chance.uniform(-2, 0.5), "mM") for one in left + right
        ]
    levels = {f"link{at}": (0.001, 10) for at in range(steps + 1)} | {name: (c, c) for name, c in COFACTORS.items()}
    constants += [("molecular mass", "", name, 200, "Da") for name in levels]
    path.write_text(
        "!!!SBtab SBtabVersion='1.0' Document='made up'\n"
        + _table("Configuration", "Option Value", [("algorithm", "MDF")])
        + _table("Reaction", "ID ReactionFormula", formulas)
        + _table("Compound", "ID Identifiers", [(name, "") for name in levels])
        + _table("Flux", "QuantityType Reaction Value", [("flux", name, 1) for name, _ in formulas], "Unit='mM/s'")
        + _table(
            "ConcentrationConstraint",
            "QuantityType Compound Min Max",
            [("concentration", name, *own) for name, own in levels.items()],
            "Unit='mM'",
        )
        + _table("Thermodynamics", "QuantityType Reaction Value Unit", energies, "StandardConcentration='M'")
        + _table("Parameter", "QuantityType Reaction Compound Value Unit", constants)
    )
    return path


def compare(database, python, path, name):
    theirs = json.loads(process(python, Path(__file__).with_name("side_pathway_core.py"), path).output)
    ours = database.pathway(path, file_energies=True, cost=True)
    apart = abs(ours.mdf_kj_mol / theirs["mdf"] - 1), np.abs(ours.reactions.enzyme_m / theirs["enzymes"] - 1).max()
    timed = [
        seconds(lambda cost=cost: database.pathway(path, file_energies=True, cost=cost), 5) for cost in (False, True)
    ]
    report(f"Driving force, {name}", timed[0], theirs["mdf_s"], f"{apart[0]:.2%} apart")
    report(f"Enzyme cost, {name}", timed[1], theirs["cost_s"], f"each enzyme within {apart[1]:.2%}")


def pathways(connection, folder):
    python = environment(folder / "pathway-core", "equilibrator-pathway-core==0.1.4")
    logging.getLogger("gibbsdb").setLevel(logging.ERROR)
    with gibbsdb.connect() as database:
        for steps in (10, 30, 100):
            compare(database, python, made_up_pathway(steps, folder / "pathway.tsv"), f"{steps} steps")


def tfa(connection, folder):
    with gibbsdb.connect() as database:
        for name in ("textbook", "iJO1366"):
            model = cobra.io.read_sbml_model(path := MODELS / f"{name}.xml.gz")
            loopless = seconds(lambda model=model: cobra.flux_analysis.loopless_solution(model))
            report(
                f"`db.tfa` of {name}", seconds(lambda model=model: database.tfa(model)), loopless, "beside loopless FBA"
            )
            command = process(GIBBSDB, "tfa", path, "-o", folder / "fluxes.csv")
            report(f"`gibbsdb tfa` of {name}", command.seconds, note=f"{command.megabytes:.0f} MB")


def _copies_of(model, count):
    """As large as a model of a human cell: copies that share their compounds and nothing else."""
    whole = model.copy()
    for number in range(1, count):
        copy = model.copy()
        for part in (*copy.metabolites, *copy.reactions):
            part.id = f"x{number}_{part.id}"
        whole.add_reactions(copy.reactions)
    return whole


def annotate(connection, folder):
    """Beside a process that only reads the file, with the quickest library for its format."""
    salmonella = cobra.io.read_sbml_model(MODELS / "salmonella.xml.gz")
    for model in (salmonella, _copies_of(salmonella, 3)):
        for suffix, write, read in (
            (".xml", cobra.io.write_sbml_model, "import libsbml; libsbml.readSBML({!r})"),
            (".json", cobra.io.save_json_model, "import cobra; cobra.io.load_json_model({!r})"),
        ):
            write(model, path := str(folder / f"model{suffix}"))
            ours = repeated(GIBBSDB, "annotate", path, "-o", folder / "out.csv")
            reading = repeated(sys.executable, "-c", read.format(path))
            work = f"`gibbsdb annotate` of {len(model.reactions):,} reactions, {suffix}"
            report(work, ours.seconds, reading.seconds, f"{ours.megabytes:.0f} MB; beside reading alone")
