"""Helpers shared by several test files. The reviews are generated from model-written phrases."""

import os
import signal
import subprocess
import sys

import jax
import numpy as np
import pytest

import sentjax
from sentjax.models import MODELS
from sentjax.training import loop
from sentjax.training.plan import run_sampler
from sentjax.training.slots import get_row_ids
from sentjax.training.step import compute_batch_loss

POSITIVE_WORDS, NEGATIVE_WORDS = ["good", "great", "lovely", "superb"], ["bad", "awful", "boring", "poor"]
NEUTRAL_NOUNS = ["film", "plot", "cast", "music", "ending", "script", "play", "show"]
PHRASE_TEMPLATES = [
    "the {noun} was {adjective}",
    "they like the {adjective} {noun}",
    "it looks like a {adjective} {noun}",
    "we play the {noun} and show it",
]

# Every model, and every setting that changes a model's terms.
VARIANTS = {name: (name, {}) for name in MODELS} | {
    "cbow-hs-adagrad": ("cbow", {"output_layer": "hs", "optimizer": "adagrad"}),
    "skipgram-adagrad": ("skipgram", {"optimizer": "adagrad"}),
    "ecbow-sum-adagrad": ("ecbow", {"pooling": "sum", "optimizer": "adagrad"}),
    "pswv-five-senses-adagrad": ("pswv", {"grades": 5, "pos_inputs": True, "optimizer": "adagrad"}),
    "pswv-lexicon": ("pswv", {"lexicon": "vader", "grades": 3, "eta1": 0.01, "eta2": 0.02, "eta4": 0.03}),
    "joint-lexicon": ("joint", {"lexicon": "vader"}),
    "joint-adagrad": ("joint", {"optimizer": "adagrad"}),
    "beswe-sga": ("beswe", {"optimizer": "sga"}),
    "sehyrank-sga": ("sehyrank", {"optimizer": "sga"}),
}
# The models with a term that is not a LinkTerm.
XLA_ONLY = {"cw", "sehyrank", "dljt1"}


def create_small_model(variant, **overrides):
    name, settings = VARIANTS[variant]
    subsampling = {"subsample": 0.01} if hasattr(MODELS[name], "subsample") else {}
    return MODELS[name](
        **{"dim": 10, "window": 2, "epochs": 3, "min_count": 2} | subsampling | settings | overrides
    )


def generate_reviews(text_count, seed=0):
    """Return texts and their star ratings (None if unrated). Some are long; some have a unique word."""
    generator = np.random.default_rng(seed)
    texts, labels = [], []
    for index in range(text_count):
        stars = int(generator.integers(1, 6))
        adjectives = (
            POSITIVE_WORDS if stars > 3 else NEGATIVE_WORDS if stars < 3 else POSITIVE_WORDS + NEGATIVE_WORDS
        )
        templates = generator.choice(PHRASE_TEMPLATES, 12 if index % 20 == 0 else generator.integers(1, 4))
        sentences = [
            p.format(noun=generator.choice(NEUTRAL_NOUNS), adjective=generator.choice(adjectives))
            for p in templates
        ]
        texts.append(". ".join(sentences) + (f" once{index}" if index % 25 == 0 else ""))
        labels.append(None if index % 10 == 9 else stars)
    return texts, labels


def sample_examples(stream, max_count=None):
    """Return a stream's first `max_count` examples, including lookup fields, as NumPy arrays."""
    batch, count = stream.items.read(0, len(stream.items)), len(stream.items)
    if stream.sample:
        batch, count = run_sampler(stream.sample, batch, count, np.uint32(7))
    batch = {name: np.asarray(column)[: int(count)][:max_count] for name, column in batch.items()}
    return batch | {name: np.asarray(lookup.gather_values(batch)) for name, lookup in stream.lookups.items()}


def create_random_tables(plan, dtype=np.float64):
    generator = np.random.default_rng(0)
    tables = {
        name: generator.normal(0, 0.3, table.shape).astype(dtype) for name, table in plan.tables.items()
    }
    for name, table in plan.tables.items():
        tables[name][:, list(table.constants)] = list(table.constants.values())
    return tables


def compute_stream_loss(stream, tables, batch):
    """The weighted loss of a batch as a function of whole tables."""
    rows = {read: jax.numpy.asarray(tables[read.table])[get_row_ids(read, batch)] for read in stream.reads}
    return compute_batch_loss(rows, stream.terms, batch, np.ones(len(next(iter(batch.values()))), bool))[0]


def train_until_signal(model, corpus, directory, after_rounds=5, signal_number=signal.SIGINT, **options):
    """Train with checkpoints in `directory`, and raise `signal_number` after `after_rounds` rounds."""
    record_round = loop._record_round

    def record_and_signal(plan, position, totals):
        record_round(plan, position, totals)
        if position.completed_rounds == after_rounds:
            signal.raise_signal(signal_number)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "_record_round", record_and_signal)
        with pytest.raises(KeyboardInterrupt if signal_number == signal.SIGINT else SystemExit):
            sentjax.train(model, corpus, checkpoints=directory, **options)


def start_python(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.path.dirname(__file__)} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_for_exit(process, expected_status=0):
    try:
        stdout, stderr = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == expected_status, stderr
    return stdout, stderr
