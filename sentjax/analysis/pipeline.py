"""The `analyze` pipeline: reads, scores and aggregates texts into an `Analysis`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from sentjax.analysis import tables
from sentjax.analysis.clauses import Clauses
from sentjax.analysis.contrasts import find_contrasting_words
from sentjax.analysis.dates import parse_dates
from sentjax.analysis.discovery import find_topics
from sentjax.analysis.findings import ScoringInfo, Trend
from sentjax.analysis.function_words import make_word_weight_function
from sentjax.analysis.group_measures import build_word_profile
from sentjax.analysis.grouped_texts import GroupedTexts, tokenize_records
from sentjax.analysis.groups import select_largest_groups
from sentjax.analysis.labels import are_grouped_by_label, compute_label_signs, group_labels_by_sentiment
from sentjax.analysis.lexicon_counts import LexiconCounter
from sentjax.analysis.options import AnalysisOptions
from sentjax.analysis.phrases import typical_phrases
from sentjax.analysis.quotations import select_quotations
from sentjax.analysis.records import read_records
from sentjax.analysis.result import Analysis
from sentjax.analysis.scorer_selection import LexiconSource, ScoringSetup, select_scoring_setup
from sentjax.analysis.text_scoring import ScoredTexts, score_and_count_texts
from sentjax.analysis.topics import Topics, TopicSource, find_mentions, read_topics
from sentjax.analysis.words import Words, describe_words
from sentjax.scoring import FittedScorer
from sentjax.text.language import ENGLISH
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors.scorer_loading import ScorerSource

MAX_PHRASE_GROUPS = 30  # the largest groups, whose typical phrases are compared
_OVERLAP_SAMPLE_SIZE = 1000  # texts sampled to detect overlap with the run's training data


def analyze(
    data: PathLike | Iterable[str],
    groups: Iterable[object] | None = None,
    *,
    run: ScorerSource | None = None,
    lexicon: LexiconSource | None = None,
    topics: TopicSource | None = None,
    labels: Iterable[object] | None = None,
    dates: Iterable[object] | None = None,
    **options: Any,
) -> Analysis:
    """Finds the sentiment of texts and of their topics, and compares groups of texts.

    Args:
      data: a file or directory of texts, or an iterable of texts.
      groups, labels, dates: one value per text, if `data` is an iterable of texts. Without `groups`, all
        texts form one group.
      run: a run directory or a result of `train`. Its scorer scores the texts, and its vectors merge
        synonymous topics.
      lexicon: a mapping from word to score, or a source that `read_lexicon` accepts. Its words are counted.
        Without `run`, a lexicon that has no categories also scores the texts. Default: "vader", or
        "chinese" for Chinese texts.
      topics: a file with one topic per line, a list of such lines, or a mapping from topic name to words.
        Default: discovered from the texts.
      options: the fields of `AnalysisOptions`.
    """
    analysis_options, user_topics = (
        AnalysisOptions(**options),
        None if topics is None else read_topics(topics),
    )
    records = read_records(data, {"group": groups, "label": labels, "date": dates}, analysis_options)
    if "date" in records.columns:
        records = records.with_columns(date=parse_dates(records["date"]))
    setup = select_scoring_setup(records["text"], analysis_options.language, lexicon, run)
    scorer, language = setup.scorer, setup.language
    counter = LexiconCounter(setup.lexicon, analysis_options.min_score, analysis_options.negation)
    if setup.lexicon and not counter.measure_names:
        raise InputError(
            "the lexicon has no categories and no score that reaches `min_score`: lower `min_score`"
        )
    symbols = scorer.annotator.matcher.symbols | counter.reader.matcher.symbols
    texts = tokenize_records(records, scorer.tokenizer.user_words, symbols)

    words = describe_words(texts, language, scorer.annotator)
    scored_texts = score_and_count_texts(texts, scorer, counter, words)
    are_labels_explicit = labels is not None or any(
        [analysis_options.label_column, analysis_options.label_scale]
    )
    label_sign_column = compute_label_signs(
        texts.records, scored_texts.signs, analysis_options.label_scale, are_labels_explicit
    )
    text_signs = pl.DataFrame(
        {"group": texts.group_codes, "sign": scored_texts.signs, "label": label_sign_column}
    )
    resolved_signs = text_signs.select(pl.coalesce("label", "sign")).to_series().to_numpy()
    selected_topics = user_topics or find_topics(texts, words, setup.vectors, analysis_options.max_topics)
    # The categorical-dynamic index is defined on English function words; Chinese has no articles.
    get_word_weight = make_word_weight_function(setup.lexicon) if language is ENGLISH else None
    return Analysis(
        **vars(
            build_word_profile(texts, counter, scored_texts.counts, get_word_weight, analysis_options.top)
        ),
        **_compute_share_fields(texts, text_signs),
        **_compute_topic_fields(
            texts, words, scored_texts.clauses, resolved_signs, selected_topics, user_topics is not None
        ),
        phrases=_find_group_phrases(texts, words, scored_texts.clauses, resolved_signs),
        contrasts=find_contrasting_words(texts, words, resolved_signs),
        scoring_info=_build_scoring_info(texts, setup, scored_texts, label_sign_column),
    )


def _compute_share_fields(texts: GroupedTexts, text_signs: pl.DataFrame) -> dict[str, Any]:
    shares, overall = (
        tables.decode_groups(tables.compute_shares_with_labels(rows, ["group"]), texts)
        for rows in (text_signs, text_signs.with_columns(group=tables.TOTAL_GROUP_CODE))
    )
    dates = texts.records.get_column("date", default=pl.Series())
    trend = Trend(*tables.build_trend_table(text_signs, dates, texts)) if dates.count() else None
    return {"shares": shares, "overall": overall.row(0, named=True), "trend": trend}


def _compute_topic_fields(
    texts: GroupedTexts,
    words: Words,
    clauses: Clauses,
    signs: np.ndarray,
    topics: Topics,
    are_user_topics: bool,
) -> dict[str, Any]:
    spans = find_mentions(topics, texts, words, are_user_topics)
    mentions, quotations = (
        tables.build_mention_table(texts, clauses, spans),
        select_quotations(texts, clauses, spans, signs),
    )
    clause_subjects = pl.DataFrame(
        {"clause": clauses.find_clause_indices(spans.starts), "subject": spans.phrase_ids}
    )
    phrases = typical_phrases(texts, words, clauses, signs, clause_subjects, least=1)
    return {
        "topics": tables.build_topic_table(mentions, topics, phrases, texts),
        "mentions": tables.decode_mentions(mentions, topics, texts),
        "quotations": {
            name: {
                "positive": quotations.get((topic_id, 1), []),
                "negative": quotations.get((topic_id, -1), []),
            }
            for topic_id, name in enumerate(topics)
        },
    }


def _find_group_phrases(
    texts: GroupedTexts, words: Words, clauses: Clauses, signs: np.ndarray
) -> pl.DataFrame:
    clause_groups = texts.group_codes.repeat(np.diff(clauses.offsets.searchsorted(texts.tokens.offsets)))
    (clause_indices,) = np.isin(
        clause_groups, select_largest_groups(np.bincount(texts.group_codes), MAX_PHRASE_GROUPS)
    ).nonzero()
    clause_subjects = pl.DataFrame({"clause": clause_indices, "subject": clause_groups[clause_indices]})
    return tables.build_phrase_table(
        typical_phrases(texts, words, clauses, signs, clause_subjects, least=4), texts
    )


def _build_scoring_info(
    texts: GroupedTexts, setup: ScoringSetup, scored_texts: ScoredTexts, labels: pl.Series
) -> ScoringInfo:
    scorer, provenance = setup.scorer, setup.vectors.provenance if setup.vectors else None
    overlaps_training_data = False
    if provenance is not None and isinstance(scorer, FittedScorer):
        sample = texts.records["text"].gather_every(len(texts) // _OVERLAP_SAMPLE_SIZE + 1)
        tokens = next(scorer.tokenize_batches([sample], check_language=False)).tokens
        overlaps_training_data = bool(
            provenance.contains_texts(tokens.words, tokens.ids, tokens.offsets).mean() > 0.2
        )
    signs = labels.fill_null(0).to_numpy()
    opposite_count, neutral_count, matching_count = np.bincount(
        (signs * scored_texts.signs)[signs != 0] + 1, minlength=3
    ).tolist()
    return ScoringInfo(
        scorer_description=setup.scorer_description,
        is_fitted=isinstance(scorer, FittedScorer),
        has_neutral_class=not isinstance(scorer, FittedScorer) or 0 in scorer.calibrator.classes.signs,
        unknown_text_count=int(scored_texts.is_unknown.sum()),
        overlaps_training_data=overlaps_training_data,
        agreement={"alike": matching_count, "neutral": neutral_count, "opposite": opposite_count},
        labels_by_sentiment=group_labels_by_sentiment(texts.records, labels),
        groups_are_labels=are_grouped_by_label(texts.records, labels),
    )
