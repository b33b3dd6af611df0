"""The ECBOW paper's lexicon of short comments, and the same SO-PMI score over words."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import build_bag_of_words
from sentjax.induction.ranking import build_ranked_lexicon
from sentjax.induction.seeds import find_seeds
from sentjax.lexicon import Lexicon
from sentjax.polarity.counts import ClassCounts, count_classes, get_text_signs
from sentjax.polarity.estimators import compute_posterior_log_odds, estimate_positive_fraction
from sentjax.text.language import CHINESE
from sentjax.text.normalization import HAN, join_words
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option

log = logging.getLogger(__name__)

DEFAULT_MIN_COUNT = 3
PRIOR_PSEUDOCOUNT = 2  # the paper's ε per class, split by the odds 2^H so that zero counts score 0

_is_chinese = re.compile(rf"\d*{HAN}(?:{HAN}|\d)*").fullmatch


@dataclass(frozen=True)
class SopmiOptions:
    candidates: Literal["both", "comments", "words"] = option(
        "both", "sopmi: the kind of candidate to score."
    )
    max_length: int = option(
        10, "sopmi: the maximum comment length, in Chinese characters or English words.", low=1
    )
    threshold: float | None = option(
        None,
        "sopmi: the threshold H. Default: log2 of the data's positive to negative ratio.",
        low=-20,
        high=20,
    )
    min_errors: float = option(
        1.0, "sopmi: drop candidates within this number of standard errors of 0.", low=0
    )

    def __post_init__(self) -> None:
        check_options(self)


class Candidate(NamedTuple):
    """A word or a whole comment, with its SO-PMI.

    Attributes:
      text: the word or comment.
      kind: "word" or "comment".
      positive, negative: the number of positive and of negative texts that it occurs in.
      rating: a comment's most frequent label, or "".
      so_pmi, error: the score and its standard error, in bits.
      dropped_by: the filter that drops it ("language", "rare", "numeral" or "weak"), or "" if it is kept.
    """

    text: str
    kind: str
    positive: int
    negative: int
    rating: str
    so_pmi: float
    error: float
    dropped_by: str


def sopmi_candidates(
    corpus: Corpus,
    seeds: Mapping[str, float] | None = None,
    min_count: int = DEFAULT_MIN_COUNT,
    **options: Any,
) -> list[Candidate]:
    """Return all scored candidates, including those that a filter drops.

    Args:
      corpus: the texts. If they have no labels, each gets the sign of the summed scores of its seed words.
      seeds: the seed lexicon for unlabelled texts; by default the language's.
      min_count: candidates that occur in fewer texts are dropped as "rare".
      options: the fields of `SopmiOptions`.
    """
    settings, signs = SopmiOptions(**options), get_text_signs(corpus)
    vocabulary_size = len(corpus.words)
    if not signs.any():
        signs = np.sign(
            build_bag_of_words(corpus, vocabulary_size) @ find_seeds(seeds, corpus, corpus.words).scores
        )
    if neutral_count := np.count_nonzero(signs == 0):
        log.info("Excluded %d of %d texts as neutral or unlabelled", neutral_count, len(signs))

    candidates: list[Candidate] = []
    if settings.candidates != "comments":
        rows = zip(corpus.words, *count_classes(corpus, vocabulary_size, signs), strict=True)
        word_counts = [
            (word, int(positive_count), int(negative_count), "", "")
            for word, positive_count, negative_count in rows
            if positive_count or negative_count
        ]
        candidates += _score_candidates("word", word_counts, min_count, settings)
    if settings.candidates != "words":
        candidates += _score_candidates(
            "comment", list(_count_comments(corpus, signs, settings.max_length)), min_count, settings
        )
    return candidates


def build_sopmi_lexicon(candidates: Iterable[Candidate]) -> Lexicon:
    """Build a lexicon of the kept `candidates`. A word overrides an equal comment, as it has more texts."""
    rows: dict[str, tuple[str, float, float, int, float]] = {}
    for text, _, positive, negative, _, log2_odds, error, dropped_by in candidates:
        if not dropped_by:
            score = math.tanh(log2_odds * math.log(2) / 2)  # (odds - 1) / (odds + 1)
            slope = (1 - score**2) * math.log(2) / 2
            rows.setdefault(text, (text, score, log2_odds, positive + negative, slope * error))
    if not rows:
        raise InputError("the filters drop every candidate: add texts, or lower `min_count` or `min_errors`")
    return build_ranked_lexicon(rows.values())


CandidateCounts = tuple[str, int, int, str, str]  # text, positive, negative, rating, dropped_by


def _count_comments(corpus: Corpus, signs: np.ndarray, max_length: int) -> Iterator[CandidateCounts]:
    """Yield the counts of each distinct short comment, after removing its symbols and emoticons."""
    is_chinese, comment_to_indices = corpus.language is CHINESE, defaultdict(list)
    for text_index in np.flatnonzero((signs != 0) & (np.diff(corpus.offsets) <= 2 * max_length)):
        tokens = (
            corpus.words[word_id]
            for word_id in corpus.ids[corpus.offsets[text_index] : corpus.offsets[text_index + 1]]
        )
        words = [token for token in tokens if any(map(str.isalnum, token))]
        if 0 < (sum(map(len, words)) if is_chinese else len(words)) <= max_length:
            comment_to_indices["".join(words) if is_chinese else join_words(words)].append(text_index)
    labels = corpus.labels
    for comment, text_indices in comment_to_indices.items():
        codes = labels.codes[text_indices] if labels else np.full(1, -1)
        rating = labels.classes[np.bincount(codes).argmax()] if labels and codes.min() >= 0 else ""
        positive_count = int(np.sum(signs[text_indices] > 0))
        is_foreign = is_chinese and not _is_chinese(comment)
        yield comment, positive_count, len(text_indices) - positive_count, rating, "language" * is_foreign


def _score_candidates(
    kind: str, candidate_counts: list[CandidateCounts], min_count: int, settings: SopmiOptions
) -> list[Candidate]:
    """Score all candidates before filtering, as in the paper, so that a filter changes no other score."""
    positive, negative = np.array([row[1:3] for row in candidate_counts]).reshape(-1, 2).T
    passes_language_filter = np.array([not row[4] for row in candidate_counts], bool)
    positive_rate = estimate_positive_fraction(
        positive[passes_language_filter], negative[passes_language_filter]
    )
    if settings.threshold is not None:
        positive_rate = 1 / (1 + 2**-settings.threshold)
    scores = compute_posterior_log_odds(positive, negative, positive_rate, PRIOR_PSEUDOCOUNT) / math.log(2)
    errors = ClassCounts(positive, negative).standard_errors / math.log(2)

    candidates = []
    for (text, positive_count, negative_count, rating, fails_language_filter), score, error in zip(
        candidate_counts, scores, errors, strict=True
    ):
        filters = {
            "language": fails_language_filter,
            "rare": positive_count + negative_count < min_count,
            "numeral": not any(map(str.isalpha, text)) and any(map(str.isdigit, text)),
            "weak": abs(score) < settings.min_errors * error,
        }
        dropped_by = next((name for name, is_dropped in filters.items() if is_dropped), "")
        candidates.append(
            Candidate(
                text, kind, positive_count, negative_count, rating, float(score), float(error), dropped_by
            )
        )
    filter_counts = Counter(candidate.dropped_by for candidate in candidates)
    summary = f"{filter_counts.pop('', 0):,} kept"
    summary += "".join(f", {count:,} dropped as {name}" for name, count in filter_counts.items())
    log.info(
        "SO-PMI of %ss, with H = %.2f: %s", kind, math.log2(positive_rate / (1 - positive_rate)), summary
    )
    return candidates
