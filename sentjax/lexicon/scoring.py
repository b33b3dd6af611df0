"""Rule-based text polarity from a lexicon, with the contribution of each entry."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum
from typing import Any, NamedTuple

import numpy as np
from markupsafe import escape
lazy import polars as pl

from sentjax.lexicon.annotation import EntrySpan, LexiconAnnotator, group_spans_by_text
from sentjax.lexicon.emoji import EMOJI
from sentjax.lexicon.rules import Annotations
from sentjax.text.hashing import mask_first_occurrences
from sentjax.text.normalization import join_words, prepend_spaces
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader
from sentjax.utils.errors import InputError
from sentjax.utils.html import NO_MATHJAX_CLASSES
lazy from sentjax.text.io.batches import batch_texts


class Evidence(NamedTuple):
    """The contribution `value` of an entry or phrase to a score, and its negator if that is separate."""

    entry: str
    value: float
    negation: str = ""

    def __str__(self) -> str:
        return f"{join_words([self.negation, self.entry])} {self.value:+.2f}"


@dataclass(frozen=True)
class TextScore:
    """The polarity of one text.

    Attributes:
      score: positive above 0, negative below 0.
      evidence: the contributions that sum to `score`, in descending order of magnitude.
    """

    score: float
    evidence: tuple[Evidence, ...]
    _text: str = field(repr=False, compare=False)
    _symbols: frozenset[str] = field(repr=False, compare=False)
    _spans: dict[EntrySpan, Evidence] = field(repr=False, compare=False)

    def __float__(self) -> float:
        return self.score

    def __repr__(self) -> str:
        displayed = [*map(str, self.evidence[:8]), *["..."] * (len(self.evidence) > 8)]
        return f"<TextScore {self.score:+.2f}: {', '.join(displayed) or 'no word of the lexicon'}>"

    def _repr_html_(self) -> str:
        """Renders the text with its evidence highlighted, blue for positive and red for negative."""
        reader = TokenReader(Tokenizer(), self._symbols)
        pieces, _ = reader.read_pieces(pl.Series([self._text]))
        cells = [
            str(escape(cell)) for cell in prepend_spaces([reader.pieces[piece].strip() for piece in pieces])
        ]
        (token_positions,) = (reader.piece_word_ids[pieces] >= 0).nonzero()
        max_magnitude = max((abs(evidence.value) for evidence in self.evidence), default=1)
        for span, evidence in self._spans.items():
            first, last = token_positions[[span.start, span.end - 1]]
            colour = "33,102,172" if evidence.value > 0 else "214,69,44"
            style = f"background:rgba({colour},{0.12 + 0.4 * abs(evidence.value) / max_magnitude:.2f})"
            leading_space = " " * cells[first].startswith(" ")
            cells[first] = f'{leading_space}<span style="{style}">{cells[first].lstrip()}'
            note = escape(f"{evidence.negation} {evidence.value:+.2f}".strip())
            cells[last] += f"<sub> {note}</sub></span>"
        return f'<p class="{NO_MATHJAX_CLASSES}"><b>{self.score:+.2f}</b> {"".join(cells)}</p>'


class ScoreAggregator:
    """Sums the values of a lexicon's entries in texts. Unlisted emoji get their scores from `EMOJI`.

    Args:
      scores: the polarity of each entry.
      weights: values that replace the scores. As in their training, each counts once per text, and once more
        if negated.
      general: fallback scores for words that are not in `scores`.
    """

    def __init__(
        self,
        scores: Mapping[str, float],
        weights: Mapping[str, float] | None = None,
        general: Mapping[str, float] | None = None,
    ) -> None:
        defaults = {symbol: score for symbol, score in EMOJI.items() if symbol.upper() not in scores}
        defaults |= general or {}
        polarities, self._is_weighted = {**defaults, **scores}, bool(weights)
        self.entries, self.scores = list(polarities), np.fromiter(polarities.values(), float)
        self.values = (
            np.fromiter({**polarities, **weights}.values(), float) if weights else self.scores.copy()
        )
        if general:  # its non-zero scores determine which words the rules treat as polar
            default_scores, shared_scores = (
                np.fromiter(defaults.values(), float),
                self.scores[: len(defaults)],
            )
            shared_scores[:] = np.where(default_scores, default_scores, shared_scores)
            self.scores[len(defaults) :] /= 2  # an induced score is less reliable than a listed one

    @cached_property
    def annotator(self) -> LexiconAnnotator:
        return LexiconAnnotator(self.entries, self.scores)

    def compute_contributions(self, annotations: Annotations) -> np.ndarray:
        """Returns [matches] the contribution of each matched entry to its text's score."""
        factors = zero_repeated_factors(annotations) if self._is_weighted else annotations.factors
        return self.values.take(annotations.entries) * factors

    def score_texts(self, texts: Iterable[str], negation: bool) -> list[TextScore]:
        """Scores each of `texts`. With `negation=False`, no rule is applied."""
        if isinstance(texts, str):
            raise InputError("Expected several texts but got one string: put it in a list.")
        texts = list(texts)
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"Expected a text, not {text!r:.40}: remove the missing values.")
        annotator, results = self.annotator, list[TextScore]()
        for tokens, units in annotator.tokenize_batches(
            (batch.texts for batch in batch_texts(texts)), Tokenizer()
        ):
            annotations = annotator.annotate_units(units, negation)
            contributions = iter(self.compute_contributions(annotations).round(6).tolist())
            for text_spans in group_spans_by_text(tokens, annotations):
                spans = {
                    span: Evidence(annotator.entries[span.entry], contribution, span.negation)
                    for span in text_spans
                    if (contribution := next(contributions))
                }
                evidence = tuple(sorted(spans.values(), key=lambda evidence: -abs(evidence.value)))
                score = fsum(item.value for item in evidence)
                results.append(
                    TextScore(score, evidence, texts[len(results)], annotator.matcher.symbols, spans)
                )
        return results


def zero_repeated_factors(annotations: Annotations) -> np.ndarray:
    """Returns [matches] the factors, with 0 for each repeat of an entry with the same sign in a text."""
    signed_entry_ids = 2 * annotations.entries + (annotations.factors < 0)
    return annotations.factors * mask_first_occurrences(signed_entry_ids, annotations.get_text_indices())


def overrides_weight(score: Any, weight: Any) -> Any:
    """Whether `score` is strong and opposite in sign to `weight`, and so replaces it. Accepts arrays."""
    return (abs(score) >= 0.5) & (score * weight < 0)
