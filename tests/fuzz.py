"""Feeds mutated input to the parsers for a bounded time, and prints each failure that is not a GibbsdbError.

    python tests/fuzz.py SECONDS [FILE…]

It reads the database of the environment, and writes nothing to it. Each FILE is a further pathway or model to mutate.
"""

import json
import logging
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import gibbsdb
from gibbsdb.chem.lipids import lipid_named
from gibbsdb.chem.sweeps import read_conditions
from gibbsdb.cli import modelling_options
from gibbsdb.ingest import measured_concentrations, metabolite_ids, user_constants, user_files
from gibbsdb.ingest.metabolic_models import read_outline

PIECES = [
    *"\t\n\r\0 ,;:=+-/\\.()[]<>\"'%*#_!½²µ−é",
    *("0", "-1", "1e308", "1e-320", "9" * 30, "nan", "inf", "null", "true", "[]", "{}", '""', "1/0", " + ", " = "),
    *("mM", "(n+1)", "(g)", "_c", "smiles:", "e-", "H+", "elements", "__45__", "&amp;"),
]
MODEL = Path(__file__).parent / "cases" / "models" / "atp-synthase.json"
database = gibbsdb.connect()


def mutated(text, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        tokens = list(re.finditer(r'"[^"\n]{0,40}"|[\w.+-]+|\W', text)) or [re.match("", text)]
        one, other = chance.choice(tokens), chance.choice(tokens)
        new = chance.choice([chance.choice(PIECES), one[0] + chance.choice(PIECES), other[0], ""])
        text = text[: one.start()] + new + text[one.end() :]
    return text


def of_file(read, suffix):
    def run(text):
        with tempfile.NamedTemporaryFile(suffix=suffix) as file:
            Path(file.name).write_bytes(text.encode())
            read(Path(file.name))

    return run


def annotate(path):
    return database.annotation(read_outline(path), preset="bacterium").covariance


def predict(text):
    database.predict([text], ph=6, temperature=310, enthalpy=True)
    database.balance([text])


def targets(files):
    """The name, the parser and a good input of each."""
    for equation in (
        "PGK: 13dpg_c + adp_c <=> 3pg_c + atp_c",
        "glycogen(n+1) + Pi = glycogen(n) + glucose 1-phosphate",
        "2 reduced ferredoxin + ½ O2(g) + 2 H+ → 2 oxidized ferredoxin + H2O",
        "(1) CC=O + (1) [H][H] => (1) CCO",
        "2ADP = ATP + cpd00018[0]",
    ):
        yield "equation", predict, equation
    yield "range", lambda text: read_conditions({"ph": text}), "5:9:0.5"
    yield "lipid", lipid_named, "phosphatidylethanolamine (dihexadec-9-enoyl, n-C16:1)"
    yield "compartment", lambda text: modelling_options.compartments([text]), "c:ph=7.5,potential_mv=-150"
    yield "bound", lambda text: modelling_options.ranges([text], "--bound"), "atp/adp=1e-3:10"
    tables = {
        user_constants.read_constants: "compound,pka,charge,log_k_mg,reference\nCCC(=O)O,4.9,0,,a\nATP,,-4,6.2,b",
        user_files.read_measurements: "reaction,Keq,T (°C),dH (kcal/mol),reference\nG6P = F6P,0.35,30,2.8,a",
        measured_concentrations.read_concentrations: "metabolite,concentration (mM),sd (mM)\natp,9.6,1.5\nNAD,2.6,",
        metabolite_ids.read_structures: "mets\tmetKEGGID\tmetChEBIID\tsmiles\natp\tC00002\tCHEBI:15422\t\nx\t\t\tCCO",
        database.predict_file: "id;reaction;pH;I (mM)\nhk;glucose + ATP = G6P + ADP;7,4;150",
        database.pathway: "id,reaction,flux,kcat (1/s)\nPFK,F6P + ATP = FBP + ADP,1,50\nFBA,FBP = DHAP + GAP,1,10",
    }
    for read, table in tables.items():
        whole = (lambda path, read=read: list(read(path))) if read == database.predict_file else read
        yield read.__name__, of_file(whole, ".csv"), table
    yield MODEL.name, of_file(annotate, ".json"), json.dumps(json.loads(MODEL.read_text()))
    for path in files:
        read = database.pathway if path.suffix in (".csv", ".tsv") else annotate
        yield path.name, of_file(read, path.suffix), path.read_text()


def main(seconds, *files):
    logging.disable()
    every, chance, seen, tried = list(targets(map(Path, files))), random.Random(), set(), 0
    for _, parse, good in every:
        parse(good)
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        name, parse, good = every[tried % len(every)]
        text, tried = mutated(good, chance), tried + 1
        try:
            parse(text)
        except gibbsdb.GibbsdbError:
            pass
        except Exception as error:
            place = [one for one in traceback.extract_tb(error.__traceback__) if "gibbsdb" in one.filename][-1]
            if (where := f"{Path(place.filename).name}:{place.lineno}") not in seen:
                seen.add(where)
                print(f"{name}: {error!r:.150} at {where}, for {text[:300]!r}", flush=True)
    print(f"{tried} inputs, {len(seen)} faults")
    sys.exit(bool(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
