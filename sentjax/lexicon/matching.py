"""Longest-match search for lexicon entries and grammar phrases in texts, with wildcards."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.text.grammar import Role
from sentjax.text.hashing import Hashes, HashIndex, PhraseHasher
from sentjax.text.language import LANGUAGES
from sentjax.text.normalization import has_han
from sentjax.text.units import Units, ends_in_negation, normalize_to_units
from sentjax.utils.ranges import expand_ranges

_has_symbol = re.compile(r"[^\w\s'-]|^[\W_]|[-_]$").search
_is_wildcard = re.compile(r".*[^\W_]\*").fullmatch  # but not "bull****" or ":*"
_is_ambiguous_symbol = re.compile(r".|\w[):]").fullmatch  # "8)" and "d:" are usually list markers

# The grammars share no word, so one table covers all languages and mixed-language texts.
_GRAMMARS = [language.grammar for language in LANGUAGES.values()]
_ROLES = {phrase: role for grammar in _GRAMMARS for phrase, role in grammar.roles.items()}
_DEGREES = {phrase: factor for grammar in _GRAMMARS for phrase, factor in grammar.degrees.items()}


class Matches(NamedTuple):
    """Non-overlapping spans of units, in order. Match i is `starts[i]:ends[i]`.

    Attributes:
      entries: [matches] the index of the lexicon entry, or -1 for a phrase that is only in the grammar.
      roles, degrees: [matches] the `Role` bitmask and the degree factor.
      unit_roles: [units] the `Role` bitmask of each unit on its own.
    """

    starts: np.ndarray
    ends: np.ndarray
    entries: np.ndarray
    roles: np.ndarray
    degrees: np.ndarray
    unit_roles: np.ndarray


class Matcher:
    """Finds lexicon entries and grammar phrases in `Units`.

    Args:
      entries: words, phrases and wildcards such as "happ*". If several have the same normalized form, such as
        "Nice" and "nice", the one that is already normalized is matched.

    Attributes:
      symbols: the entries such as ":d" and "a+", which the tokenizer must not split.
    """

    def __init__(self, entries: Sequence[str]) -> None:
        normalized = list(map(normalize_to_units, entries))
        self._normalized_entries = frozenset(normalized)
        with_symbols = [word for word in normalized if not word.isalnum() and _has_symbol(word)]
        stems = [word[:-1] for word in with_symbols if _is_wildcard(word)]
        self._stems = {stem for stem in stems if " " not in stem}
        self._phrase_final_stems = {stem.split()[-1] for stem in stems if " " in stem}
        self.symbols = frozenset(
            word
            for word in with_symbols
            if not (_is_wildcard(word) or _is_ambiguous_symbol(word) or has_han(word) or " " in word)
        )
        hasher = PhraseHasher([*normalized, *_ROLES])
        hashes, prefix_hashes = hasher.hash_phrases().value, hasher.hash_prefixes()
        keys, rows = np.unique(np.r_[hashes, prefix_hashes], return_inverse=True)
        entry_rows, grammar_rows, prefix_rows = np.split(rows, [len(entries), len(hashes)])
        self._index = HashIndex(keys)

        def build_column(indices: np.ndarray, values: object, fill_value: np.generic) -> np.ndarray:
            array = np.full(len(keys) + 1, fill_value)  # the last row serves index -1: no match
            array[indices] = values
            return array

        is_normalized = np.fromiter(map(str.__eq__, entries, normalized, strict=True), bool, len(entries))
        order = np.argsort(is_normalized, kind="stable")
        self._entries = build_column(entry_rows[order], order, np.int32(-1))
        # An entry such as "didn't" or 并不 must not hide its negator.
        negators = [index for index, word in enumerate(normalized) if " " in word and ends_in_negation(word)]
        self._roles = build_column(entry_rows[negators], Role.NEGATOR, np.uint16(0))
        self._roles[grammar_rows] = list(_ROLES.values())
        self._degrees = build_column(
            grammar_rows, [_DEGREES.get(phrase, 1) for phrase in _ROLES], np.float32(1)
        )
        self._is_complete = build_column(rows[: len(hashes)], True, np.False_)
        self._is_prefix = build_column(prefix_rows, True, np.False_)

    def has_phrase(self, word: str) -> bool:
        """Whether the normalized `word` is a lexicon entry or a grammar phrase."""
        return word in self._normalized_entries or word in _ROLES

    def find_entry_indices(self, words: Sequence[str]) -> np.ndarray:
        """Returns int32 [words]: the index of the entry that each word matches on its own, or -1."""
        normalized = list(map(normalize_to_units, words))
        return self._entries[self._find_rows(normalized, PhraseHasher(normalized).hash_phrases())[0]]

    def find_matches(self, units: Units) -> Matches:
        """Returns the leftmost longest matches in `units`. No match crosses punctuation or a text end."""
        rows, is_prefix = self._find_rows(units.words, units.hashes)
        rows = rows.take(units.ids)
        unit_roles = self._roles.take(rows)
        lengths = self._is_complete.take(rows).astype(np.int32)
        is_continued = units.compute_continuation_mask()
        (starts,) = (is_prefix.take(units.ids) & is_continued).nonzero()
        prefix_hashes, length = units.hashes.select_phrases(units.ids[starts]), 1
        wildcard_hashes = (
            _hash_wildcards(units.words[: len(is_prefix)], self._phrase_final_stems)
            if self._phrase_final_stems
            else None
        )
        while len(starts):
            next_ids = units.ids[starts + length]
            extended_hashes, length = (
                prefix_hashes.concatenate_with(units.hashes.select_phrases(next_ids)),
                length + 1,
            )
            exact_rows = matched_rows = self._index.find_indices(extended_hashes.value)
            if wildcard_hashes is not None:
                matched_rows = self._fall_back_to_wildcards(
                    exact_rows, prefix_hashes.concatenate_with(wildcard_hashes.select_phrases(next_ids))
                )
            is_complete = self._is_complete[matched_rows]
            rows[starts[is_complete]], lengths[starts[is_complete]] = matched_rows[is_complete], length
            is_extendable = self._is_prefix[exact_rows] & is_continued[starts + length - 1]
            starts, prefix_hashes = starts[is_extendable], extended_hashes.select_phrases(is_extendable)
        starts = _resolve_overlaps(lengths)
        rows = rows.take(starts)
        # An entry such as "more helpful" keeps the COMPARATIVE role of its first unit.
        roles = self._roles.take(rows) | unit_roles.take(starts) & np.uint16(Role.COMPARATIVE)
        return Matches(
            starts,
            starts + lengths[starts],
            self._entries.take(rows),
            roles,
            self._degrees.take(rows),
            unit_roles,
        )

    def _find_rows(self, words: Sequence[str], hashes: Hashes) -> tuple[np.ndarray, np.ndarray]:
        """Returns each word's table row, and whether the word is a prefix of a phrase."""
        rows = exact_rows = self._index.find_indices(hashes.value)
        if self._stems:
            rows = self._fall_back_to_wildcards(
                exact_rows, _hash_wildcards(words[: len(exact_rows)], self._stems)
            )
        return rows, self._is_prefix[exact_rows]

    def _fall_back_to_wildcards(self, rows: np.ndarray, hashes: Hashes) -> np.ndarray:
        """Replaces each of `rows` that has no entry with the row of its wildcard in `hashes`, if any."""
        wildcard_rows = self._index.find_indices(hashes.value)
        return np.where((self._entries[rows] < 0) & (self._entries[wildcard_rows] >= 0), wildcard_rows, rows)


def _hash_wildcards(words: Sequence[str], stems: set[str]) -> Hashes:
    """Hashes the longest wildcard that each word matches, or the word itself if it matches none."""
    max_length = max(map(len, stems))

    def find_wildcard(word: str) -> str:
        prefixes = (word[:end] for end in range(min(len(word), max_length), 0, -1))
        return next((f"{prefix}*" for prefix in prefixes if prefix in stems), word)

    return PhraseHasher(list(map(find_wildcard, words))).hash_phrases()


def _resolve_overlaps(lengths: np.ndarray) -> np.ndarray:
    """Returns the starts of the matches that remain after resolving overlaps greedily from the left."""
    (phrase_starts,) = (lengths > 1).nonzero()
    ends, is_kept = phrase_starts + lengths[phrase_starts], np.ones(len(phrase_starts), bool)
    # Iterate to a fixed point: dropping a phrase may restore the next, which may drop the one after it.
    while not np.array_equal(
        is_uncovered := np.maximum.accumulate(ends * is_kept)[:-1] <= phrase_starts[1:], is_kept[1:]
    ):
        is_kept[1:] = is_uncovered
    is_start = lengths > 0
    is_start[expand_ranges(phrase_starts[is_kept] + 1, ends[is_kept])[0]] = False
    return is_start.nonzero()[0]
