"""Pretrained encodings of a corpus's vocabulary, of frequent words outside it, and of the seeds."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.corpus import Corpus
from sentjax.encoders.encoder import Encoder
from sentjax.lexicon import Lexicon
from sentjax.lexicon.languages import is_foreign, load_built_in_seeds
from sentjax.polarity.common_words import list_common_words
from sentjax.polarity.seeds import SeedSource, read_seeds
from sentjax.text.language import ENGLISH
from sentjax.text.normalization import fold_word
from sentjax.utils.errors import InputError
from sentjax.vectors.cosine import l2_normalize

log = logging.getLogger(__name__)

SMALL_CORPUS_TOKEN_COUNT = 1_000_000  # tokens
MAX_SEEDS = 8000  # the kernel regression solves a [seeds, seeds] system
MIN_KNOWN_FRACTION = 0.5  # of the most frequent words


class Prior(NamedTuple):
    """Centred, unit-length encodings. A word that is unknown to the encoder has a zero vector.

    Attributes:
      encoder: the source of the encodings.
      words: the vocabulary, followed by frequent words outside it.
      encodings: [words, features].
      seeds: the polar seed words, in any language, and their scores.
      seed_encodings: [seeds, features].
    """

    encoder: Encoder
    words: tuple[str, ...]
    encodings: np.ndarray
    seeds: dict[str, float]
    seed_encodings: np.ndarray


def build_prior(
    encoder: Encoder, corpus: Corpus, vocabulary: Sequence[str], seed_source: SeedSource | None
) -> Prior:
    """Encodes the vocabulary, the frequent words outside it and the seeds.

    Args:
      encoder: the pretrained encoder.
      corpus: determines the language and the spelling of the added words.
      vocabulary: the words that are trained.
      seed_source: as for `read_seeds`. If None, the language's built-in seeds and the larger English list.
    """
    lexicon = load_built_in_seeds(corpus.language) if seed_source is None else read_seeds(seed_source)
    seeds = _select_polar_words(lexicon, vocabulary)
    added_words = list_common_words(
        encoder, corpus, vocabulary, () if is_foreign(lexicon, corpus.language) else seeds
    )
    if seed_source is None:
        seeds |= _select_polar_words(load_built_in_seeds(ENGLISH), vocabulary)
    all_words = list(dict.fromkeys([*vocabulary, *added_words, *seeds]))
    rows = encoder.embed_words(all_words)
    _check_language(encoder, corpus, rows[: len(vocabulary)])

    is_known, word_count = np.count_nonzero(rows, axis=1) > 0, len(vocabulary) + len(added_words)
    rows = l2_normalize(rows)
    rows = l2_normalize(rows - rows[:word_count][is_known[:word_count]].mean(axis=0)) * is_known[:, None]
    word_to_row = {word: row for row, word in enumerate(all_words) if is_known[row]}
    words = (*vocabulary, *(word for word in added_words if word in word_to_row))
    seeds = {word: score for word, score in seeds.items() if word in word_to_row}
    output_rows = [*range(len(vocabulary)), *(word_to_row[word] for word in words[len(vocabulary) :])]
    return Prior(encoder, words, rows[output_rows], seeds, rows[[word_to_row[word] for word in seeds]])


def report_prior(prior: Prior | None, corpus: Corpus, vocabulary_size: int) -> None:
    """Logs the encoder's coverage of the first `vocabulary_size` words, or suggests one if data is scarce."""
    if prior:
        known_count = np.count_nonzero(prior.encodings[:vocabulary_size].any(axis=1))
        counts = (
            f"{count:,}" for count in (known_count, vocabulary_size, len(prior.words) - vocabulary_size)
        )
        log.info("%s knows %s of the %s words, and adds %s common ones", prior.encoder.name, *counts)
    elif len(corpus.ids) < SMALL_CORPUS_TOKEN_COUNT:
        log.info(
            "This corpus is too small to learn good word similarities: "
            "`pretrained='auto'` downloads an encoder that helps"
        )


def _select_polar_words(lexicon: Lexicon, vocabulary: Sequence[str]) -> dict[str, float]:
    """The alphabetic polar words of `lexicon`, since an encoder represents emoticons poorly.

    At most MAX_SEEDS are kept: first those in `vocabulary`, then those with the largest absolute scores.
    """
    words = [word for word in lexicon if lexicon[word] and word.isalpha()]
    vocabulary_keys = set(map(fold_word, vocabulary))
    if len(words) > MAX_SEEDS:
        words = sorted(words, key=lambda word: (fold_word(word) not in vocabulary_keys, -abs(lexicon[word])))[
            :MAX_SEEDS
        ]
    return {word: lexicon[word] for word in words}


def _check_language(encoder: Encoder, corpus: Corpus, rows: np.ndarray) -> None:
    """Detects a language mismatch: a vector file lacks the words, and a model maps them all to one vector."""
    frequent_rows = rows[:1000]
    known_rows = frequent_rows[frequent_rows.any(axis=1)]
    if encoder.vocabulary is None and corpus.language is not ENGLISH:
        known_rows = np.unique(known_rows.round(3), axis=0)
    if len(known_rows) < max(2, MIN_KNOWN_FRACTION * len(frequent_rows)):
        raise InputError(
            f"{encoder.name} knows {len(known_rows):,} of the {len(frequent_rows):,} most frequent words of "
            "the texts: set `pretrained` to an encoder in their language; "
            "`pretrained='auto'` supports 50 languages"
        )
