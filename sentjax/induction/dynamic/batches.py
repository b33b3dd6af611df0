"""Packs sentences into batches of one shape, so that each function is compiled once."""

from collections import deque
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sentjax.induction.dynamic.trees import UNKNOWN, Forest

SEQUENCES_PER_BATCH, SEQUENCE_LENGTH = 16, 64
MAX_PATH_DEPTH = 12  # a longer path is truncated at the root end

IndexArray = Any  # a NumPy array, or under jit its tracer


class TaggerBatch(NamedTuple):
    """The input features of each word, as in `Forest`.

    `path_words` and `path_links` are [SEQUENCES_PER_BATCH, SEQUENCE_LENGTH, MAX_PATH_DEPTH]. The other
    fields are [SEQUENCES_PER_BATCH, SEQUENCE_LENGTH].
    """

    sentence_ids: IndexArray
    words: IndexArray
    centres: IndexArray
    positions: IndexArray
    path_words: IndexArray
    path_links: IndexArray

    def mask_words(self, is_masked: np.ndarray) -> TaggerBatch:
        """Replace the words in the [table rows] `is_masked` by `UNKNOWN` in all features, so none leaks."""
        word_fields = {name: getattr(self, name) for name in ("words", "centres", "path_words")}
        return self._replace(
            **{name: np.where(is_masked[ids], UNKNOWN, ids) for name, ids in word_fields.items()}
        )


def pack_sentences(offsets: np.ndarray) -> np.ndarray:
    """Pack the sentences at `offsets` into int32 [sequences, SEQUENCE_LENGTH] word indices, padded with -1.

    A sentence is split only if it is longer than `SEQUENCE_LENGTH`.
    """
    segments = (
        range(segment_start, min(segment_start + SEQUENCE_LENGTH, end))
        for start, end in pairwise(offsets)
        for segment_start in range(start, end, SEQUENCE_LENGTH)
    )
    pending_segments, sequences = deque(sorted(segments, key=len)), []
    while pending_segments:
        sequence = list(pending_segments.pop())
        while pending_segments and len(sequence) + len(pending_segments[0]) <= SEQUENCE_LENGTH:
            sequence += pending_segments.popleft()
        sequences.append(np.array(sequence + [-1] * (SEQUENCE_LENGTH - len(sequence)), np.int32))
    return np.array(sequences, np.int32).reshape(-1, SEQUENCE_LENGTH)


def gather_batch(forest: Forest, sequences: np.ndarray) -> TaggerBatch:
    """Gather the features of `sequences` from `pack_sentences`. Padding has a separate sentence id.

    The LSTM state is reset between sentence ids, so padding affects no word.
    """
    sentence_ids = np.searchsorted(forest.offsets, sequences, side="right").astype(np.int32)
    path_words, path_links = forest.gather_paths(sequences, MAX_PATH_DEPTH)
    return TaggerBatch(
        sentence_ids,
        forest.words[sequences],
        forest.centres[sequences],
        forest.positions[sequences],
        path_words,
        path_links,
    )
