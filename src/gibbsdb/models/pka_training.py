"""Fits the network of models/pka.py to macroscopic constants.

The network gives site constants and couplings, and the data are steps of a ladder. So the loss sums over every
microstate of a molecule to get each step, and asks that step to lie within the interval that its source allows.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import gibbsdb.models.tensorflow_setup  # noqa: F401

# isort: split
import tensorflow as tf
import tf_keras

from gibbsdb.chem.sites import ATOM_FEATURES, BOND_TYPES, FARTHEST, SITE_CHARGE, SITE_TYPES, SiteGraph, charge_range
from gibbsdb.chem.species import MEASURED, Constant
from gibbsdb.models.pka import LAYERS, Batch, Operations, forward, join

_MAX_SITES = 9  # every microstate is enumerated
_WIDTH, _FIELD_WIDTH, _HIDDEN, _PAIR_WIDTH = 48, 12, 96, 16
_MOLECULES_PER_STEP = 96
_SHUFFLINGS = 3  # of the molecules into batches; later epochs use them again
_LEARNING_RATE, _WARM_UP, _WEIGHT_DECAY, _DROPOUT, _MAX_GRADIENT = 6e-3, 0.05, 0.05, 0.1, 2.0
_SMOOTHING = 0.02  # in pKa², under the root of the absolute error
_MEASURED_WEIGHT, _ABSENT_STEP_WEIGHT = 3.0, 0.5
# Imported ladders run from 0 to 14, but above 11.5 they are mostly alcohols, which are not sites here.
_LOWEST_IMPORTED, _HIGHEST_IMPORTED = 0.5, 11.5
_BELOW_A_LADDER, _ABOVE_A_LADDER = 1.0, 13.0  # where the steps lie that a complete ladder does not list
_NEAREST_COUPLING, _COUPLING_DECAY = 5.0, 0.45  # the first guess: in pKa units, and as a rate for each further bond
_LOG_OF_NOTHING = -1e4  # finite, since minus infinity has no gradient

_MICROSTATES = np.array(list(itertools.product((0, 1), repeat=_MAX_SITES)), np.float32)  # [states, sites] 1 if ionised
# [pairs] The pairs of a molecule with n sites are the first n(n−1)/2.
_FIRST_SITE, _SECOND_SITE = np.nonzero(np.tri(_MAX_SITES, k=-1))
_BOTH_IONISED = _MICROSTATES[:, _FIRST_SITE] * _MICROSTATES[:, _SECOND_SITE]  # [states, pairs]


class Example(NamedTuple):
    graph: SiteGraph
    steps: list[Constant]


class _Label(NamedTuple):
    """The interval that one step's pKa should lie in. In a batch, each field is an array."""

    charge: Any  # of the acid, less that of the parent form
    least: Any = -math.inf
    greatest: Any = math.inf
    weight: Any = 1.0


class _TrainingBatch(NamedTuple):
    """Molecules padded to the same number of sites."""

    graph: Batch
    site_slots: Any  # [sites, 2] each site's molecule, and its place in that molecule
    pair_slots: Any  # [site pairs, 2] the same for pairs
    site_charges: Any  # [molecules, _MAX_SITES] the charge that a site takes on; 0 for an empty slot
    label_molecules: Any  # [labels]
    labels: _Label


def _labels(example: Example) -> list[_Label]:
    lowest, highest = charge_range(example.graph)
    known = {step.charge: step for step in example.steps}
    # A ladder that lists every step in range begins with its last base, which has no pKa.
    is_complete = any(step.log_k is None for step in example.steps)
    labels = []
    for charge in range(lowest + 1, highest + 1):
        step, relative = known.get(charge), charge - example.graph.charge
        if step and step.log_k is not None:
            labels.append(_label_of(relative, step.log_k, step.evidence))
        elif is_complete and charge == min(known):
            labels.append(_Label(relative, least=_ABOVE_A_LADDER, weight=_ABSENT_STEP_WEIGHT))
        elif is_complete and charge == max(known) + 1:
            labels.append(_Label(relative, greatest=_BELOW_A_LADDER, weight=_ABSENT_STEP_WEIGHT))
    return labels


def _label_of(charge: int, pka: float, evidence: str) -> _Label:
    if evidence == MEASURED:
        return _Label(charge, pka, pka, _MEASURED_WEIGHT)
    if pka < _LOWEST_IMPORTED:
        return _Label(charge, greatest=_LOWEST_IMPORTED)
    if pka > _HIGHEST_IMPORTED:
        return _Label(charge, least=_HIGHEST_IMPORTED)
    return _Label(charge, pka, pka)


def _training_batch(graphs: Sequence[SiteGraph], labels: Sequence[list[_Label]]) -> _TrainingBatch:
    site_counts = np.array([len(graph.site_atoms) for graph in graphs])
    joined = join(graphs)
    has_site = np.arange(_MAX_SITES) < site_counts[:, None]
    has_pair = np.arange(len(_FIRST_SITE)) < (site_counts * (site_counts - 1) // 2)[:, None]
    site_charges = np.zeros(has_site.shape, np.float32)
    site_charges[has_site] = SITE_CHARGE[joined.site_types]
    return _TrainingBatch(
        graph=joined,
        site_slots=np.argwhere(has_site).astype(np.int32),
        pair_slots=np.argwhere(has_pair).astype(np.int32),
        site_charges=site_charges,
        label_molecules=np.repeat(np.arange(len(graphs), dtype=np.int32), [len(own) for own in labels]),
        labels=_Label(*np.array([label for own in labels for label in own], np.float32).T),
    )


def _shuffled_batches(examples: Sequence[Example], shufflings: int, random: np.random.Generator) -> list[Any]:
    small = [example for example in examples if len(example.graph.site_atoms) <= _MAX_SITES]
    usable = [(example.graph, labels) for example in small if (labels := _labels(example))]
    batches = []
    for _ in range(shufflings):
        for part in np.array_split(random.permutation(len(usable)), math.ceil(len(usable) / _MOLECULES_PER_STEP)):
            graphs, own_labels = zip(*(usable[index] for index in part), strict=True)
            batches.append(tf.nest.map_structure(tf.constant, _training_batch(graphs, own_labels)))
    return batches


def _initial_weights(random: np.random.Generator) -> dict[str, np.ndarray]:
    def dense(rows: int, columns: int, scale: float = 1.0) -> np.ndarray:
        return random.normal(0, scale / math.sqrt(rows), (rows, columns))

    distances = np.arange(FARTHEST + 1)
    weights = {
        "embed": dense(ATOM_FEATURES, _WIDTH, 1.5),
        "field": dense(_WIDTH, _FIELD_WIDTH),
        "decay": np.tile(0.6 ** distances[:, None], _FIELD_WIDTH),
        "read": dense(_WIDTH, _HIDDEN),
        "read_distant": dense(_FIELD_WIDTH, _HIDDEN),
        "site_type": dense(len(SITE_TYPES), _HIDDEN),
        "out": dense(_HIDDEN, 1, 0.1),
        "partner": dense(_HIDDEN, _PAIR_WIDTH, 0.3),
        "pair_distance": dense(FARTHEST + 1, _PAIR_WIDTH),
        "pair_out": dense(_PAIR_WIDTH, 1, 0.05),
        "log_coupling": np.log(_NEAREST_COUPLING) - _COUPLING_DECAY * np.maximum(distances - 2, 0),
    }
    for layer in range(LAYERS):
        weights |= {
            f"gate{layer}": 1 + dense(BOND_TYPES, _WIDTH),
            f"self{layer}": dense(_WIDTH, _WIDTH, 0.4),
            f"mix{layer}": dense(_WIDTH, _WIDTH, 0.2),
            f"bias{layer}": np.zeros(_WIDTH),
        }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _macroscopic_pkas(site_pkas: Any, couplings: Any, batch: _TrainingBatch) -> Any:
    """[labels]: the pKa of each labelled step, by the formula in models/pka.py."""
    charges = batch.site_charges
    molecules = tf.shape(charges)[0]
    own = charges * tf.scatter_nd(batch.site_slots, site_pkas, [molecules, _MAX_SITES])
    signs = tf.gather(charges, _FIRST_SITE, axis=1) * tf.gather(charges, _SECOND_SITE, axis=1)
    shared = signs * tf.scatter_nd(batch.pair_slots, couplings, [molecules, len(_FIRST_SITE)])
    # An empty slot doubles every sum alike, and so cancels.
    log_weights = tf.gather(math.log(10) * (own @ _MICROSTATES.T - shared @ _BOTH_IONISED.T), batch.label_molecules)
    state_charges = tf.gather(charges @ _MICROSTATES.T, batch.label_molecules)

    def log_sum_at(charge: Any) -> Any:
        return tf.reduce_logsumexp(tf.where(state_charges == charge[:, None], log_weights, _LOG_OF_NOTHING), axis=1)

    return (log_sum_at(batch.labels.charge) - log_sum_at(batch.labels.charge - 1)) / math.log(10)


def _loss(weights: dict[str, Any], batch: _TrainingBatch, dropout_seed: Any) -> Any:
    """The weighted mean of the smoothed distance from each step to its interval."""
    operations = Operations(
        gather=tf.gather,
        segment_sum=lambda values, segments, like: tf.math.unsorted_segment_sum(values, segments, tf.shape(like)[0]),
        relu=tf.nn.relu,
        exp=tf.exp,
        dropout=lambda values: tf.nn.experimental.stateless_dropout(values, _DROPOUT, dropout_seed),
    )
    predicted, labels = _macroscopic_pkas(*forward(weights, batch.graph, operations), batch), batch.labels
    miss = tf.nn.relu(labels.least - predicted) + tf.nn.relu(predicted - labels.greatest)
    return tf.reduce_sum(labels.weight * tf.sqrt(miss**2 + _SMOOTHING)) / tf.reduce_sum(labels.weight)


def _optimiser(weights: dict[str, Any], steps: int) -> Any:
    """AdamW, with a learning rate that rises quickly and then falls to zero."""
    warm_up = max(round(_WARM_UP * steps), 1)
    rate = tf_keras.optimizers.schedules.CosineDecay(
        0.0, max(steps - warm_up, 1), warmup_target=_LEARNING_RATE, warmup_steps=warm_up
    )
    optimiser = tf_keras.optimizers.AdamW(
        rate, weight_decay=_WEIGHT_DECAY, beta_2=0.99, global_clipnorm=_MAX_GRADIENT, jit_compile=False
    )
    biases = [own for own in weights.values() if own.shape.rank < 2]
    gates = [weights[f"gate{layer}"] for layer in range(LAYERS)]  # these are neutral at one, not at zero
    optimiser.exclude_from_weight_decay(biases + gates)
    optimiser.build(list(weights.values()))
    return optimiser


def fit_network(examples: Sequence[Example], epochs: int, seed: int) -> dict[str, np.ndarray]:
    """The weights that `models.pka.forward` reads, by name."""
    random, shufflings = np.random.default_rng(seed), min(epochs, _SHUFFLINGS)
    batches = _shuffled_batches(examples, shufflings, random)
    weights = {name: tf.Variable(array) for name, array in _initial_weights(random).items()}
    steps = epochs * len(batches) // shufflings
    optimiser = _optimiser(weights, steps)
    any_length = tf.nest.map_structure(lambda array: tf.TensorSpec([None, *array.shape[1:]], array.dtype), batches[0])

    @tf.function(input_signature=[any_length], autograph=False)
    def step(batch: _TrainingBatch) -> None:
        variables = list(weights.values())
        with tf.GradientTape() as tape:
            loss = _loss(weights, batch, [seed, tf.cast(optimiser.iterations, tf.int32)])
        # Gathered rows have sparse gradients, which are slower to apply.
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, variables))
        optimiser.apply_gradients(list(zip(gradients, variables, strict=True)))

    for batch in itertools.islice(itertools.cycle(batches), steps):
        step(batch)
    return {name: variable.numpy() for name, variable in weights.items()}
