"""`Lexicon`: words and their prior polarity."""

import hashlib
import json
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from numbers import Real
from statistics import fmean
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.general import load_general_scores
from sentjax.lexicon.scoring import ScoreAggregator, TextScore, overrides_weight
from sentjax.lexicon.serialization import save_table, save_vader
from sentjax.text.language import detect_language
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike

log = logging.getLogger(__name__)


class Lexicon(Mapping[str, float]):
    """An immutable mapping from word to score: -1 is most negative, 0 neutral and 1 most positive.

    Args:
      scores: each word's prior polarity. The other mappings may omit words.
      categories: emotions or other classes, the primary one first.
      weights: a word's contribution in text classification; any real number.
      counts: the number of texts that contain a word.
      uncertainties: the standard error of a score.
    """

    def __init__(
        self,
        scores: Mapping[str, float],
        categories: Mapping[str, str | Iterable[str]] | None = None,
        *,
        weights: Mapping[str, float] | None = None,
        counts: Mapping[str, int] | None = None,
        uncertainties: Mapping[str, float] | None = None,
    ) -> None:
        if not hasattr(scores, "items"):
            raise InputError("a lexicon maps words to scores, as in Lexicon({'good': 1, 'bad': -1})")
        for word, score in scores.items():
            if not (isinstance(word, str) and word and isinstance(score, Real) and -1 <= float(score) <= 1):
                raise InputError(f"a lexicon maps words to scores from -1 to 1, not {word!r} to {score!r}")
        self._scores = {word: float(score) + 0.0 for word, score in scores.items()}  # no -0.0
        self._categories: dict[str, tuple[str, ...]] = {}
        for word, names in (categories or {}).items():
            if word not in scores:
                raise InputError(f"{word!r} has categories but no score: add a score, 0 if it is neutral")
            if unique_names := tuple(dict.fromkeys([names] if isinstance(names, str) else names)):
                self._categories[word] = unique_names
        self._weights = _validate_statistics("weight", weights, scores, float, minimum=-math.inf)
        self._counts = _validate_statistics("count", counts, scores, int)
        self._uncertainties = _validate_statistics("uncertainty", uncertainties, scores, float)

    @staticmethod
    def from_entries(entries: Iterable[Entry], source: str | None = "lexicon") -> Lexicon:
        """Builds a lexicon, merging the entries of duplicate words.

        A word with scores of opposite signs becomes neutral. Otherwise it gets the mean of its non-zero
        scores. It keeps all its categories in order of occurrence, its mean weight, and its maximum count and
        uncertainty.

        Args:
          entries: the records, in which a word may repeat.
          source: the name under which the word and duplicate counts are logged; None disables logging.
        """
        entries_by_word: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            entries_by_word[entry.word].append(entry)
        lexicon = Lexicon.from_unique_entries(map(_merge_duplicates, entries_by_word.values()))
        duplicates = [entries for entries in entries_by_word.values() if len(entries) > 1]
        conflict_count = sum(map(_have_opposite_signs, duplicates))
        note = (
            f"; {len(duplicates):,} listed more than once, "
            f"{conflict_count:,} with opposite signs (now neutral)"
        )
        if source:
            log.info("%s: %s%s", source, lexicon._format_summary(), note if duplicates else "")
        return lexicon

    @staticmethod
    def from_unique_entries(entries: Iterable[Entry]) -> Lexicon:
        """Builds a lexicon from `entries` whose words are distinct."""
        rows = list(entries)
        return Lexicon(
            {row.word: row.score for row in rows},
            {row.word: row.categories for row in rows if row.categories},
            weights={row.word: row.weight for row in rows if row.weight is not None},
            counts={row.word: row.text_count for row in rows if row.text_count is not None},
            uncertainties={row.word: row.uncertainty for row in rows if row.uncertainty is not None},
        )

    def __getitem__(self, word: str) -> float:
        return self._scores[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Lexicon):
            return set(self.entries()) == set(other.entries())
        return self._scores == other

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"<Lexicon: {self._format_summary()}>"

    @property
    def categories(self) -> Mapping[str, tuple[str, ...]]:
        """The emotions or other classes of each word that has any, the primary one first."""
        return MappingProxyType(self._categories)

    @property
    def weights(self) -> Mapping[str, float]:
        return MappingProxyType(self._weights)

    @property
    def counts(self) -> Mapping[str, int]:
        return MappingProxyType(self._counts)

    @property
    def uncertainties(self) -> Mapping[str, float]:
        return MappingProxyType(self._uncertainties)

    @cached_property
    def fingerprint(self) -> str:
        """An order-independent hash of the words, scores and categories: all that training uses."""
        return hashlib.sha256(json.dumps(sorted(entry[:3] for entry in self.entries())).encode()).hexdigest()

    def entries(self) -> Iterator[Entry]:
        """Yields the `Entry` of each word, in the mapping's order."""
        for word, score in self._scores.items():
            statistics = self._weights.get(word), self._counts.get(word), self._uncertainties.get(word)
            yield Entry(word, score, self._categories.get(word, ()), *statistics)

    def save(self, path: PathLike, overwrite: bool = False, format: Literal["tsv", "vader"] = "tsv") -> None:
        """Writes the lexicon to a file.

        Args:
          path: the output file. With `format="tsv"`, its extension selects the table format.
          overwrite: whether to replace an existing file.
          format: "tsv" for a table that `read_lexicon` restores losslessly, or "vader" for vaderSentiment.
        """
        if format not in ("tsv", "vader"):
            raise InputError(f"a lexicon's format must be tsv or vader, not {format!r}")
        if format == "vader":  # vaderSentiment looks words up in lower case
            save_vader(self.rekey(lambda word: " ".join(word.lower().split())), path, overwrite)
        else:
            save_table(list(self.entries()), path, overwrite)

    def score_text(self, text: str, *, negation: bool = True, weights: bool = True) -> TextScore:
        """Returns the polarity of a text, and the entries that contribute to it.

        The score is the sum over the matched entries, after the negation, degree and contrast rules.

        Args:
          text: an English or Chinese text.
          negation: whether to apply the rules.
          weights: whether an entry that has a weight contributes it in place of its score.
        """
        return self.score_texts([text], negation=negation, weights=weights)[0]

    def score_texts(
        self, texts: Iterable[str], *, negation: bool = True, weights: bool = True
    ) -> list[TextScore]:
        """Applies `score_text` to each of `texts` in batches, which is much faster than separate calls."""
        return (self.aggregator if weights else self._unweighted_aggregator).score_texts(texts, negation)

    @cached_property
    def aggregator(self) -> ScoreAggregator:
        """The aggregator that sums this lexicon's entries in texts.

        The weights are ignored if they all equal the scores. An induced lexicon, identified by having
        `counts`, covers only the words of its corpus, so the general lexicon of that language is the
        fallback.
        """
        if all(weight == self._scores[word] for word, weight in self._weights.items()):
            return self._unweighted_aggregator
        language = self._counts and detect_language(list(self._counts), self._counts.values())
        # A strong score of the opposite sign is taken as a manual correction, which overrides the weight.
        weights = {
            word: value
            for word, value in self._weights.items()
            if not overrides_weight(self._scores[word], value)
        }
        return ScoreAggregator(self._scores, weights, load_general_scores(language) if language else None)

    def merge(self, *lexicons: Lexicon) -> Lexicon:
        """Returns the union with `lexicons`, by the rules of `from_entries`. Also `Lexicon.merge(a, b)`."""
        entries = chain.from_iterable(lexicon.entries() for lexicon in (self, *lexicons))
        return Lexicon.from_entries(entries, "merged lexicons")

    def rekey(self, normalize: Callable[[str], str]) -> Lexicon:
        """Maps each word through `normalize`, such as `Tokenizer.normalize`, and drops empty results."""
        entries = [entry._replace(word=normalize(entry.word)) for entry in self.entries()]
        if [entry.word for entry in entries] == list(self):
            return self
        return Lexicon.from_entries((entry for entry in entries if entry.word), None)

    def grades(self, words: Iterable[str], n: int) -> np.ndarray:
        """Quantizes the scores of `words` into `n` grades.

        Each sign has n // 2 grades of equal width, and a score on a boundary gets the grade nearer to
        neutral. A neutral word has the middle grade if `n` is odd, and none if it is even.

        Returns:
          int32 [words] from 0, the most negative grade, to n - 1; -1 for no grade.
        """
        if n < 2:
            raise InputError(f"a scale needs at least 2 grades, not {n}")
        scores = np.array([self._scores.get(word, np.nan) for word in words])
        grades_per_sign = n // 2
        steps = np.ceil(np.abs(scores) * grades_per_sign)
        cases = [scores < 0, scores > 0, (scores == 0) & (n % 2 == 1)]
        return np.select(
            cases, [grades_per_sign - steps, n - 1 - grades_per_sign + steps, grades_per_sign], -1
        ).astype(np.int32)

    def emotions(self, words: Iterable[str]) -> tuple[tuple[str, ...], np.ndarray]:
        """Returns the sorted primary emotions, and int32 [words] each word's index in them, or -1."""
        if not self._categories:
            raise InputError(
                "this lexicon has no emotions: pass NRC, DUTIR or a table with an emotion column as `lexicon`"
            )
        classes = tuple(sorted({names[0] for names in self._categories.values()}))
        index = {name: code for code, name in enumerate(classes)}
        codes = {word: index[names[0]] for word, names in self._categories.items()}
        return classes, np.array([codes.get(word, -1) for word in words], np.int32)

    @cached_property
    def _unweighted_aggregator(self) -> ScoreAggregator:
        return ScoreAggregator(self._scores)

    def _format_summary(self) -> str:
        positive_count, negative_count = (
            sum(sign * score > 0 for score in self.values()) for sign in (1, -1)
        )
        return f"{len(self):,} words, {positive_count:,} positive and {negative_count:,} negative"


def _validate_statistics(
    name: str,
    values: Mapping[str, Any] | None,
    scores: Mapping[str, float],
    value_type: type,
    minimum: float = 0,
) -> dict[str, Any]:
    for word, value in (values or {}).items():
        if word not in scores:
            raise InputError(f"{word!r} has a {name} but no score: add a score, 0 if it is neutral")
        if not (isinstance(value, Real) and math.isfinite(value) and minimum <= value_type(value) == value):
            raise InputError(f"{value!r} cannot be the {name} of {word!r}: correct or omit it")
    return {word: value_type(value) for word, value in (values or {}).items()}


def _have_opposite_signs(entries: list[Entry]) -> bool:
    return min(entry.score for entry in entries) < 0 < max(entry.score for entry in entries)


def _merge_duplicates(entries: list[Entry]) -> Entry:
    if len(entries) == 1:
        return entries[0]
    words, scores, categories, *statistics = zip(*entries, strict=True)
    weights, counts, uncertainties = (
        [value for value in column if value is not None] for column in statistics
    )
    return Entry(
        words[0],
        0.0 if _have_opposite_signs(entries) else fmean([score for score in scores if score] or [0]),
        tuple(chain.from_iterable(categories)),
        fmean(weights) if weights else None,
        max(counts, default=None),
        max(uncertainties, default=None),
    )
