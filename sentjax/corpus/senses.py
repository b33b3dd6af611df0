"""Senses: the (word, part of speech) pairs that occur in a corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.corpus.corpus import Corpus
from sentjax.text.tagging import POS_CLASSES

SLICE_SIZE = 1 << 22


class Senses(NamedTuple):
    """The senses of a vocabulary, sorted by word.

    Attributes:
      words: [senses] the word ids.
      tags: [senses] indices into `POS_CLASSES`.
      counts: [senses] the number of occurrences.
      sense_ids: int32 [vocabulary, tags], the index of the sense of each (word, tag) pair.
    """

    words: np.ndarray
    tags: np.ndarray
    counts: np.ndarray
    sense_ids: np.ndarray

    @classmethod
    def from_corpus(cls, corpus: Corpus, vocabulary_size: int, tags: np.ndarray | None) -> Senses:
        """Counts the senses of the first `vocabulary_size` words.

        Args:
          corpus: the texts.
          vocabulary_size: the number of words to keep.
          tags: [tokens] the POS classes. If None, each word has one sense.
        """
        pair_counts = corpus.counts[:, None]
        if tags is not None:
            pair_counts = np.zeros((len(corpus.words), len(POS_CLASSES)), np.int64)
            for start in range(0, len(tags), SLICE_SIZE):
                span = slice(start, start + SLICE_SIZE)
                np.add.at(
                    pair_counts.reshape(-1), corpus.ids[span] * np.int64(len(POS_CLASSES)) + tags[span], 1
                )
        occurs = pair_counts[:vocabulary_size] > 0
        sense_ids = np.maximum(0, np.cumsum(occurs, dtype=np.int32).reshape(occurs.shape) - 1)
        words, classes = np.nonzero(occurs)
        return cls(words, classes, pair_counts[words, classes], sense_ids)

    def format_names(self, words: Sequence[str]) -> list[str]:
        """Each sense's name, such as "like/VB", given the vocabulary `words`."""
        return [f"{words[word]}/{POS_CLASSES[tag]}" for word, tag in zip(self.words, self.tags, strict=True)]

    def average_by_word(self, rows: np.ndarray) -> np.ndarray:
        """[vocabulary, D]: for each word, the count-weighted mean of its senses' `rows` [senses, D]."""
        starts = np.flatnonzero(np.diff(self.words, prepend=-1))
        weights = self.counts / np.add.reduceat(self.counts, starts)[self.words]
        return np.add.reduceat(rows * weights[:, None].astype(rows.dtype), starts)
