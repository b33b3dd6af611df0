"""Trains a neural sentence classifier, with early stopping on validation accuracy.

Batches have a few fixed shapes and frozen vectors are gathered on the host, so one compilation serves
every vocabulary, corpus and seed.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from flax import nnx
from jax import Array

from sentjax.evaluation.examples import LabelledSubset
from sentjax.evaluation.networks import NETWORKS
from sentjax.training.xla import jit_for_backend
from sentjax.vectors import Vectors

BATCH_SIZE = 64
BUCKET_LENGTHS = (16, 32, 64, 128, 512)  # a longer text is truncated to its last 512 known words
MAX_EPOCHS_WITHOUT_IMPROVEMENT = 2
OPTIMIZER = optax.adam(1e-3)


class PaddedTextBatch(NamedTuple):
    """Texts of one length bucket: [texts] indices and [texts, length] vector rows. -1 is padding in both."""

    text_indices: np.ndarray
    rows: np.ndarray


class CompiledClassifier(NamedTuple):
    """Compiled functions. Their parameters are the network's arrays, and the word vectors if fine-tuned."""

    init: Callable[..., Any]
    step: Callable[..., Any]
    predict: Callable[..., Array]


def classify_with_network(
    vectors: Vectors,
    train: LabelledSubset,
    validation: LabelledSubset,
    test: LabelledSubset,
    kind: str,
    seed: int,
    epochs: int,
    tune: bool,
) -> np.ndarray:
    """Train `NETWORKS[kind]`, and return its best epoch's bool [test texts] predictions of "positive"."""
    network, rng = _compile_classifier(kind, vectors.vector_size), np.random.default_rng(seed)
    table = _standardize_vectors(vectors.vectors, train)
    train_buckets, validation_buckets, test_buckets = map(_bucket_by_length, (train, validation, test))

    def build_inputs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rows if tune else table[rows], rows >= 0

    def classify_buckets(parameters: Any, buckets: list[PaddedTextBatch]) -> np.ndarray:
        batches = list(_iterate_batches(buckets))
        logits = [network.predict(parameters, *build_inputs(rows)) for _, rows in batches]
        text_indices = np.concatenate([batch.text_indices for batch in batches])
        return (np.concatenate(logits) > 0)[text_indices >= 0][np.argsort(text_indices[text_indices >= 0])]

    state, labels = network.init(seed, table if tune else None), train.is_positive
    best_parameters, best_accuracy, best_epoch = state[0], -1.0, 0
    for epoch in range(epochs):
        batches = list(_iterate_batches(train_buckets, rng))
        for index in rng.permutation(len(batches)):
            text_indices, rows = batches[index]
            state = network.step(state, *build_inputs(rows), labels[text_indices], text_indices >= 0)
        accuracy = np.mean(classify_buckets(state[0], validation_buckets) == validation.is_positive)
        if accuracy > best_accuracy:
            best_parameters, best_accuracy, best_epoch = state[0], accuracy, epoch
        elif epoch - best_epoch >= MAX_EPOCHS_WITHOUT_IMPROVEMENT:
            break
    return classify_buckets(best_parameters, test_buckets)


@cache
def _compile_classifier(kind: str, dim: int) -> CompiledClassifier:
    graph, shapes = nnx.split(nnx.eval_shape(lambda: NETWORKS[kind](dim, nnx.Rngs(0))))
    structure = jax.tree.structure(shapes)

    def predict(parameters: Any, words: Array, mask: Array, key: Array | None = None) -> Array:
        arrays, table = parameters
        words = words if table is None else table[words] * mask[..., None]
        return nnx.merge(graph, jax.tree.unflatten(structure, arrays))(words, mask, key)

    def init(seed: int, table: Array | None) -> Any:
        key, init_key = jax.random.split(jax.random.key(seed))
        parameters = jax.tree.leaves(nnx.state(NETWORKS[kind](dim, nnx.Rngs(init_key)))), table
        return parameters, OPTIMIZER.init(parameters), key

    def step(state: Any, words: Array, mask: Array, is_positive: Array, is_valid: Array) -> Any:
        parameters, optimizer_state, key = state
        key, dropout_key = jax.random.split(key)

        def compute_loss(parameters: Any) -> Array:
            losses = optax.sigmoid_binary_cross_entropy(
                predict(parameters, words, mask, dropout_key), is_positive
            )
            return losses.sum(where=is_valid) / BATCH_SIZE

        updates, optimizer_state = OPTIMIZER.update(jax.grad(compute_loss)(parameters), optimizer_state)
        return optax.apply_updates(parameters, updates), optimizer_state, key

    return CompiledClassifier(jit_for_backend(init), jit_for_backend(step), jit_for_backend(predict))


def _standardize_vectors(matrix: np.ndarray, train: LabelledSubset) -> np.ndarray:
    """Centre `matrix` and scale it to unit mean variance over tokens, and append a zero row for padding.

    The scaling makes the effective learning rate independent of the scale of a model's vectors.
    """
    rows = train.word_rows[train.corpus.ids[:: 1 + len(train.corpus.ids) // 50_000]]
    token_vectors = matrix[rows[rows >= 0]] if rows.max() >= 0 else matrix
    return np.pad(
        (matrix - token_vectors.mean(axis=0)) / (np.sqrt(token_vectors.var(axis=0).mean()) or 1),
        [(0, 1), (0, 0)],
    )


def _bucket_by_length(examples: LabelledSubset) -> list[PaddedTextBatch]:
    """Group the in-vocabulary tokens of all texts into one padded array for each of `BUCKET_LENGTHS`."""
    rows = examples.word_rows.astype(np.int32)[examples.corpus.ids]
    known_positions = np.flatnonzero(rows >= 0)
    offsets, rows = (
        np.searchsorted(known_positions, examples.corpus.offsets),
        np.append(rows[known_positions], -1),
    )
    starts, ends = offsets[examples.text_indices], offsets[examples.text_indices + 1]
    starts = np.maximum(starts, ends - BUCKET_LENGTHS[-1])
    bucket_indices, buckets = np.searchsorted(BUCKET_LENGTHS, ends - starts), []
    for index, length in enumerate(BUCKET_LENGTHS):
        text_indices = np.flatnonzero(bucket_indices == index)
        positions = starts[text_indices, None] + np.arange(length)
        buckets.append(
            PaddedTextBatch(text_indices, rows[np.where(positions < ends[text_indices, None], positions, -1)])
        )
    return buckets


def _iterate_batches(
    buckets: list[PaddedTextBatch], rng: np.random.Generator | None = None
) -> Iterator[PaddedTextBatch]:
    for text_indices, rows in buckets:
        order = np.arange(len(text_indices)) if rng is None else rng.permutation(len(text_indices))
        for start in range(0, len(order), BATCH_SIZE):
            batch_indices = order[start : start + BATCH_SIZE]
            padding = (0, BATCH_SIZE - len(batch_indices))
            yield PaddedTextBatch(
                np.pad(text_indices[batch_indices], padding, constant_values=-1),
                np.pad(rows[batch_indices], [padding, (0, 0)], constant_values=-1),
            )
