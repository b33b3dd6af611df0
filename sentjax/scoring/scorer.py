"""The base class of all scorers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
lazy import polars as pl

from sentjax.lexicon import Evidence
from sentjax.lexicon.annotation import LexiconAnnotator, TokenizedBatch
from sentjax.scoring.explanations import build_evidence
from sentjax.scoring.predictions import SENTIMENTS, PredictionBatch
from sentjax.text.language import Language, detect_language
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError
from sentjax.utils.threads import map_in_threads
lazy from sentjax.text.io.batches import batch_texts

StoredScorer = tuple[dict[str, Any], dict[str, np.ndarray]]  # JSON fields and named arrays
# Texts with a larger fraction of known tokens are accepted in any language.
MIN_KNOWN_TOKEN_FRACTION = 0.6


class Scorer(ABC):
    """Predicts the sentiment of texts, and explains it by the phrases that contributed most.

    A text is a string or a list of tokens; None and NaN are empty texts. A method that takes `texts` returns
    a single result for a single string.

    Attributes:
      classes: the possible results of `predict`, besides "unknown". These are negative, neutral and
        positive, or two of them, unless the training labels had more classes or no order.
      is_graded: whether `classes` are the training labels' classes rather than those sentiments.
    """

    classes: tuple[str, ...] = SENTIMENTS[:3]
    is_graded = False
    tokenizer: Tokenizer
    annotator: LexiconAnnotator

    def predict(self, texts: Any) -> Any:
        """Returns [texts]: the class of each text, or "unknown" if it contains no known word."""
        names = np.array([*self.classes, SENTIMENTS[-1]], object)
        return _unwrap_single_result(
            texts, names[np.concatenate([batch.class_indices for batch in self.score_texts(texts)])]
        )

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Returns [texts, classes]: probabilities, calibrated for texts like the training texts."""
        probabilities = [
            batch.probabilities for batch in self.score_texts(texts) if batch.probabilities is not None
        ]
        if not probabilities:
            raise InputError(
                "this scorer has no probabilities, because it was trained with no labels: use polarity()"
            )
        return _unwrap_single_result(texts, np.concatenate(probabilities))

    def polarity(self, texts: Any) -> Any:
        """Returns [texts]: above 0 for a positive text, below 0 for a negative one, and 0 if unknown."""
        polarities = [batch.polarities for batch in self.score_texts(texts, check_language=False)]
        return _unwrap_single_result(texts, np.nan_to_num(np.concatenate(polarities)))

    def explain(self, text: str) -> list[Evidence]:
        """Up to five phrases of `text` with their contributions, by descending magnitude."""
        (predictions,) = self.score_texts([text], with_phrases=True)
        assert predictions.phrases is not None
        return list(build_evidence(predictions.tokens, predictions.phrases)[0])

    def score_texts(self, texts: Any, **options: Any) -> Iterator[PredictionBatch]:
        """`score_batches` for one string or an iterable of texts, with the same `options`."""
        batches = batch_texts([texts] if isinstance(texts, str) else texts)
        return self.score_batches((batch.texts for batch in batches), **options)

    def score_batches(
        self,
        batches: Iterable[pl.Series],
        *,
        threshold: float | None = None,
        with_phrases: bool = False,
        check_language: bool = True,
    ) -> Iterator[PredictionBatch]:
        """Yields the predictions for each batch, in order.

        Args:
          batches: series of strings or of token lists.
          threshold: a text is positive if its score is above this, and negative if it is below.
          with_phrases: whether to find the phrases with the largest contributions.
          check_language: whether to raise `InputError` for texts in a language that the scorer does not know.
        """
        return map_in_threads(
            lambda batch: self.score_batch(batch, threshold, with_phrases),
            self.tokenize_batches(batches, check_language),
        )

    def tokenize_batches(
        self, batches: Iterable[pl.Series], check_language: bool = True
    ) -> Iterator[TokenizedBatch]:
        """Tokenises each batch. The arguments are as for `score_batches`."""
        for batch in self.annotator.tokenize_batches(batches, self.tokenizer):
            if check_language and np.count_nonzero(np.diff(batch.tokens.offsets)) > 1:
                check_language = False  # only the first batch with several texts is checked
                counts = np.bincount(batch.tokens.ids, minlength=len(batch.tokens.words))
                language = detect_language(batch.tokens.words, counts)
                if not self._supports_language(batch, language):
                    raise InputError(
                        f"the texts are {language.name}, but this scorer is for another language: "
                        "train on similar texts, or pass a lexicon in their language"
                    )
            yield batch

    def to_stored(self) -> StoredScorer:
        """The fields and arrays that are saved with the vectors."""
        raise InputError("only a scorer that `train` made can be saved with vectors")

    @abstractmethod
    def score_batch(
        self, batch: TokenizedBatch, threshold: float | None, with_phrases: bool
    ) -> PredictionBatch:
        """Scores one tokenised batch, with the options of `score_batches`. Thread-safe."""

    @abstractmethod
    def _supports_language(self, batch: TokenizedBatch, language: Language) -> bool: ...


def _unwrap_single_result(texts: Any, results: np.ndarray) -> Any:
    if not isinstance(texts, str):
        return results
    return results[0] if results.ndim > 1 else results.tolist()[0]


def encode_words(words: Iterable[str]) -> np.ndarray:
    """Encodes `words` as a uint8 array of null-terminated UTF-8, which loads faster than JSON."""
    return np.frombuffer("".join(f"{word}\0" for word in words).encode(), np.uint8)


def decode_words(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]
