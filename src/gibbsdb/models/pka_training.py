"""Fits the network of models/pka.py to macroscopic constants."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import gibbsdb.models.tensorflow_setup  # noqa: F401

# isort: split
import tensorflow as tf

from gibbsdb.chem.sites import ATOM_FEATURES, BOND_TYPES, FARTHEST, SITE_CHARGE, SITE_TYPES, SiteGraph, charge_range
from gibbsdb.chem.species import MEASURED, Constant
from gibbsdb.models.pka import LAYERS, Batch, Operations, forward, join

_MAX_SITES = 9  # every microstate is enumerated
_WIDTH, _FIELD_WIDTH, _HIDDEN, _PAIR_WIDTH = 48, 12, 96, 16
_MOLECULES_PER_STEP = 96
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 6e-3, 0.05, 0.1
_MEASURED_WEIGHT = 3.0
# Imported ladders run from 0 to 14, but above 11.5 they are mostly alcohols, which are not sites here.
_IMPORTED_RANGE = (0.5, 11.5)

_MICROSTATES = np.array(list(itertools.product((0, 1), repeat=_MAX_SITES)), np.float32)
_ONE, _OTHER = np.nonzero(np.tri(_MAX_SITES, k=-1))  # the pairs of n sites are the first n(n−1)/2


class Example(NamedTuple):
    graph: SiteGraph
    steps: list[Constant]


def _targets(example: Example) -> list[tuple[int, float, float, float]]:
    """For each step: its charge relative to the parent, the least and greatest acceptable pKa, and a weight."""
    lowest, highest = charge_range(example.graph)
    known = {step.charge: step for step in example.steps}
    complete = any(step.log_k is None for step in example.steps)
    targets = []
    for charge in range(lowest + 1, highest + 1):
        step = known.get(charge)
        if step and step.log_k is not None and step.evidence == MEASURED:
            targets.append((charge, step.log_k, step.log_k, _MEASURED_WEIGHT))
        elif step and step.log_k is not None:
            low, high = _IMPORTED_RANGE
            value = step.log_k
            targets.append(
                (charge, -99.0 if value < low else min(value, high), 99.0 if value > high else max(value, low), 1.0)
            )
        elif complete and charge == min(known):
            targets.append((charge, 13.0, 99.0, 0.5))
        elif complete and charge == max(known) + 1:
            targets.append((charge, -99.0, 1.0, 0.5))
    return [(charge - example.graph.charge, *rest) for charge, *rest in targets]  # type: ignore[misc]


def _training_batch(examples: Sequence[Example], targets: Sequence[list[Any]]) -> tuple[np.ndarray, ...]:
    counts = np.array([len(example.graph.sites) for example in examples])
    batch = join([example.graph for example in examples])
    site_slots = np.arange(_MAX_SITES) < counts[:, None]
    pair_slots = np.arange(len(_ONE)) < (counts * (counts - 1) // 2)[:, None]
    charges = np.zeros(site_slots.shape, np.float32)
    charges[site_slots] = SITE_CHARGE[batch.sites[:, 1]]
    labels = np.array([(molecule, *target) for molecule, some in enumerate(targets) for target in some], np.float32)
    return *batch, np.argwhere(site_slots).astype(np.int32), np.argwhere(pair_slots).astype(np.int32), charges, labels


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
        "log_coupling": np.log(5.0) - 0.45 * np.maximum(distances - 2, 0),
    }
    for layer in range(LAYERS):
        weights |= {
            f"gate{layer}": 1 + dense(BOND_TYPES, _WIDTH),
            f"self{layer}": dense(_WIDTH, _WIDTH, 0.4),
            f"mix{layer}": dense(_WIDTH, _WIDTH, 0.2),
            f"bias{layer}": np.zeros(_WIDTH),
        }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _loss(weights: dict[str, Any], operations: Operations, arrays: Sequence[Any]) -> Any:
    *graph, site_slots, pair_slots, charges, labels = arrays
    pkas, couplings = forward(weights, Batch(*graph), operations)
    molecules = tf.shape(charges)[0]
    own = charges * tf.scatter_nd(site_slots, pkas, [molecules, _MAX_SITES])
    signs = tf.gather(charges, _ONE, axis=1) * tf.gather(charges, _OTHER, axis=1)
    shared = signs * tf.scatter_nd(pair_slots, couplings, [molecules, len(_ONE)])
    # An empty slot doubles every Z alike, and so cancels.
    log_weights = math.log(10) * (own @ _MICROSTATES.T - shared @ (_MICROSTATES[:, _ONE] * _MICROSTATES[:, _OTHER]).T)
    molecule = tf.cast(labels[:, 0], tf.int32)
    log_weights = tf.gather(log_weights, molecule)
    excess = tf.gather(charges @ _MICROSTATES.T, molecule) - labels[:, 1:2]
    acid, base = (tf.reduce_logsumexp(tf.where(excess == z, log_weights, -1e4), axis=1) for z in (0.0, -1.0))
    predicted = (acid - base) / math.log(10)
    miss = tf.nn.relu(labels[:, 2] - predicted) + tf.nn.relu(predicted - labels[:, 3])
    return tf.reduce_sum(labels[:, 4] * tf.sqrt(miss**2 + 0.02)) / tf.reduce_sum(labels[:, 4])


def fit_network(examples: Sequence[Example], epochs: int, seed: int) -> dict[str, np.ndarray]:
    """AdamW on a smoothed absolute error, with the learning rate falling to zero."""
    random = np.random.default_rng(seed)
    usable = [(e, targets) for e in examples if len(e.graph.sites) <= _MAX_SITES and (targets := _targets(e))]
    batches = []
    for _ in range(min(epochs, 3)):  # a few shufflings, reused
        order = random.permutation(len(usable))
        for part in np.array_split(order, math.ceil(len(usable) / _MOLECULES_PER_STEP)):
            arrays = _training_batch([usable[i][0] for i in part], [usable[i][1] for i in part])
            batches.append([tf.constant(array) for array in arrays])

    # One flat vector makes the optimiser a handful of operations.
    initial = _initial_weights(random)
    sizes = [array.size for array in initial.values()]
    flat = tf.Variable(np.concatenate([array.ravel() for array in initial.values()]))
    decays = np.repeat(
        [_WEIGHT_DECAY * (array.ndim == 2 and "gate" not in name) for name, array in initial.items()], sizes
    )
    mean, square = tf.Variable(tf.zeros_like(flat)), tf.Variable(tf.zeros_like(flat))

    def unpack() -> dict[str, Any]:
        return {n: tf.reshape(part, initial[n].shape) for n, part in zip(initial, tf.split(flat, sizes), strict=True)}

    signature = [[tf.TensorSpec([None, *array.shape[1:]], array.dtype) for array in batches[0]], tf.TensorSpec([2])]

    @tf.function(input_signature=signature, autograph=False)
    def step(arrays: list[Any], progress: Any) -> None:
        rate, count = progress[0], progress[1]
        operations = Operations(
            tf.gather,
            lambda values, segments, like: tf.math.unsorted_segment_sum(values, segments, tf.shape(like)[0]),
            tf.nn.relu,
            tf.exp,
            lambda x: tf.nn.experimental.stateless_dropout(x, _DROPOUT, [seed, tf.cast(count, tf.int32)]),
        )
        with tf.GradientTape() as tape:
            loss = _loss(unpack(), operations, arrays)
        gradient = tf.clip_by_norm(tape.gradient(loss, flat), 2.0)
        first = mean.assign(0.9 * mean + 0.1 * gradient) / (1 - 0.9**count)
        second = square.assign(0.99 * square + 0.01 * gradient**2) / (1 - 0.99**count)
        flat.assign_sub(rate * (first / (tf.sqrt(second) + 1e-8) + decays.astype(np.float32) * flat))

    total = epochs * len(batches) // min(epochs, 3)
    for count in range(1, total + 1):
        rate = _LEARNING_RATE * min(count / (0.05 * total), (1 - count / total) / 0.95)
        step(batches[count % len(batches)], np.array([rate, count], np.float32))
    return {name: part.numpy() for name, part in unpack().items()}
