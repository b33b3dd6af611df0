"""Beam-search Viterbi for a trigram tagger, advancing many sentences by one word at a time.

It prunes as `HanoverTagger.tag_sent_viterbi` does. A state is a sentence's last two tags. The active states
of all sentences are stored in flat arrays, ordered by sentence and then by last tag, so the predecessors of a
state are contiguous.
"""

from typing import NamedTuple

import numpy as np

from sentjax.utils.ranges import concatenate_ranges

_BEAM_WIDTH = 6  # a state is kept if its log-probability is within 1 of its sentence's sixth highest
_SENTENCE_STRIDE = 2.0**16  # more than any sentence's negative log-probability


class TagCandidates(NamedTuple):
    """The candidate tags of all words, concatenated, in ascending order within a word."""

    offsets: np.ndarray  # [words + 1]
    tags: np.ndarray
    scores: np.ndarray  # log P(word | tag)


def decode_tags(
    words: np.ndarray, starts: np.ndarray, candidates: TagCandidates, trigrams: np.ndarray
) -> np.ndarray:
    """Returns uint8 [words]: the tag of each word on the most probable path.

    Args:
      words: [words] indices into `candidates`, with the sentences concatenated.
      starts: [sentences] the index of each sentence's first word.
      candidates: the candidate tags and their emission scores.
      trigrams: [T + 1, T + 1, T + 1] log P(third | first, second); tag T is the sentence boundary.
    """
    width = len(trigrams)
    boundary_tag, transitions = width - 1, trigrams.ravel()
    lengths = np.diff(starts, append=len(words))
    order = np.argsort(-lengths, kind="stable")  # so that the unfinished sentences are always a prefix
    starts, lengths = starts[order], lengths[order]

    sentence = np.arange(len(starts))
    previous_tag = last_tag = np.full(len(starts), boundary_tag)
    score = np.zeros(len(starts))
    active, unfinished_count = sentence, len(starts)
    history = []
    for position in range(lengths.max(initial=0)):
        # Pair each candidate tag of each sentence's next word with each of the sentence's active states.
        word = words[starts[:unfinished_count] + position]
        candidate_counts = candidates.offsets[word + 1] - candidates.offsets[word]
        candidate = concatenate_ranges(candidates.offsets[word], candidate_counts)
        sentence, previous_tag, last_tag, score = (
            sentence[active],
            previous_tag[active],
            last_tag[active],
            score[active],
        )
        state_counts = np.bincount(sentence)
        in_degrees = np.repeat(state_counts, candidate_counts)
        state = concatenate_ranges(
            np.repeat(np.cumsum(state_counts) - state_counts, candidate_counts), in_degrees
        )
        candidate = np.repeat(candidate, in_degrees)
        path_scores = (
            score[state]
            + transitions[((previous_tag * width + last_tag) * width)[state] + candidates.tags[candidate]]
        )

        best = _argmax_by_run(path_scores, _mask_run_starts(sentence * width + last_tag)[state])
        state, candidate = state[best], candidate[best]
        sentence, previous_tag, last_tag = sentence[state], last_tag[state], candidates.tags[candidate]
        score = path_scores[best] + candidates.scores[candidate]

        unfinished_count = int(np.count_nonzero(lengths[:unfinished_count] > position + 1))
        split_index = np.searchsorted(sentence, unfinished_count)
        total_scores = (
            score[split_index:] + trigrams[previous_tag[split_index:], last_tag[split_index:], boundary_tag]
        )
        final_states = split_index + _argmax_by_run(total_scores, _mask_run_starts(sentence[split_index:]))
        history.append((last_tag.astype(np.uint8), active[state].astype(np.int32), final_states))
        active = _prune_beam(sentence[:split_index], score[:split_index])

    tags = np.empty(len(words), np.uint8)
    path = np.zeros(0, np.intp)
    for position, (last_tag, backpointers, final_states) in reversed(list(enumerate(history))):
        path = np.concatenate([path, final_states])
        tags[starts[: len(path)] + position] = last_tag[path]
        path = backpointers[path]
    return tags


def _mask_run_starts(keys: np.ndarray) -> np.ndarray:
    return np.diff(keys, prepend=-1) != 0


def _argmax_by_run(scores: np.ndarray, is_start: np.ndarray) -> np.ndarray:
    """Returns the index of the maximum of `scores` in each run; the first one in a tie."""
    run = np.cumsum(is_start) - 1
    maxima = np.full(np.count_nonzero(is_start), -np.inf)
    np.maximum.at(maxima, run, scores)
    best = np.flatnonzero(scores == maxima[run])
    return best[_mask_run_starts(run[best])]


def _prune_beam(sentence: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Returns the indices of the states that remain after beam pruning."""
    cost = sentence * _SENTENCE_STRIDE - score  # one sort then ranks the states per sentence
    state_counts = np.bincount(sentence)
    threshold = (
        np.sort(cost)[np.cumsum(state_counts) - state_counts + np.minimum(state_counts, _BEAM_WIDTH) - 1] + 1
    )
    return np.flatnonzero(cost <= threshold[sentence])
