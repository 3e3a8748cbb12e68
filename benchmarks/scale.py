"""Large inputs through the command line, and the network's enumeration."""

import itertools
import random
import time

from long_jobs import command
from rdkit import Chem
from rdkit.Chem import AllChem
from timing import GIBBSDB, REPEATS, process, report
from versus_equilibrator import stored_equations

import gibbsdb
from gibbsdb.chem import redox
from gibbsdb.store.redox import read_seeds

PARTS = ["C", "C(C)", "C(O)", "C(F)", "C(N)", "C(=O)C", "COC", "C(CC)", "C(S)"]
CARBONYL, CARBON = "[CX3;$([CH1][#6]),$(C([#6])[#6]):1]", "[CX4;$([CH2][#6]),$([CH1]([#6])[#6]):1]"
RULES = [[f"{CARBONYL}=O>>[C:1]O", f"{CARBONYL}=O>>[C:1]N"], [f"{CARBON}[OX2H1,NX3H2]>>[C:1]=O"]]


def sums_of_reactions(connection, path, count):
    """Distinct balanced equations: each is the sum of two stored ones."""
    with gibbsdb.connect() as database:
        answered = database.predict(stored_equations(connection)).query("status == 'ok'").reaction
    sides, chance = [equation.split(" = ") for equation in sorted(set(answered))], random.Random(0)
    with path.open("w") as file:
        file.write("reaction\n")
        for pair in chance.sample(range(len(sides) ** 2), count):
            first, second = sides[pair // len(sides)], sides[pair % len(sides)]
            file.write(f"{first[0]} + {second[0]} = {first[1]} + {second[1]}\n")
    return path


def files(connection, folder):
    for count in (100_000, 1_000_000):
        path = sums_of_reactions(connection, folder / "many.csv", count)
        arguments = "predict", "--file", path, "--ph", 6.5, "-o", folder / "out.csv"
        command(f"`predict --file`, {count:,} distinct equations", *arguments, repeats=REPEATS if count < 10**6 else 1)
    chains = random.Random(0).sample(list(itertools.product(PARTS, repeat=5)), 10_000)
    lines = [f"elements = smiles:ClCC{''.join(chain)}C(=O)O" for chain in chains]
    (folder / "new.csv").write_text("\n".join(["reaction", *lines]))
    arguments = "predict", "--file", folder / "new.csv", "--ph", 6.5, "-o", folder / "out.csv"
    command("`predict --file`, 10,000 new compounds", *arguments, repeats=REPEATS)


def ingest(connection, folder):
    path = sums_of_reactions(connection, folder / "mine.csv", 100_000)
    result = process(GIBBSDB, "ingest", "reactions", path)
    process(GIBBSDB, "withdraw", connection.execute("SELECT max(source_id) FROM sources").fetchone()[0])
    report("`ingest reactions`, 100,000 rows", result.seconds, note=f"{result.megabytes:.0f} MB")


def _with_templates(seeds):
    pairs = set()
    for templates in RULES:
        reactions, waiting, seen = list(map(AllChem.ReactionFromSmarts, templates)), list(seeds), set(seeds)
        for smiles in waiting:
            mol = Chem.MolFromSmiles(smiles)
            for (product,) in (products for reaction in reactions for products in reaction.RunReactants([mol])):
                Chem.SanitizeMol(product)
                pairs.add(frozenset((smiles, other := Chem.MolToSmiles(product))))
                if other not in seen:
                    seen.add(other)
                    waiting.append(other)
    return pairs


def enumeration(connection, folder):
    seeds = sorted(set(filter(None, map(redox.seed_form, read_seeds(connection)))), key=lambda text: (len(text), text))
    started = time.process_time()
    ours = redox.expand(seeds, 10**6)
    between = time.process_time()
    theirs = _with_templates(seeds)
    note = f"CPU time beside a RunReactants loop; {len(ours):,} reactions against {len(theirs):,}"
    report("Enumerating the network", between - started, time.process_time() - between, note)
