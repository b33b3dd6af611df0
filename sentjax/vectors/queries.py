"""Lookups and similarity queries, with the names and signatures of gensim's `KeyedVectors`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, overload

import numpy as np

from sentjax.utils.errors import InputError
from sentjax.vectors.cosine import compute_cosine, find_top_indices, l2_normalize
from sentjax.vectors.subwords import extract_char_ngrams
from sentjax.vectors.vocabulary import Vocabulary

Key = str | int | np.ndarray
Keys = Key | Iterable[Key | tuple[Key, float]] | None
Neighbors = list[tuple[str, float]]

_SCORES_PER_BATCH = 2**22


class QueryMixin:
    """The methods of `Vectors` that follow gensim's interface."""

    words: tuple[str, ...]
    subwords: QueryMixin | None
    _vocabulary: Vocabulary
    _table: np.ndarray  # a row for each word, then one for each sense

    @property
    def vectors(self) -> np.ndarray:
        """float32 [words, vector_size], read-only."""
        return self._table[: len(self)]

    @property
    def vector_size(self) -> int:
        return self._table.shape[1]

    @property
    def index_to_key(self) -> tuple[str, ...]:
        return self.words

    @property
    def key_to_index(self) -> Mapping[str, int]:
        return MappingProxyType(self._vocabulary.word_rows)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, key: object) -> bool:
        return self._vocabulary.find_row(key) is not None

    def __getitem__(self, keys: str | int | slice | Iterable[str]) -> np.ndarray:
        """The vector [vector_size] of a word or an index, or a matrix for several words or a slice."""
        if isinstance(keys, str):
            return self.get_vector(keys)
        if isinstance(keys, int | np.integer | slice):
            return self.vectors[keys]
        return np.array([self.get_vector(key) for key in keys], np.float32).reshape(-1, self.vector_size)

    def get_index(self, key: str) -> int:
        """The index of a word, normalised if necessary. A sense gives the index of its word."""
        row = self._vocabulary.find_row(key)
        if row is None or self._vocabulary.get_word_row(row) < 0:
            raise self._vocabulary.make_unknown_word_error(key)
        return self._vocabulary.get_word_row(row)

    def has_vector(self, key: object) -> bool:
        """Whether `key` is in the vocabulary, or has at least one known subword."""
        return key in self or self._compose_from_subwords(key, "vectors") is not None

    def get_vector(self, key: str | int, norm: bool = False) -> np.ndarray:
        """The vector [vector_size] of a word or an index, scaled to unit length if `norm` is true."""
        key = self._get_word(key) if isinstance(key, int | np.integer) else key
        row = self._vocabulary.find_row(key)
        vector = self._compose_from_subwords(key, "vectors") if row is None else self._table[row]
        if vector is None:
            raise self._vocabulary.make_unknown_word_error(key)
        return l2_normalize(vector) if norm else vector

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine similarity of two words; 0 if either vector is zero."""
        return compute_cosine(self[w1], self[w2])

    def distance(self, w1: str, w2: str) -> float:
        """The cosine distance of two words: `1 - similarity(w1, w2)`."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[str], ws2: Iterable[str]) -> float:
        """The cosine similarity of the mean vectors of two word lists. Unknown words are ignored."""
        left_mean, right_mean = (
            self[self._filter_known_words(words)].mean(axis=0, dtype=np.float64) for words in (ws1, ws2)
        )
        return compute_cosine(left_mean, right_mean)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word farthest from the mean unit vector of `words`. Unknown words are ignored."""
        known_words = self._filter_known_words(words)
        unit_vectors = l2_normalize(self[known_words])
        return min(zip(unit_vectors @ unit_vectors.mean(axis=0), known_words, strict=True))[1]

    @overload
    def most_similar(
        self, positive: Keys = ..., negative: Keys = ..., topn: int = ..., *, restrict_vocab: int | None = ...
    ) -> Neighbors: ...
    @overload
    def most_similar(
        self, positive: Keys = ..., negative: Keys = ..., *, topn: None, restrict_vocab: int | None = ...
    ) -> np.ndarray: ...
    def most_similar(
        self,
        positive: Keys = None,
        negative: Keys = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Neighbors | np.ndarray:
        """The words nearest to the sum of `positive` minus `negative`, excluding the query words.

        Args:
          positive, negative: a word, an index, a vector, or a list of those or of (word, weight) pairs.
          topn: the number of (word, cosine) pairs to return; None for an array [words] of all cosines.
          restrict_vocab: search only this number of words from the start, which are the most frequent.
        """
        if isinstance(negative, int):
            raise InputError(
                f"the second argument is `negative`: for {negative} words, pass `topn={negative}`"
            )
        terms = [*_to_weighted_keys(positive, 1.0), *_to_weighted_keys(negative, -1.0)]
        terms = [(self._get_word(key) if isinstance(key, int | np.integer) else key, w) for key, w in terms]
        if not terms:
            raise InputError("most_similar needs at least one word or vector")
        query = sum(weight * self._get_query_vector(key) for key, weight in terms)
        if not np.isfinite(query).all():
            raise InputError("a query's vectors and weights must be finite")
        scores = l2_normalize(np.asarray(query)) @ self._get_search_matrix(restrict_vocab)
        if topn is None:
            return scores
        return self._select_neighbors(scores, topn, [key for key, _ in terms if isinstance(key, str)])

    def most_similar_batch(
        self, words: Iterable[str], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbors]:
        """`most_similar` for each of `words`, several times faster than a loop."""
        words = [words] if isinstance(words, str) else list(words)
        words = [self._get_word(word) if isinstance(word, int | np.integer) else word for word in words]
        queries, search_matrix = l2_normalize(self[words]), self._get_search_matrix(restrict_vocab)
        batch_size = max(32, _SCORES_PER_BATCH // len(self))
        scores = (
            row
            for start in range(0, len(words), batch_size)
            for row in queries[start : start + batch_size] @ search_matrix
        )
        return [self._select_neighbors(row, topn, [word]) for word, row in zip(words, scores, strict=True)]

    def similar_by_word(self, word: str, topn: int = 10, restrict_vocab: int | None = None) -> Neighbors:
        """`most_similar` for one word."""
        return self.most_similar(word, topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_vector(
        self, vector: np.ndarray, topn: int = 10, restrict_vocab: int | None = None
    ) -> Neighbors:
        """`most_similar` for one `vector` [vector_size]."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def _compose_from_subwords(self, key: object, attribute: str) -> np.ndarray | None:
        """An out-of-vocabulary word's row of `attribute` ("vectors" or "polarities"), from its subwords.

        Returns None if none of its subwords is known.
        """
        if self.subwords is None or not isinstance(key, str):
            return None
        tokenizer = self._vocabulary.tokenizer
        ngrams = extract_char_ngrams(tokenizer.normalize(key) if tokenizer else key)
        rows = [row for row in map(self.subwords._vocabulary.find_row, ngrams) if row is not None]
        return getattr(self.subwords, attribute)[rows].sum(axis=0) / len(ngrams) ** 0.5 if rows else None

    @cached_property
    def _unit_columns(self) -> np.ndarray:
        return np.ascontiguousarray(l2_normalize(self.vectors).T)

    def _get_search_matrix(self, restrict_vocab: int | None) -> np.ndarray:
        return self._unit_columns[:, : restrict_vocab or None]

    def _get_word(self, index: int | np.integer) -> str:
        if not -len(self) <= index < len(self):
            raise InputError(f"there is no word at index {index}: the vocabulary has {len(self):,} words")
        return self.words[index]

    def _get_query_vector(self, key: Key) -> np.ndarray:
        if isinstance(key, str):
            return self.get_vector(key, norm=True)
        if np.shape(key) != (self.vector_size,):
            raise InputError(f"a query vector must have shape ({self.vector_size},), not {np.shape(key)}")
        return np.asarray(key)

    def _select_neighbors(self, scores: np.ndarray, topn: int, query_words: Sequence[str]) -> Neighbors:
        if topn < 1:
            return []
        query_rows = map(self._vocabulary.find_row, query_words)
        excluded_rows = {self._vocabulary.get_word_row(row) for row in query_rows if row is not None}
        rows = find_top_indices(scores, topn + len(excluded_rows))
        pairs = zip(rows.tolist(), scores[rows].tolist(), strict=True)
        return [(self.words[row], score) for row, score in pairs if row not in excluded_rows][:topn]

    def _filter_known_words(self, words: Iterable[str]) -> list[str]:
        if isinstance(words, str):
            raise InputError(f"expected a list of words, not the string {words!r}")
        known_words = [word for word in words if self.has_vector(word)]
        if not known_words:
            raise InputError("none of the words in the list has a vector")
        return known_words


def _to_weighted_keys(keys: Any, default_weight: float) -> list[tuple[Key, float]]:
    if keys is None:
        return []
    is_single_vector = isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.kind in "fiu"
    if is_single_vector or isinstance(keys, str) or not isinstance(keys, Iterable):
        keys = [keys]
    elif isinstance(keys, Mapping):
        keys = [(key, default_weight * weight) for key, weight in keys.items()]
    return [(key[0], key[1]) if isinstance(key, tuple | list) else (key, default_weight) for key in keys]
