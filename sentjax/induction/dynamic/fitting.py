"""Trains ECBOW vectors, then the path model, then the tagger."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from typing import Any

import jax
import numpy as np
import optax
from flax import nnx
from jax import Array
from tqdm.auto import tqdm

from sentjax.corpus import Corpus
from sentjax.induction.dynamic.batches import (
    MAX_PATH_DEPTH,
    SEQUENCES_PER_BATCH,
    TaggerBatch,
    gather_batch,
    pack_sentences,
)
from sentjax.induction.dynamic.labeller import Labeller
from sentjax.induction.dynamic.networks import NEGATIVE_SAMPLE_COUNT, PathModel, Tagger, build_tagger
from sentjax.induction.dynamic.texts import ParsedCorpus, parse_corpus
from sentjax.induction.dynamic.trees import Forest
from sentjax.induction.options import LabellerOptions
from sentjax.lexicon import Lexicon
from sentjax.models import ECBOW
from sentjax.polarity.counts import get_text_signs
from sentjax.polarity.seeds import choose_seeds, match_seeds, read_seeds, report_seeds
from sentjax.training import train
from sentjax.training.xla import jit_for_backend
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, load

log = logging.getLogger(__name__)

VECTOR_DIM, MIN_COUNT = 50, 3
EPOCHS, MIN_STEPS, MAX_STEPS = 3, 300, 5000
PATHS_PER_BATCH = 128
LEARNING_RATE = 5e-3
OPTIMIZER = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


def fit_labeller(
    data: ParsedCorpus | PathLike,
    seeds: Mapping[str, float] | PathLike,
    *,
    seed: int = 0,
    **options: Any,
) -> Labeller:
    """Train a labeller on texts, with a seed lexicon as the source of the training tags.

    Args:
      data: the result of `parse_corpus`, or a path to pass to it.
      seeds: a lexicon, or a name or path for `read_lexicon`. The signs of its scores are the tags.
      seed: the random seed.
      options: the fields of `LabellerOptions`, such as `vectors`.
    """
    settings, rng = LabellerOptions(**options), np.random.default_rng(seed)
    seeds = read_seeds(seeds, "seeds")
    parsed = data if isinstance(data, ParsedCorpus) else parse_corpus(data, parser=settings.parser)
    sentences, tokenizer = list(chain.from_iterable(parsed.texts)), parsed.corpus.tokenizer
    seeds = choose_seeds(seeds, parsed.corpus, "seeds").rekey(tokenizer.normalize)
    normalize = cache(tokenizer.normalize)
    words = [normalize(word) for parse in sentences for word in parse.words]
    tags, weights = _build_targets(words, _look_up_seed_signs(words, seeds, parsed.corpus))

    vectors = train_ecbow_vectors(parsed.corpus, seed) if settings.vectors is None else settings.vectors
    vectors = vectors if isinstance(vectors, Vectors) else load(vectors)
    if (coverage := np.mean(np.fromiter(map(set(vectors.words).__contains__, words), bool))) < 0.2:
        raise InputError(
            f"only {coverage:.0%} of the words of the texts have vectors: pass more texts, or other `vectors`"
        )
    relations = sorted({relation for parse in sentences for relation in parse.relations})
    architecture = vectors.vector_size, len(relations), settings.units, settings.feature_names
    network = build_tagger(*architecture, partial(_initialize_parameter, rng))
    labeller = Labeller(
        network, vectors.words, _normalize_vectors(vectors), relations, tokenizer, parsed.parser, seeds
    )

    forest, table = labeller.build_forest(sentences), jax.device_put(labeller.table)
    sequences = pack_sentences(forest.offsets)
    step_count = settings.steps or int(
        np.clip(EPOCHS * len(sequences) // SEQUENCES_PER_BATCH, MIN_STEPS, MAX_STEPS)
    )

    def iterate_tagged_batches() -> Iterator[tuple[Any, ...]]:
        for word_indices in _iterate_shuffled_batches(sequences, SEQUENCES_PER_BATCH, rng):
            # All words are masked at the same rate as seeds; otherwise masking would predict P or N.
            batch = gather_batch(forest, word_indices).mask_words(rng.random(len(table)) < settings.masking)
            yield (
                table,
                batch,
                tags[word_indices],
                weights[word_indices] * (word_indices >= 0),
                rng.integers(2**31),
            )

    if "path" in settings.feature_names:
        batches = ((table, *paths) for paths in _iterate_path_batches(forest, rng))
        _train_network("Path model", network.paths, PathModel.compute_loss, batches, step_count // 2 + 1)
    _train_network("Labeller", network, _compute_tagging_loss, iterate_tagged_batches(), step_count)
    return labeller


def train_ecbow_vectors(corpus: Corpus, seed: int = 0) -> Vectors:
    """Train the default vectors of `fit_labeller` on `corpus`, with the random seed `seed`."""
    has_both_signs = get_text_signs(corpus).any()
    if not has_both_signs:
        log.info("The texts lack positive and negative labels, so the vectors are trained on context only")
    model = ECBOW(dim=VECTOR_DIM, min_count=MIN_COUNT, alpha=ECBOW.alpha if has_both_signs else 0)
    return train(model, corpus, seed=seed).vectors


def _look_up_seed_signs(words: list[str], seeds: Lexicon, corpus: Corpus) -> np.ndarray:
    distinct_words = list(dict.fromkeys(words))
    matched_seeds = match_seeds(seeds, distinct_words)
    if not matched_seeds.scores.min() < 0 < matched_seeds.scores.max():
        raise InputError(
            "the labeller needs both positive and negative seed words in the texts: pass other `seeds`"
        )
    report_seeds(seeds, matched_seeds, corpus.language, "seeds")
    scores = dict(zip(distinct_words, matched_seeds.scores.tolist(), strict=True))
    return np.sign([scores[word] for word in words])


def _build_targets(words: list[str], signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each token's tag, as an index into `TAGS`, and its weight in the loss.

    Without weights, a few frequent words would dominate the loss, and nearly every prediction would be O.
    """
    counts = Counter(words)
    tags = 1 - signs.astype(np.int32)
    weights = np.array([counts[word] for word in words], np.float32) ** -0.5
    weights /= np.bincount(tags, weights)[tags] ** 0.5
    return tags, weights / weights.mean()


def _normalize_vectors(vectors: Vectors) -> np.ndarray:
    """Centre the vectors, scale each to unit RMS, and prepend a zero row for `UNKNOWN`.

    The scaling makes the effective learning rate independent of a model's scale and of a word's count.
    """
    rows = vectors.vectors - vectors.vectors.mean(axis=0)
    rows /= np.maximum(np.sqrt(np.mean(rows**2, axis=1, keepdims=True)), 1e-12)
    return np.pad(rows, [(1, 0), (0, 0)])


def _initialize_parameter(rng: np.random.Generator, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Embeddings are initialized to zero, so that a relation not seen in training contributes nothing."""
    return rng.normal(0, shape[0] ** -0.5, shape) if name.endswith("kernel") else np.zeros(shape)


def _iterate_shuffled_batches(
    items: np.ndarray, batch_size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield shuffled batches indefinitely. The last batch of an epoch wraps around to the epoch's start."""
    while True:
        order = rng.permutation(len(items))
        for indices in np.resize(order, (-(-len(items) // batch_size), batch_size)):
            yield items[indices]


def _iterate_path_batches(forest: Forest, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    for leaves in _iterate_shuffled_batches(np.arange(len(forest.words)), PATHS_PER_BATCH, rng):
        words, links = forest.gather_paths(leaves, MAX_PATH_DEPTH)
        yield words.T, links.T, rng.choice(forest.words, NEGATIVE_SAMPLE_COUNT)


def _compute_tagging_loss(
    network: Tagger, table: Array, batch: TaggerBatch, tags: Array, weights: Array, seed: Array
) -> Array:
    logits = network(table, batch, jax.random.key(seed))
    return (weights * optax.softmax_cross_entropy_with_integer_labels(logits, tags)).mean()  # eq. 19


def _train_network(
    name: str,
    network: nnx.Module,
    loss_function: Callable[..., Array],
    batches: Iterator[tuple[Any, ...]],
    step_count: int,
) -> None:
    """Update `network` in place with Adam, at a learning rate that decays linearly to zero."""
    graph, state = nnx.split(network)
    optimizer_state, losses = jit_for_backend(OPTIMIZER.init)(state), []
    for learning_rate in tqdm(
        np.linspace(LEARNING_RATE, 0, step_count, endpoint=False), name, disable=None, delay=2
    ):
        state, optimizer_state, loss = _compile_step()(
            loss_function, graph, state, optimizer_state, learning_rate, next(batches)
        )
        losses.append(float(loss))
    nnx.update(network, state)
    window_size = step_count // 10 + 1
    log.info(
        "%s loss: %.3g initial, %.3g final",
        name,
        np.mean(losses[:window_size]),
        np.mean(losses[-window_size:]),
    )


@cache
def _compile_step() -> Callable[..., Any]:
    def step(
        loss_function: Any, graph: Any, state: Any, optimizer_state: Any, learning_rate: Array, batch: Any
    ) -> Any:
        loss, gradients = jax.value_and_grad(lambda state: loss_function(nnx.merge(graph, state), *batch))(
            state
        )
        updates, optimizer_state = OPTIMIZER.update(gradients, optimizer_state)
        return optax.apply_updates(state, optax.tree.scale(-learning_rate, updates)), optimizer_state, loss

    return jit_for_backend(step, static_argnums=(0, 1))
