"""Text vectors and text polarities, pooled from those of the words."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import overload

import numpy as np

from sentjax.scoring import Scorer
from sentjax.utils.errors import InputError
from sentjax.vectors.cosine import l2_normalize
from sentjax.vectors.queries import QueryMixin
from sentjax.vectors.vocabulary import MAX_KEY_LENGTH, Text, coerce_text


class PoolingMixin(QueryMixin):
    """The methods of `Vectors` that take whole texts."""

    polarities: np.ndarray | None
    senses: PoolingMixin | None
    subwords: PoolingMixin | None
    scorer: Scorer | None

    def encode(self, texts: str | Iterable[Text]) -> np.ndarray:
        """Returns float32 [texts, vector_size]: the mean of each text's unit word vectors.

        A text in which no word has a vector gives zeros.

        Args:
          texts: each a string, which is tokenised as in training, or a list of tokens.
            A single string gives a single vector [vector_size].
        """

        def compute_oov_vector(token: str) -> np.ndarray | None:
            vector = self._compose_from_subwords(token, "vectors")
            return None if vector is None else l2_normalize(vector)

        return self._pool_texts(self._unit_table, compute_oov_vector, texts)

    @overload
    def polarity(self, texts: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def polarity(self, texts: Iterable[Text]) -> np.ndarray: ...
    def polarity(self, texts: str | Iterable[Text]) -> float | np.ndarray:
        """Returns float32 [texts]: above 0 is positive, and 0 is unknown.

        A vocabulary word gets its stored polarity. Any other text gets its polarity from `scorer` or,
        if that is None, the mean polarity of its words.

        Args:
          texts: each a word, a text or a list of tokens. A single string gives a float.
        """
        if isinstance(texts, str):
            return float(self.polarity([texts])[0])
        if self.scorer is None:
            return self._pool_texts(self._polarity_table, self._compute_subword_polarity, texts)
        inputs = list(map(coerce_text, _check_texts(texts)))
        single_words = (
            text if isinstance(text, str) else text[0] if len(text) == 1 else "" for text in inputs
        )
        rows = [
            None if self.polarities is None or len(word) > MAX_KEY_LENGTH else self._vocabulary.find_row(word)
            for word in single_words
        ]
        results = np.array([0 if row is None else self._polarity_table[row] for row in rows], np.float32)
        for text_type in (str, list):
            if indices := [
                index
                for index, row in enumerate(rows)
                if row is None and isinstance(inputs[index], text_type)
            ]:
                results[indices] = self.scorer.polarity([inputs[index] for index in indices])
        return results

    def get_word_polarities(self, words: Iterable[str]) -> np.ndarray:
        """Returns float32 [words]: each word's stored polarity, else that of its subwords, else NaN."""
        table, find_row = self._polarity_table, self._vocabulary.find_row
        values = (
            self._compute_subword_polarity(word) if (row := find_row(word)) is None else table[row]
            for word in words
        )
        return np.array([np.nan if value is None else value for value in values], np.float32)

    def _compute_subword_polarity(self, word: str) -> np.ndarray | None:
        has_subword_polarities = self.subwords is not None and self.subwords.polarities is not None
        return self._compose_from_subwords(word, "polarities") if has_subword_polarities else None

    @cached_property
    def _unit_table(self) -> np.ndarray:
        return l2_normalize(self._table)

    @cached_property
    def _polarity_table(self) -> np.ndarray:
        if self.polarities is None:
            raise InputError(
                "these vectors have no polarities: train a sentiment model with labels or a lexicon, "
                "and load its directory rather than an export"
            )
        if self.senses is not None and self.senses.polarities is not None:
            return np.concatenate([self.polarities, self.senses.polarities])
        sense_polarities = np.append(self.polarities, np.float32(0))[self._vocabulary.sense_word_rows]
        return np.concatenate([self.polarities, sense_polarities])

    def _pool_texts(
        self,
        table: np.ndarray,
        compute_oov_row: Callable[[str], np.ndarray | None],
        texts: str | Iterable[Text],
    ) -> np.ndarray:
        if isinstance(texts, str):
            return self._pool_texts(table, compute_oov_row, [texts])[0]
        means, compute_oov_row = [], cache(compute_oov_row)
        for rows, oov_tokens in self._vocabulary.look_up_texts(_check_texts(texts)):
            oov_rows = [row for row in map(compute_oov_row, oov_tokens) if row is not None]
            total = np.ones(len(rows), np.float32) @ table.take(rows, axis=0) + sum(oov_rows)
            means.append(total / max(1, len(rows) + len(oov_rows)))
        return np.array(means, np.float32).reshape(-1, *table.shape[1:])


def _check_texts(texts: Iterable[Text]) -> Iterable[Text]:
    if hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(f"expected a text, or a list or one column of texts, not a {type(texts).__name__}")
    return texts
