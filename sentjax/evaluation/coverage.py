"""Vocabulary coverage of test items, and detection of duplicates and of overlap with the training data."""

import logging
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any
from weakref import WeakSet

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.options import CorpusOptions, LegacyCorpusOptions
from sentjax.corpus.reading import read_with_options
from sentjax.text.normalization import has_han, simplify_words
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Provenance, Vectors
from sentjax.vectors.provenance import hash_spans

log = logging.getLogger(__name__)

INCOMPLETE_PROVENANCE_MESSAGE = (
    "incomplete provenance, so some test items from the training data may not be excluded"
)

_MAX_SHORT_TEXT_LENGTH = 64  # tokens
_MIN_SPAN_LENGTH = 6  # tokens; a shorter span could match a common phrase by chance
_logged_vectors: WeakSet[Vectors] = WeakSet()


def find_rows(vectors: Vectors, words: Iterable[str]) -> np.ndarray:
    """Return [words] rows, or -1. A word matches as written, lowercased or in either Chinese script."""
    word_to_row = vectors.key_to_index

    def find_row(word: str) -> int:
        if has_han(word) and word in vectors:
            return vectors.get_index(word)
        return word_to_row.get(word, word_to_row.get(word.lower(), -1))

    return np.array(list(map(find_row, words)), np.intp)


def get_word_counts(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    """Return the training count of the word in each of `rows`, and 0 for row -1."""
    if vectors.counts is None:
        raise InputError("these vectors have no word counts: load a run directory, not an exported file")
    return np.where(rows >= 0, vectors.counts[rows], 0)


def read_with_training_tokenizer(vectors: Vectors, path: PathLike, **options: Any) -> Corpus:
    """Read the corpus at `path` with the tokenizer settings of `vectors`, overridden by `options`."""
    options_class = CorpusOptions
    if tokenizer := vectors.tokenizer:
        options = {
            "tokenizer": "whitespace" if tokenizer.whitespace else "auto",
            "drop_numerals": tokenizer.drop_numerals,
            "drop_user_names": tokenizer.drop_user_names,
            "user_words": tokenizer.user_words or None,
        } | options
        options_class = LegacyCorpusOptions if tokenizer.revision == 1 else CorpusOptions
    return read_with_options(path, options_class(**options))


def has_complete_provenance(vectors: Vectors) -> bool:
    """Return whether `vectors.provenance` covers all of their training data."""
    return vectors.provenance is not None and vectors.provenance.complete


def seen_texts(vectors: Vectors, corpus: Corpus) -> np.ndarray:
    """Return a bool [texts] mask of the texts of `corpus` that `vectors` are known to have been trained on.

    A text of up to 64 tokens also matches if a training text is its prefix or suffix and covers at least
    half of it, because SST contains many of Movie Review's snippets split into sentences.
    """
    provenance, tokenizer = _get_provenance(vectors), vectors.tokenizer
    if tokenizer and tokenizer.revision == 1 and len(corpus.legacy_corpus) == len(corpus):
        corpus = corpus.legacy_corpus
    is_seen, words = provenance.contains_texts(corpus.words, corpus.ids, corpus.offsets), corpus.words
    if tokenizer and tokenizer.stop_words:  # the provenance hashes exclude stop words
        words = tuple(word if tokenizer.keeps_piece(word) else "" for word in words)
        is_seen |= provenance.contains_texts(words, corpus.ids, corpus.offsets)
    for word_variants in {words, tuple(simplify_words(words))}:
        text_indices, hashes = _hash_majority_spans(corpus, word_variants)
        is_seen[text_indices[np.isin(hashes, provenance.text_hashes)]] = True
    return is_seen


def mask_duplicates(items: Iterable[Hashable]) -> np.ndarray:
    """Return a bool [items] mask of repeats of earlier items, which would bias a score and its interval."""
    first_indices: dict[Hashable, int] = {}
    return np.array(
        [first_indices.setdefault(item, index) != index for index, item in enumerate(items)], bool
    )


def mask_duplicate_texts(corpus: Corpus) -> np.ndarray:
    """Return a bool [texts] mask of the texts with the same tokens and label sign as an earlier text."""
    ids, signs = np.asarray(corpus.ids), corpus.labels.signs if corpus.labels else np.zeros(len(corpus))
    texts = (ids[start:end].tobytes() for start, end in pairwise(corpus.offsets.tolist()))
    return mask_duplicates(zip(texts, signs.tolist(), strict=True))


def _hash_majority_spans(corpus: Corpus, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each split of a short text into two spans, return the text's index and the longer span's hash."""
    lengths = np.diff(corpus.offsets)
    short_indices = np.flatnonzero(lengths <= _MAX_SHORT_TEXT_LENGTH)
    ids = corpus.ids[np.repeat(lengths <= _MAX_SHORT_TEXT_LENGTH, lengths)]
    text_indices = np.repeat(short_indices, lengths[short_indices])
    ends = np.repeat(lengths[short_indices].cumsum(), lengths[short_indices])
    starts, split_points = ends - lengths[text_indices], np.arange(len(ids))
    is_prefix = split_points - starts > ends - split_points
    span_starts, span_ends = (
        np.where(is_prefix, starts, split_points),
        np.where(is_prefix, split_points, ends),
    )
    is_long_enough = span_ends - span_starts >= _MIN_SPAN_LENGTH
    hashes = hash_spans(
        words, ids, np.arange(len(ids) + 1), span_starts[is_long_enough], span_ends[is_long_enough]
    )
    return text_indices[is_long_enough], hashes


def seen_words(vectors: Vectors, words: Iterable[str]) -> np.ndarray:
    """Return a bool [words] mask of the `words` that are known to be in a training lexicon of `vectors`."""
    training_lexicon = _get_provenance(vectors).lexicon
    return np.array([word in training_lexicon or word.lower() in training_lexicon for word in words], bool)


def _get_provenance(vectors: Vectors) -> Provenance:
    if not has_complete_provenance(vectors) and vectors not in _logged_vectors:
        _logged_vectors.add(vectors)
        log.info("%r: %s", vectors, INCOMPLETE_PROVENANCE_MESSAGE)
    return vectors.provenance or Provenance(np.empty(0))


def restrict_to_shared_words(vector_sets: Sequence[Vectors]) -> list[Vectors]:
    """Return copies of `vector_sets` that every benchmark scores on the same items.

    Each copy has the intersection of the vocabularies, no subwords, the counts of the first set that has
    counts, and the merged provenance of all sets. A single set is returned unchanged.
    """
    if len(vector_sets) < 2:
        return list(vector_sets)
    shared_words = set(vector_sets[0].words).intersection(*(vectors.words for vectors in vector_sets[1:]))
    if not shared_words:
        raise InputError("these vectors have no word in common: evaluate them one at a time")
    count_source = next((vectors for vectors in vector_sets if vectors.counts is not None), vector_sets[0])
    words = [word for word in count_source.words if word in shared_words]
    counts = None if count_source.counts is None else count_source.counts[find_rows(count_source, words)]
    provenance = Provenance.merge_records(*(vectors.provenance for vectors in vector_sets))

    def restrict_vectors(vectors: Vectors) -> Vectors:
        rows = find_rows(vectors, words)
        return vectors.replace(
            words=words,
            matrix=vectors.vectors[rows],
            counts=counts,
            polarities=None if vectors.polarities is None else vectors.polarities[rows],
            senses=None,
            subwords=None,
            provenance=provenance and replace(provenance, complete=has_complete_provenance(vectors)),
        )

    return list(map(restrict_vectors, vector_sets))
