"""The protocols, run for real on small sets.

A leak is planted as values that no chemistry explains, each given several times over. A protocol that lets one copy
train on another gets them right. One that holds the copies out together can do no better than guess.
"""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from gibbsdb.chem.identity import parse_structure
from gibbsdb.chem.species import MEASURED, Constant
from gibbsdb.evaluation import pka as pka_evaluation
from gibbsdb.evaluation import redox as redox_evaluation
from gibbsdb.evaluation.fitted import gaps
from gibbsdb.models import protocols
from gibbsdb.models.folds import ALWAYS_TRAINS, family_folds, random_folds
from gibbsdb.models.ionisation import describe
from gibbsdb.models.molecule_folds import similarity_folds, without_methylenes
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.session import Session
from gibbsdb.store import runs
from gibbsdb.store.resolver import unstored
from gibbsdb.training.measurements import training_set_of
from gibbsdb.training.pka import Known

SIDE_CHAINS = [
    start + end for start in ("C", "CC", "CCC", "C(C)C") for end in ("C", "O", "S", "F", "Cl", "C#N", "c1ccccc1", "OC")
]


def least_coverage(count):
    """Three binomial deviations below 95%."""
    return 0.95 - 3 * math.sqrt(0.95 * 0.05 / count)


def planted_measurements():
    """For each side chain a made-up value, written three ways and as the mirror image. Also the error of guessing 0."""
    values = np.random.default_rng(0).normal(0, 50, len(SIDE_CHAINS))
    lines = ["reaction,dg_prime_kj_mol,reference"]
    for chain, value in zip(SIDE_CHAINS, values, strict=True):
        for hand in ("@", "@@"):
            ketone, alcohol = f"smiles:OC(=O)C(=O){chain}", f"smiles:OC(=O)[C{hand}H](O){chain}"
            lines.append(f"{ketone} + H2 = {alcohol},{value},a")
            lines.append(f"{alcohol} = {ketone} + H2,{-value},b")
            lines.append(f"2 {ketone} + 2 H2 = 2 {alcohol},{2 * value},c")
    return "\n".join(lines), np.abs(values).mean()


def test_no_protocol_learns_a_planted_value_from_its_copies(scratch, cli, write, monkeypatch):
    text, guessing = planted_measurements()
    others = "SELECT source_id FROM sources WHERE name IN ('noor', 'summaries', 'hydration', 'computed', 'anchors')"
    for measured in scratch.sql(others).source_id:
        assert cli("withdraw", measured).code == 0
    assert cli("ingest", "measurements", write("m.csv", text)).code == 0
    assert cli("train", "gp", "--no-promote").code == 0
    run_id = scratch.sql("SELECT max(run_id) FROM runs").iloc[0, 0]

    def errors(*protocols):
        options = [word for protocol in protocols for word in ("--protocol", protocol)]
        rows = json.loads(cli("evaluate", "--run", run_id, *options, "--format", "json").out)
        return {row["protocol"]: row["mae"] for row in rows if (row["model"], row["subset"]) == ("gp", "all")}

    honest = errors("loo", "nested", "family")
    assert len(honest) == 3 and min(honest.values()) > guessing / 2

    subset = TrainingSet.subset

    def leaking(self, units):
        """The leak that this test is meant to see: the larger part, which trains, has every unit."""
        return self if len(units) > len(self.dg) / 2 else subset(self, units)

    monkeypatch.setattr(TrainingSet, "subset", leaking)
    assert errors("nested")["nested"] < honest["nested"] * 0.8


@pytest.mark.parametrize("protocol", ["nested", "family"])
def test_the_intervals_hold_their_level_on_a_third_of_the_measurements(db, protocol):
    session = Session()
    gp = session.predictor(None, None)
    whole = training_set_of(session.connection, gp)
    training = replace(whole.subset(np.flatnonzero(whole.structured & ~whole.solute)[::3]), calculations=None)
    folds = random_folds(len(training.dg)) if protocol == "nested" else family_folds(training)
    (held,) = protocols.cross_validate(
        [protocols.Setup("gp", gp.run.parameters)], training, gp.features.design(training.compounds), folds
    )
    scores = {one.subset: one for one in protocols.reaction_scores("gp", protocol, training, held, {})}
    assert scores["all"].coverage_95 >= least_coverage(scores["all"].n)
    assert scores["sd_low"].mae < scores["sd_high"].mae
    if protocol == "family":
        assert (folds[training.formation] == ALWAYS_TRAINS).all() and "formations" not in scores


@pytest.mark.parametrize(
    "series",
    [("CC(=O)O", "CCC(=O)O", "CCCCCCCC(=O)O"), ("NCC(=O)O", "NCCCC(=O)O"), ("OC(=O)CC(=O)O", "OC(=O)CCCC(=O)O")],
)
def test_homologues_are_held_out_together(series):
    assert len({Chem.MolToSmiles(without_methylenes(Chem.MolFromSmiles(smiles))) for smiles in series}) == 1
    assert len(set(similarity_folds([*series, "CCN", "c1ccccc1O"], 1000)[: len(series)])) == 1


def test_pka_cannot_learn_a_planted_value_from_its_homologues(scratch, connection, monkeypatch):
    heads = ["F", "Cl", "Br", "I", "N#C", "CO", "CS", "CC(=O)", "FC(F)(F)", "CS(=O)(=O)", "C#C", "CC(C)(C)", "O=C"]
    values = np.random.default_rng(0).permutation(np.linspace(2.5, 11.5, len(heads)))
    known = []
    for head, pka in zip(heads, values, strict=True):
        for length in range(2, 8):
            compound = unstored(parse_structure(f"{head}{'C' * length}C(=O)O"))
            constants = [Constant(0, 0, pka, MEASURED), Constant(-1, 1, 1.0, MEASURED)]
            known.append(Known(compound, describe(compound.smiles), constants, [], []))
    monkeypatch.setattr(pka_evaluation, "known_constants", lambda *_: known)
    monkeypatch.setattr(pka_evaluation, "kegg_statuses", lambda *arguments: runs.kegg_statuses(*arguments)[:20])
    run = replace(runs.promoted_run(connection, "pka"), parameters={"epochs": 150})

    def error():
        pka_evaluation.evaluate_pka(connection, run)
        return scratch.sql("SELECT mae FROM evaluations WHERE model = 'pka' AND subset = 'all'").mae[0]

    guessing = np.abs(values - np.median(values)).mean()
    assert error() > guessing / 2
    monkeypatch.setattr(pka_evaluation, "similarity_folds", lambda smiles, folds: np.arange(len(smiles)) % folds)
    assert error() < guessing / 2


def test_evaluate_redox(scratch, cli, monkeypatch):
    evaluations = []

    class Kept(redox_evaluation._Evaluation):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            evaluations.append(self)

    monkeypatch.setattr(redox_evaluation, "_Evaluation", Kept)
    monkeypatch.setattr("gibbsdb.models.gp_variances._MAX_ROWS", 300)  # each of ten refits is then a few seconds
    for rounds in ("_ROUNDS_BEFORE_VARIANCES", "_ROUNDS_AFTER", "_ROUNDS_WITH_CALCULATIONS"):
        monkeypatch.setattr(f"gibbsdb.models.gp.{rounds}", 1)
    monkeypatch.setattr(redox_evaluation, "METHODS", {"gp": redox_evaluation.METHODS["gp"]})
    rows = json.loads(cli("evaluate", "redox", "--format", "json").out)
    (own,) = (row for row in rows if (row["model"], row["protocol"]) == ("redox", "nested"))
    (evaluation,) = evaluations
    measured = evaluation.measured
    guessing = np.abs(measured.e_prime_m_mv - measured.e_prime_m_mv.mean()).mean()
    assert own["mae"] < guessing and own["coverage_95"] >= least_coverage(own["n"])

    # Stereoisomers share a fingerprint, so a value that they share shows through unless they leave together.
    skeletons = [f"{couple.oxidized.skeleton} {couple.reduced.skeleton}" for couple in measured.couples]
    distinct, group_of = np.unique(skeletons, return_inverse=True)
    planted = np.random.default_rng(0).normal(0, 100, len(distinct))[group_of]
    evaluation.measured = measured._replace(e_prime_m_mv=planted)
    held = evaluation.held_out(redox_evaluation.Method("none", "process", radius=2, bits=0))
    twins = np.bincount(group_of)[group_of] > 1
    nested, paper = (np.abs(held[protocol].mean - planted)[twins].mean() for protocol in ("nested", "paper"))
    assert nested > np.abs(planted[twins]).mean() / 2 > paper


def test_a_gap_counts_each_paper_once_and_needs_three():
    residuals = {(1, "many rows"): [9] * 20, (1, "b"): [1, 2, 30], (1, "c"): [-1], (2, "a"): [5], (2, "b"): [5]}
    rows = pd.DataFrame(
        [(reaction, paper, 10, 10 + value) for (reaction, paper), own in residuals.items() for value in own],
        columns=["reaction_id", "reference", "measured", "predicted"],
    )
    assert gaps(rows).to_dict() == {1: 2}
