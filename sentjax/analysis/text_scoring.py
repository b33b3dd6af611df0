"""Scores each text and each clause, and counts the lexicon's words, in one pass over the texts."""

from typing import NamedTuple

import numpy as np

from sentjax.analysis.clauses import ClauseJudge, Clauses
from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.lexicon_counts import LexiconCounter, LexiconCounts
from sentjax.analysis.words import Words
from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.scoring import Scorer
from sentjax.scoring.predictions import NEUTRAL, UNKNOWN
from sentjax.text.units import UnitReader
from sentjax.utils.threads import map_in_threads


class ScoredTexts(NamedTuple):
    """The scores and word counts of all texts.

    Attributes:
      signs: [texts] the predicted sentiment: -1, 0 or 1.
      is_unknown: [texts] true if the scorer knows no word of the text. Its sign is then 0.
    """

    signs: np.ndarray
    is_unknown: np.ndarray
    clauses: Clauses
    counts: LexiconCounts


def score_and_count_texts(
    texts: GroupedTexts, scorer: Scorer, counter: LexiconCounter, words: Words
) -> ScoredTexts:
    score_clauses = ClauseJudge(scorer, words)
    unit_reader = UnitReader(
        lambda word: scorer.annotator.matcher.has_phrase(word) or counter.reader.matcher.has_phrase(word)
    )

    def process_batch(batch: TokenizedBatch) -> tuple[np.ndarray, Clauses, LexiconCounts]:
        sentiments = scorer.score_batch(batch, None, False).sentiments
        return sentiments, score_clauses(batch), counter.count_batch(batch)

    batches = (TokenizedBatch(tokens, unit_reader.read(tokens)) for tokens in texts.iterate_batches())
    sentiments, clauses, counts = zip(*map_in_threads(process_batch, batches), strict=True)
    sentiment_codes = np.concatenate(sentiments)
    signs = np.where(sentiment_codes == UNKNOWN, 0, sentiment_codes - NEUTRAL).astype(np.int8)
    return ScoredTexts(
        signs,
        sentiment_codes == UNKNOWN,
        Clauses.concatenate_batches(clauses),
        LexiconCounts.concatenate_batches(counts),
    )
