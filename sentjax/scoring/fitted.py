"""The scorer that is fitted to labels: a linear model of a text's features, with calibrated probabilities."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sentjax.lexicon.annotation import LexiconAnnotator, TokenizedBatch
from sentjax.lexicon.rules import POLARITY_THRESHOLD, Annotations
from sentjax.scoring.calibration import Calibrator, LabelClasses
from sentjax.scoring.explanations import PhraseContributions
from sentjax.scoring.features import (
    NEGATED_SUBWORD_WEIGHT,
    LexiconFeatures,
    extract_subword_features,
    find_features,
)
from sentjax.scoring.phrase_attribution import attribute_to_phrases
from sentjax.scoring.predictions import NEUTRAL, UNKNOWN, PredictionBatch, classify_polarities
from sentjax.scoring.scorer import MIN_KNOWN_TOKEN_FRACTION, Scorer, StoredScorer, decode_words, encode_words
from sentjax.scoring.text_encoder import TextEncoder
from sentjax.text.hashing import HashIndex
from sentjax.text.language import Language
from sentjax.text.tokenizer import Tokenizer

MIN_OOV_WEIGHT = 0.03  # in units of `sqrt(length_smoothing)`
# The stored keys of the fields of `ScorerWeights`, in order. They are part of the file format.
_WEIGHT_KEYS = ("features", "sizes", "slack", "parts", "values", "rules", "context")


class ScorerWeights(NamedTuple):
    """The parameters of the linear model.

    A text's outputs are `sum(features) / sqrt(length_smoothing + sum(squared_scales))` over its feature rows,
    plus its `LexiconFeatures` times `lexicon_features`.

    Attributes:
      features, squared_scales: [keys + 1, outputs] and [keys + 1]. The last row is 0, for unknown keys.
      length_smoothing: [1].
      subwords: [subword keys + 1, outputs], which are summed for a word that is not among the keys.
      lexicon_values: [entries] the value of each lexicon entry; 0 if the labels contradict it.
      lexicon_features: [7, outputs] the weights of `LexiconFeatures.compute_text_features`.
      encoder_features: [features, outputs] the weights of the text encoder's embedding, if there is one.
    """

    features: np.ndarray
    squared_scales: np.ndarray
    length_smoothing: np.ndarray
    subwords: np.ndarray
    lexicon_values: np.ndarray
    lexicon_features: np.ndarray
    encoder_features: np.ndarray


class _ForwardPass(NamedTuple):
    """The outputs and the intermediate values for one batch.

    `ngram_weights` holds the [units, outputs] weights of the unigrams, the bigrams and the trigrams.
    """

    outputs: np.ndarray
    lexicon_signals: np.ndarray
    is_unknown: np.ndarray
    ngram_weights: tuple[np.ndarray, ...]
    norms: np.ndarray
    lexicon: LexiconFeatures


@dataclass(frozen=True, eq=False, repr=False)
class FittedScorer(Scorer):
    """The result of `sentjax.models.scorer.fitting.fit_scorer`.

    Attributes:
      entries, scores: [entries] the lexicon.
      keys, subword_keys: the sorted hashes of the features, and of the character n-grams.
      held_out_confusion: [classes, classes] the cross-validated confusion matrix, by true class in rows.
      text_encoder: embeds each whole text, if the scorer was fitted with `contextual`.
    """

    tokenizer: Tokenizer
    entries: list[str]
    scores: np.ndarray
    keys: np.ndarray
    subword_keys: np.ndarray
    weights: ScorerWeights
    calibrator: Calibrator
    held_out_confusion: np.ndarray
    text_encoder: TextEncoder | None
    classes: tuple[str, ...] = field(init=False)
    is_graded: bool = field(init=False)

    def __post_init__(self) -> None:
        vars(self).update(classes=self.calibrator.classes.names, is_graded=self.calibrator.classes.is_graded)

    def __repr__(self) -> str:
        return f"<Scorer: {', '.join(self.classes)}, from {len(self.keys):,} words and phrases>"

    @cached_property
    def annotator(self) -> LexiconAnnotator:  # type: ignore[override]
        return LexiconAnnotator(self.entries, self.scores)

    @cached_property
    def _hash_indices(self) -> tuple[HashIndex, HashIndex]:
        return HashIndex(self.keys), HashIndex(self.subword_keys)

    def score_batch(
        self, batch: TokenizedBatch, threshold: float | None, with_phrases: bool
    ) -> PredictionBatch:
        forward = self._compute_forward_pass(batch)
        probabilities = self.calibrator.compute_probabilities(forward.outputs, forward.lexicon_signals)
        class_indices, polarities = self.calibrator.select_classes(probabilities)
        signs = np.array(self.calibrator.classes.signs)
        if not signs.any():
            # The classes carry no sentiment (topics, for example), so the polarity comes from the lexicon.
            polarities = np.where(forward.lexicon.scores, np.tanh(forward.lexicon.scores), np.nan)
        polarities = np.where(forward.is_unknown, np.nan, polarities - (threshold or 0))
        if threshold is None and signs.any():
            sentiments = np.where(forward.is_unknown, UNKNOWN, NEUTRAL + signs[class_indices])
        else:
            sentiments = classify_polarities(polarities)
        confidences = np.sum(probabilities, axis=1, where=NEUTRAL + signs == sentiments[:, None])
        confidences[forward.is_unknown | (not signs.any())] = np.nan
        probabilities[forward.is_unknown], class_indices[forward.is_unknown] = (
            self.calibrator.classes.priors,
            -1,
        )
        phrases = self._find_phrases(batch, forward, class_indices) if with_phrases else None
        return PredictionBatch(
            batch.tokens, sentiments, polarities, phrases, class_indices, probabilities, confidences
        )

    def _compute_forward_pass(self, batch: TokenizedBatch) -> _ForwardPass:
        annotations, weights, offsets = (
            self.annotator.annotate_units(batch.units),
            self.weights,
            batch.units.offsets,
        )
        feature_rows, oov_units = find_features(annotations, self._hash_indices[0])
        unigrams, punctuation, bigrams, trigrams = (
            weights.features.take(rows, axis=0) for rows in feature_rows
        )
        unigrams[oov_units] = self._compute_oov_weights(annotations, oov_units)
        norms = np.sqrt(
            weights.length_smoothing
            + _sum_by_text(sum(map(weights.squared_scales.take, feature_rows)), offsets)
        )[:, None]
        lexicon = LexiconFeatures(annotations, weights.lexicon_values)
        outputs = (
            _sum_by_text(unigrams + punctuation + bigrams + trigrams, offsets) / norms
            + lexicon.compute_text_features() @ weights.lexicon_features
        )
        # Filler words are uninformative, as is an out-of-vocabulary word whose subword weights are near 0.
        is_informative = (feature_rows.words >= 0) & ~annotations.is_filler
        is_informative[oov_units] = abs(unigrams[oov_units]).max(axis=1) > MIN_OOV_WEIGHT * np.sqrt(
            weights.length_smoothing
        )
        is_unknown = (_sum_by_text(is_informative, offsets) == 0) & (
            lexicon.sum_by_text(abs(lexicon.contributions)) == 0
        )
        if self.text_encoder:
            outputs += self.text_encoder.embed_texts(batch.tokens) @ weights.encoder_features
            is_unknown = np.diff(offsets) == 0
        return _ForwardPass(
            outputs,
            lexicon.compute_signals(),
            is_unknown,
            (unigrams, bigrams, trigrams),
            norms,
            lexicon,
        )

    def _find_phrases(
        self, batch: TokenizedBatch, forward: _ForwardPass, class_indices: np.ndarray
    ) -> PhraseContributions:
        """Attributes each text's polarity to its phrases.

        With unordered classes, attributes the output of the predicted class, with that class's sign.
        """
        classes, lexicon = self.calibrator.classes, forward.lexicon
        mixture_weights = self.calibrator.lexicon_weight * forward.lexicon_signals[:, 1]
        if classes.ordered:
            projection = classes.output_signs / abs(classes.output_signs).sum()
        else:
            projection = (classes.targets if classes.has_scalar_output else classes.targets.clip(min=0))[
                class_indices
            ]
            projection = projection * np.where(np.array(classes.signs)[class_indices] < 0, -1, 1)[:, None]
        projection = projection * (1 - mixture_weights)[:, None]
        match_weights = (self.weights.lexicon_features[:-2] @ projection.T).take(lexicon.text_indices, axis=1)
        match_contributions = lexicon.contributions * 2 * mixture_weights.take(lexicon.text_indices) + np.sum(
            lexicon.match_features * match_weights, axis=0
        )
        unit_projection = (
            (projection / forward.norms).astype(np.float32).repeat(np.diff(batch.units.offsets), axis=0)
        )
        ngram_contributions = (
            np.einsum("uo,uo->u", weights, unit_projection) for weights in forward.ngram_weights
        )
        is_polar = abs(self.weights.lexicon_values.take(lexicon.annotations.entries)) >= POLARITY_THRESHOLD
        return attribute_to_phrases(
            batch, lexicon.annotations, is_polar, match_contributions, *ngram_contributions
        )

    def _compute_oov_weights(self, annotations: Annotations, oov_units: np.ndarray) -> np.ndarray:
        words, inverse = np.unique(annotations.units.ids[oov_units], return_inverse=True)
        word_indices, keys, coefficients = extract_subword_features(
            [annotations.units.words[word] for word in words.tolist()]
        )
        subword_weights = (
            self.weights.subwords.take(self._hash_indices[1].find_indices(keys), axis=0)
            * coefficients[:, None]
        )
        rows = np.column_stack(
            [np.bincount(word_indices, column, len(words)) for column in subword_weights.T]
        )
        return rows[inverse] * np.where(annotations.is_negated[oov_units], NEGATED_SUBWORD_WEIGHT, 1)[:, None]

    def _supports_language(self, batch: TokenizedBatch, language: Language) -> bool:
        """Also accepts another language if most units are known, as for a minority of the training texts."""
        if language.code == self.tokenizer.language:
            return True
        is_known = self._hash_indices[0].find_indices(batch.units.hashes.value) >= 0
        return bool(is_known.take(batch.units.ids).mean() > MIN_KNOWN_TOKEN_FRACTION)

    def to_stored(self) -> StoredScorer:
        calibrator = self.calibrator
        fields = {
            "kind": "fitted",
            "tokenizer": asdict(self.tokenizer),
            "encoder": self.text_encoder and asdict(self.text_encoder),
        }
        arrays = {
            "scores": self.scores,
            "keys": self.keys,
            "part_keys": self.subword_keys,
            "held_out": self.held_out_confusion,
            "entries": encode_words(self.entries),
            **dict(zip(_WEIGHT_KEYS, self.weights, strict=True)),
            "slopes": calibrator.slopes,
            "intercepts": calibrator.intercepts,
            "cuts": calibrator.thresholds,
        }
        classes = {
            "spellings": calibrator.classes.raw_labels,
            "signs": calibrator.classes.signs,
            "shares": calibrator.classes.priors,
            "ordered": calibrator.classes.ordered,
        }
        return fields | {"classes": classes, "trust": calibrator.lexicon_weight}, arrays

    @classmethod
    def from_stored(cls, fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> FittedScorer:
        stored = fields["classes"]
        classes = LabelClasses(
            tuple(stored["spellings"]), tuple(stored["signs"]), tuple(stored["shares"]), stored["ordered"]
        )
        return cls(
            Tokenizer.from_stored(fields["tokenizer"]),
            decode_words(arrays["entries"]),
            arrays["scores"],
            arrays["keys"],
            arrays["part_keys"],
            ScorerWeights(*(arrays[key] for key in _WEIGHT_KEYS)),
            Calibrator(classes, arrays["slopes"], arrays["intercepts"], fields["trust"], arrays["cuts"]),
            arrays["held_out"],
            fields["encoder"] and TextEncoder(**fields["encoder"]),
        )


def _sum_by_text(values: Any, offsets: np.ndarray) -> np.ndarray:
    """Sums `values` [units, ...] over each text, giving [texts, ...]."""
    totals, is_nonempty = np.zeros((len(offsets) - 1, *values.shape[1:])), offsets[1:] > offsets[:-1]
    totals[is_nonempty] = np.add.reduceat(values, offsets[:-1][is_nonempty], dtype=np.float32)
    return totals
