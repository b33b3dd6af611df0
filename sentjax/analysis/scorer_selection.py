"""Detects the language of the texts, and selects the lexicon and the scorer."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from sentjax.analysis.grouped_texts import mask_handles
from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.lexicon.general import load_general_scores
from sentjax.lexicon.languages import load_built_in_seeds
from sentjax.lexicon.scoring import ScoreAggregator
from sentjax.scoring import FittedScorer, LexiconScorer, Scorer
from sentjax.text.language import LANGUAGES, Language, detect_language
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import read_bundle_kind
from sentjax.vectors import Vectors, as_vectors
from sentjax.vectors.scorer_loading import ScorerSource, resolve_scorer

LexiconSource = Mapping[str, float] | PathLike | Iterable[PathLike]

_SAMPLE_TEXT_COUNT, _SAMPLE_CHARS_PER_TEXT = 2000, 500  # for language detection


class ScoringSetup(NamedTuple):
    """The resources of one analysis.

    Attributes:
      lexicon: the lexicon whose words are counted.
      scorer: predicts the sentiment of texts and clauses.
      scorer_description: names `scorer` in the report's prose.
      vectors: the run's word vectors, if it has any.
    """

    language: Language
    lexicon: Lexicon
    scorer: Scorer
    scorer_description: str
    vectors: Vectors | None = None


def select_scoring_setup(
    texts: pl.Series, language_code: str, lexicon: LexiconSource | None, run: ScorerSource | None
) -> ScoringSetup:
    """Selects the scorer of `run`, else of `lexicon` if it has only scores, else the language's default.

    `language_code` is a key of `LANGUAGES`, or "auto" to detect the language from a sample of `texts`.
    """
    sample = mask_handles(
        texts.gather_every(len(texts) // _SAMPLE_TEXT_COUNT + 1).str.head(_SAMPLE_CHARS_PER_TEXT)
    )
    tokens = TokenReader(Tokenizer()).read(sample)
    language = LANGUAGES.get(language_code) or detect_language(tokens.words, np.bincount(tokens.ids))
    counting_lexicon = _resolve_lexicon(lexicon, language)
    if run is not None:
        is_path = isinstance(run, str | os.PathLike)
        has_vectors = read_bundle_kind(run) if is_path else not isinstance(run, Scorer | Lexicon)  # type: ignore[arg-type]
        vectors = as_vectors(run) if has_vectors else None
        scorer = resolve_scorer(run if vectors is None else vectors)
        next(
            scorer.tokenize_batches([sample], check_language=language_code == "auto")
        )  # raises on a language mismatch
        description = (
            "a model that learnt from labelled texts"
            if isinstance(scorer, FittedScorer)
            else "the word scores of your run"
        )
        return ScoringSetup(language, counting_lexicon, scorer, description, vectors)
    is_count_only = bool(
        counting_lexicon.categories and language.lexicon_name
    )  # NRC and LIWC score texts poorly
    if not is_count_only and _get_nonzero_scores(counting_lexicon) not in (
        {},
        _get_nonzero_scores(load_built_in_seeds(language)),
    ):
        return ScoringSetup(
            language,
            counting_lexicon,
            resolve_scorer(counting_lexicon),
            "your list of positive and negative words",
        )
    if language.lexicon_name is None and lexicon is None:
        raise InputError(
            f"the texts are {language.name}: pass a `lexicon` or `run` in that language, or set `language`"
        )
    scorer = LexiconScorer(ScoreAggregator(load_general_scores(language)))
    description = (
        "a general list of positive and negative words"
        if language.lexicon_name
        else "a word list with no scores"
    )
    return ScoringSetup(language, counting_lexicon, scorer, description)


def _resolve_lexicon(source: LexiconSource | None, language: Language) -> Lexicon:
    if source is None:
        return load_built_in_seeds(language)
    if isinstance(source, Mapping):
        lexicon = source if isinstance(source, Lexicon) else Lexicon(source)
    else:
        lexicon = read_lexicon(source)
    # A lexicon in another language would match a few words and give plausible but meaningless rates.
    if language.lexicon_name and not any(map(language.is_native, lexicon)):
        raise InputError(
            f"the texts are {language.name} but the lexicon has no {language.name} word: "
            f"pass `lexicon={language.lexicon_name}` or another, or set `language`"
        )
    return lexicon


def _get_nonzero_scores(lexicon: Lexicon) -> dict[str, float]:
    return {word: score for word, score in lexicon.items() if score}
