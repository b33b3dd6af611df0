"""A corpus as a shuffled sequence of tokens or of texts, which is read in blocks."""

from collections.abc import Mapping

import numpy as np

from sentjax.corpus.corpus import Corpus


class TokenItems:
    """Every token, with the texts in random order because files are often sorted by label.

    Args:
      corpus: provides the fields `word` (the word id) and `text` (the text index).
      seed: the seed of the order of the texts.
      per_token: additional fields, each [tokens].
      per_text: additional fields, each [texts]; a text's value is repeated for each of its tokens.
    """

    def __init__(
        self,
        corpus: Corpus,
        seed: int,
        per_token: Mapping[str, np.ndarray] = {},
        per_text: Mapping[str, np.ndarray] = {},
    ) -> None:
        self.per_token = {"word": corpus.ids, **per_token}
        self.per_text = {"text": np.arange(len(corpus), dtype=np.int32), **per_text}
        self.order = np.random.default_rng(seed).permutation(len(corpus))
        self.offsets = np.cumsum(np.r_[0, np.diff(corpus.offsets)[self.order]])
        self.shifts = corpus.offsets[self.order] - self.offsets[:-1]

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def read(self, start: int, stop: int) -> dict[str, np.ndarray]:
        first, last = self.offsets.searchsorted(start, "right") - 1, self.offsets.searchsorted(stop)
        lengths = np.diff(self.offsets[first : last + 1].clip(start, stop))
        positions = np.arange(start, stop) + self.shifts[first:last].repeat(lengths)
        texts = self.order[first:last]
        return {name: np.asarray(values).take(positions) for name, values in self.per_token.items()} | {
            name: values[texts].repeat(lengths) for name, values in self.per_text.items()
        }


class TextItems:
    """Whole texts, in the field `words` [texts, width]. Padding and out-of-vocabulary words are -1.

    Args:
      corpus: the texts.
      text_indices: the texts to read, in order.
      width: the maximum number of tokens in a text.
      vocabulary_size: the lowest id that is out of vocabulary.
      per_text: additional fields, each with one value for every text of `corpus`.
    """

    def __init__(
        self,
        corpus: Corpus,
        text_indices: np.ndarray,
        width: int,
        vocabulary_size: int,
        **per_text: np.ndarray,
    ):
        self.corpus, self.text_indices, self.width, self.vocabulary_size = (
            corpus,
            text_indices,
            width,
            vocabulary_size,
        )
        self.per_text = per_text

    def __len__(self) -> int:
        return len(self.text_indices)

    def read(self, start: int, stop: int) -> dict[str, np.ndarray]:
        texts = self.text_indices[start:stop]
        positions = self.corpus.offsets[texts, None] + np.arange(self.width)
        words = np.asarray(self.corpus.ids).take(positions, mode="clip")
        is_valid = (positions < self.corpus.offsets[texts + 1, None]) & (words < self.vocabulary_size)
        return {"words": np.where(is_valid, words, -1)} | {
            name: x[texts] for name, x in self.per_text.items()
        }


def group_by_length(corpus: Corpus, text_indices: np.ndarray, seed: int) -> list[tuple[np.ndarray, int]]:
    """Shuffles texts and buckets them by length, so that none is truncated and padding is small.

    Args:
      corpus: the texts.
      text_indices: the texts to include.
      seed: the seed of the shuffle.

    Returns:
      (text indices, maximum length) for each bucket.
    """
    text_indices = np.random.default_rng(seed).permutation(text_indices)
    lengths = np.diff(corpus.offsets)[text_indices]
    groups = np.ceil(np.log2(np.maximum(lengths, 32) / 32) / 2)
    return [
        (text_indices[groups == group], int(lengths[groups == group].max())) for group in np.unique(groups)
    ]
