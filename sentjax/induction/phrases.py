"""Finds phrases whose polarity differs from that of their words: "runs small", "on hold", 性价比高."""

import numpy as np

from sentjax.lexicon.rules import POLARITY_THRESHOLD, Annotations
from sentjax.polarity.counts import ClassCounts
from sentjax.scoring.features import compute_ngram_keys
from sentjax.text.grammar import Role
from sentjax.text.hashing import mask_first_occurrences
from sentjax.text.language import Language
from sentjax.text.normalization import join_words
from sentjax.text.tokens import Tokens
from sentjax.utils.ranges import expand_ranges

MIN_TEXT_COUNT = 3
# In standard errors: the minimum |log-odds| of a phrase, and its minimum margin over each of its parts.
MIN_Z_SCORE, MIN_MARGIN_Z_SCORE = 1.5, 0.5
MIN_PHRASE_FRACTION = 0.03  # a phrase's text count divided by that of its rarest word

_MODIFIER_ROLES = Role.NEGATOR | Role.DEGREE | Role.COUNTERFACTUAL | Role.CONDITIONAL
_BOUNDARY_ROLES = Role.CONTRAST | Role.CONCESSION | Role.SCOPE_END | Role.ALTERNATIVE


def find_phrases(
    tokens: Tokens, rule_matches: Annotations, scores: np.ndarray, signs: np.ndarray, language: Language
) -> list[str]:
    """Return the bigrams and trigrams that predict the labels, and the lexicon's phrases that occur often.

    Args:
      tokens: the texts.
      rule_matches: the matches of a general lexicon in `tokens`, after its rules were applied.
      scores: [entries] the polarities of that lexicon.
      signs: [texts] label signs: +1, -1 or 0.
      language: supplies the grammatical roles of words.
    """
    is_polar, token_indices = (
        abs(scores[rule_matches.entries]) >= POLARITY_THRESHOLD,
        rule_matches.units.token_indices,
    )
    starts, ends = _find_significant_ngrams(
        rule_matches, signs, *_mask_phrase_positions(rule_matches, is_polar, language)
    )
    (phrase_matches,) = (
        is_polar & (token_indices[rule_matches.ends - 1] > token_indices[rule_matches.starts])
    ).nonzero()
    _, first_indices, counts = np.unique(
        rule_matches.entries[phrase_matches], return_index=True, return_counts=True
    )
    frequent_matches = phrase_matches[first_indices[counts >= MIN_TEXT_COUNT]]
    starts, ends = (
        np.r_[starts, rule_matches.starts[frequent_matches]],
        np.r_[ends, rule_matches.ends[frequent_matches]],
    )
    spans = zip(token_indices[starts].tolist(), (token_indices[ends - 1] + 1).tolist(), strict=True)
    return sorted(
        {join_words(tokens.words[word_id] for word_id in tokens.ids[start:end]) for start, end in spans}
    )


def _mask_phrase_positions(
    rule_matches: Annotations, is_polar: np.ndarray, language: Language
) -> tuple[np.ndarray, ...]:
    """Return three [units] masks: where a phrase may start, what it may contain, and where it may end.

    Spans that the rules already handle, such as "not very good", are excluded.
    """
    units = rule_matches.units
    roles = np.array([language.grammar.roles.get(word, 0) for word in units.words])[units.ids]
    may_contain = roles & _BOUNDARY_ROLES == 0
    is_modified = is_polar & (rule_matches.last_units > rule_matches.first_units)
    may_contain[
        expand_ranges(rule_matches.first_units[is_modified], rule_matches.last_units[is_modified] + 1)[0]
    ] = False
    ends_token = np.diff(units.token_indices, append=-1) != 0
    has_start_role = (roles & Role.FILLER == 0) | (roles & Role.PREPOSITION != 0)
    may_start = may_contain & has_start_role & np.roll(ends_token, 1) & ~rule_matches.is_negated
    return may_start, may_contain, may_contain & ends_token & (roles & (_MODIFIER_ROLES | Role.FILLER) == 0)


def _find_significant_ngrams(
    rule_matches: Annotations, signs: np.ndarray, *position_masks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and end unit indices of one occurrence of each significant bigram and trigram."""
    units, (may_start, may_contain, may_end) = rule_matches.units, position_masks
    text_indices, has_successor = units.get_text_indices(), units.compute_continuation_mask()

    def count_by_class(ngram_ids: np.ndarray, text_ids: np.ndarray) -> ClassCounts:
        votes = signs[text_ids] * mask_first_occurrences(ngram_ids, text_ids)
        return ClassCounts(np.bincount(ngram_ids, votes > 0), np.bincount(ngram_ids, votes < 0))

    word_counts = count_by_class(units.ids, text_indices)
    word_log_odds, word_text_counts = (
        word_counts.compute_log_odds(),
        word_counts.positive + word_counts.negative,
    )
    bigram_log_odds, selected_starts = np.zeros(len(text_indices) + 1), []
    for length in (2, 3):
        (starts,) = (may_start & has_successor & np.roll(may_end, 1 - length)).nonzero()
        _, first_indices, ngram_ids = np.unique(
            compute_ngram_keys(units, length, starts), return_index=True, return_inverse=True
        )
        class_counts, first_starts = count_by_class(ngram_ids, text_indices[starts]), starts[first_indices]
        log_odds = class_counts.compute_log_odds()
        text_counts = class_counts.positive + class_counts.negative
        member_ids = units.ids[first_starts + np.c_[:length]]
        part_log_odds = np.vstack(
            [word_log_odds[member_ids], bigram_log_odds[first_starts], bigram_log_odds[first_starts + 1]]
        )
        margins = abs(log_odds) - (np.sign(log_odds) * part_log_odds).max(axis=0)
        is_significant = (abs(log_odds) > MIN_Z_SCORE * class_counts.standard_errors) & (
            margins > MIN_MARGIN_Z_SCORE * class_counts.standard_errors
        )
        is_frequent = text_counts >= np.maximum(
            MIN_TEXT_COUNT, MIN_PHRASE_FRACTION * word_text_counts[member_ids].min(axis=0)
        )
        selected_starts.append(first_starts[is_significant & is_frequent])
        bigram_log_odds[starts] = log_odds[ngram_ids]
        may_start = may_start & np.roll(may_contain & has_successor, -1)
    return np.concatenate(selected_starts), np.r_[selected_starts[0] + 2, selected_starts[1] + 3]
