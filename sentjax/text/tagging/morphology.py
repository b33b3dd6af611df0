"""HanTa's morphological analysis of unknown words, vectorized over words.

This is `HanoverTagger.analyze_forward` on HanTa's own model, which takes most of HanTa's time on real text. A
state is a pair of morpheme tags; a table holds the maximum log-probability of ending a morpheme at each
letter in each state.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

START = (0, 1)  # the state before a word's first morpheme, and before a sentence's first word
_BEAM_WIDTH = 4  # a state is kept if its log-probability is within 1 of the fourth highest
_MAX_SUFFIX_LENGTH = 4
_MAX_MORPHEME_LENGTH = 24
_WHOLE_WORD_PENALTY = 4.6


class Morphology:
    """The morpheme model of a `HanoverTagger`, as arrays."""

    def __init__(self, hanta: Any, word_tags: Sequence[int]) -> None:
        states = [START, *sorted(hanta.LP_trans.keys() - {START})]
        transitions, endings = [], []
        for source, state in enumerate(states):
            for tag, score in hanta.LP_trans[state].items():
                if tag > 0:
                    transitions.append((states.index((state[1], tag)), source, score))
                else:
                    endings.append((word_tags.index(-tag), state[1], source, score))
        targets, self.transition_sources, self.transition_log_probs = map(
            np.array, zip(*sorted(transitions), strict=True)
        )
        self.transition_groups = np.unique(targets, return_index=True)[1]  # one for each state but START
        tags, last_tags, self.end_sources, self.end_scores = map(np.array, zip(*sorted(endings), strict=True))
        pairs, self.end_groups = np.unique(np.c_[tags, last_tags], axis=0, return_index=True)
        self.end_tags, self.tag_groups = np.unique(pairs[:, 0], return_index=True)
        self.word_tag_count = len(word_tags)

        # The open classes, which admit unseen morphemes, occupy the first columns.
        open_tags = sorted(hanta.LP_hapax_t)
        columns = open_tags + sorted({tag for _, tag in states[1:]} - set(open_tags))
        self.state_columns = np.array([columns.index(tag) for _, tag in states[1:]])
        morphemes = dict.fromkeys(morpheme for tag in columns for morpheme in hanta.LP_m_t[tag])
        self.morphemes = {morpheme: row for row, morpheme in enumerate(morphemes, 1)}  # row 0: unseen
        self.morpheme_scores = np.full((len(morphemes) + 1, len(columns)), -np.inf)
        for column, tag in enumerate(columns):
            tag_scores = hanta.LP_m_t[tag]
            self.morpheme_scores[[self.morphemes[m] for m in tag_scores], column] = list(tag_scores.values())
        self.suffixes = {suffix: row for row, suffix in enumerate(sorted(hanta.LP_s_t[open_tags[0]]))}
        self.suffix_scores = np.array([[hanta.LP_s_t[tag][s] for tag in open_tags] for s in self.suffixes])
        unseen_scores = [hanta.Int_t + hanta.LP_hapax_t[tag] for tag in open_tags]
        self.length_scores = unseen_scores + np.array([hanta.LP_len_t[tag] for tag in open_tags]).T

    def analyze_words(self, words: Sequence[str]) -> np.ndarray:
        """Returns [words, word tags] log P(word, tag), for lower-case `words` of equal length."""
        word_length = len(words[0])
        suffixes = self._find_suffix_rows(words)
        table = np.full((word_length + 1, len(words), len(self.state_columns) + 1), -np.inf)
        table[0, :, 0] = 0
        for start in range(word_length):
            row = table[start]
            threshold = np.partition(row, -_BEAM_WIDTH, axis=1)[:, -_BEAM_WIDTH, None] - 1
            transition_scores = (
                np.where(row < threshold, -np.inf, row)[:, self.transition_sources]
                + self.transition_log_probs
            )
            entry_scores = np.maximum.reduceat(transition_scores, self.transition_groups, axis=1)
            path_scores = self._compute_emissions(words, start, suffixes).take(self.state_columns, axis=2)
            path_scores += entry_scores
            later_rows = table[start + 1 :, :, 1:]
            np.maximum(later_rows, path_scores, out=later_rows)
        final_scores = np.maximum.reduceat(
            table[-1][:, self.end_sources] + self.end_scores, self.end_groups, axis=1
        )
        scores = np.full((len(words), self.word_tag_count), -np.inf)
        scores[:, self.end_tags] = np.logaddexp.reduceat(final_scores, self.tag_groups, axis=1)
        return scores

    def _find_suffix_rows(self, words: Sequence[str]) -> np.ndarray:
        """Returns [length, end, words] rows of the longest known suffix of `word[:end]` within `length`."""
        word_length = len(words[0])
        rows = np.zeros((_MAX_SUFFIX_LENGTH + 1, word_length + 1, len(words)), np.intp)
        for length in range(1, _MAX_SUFFIX_LENGTH + 1):
            for end in range(length + 1, word_length + 1):
                rows[length, end] = [self.suffixes.get(word[end - length : end], 0) for word in words]
            rows[length] = np.where(rows[length], rows[length], rows[length - 1])
        return rows

    def _compute_emissions(self, words: Sequence[str], start: int, suffixes: np.ndarray) -> np.ndarray:
        """Returns [ends, words, morpheme tags] log P(word[start:end] | tag)."""
        word_length = len(words[0])
        ends = range(start + 1, word_length + 1)
        get_row = self.morphemes.get
        scores = self.morpheme_scores[np.array([[get_row(w[start:end], 0) for w in words] for end in ends])]

        lengths = np.arange(1, len(ends) + 1)
        unseen_scores = self.suffix_scores[
            suffixes[np.minimum(lengths - 1, _MAX_SUFFIX_LENGTH), start + lengths]
        ]
        unseen_scores += self.length_scores[np.minimum(lengths, _MAX_MORPHEME_LENGTH), None]
        unseen_scores[lengths == word_length] -= _WHOLE_WORD_PENALTY
        unseen_scores[(lengths < 3) & (word_length > 3)] = -np.inf
        open_class_scores = scores[..., : unseen_scores.shape[-1]]
        np.copyto(open_class_scores, unseen_scores, where=np.isinf(open_class_scores))
        return scores
