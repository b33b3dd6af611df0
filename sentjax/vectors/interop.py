"""Conversions for other libraries: gensim's `KeyedVectors`, and the matrix of an embedding layer."""

import logging
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from sentjax.utils.errors import InputError
from sentjax.vectors.queries import QueryMixin

log = logging.getLogger(__name__)

TokenVocabulary = Iterable[str] | Mapping[str, int]

_DEFAULT_PADDING_TOKENS = ("<pad>", "[pad]", "")


def to_gensim(vectors: QueryMixin, columns: Mapping[str, np.ndarray | None]) -> Any:
    """A `KeyedVectors` with a copy of the word vectors, and `columns` (each [words]) as their attributes."""
    try:
        from gensim.models import KeyedVectors
    except ImportError as error:
        raise InputError(
            "`to_gensim` needs gensim. If it has no build for this Python, call `export(path)` here "
            "and `KeyedVectors.load_word2vec_format(path)` in an interpreter that has it"
        ) from error

    keyed_vectors = KeyedVectors(vectors.vector_size)
    keyed_vectors.add_vectors(list(vectors.words), vectors.vectors)
    keyed_vectors.expandos = {name: values.copy() for name, values in columns.items() if values is not None}
    return keyed_vectors


def build_embedding_matrix(
    vectors: QueryMixin, vocabulary: TokenVocabulary, padding: str | None, unknown: str, seed: int
) -> np.ndarray:
    """See `Vectors.embedding_matrix`."""
    if unknown not in ("random", "zeros"):
        raise InputError(f"`unknown` must be 'random' or 'zeros', not {unknown!r}")
    token_ids = _list_token_ids(vocabulary)
    if padding is not None and all(token != padding for token, _ in token_ids):
        raise InputError(f"the padding token {padding!r} is not in the vocabulary")
    words = [
        (token, row)
        for token, row in token_ids
        if (token.lower() not in _DEFAULT_PADDING_TOKENS if padding is None else token != padding)
    ]
    known_tokens = {row: token for token, row in words if vectors.has_vector(token)}
    unknown_rows = sorted({row for _, row in words} - known_tokens.keys())
    if not known_tokens:
        raise InputError("no token of the vocabulary has a vector: check its language and letter case")
    log.info(
        "%d of the vocabulary's %d words have vectors",
        len(known_tokens),
        len(known_tokens) + len(unknown_rows),
    )

    matrix = np.zeros((1 + max(row for _, row in token_ids), vectors.vector_size), np.float32)
    matrix[list(known_tokens)] = vectors[known_tokens.values()]
    if unknown == "random":
        mean, std = vectors.vectors.mean(axis=0), vectors.vectors.std(axis=0)
        matrix[unknown_rows] = np.random.default_rng(seed).normal(mean, std, (len(unknown_rows), len(mean)))
    return matrix


def _list_token_ids(vocabulary: TokenVocabulary) -> list[tuple[str, int]]:
    if isinstance(vocabulary, Mapping):
        token_ids = list(vocabulary.items())
    elif isinstance(vocabulary, str | Set):
        raise InputError("`vocabulary` must be a list of tokens in the order of their ids, or a dict of ids")
    else:
        token_ids = [(token, row) for row, token in enumerate(vocabulary)]
    for token, row in token_ids:
        if not (isinstance(token, str) and isinstance(row, int | np.integer) and row >= 0):
            raise InputError(f"`vocabulary` must map tokens to ids of at least 0, not {token!r} to {row!r}")
    return token_ids
