"""The entry point of lexicon induction, which reads the texts and dispatches on `method`."""

import logging
import os
from dataclasses import fields
from typing import Any, NamedTuple

from sentjax.corpus import Corpus, CorpusOptions, read_corpus
from sentjax.induction.options import InductionOptions, LabellerOptions
from sentjax.induction.sopmi import (
    DEFAULT_MIN_COUNT,
    Candidate,
    SopmiOptions,
    build_sopmi_lexicon,
    sopmi_candidates,
)
from sentjax.lexicon import Lexicon
from sentjax.lexicon.languages import NO_SEEDS
from sentjax.polarity.counts import get_text_signs
from sentjax.polarity.labels import check_labels
from sentjax.polarity.pretrained import choose_encoder
from sentjax.polarity.seeds import choose_seeds, read_seeds
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
lazy from sentjax.induction.combined import induce_combined_lexicon
lazy from sentjax.induction.dynamic import Labeller, ParsedCorpus, fit_labeller, parse_corpus

log = logging.getLogger(__name__)

type _OptionalLabeller = Labeller | None  # evaluated lazily, so that `sopmi` imports no JAX


class InductionResult(NamedTuple):
    """An induced lexicon and its intermediate results.

    Attributes:
      lexicon: the induced lexicon.
      seeds: the seed lexicon that was used.
      candidates: for `sopmi`, all candidates, including the dropped ones.
      labeller: for `bilstm`, the trained labeller.
    """

    lexicon: Lexicon
    seeds: Lexicon
    candidates: list[Candidate] | None = None
    labeller: _OptionalLabeller = None


def induce_lexicon(data: Corpus | ParsedCorpus | PathLike, **options: Any) -> Lexicon:
    """Build the sentiment lexicon of a corpus, from its labels, from seed words or from both.

    Args:
      data: a corpus, or a path as for `read_corpus`. `bilstm` takes a path or the result of `parse_corpus`.
      options: the fields of `InductionOptions`, such as `method` and `seeds`; those of `SopmiOptions` or
        `LabellerOptions`, depending on `method`; and, if `data` is a path, those of `CorpusOptions`.
    """
    return run_induction(data, **options).lexicon


def run_induction(data: Corpus | ParsedCorpus | PathLike, **options: Any) -> InductionResult:
    """Like `induce_lexicon`, with the same arguments, but also return the intermediate results."""
    settings, corpus_options = (
        InductionOptions(**_pop_options(options, InductionOptions)),
        _pop_options(options, CorpusOptions),
    )
    if corpus_options and not isinstance(data, str | os.PathLike):
        raise InputError(
            f"`{next(iter(corpus_options))}` applies only to files: set it when creating the corpus"
        )
    seeds = None if settings.seeds is None else read_seeds(settings.seeds, "seeds")
    encoder = choose_encoder(settings.pretrained)
    corpus_options.setdefault("keep_words", seeds)
    if settings.method == "bilstm":
        return _run_bilstm(data, seeds, settings, corpus_options, options)

    method_options = _pop_options(options, SopmiOptions) if settings.method == "sopmi" else {}
    _reject_unused_options(options, settings)
    SopmiOptions(**method_options)  # validate the options before reading the texts
    corpus = read_corpus(data, **corpus_options) if isinstance(data, str | os.PathLike) else data
    if not isinstance(corpus, Corpus):
        raise InputError("`data` must be a path or a Corpus: create one with Corpus.from_texts")

    seed_lexicon = choose_seeds(seeds, corpus, "seeds", has_encoder=encoder is not None)
    check_labels(corpus, seed_lexicon)
    if settings.method == "sopmi":
        if get_text_signs(corpus).any():
            if seeds:
                log.info("sopmi uses the labels and ignores `seeds`; to use them, pass `label_column='none'`")
            seed_lexicon = NO_SEEDS
        candidates = sopmi_candidates(
            corpus, seeds, settings.min_count or DEFAULT_MIN_COUNT, **method_options
        )
        return InductionResult(build_sopmi_lexicon(candidates), seed_lexicon, candidates)

    lexicon = induce_combined_lexicon(
        corpus, seeds, settings.min_count or 2, settings.seed, settings.threads, encoder
    )
    return InductionResult(lexicon, seed_lexicon)


def _run_bilstm(
    data: Any,
    seeds: Lexicon | None,
    settings: InductionOptions,
    corpus_options: dict[str, Any],
    options: dict[str, Any],
) -> InductionResult:
    method_options = _pop_options(options, LabellerOptions)
    _reject_unused_options(options, settings)
    parser = LabellerOptions(**method_options).parser
    if isinstance(data, Corpus):
        raise InputError(
            "bilstm parses the original sentences: pass their file, or the result of parse_corpus"
        )
    if seeds is not None and not seeds:
        raise InputError(
            "bilstm needs seed words for its training tags: pass `seeds`, or choose another `method`"
        )
    parsed = data if isinstance(data, ParsedCorpus) else parse_corpus(data, parser=parser, **corpus_options)
    seeds = choose_seeds(seeds, parsed.corpus, "seeds")
    check_labels(parsed.corpus, seeds)
    labeller = fit_labeller(parsed, seeds, seed=settings.seed, **method_options)
    return InductionResult(
        labeller.lexicon(parsed, settings.min_count or DEFAULT_MIN_COUNT), seeds, labeller=labeller
    )


def _pop_options(options: dict[str, Any], options_class: type) -> dict[str, Any]:
    return {field.name: options.pop(field.name) for field in fields(options_class) if field.name in options}


def _reject_unused_options(options: dict[str, Any], settings: InductionOptions) -> None:
    if options:
        raise InputError(
            f"`{next(iter(options))}` is not an option of `method={settings.method!r}`: remove it"
        )
