"""The text scorer as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from sentjax.api.embedder import to_text_list
from sentjax.corpus import Corpus
from sentjax.lexicon import Lexicon
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.polarity.labels import check_labels
from sentjax.polarity.seeds import SeedSource, choose_seeds
from sentjax.scoring import FittedScorer
from sentjax.text.io.labels import Labels, normalize_label, parse_labels
from sentjax.text.io.missing import is_missing
from sentjax.utils.errors import InputError


class SentimentClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the classes of texts as `sentjax train` and `sentjax predict` do. It trains no vectors.

    Args:
      lexicon: the seed lexicon, as for `sentjax.Joint`; by default the built-in one of the language.
      label_scale: the labels from most negative to most positive, such as "bad,fair,good". If None, labels
        with no evident sentiment order are treated as unordered classes.
      tokenizer: "auto", or "whitespace" for texts that are already tokenised.
      seed: the random seed.

    Attributes:
      classes_: the sorted labels, in the column order of `predict_proba`.
      scorer_: the fitted scorer, which can also `explain` a text.
    """

    def __init__(
        self,
        *,
        lexicon: SeedSource | None = None,
        label_scale: str | None = None,
        tokenizer: str = "auto",
        seed: int = 0,
    ) -> None:
        self.lexicon = lexicon
        self.label_scale = label_scale
        self.tokenizer = tokenizer
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the scorer.

        Args:
          X: [texts] strings or token lists.
          y: [texts] labels. A text whose label is None or NaN is excluded.
        """
        texts, y = to_text_list(X), column_or_1d(y, warn=True)
        # NumPy converts a missing value in a string array to "nan" or "<NA>".
        is_labelled = np.array([not is_missing(x) and str(x) not in ("", "nan", "<NA>") for x in y], bool)
        self.classes_, labelled_codes = np.unique(y[is_labelled], return_inverse=True)
        codes = np.full(len(y), -1)
        codes[is_labelled] = labelled_codes
        # `Corpus` drops empty texts, so the class codes are passed through it to stay aligned.
        optional_codes = [None if code < 0 else code for code in codes.tolist()]
        corpus = Corpus.from_texts(texts, optional_codes, label_scale="unordered", tokenizer=self.tokenizer)
        if corpus.labels is None:
            raise InputError("no text has both a word and a label")
        codes = np.array([*map(int, corpus.labels.classes), -1])[corpus.labels.codes]
        seeds = choose_seeds(self.lexicon, corpus)
        labels = self._build_labels(corpus, codes, seeds)
        scorer = fit_scorer(replace(corpus, labels=labels), seeds, self.seed)
        assert isinstance(scorer, FittedScorer)
        self.scorer_ = scorer
        first_indices = np.unique(labels.codes[codes >= 0], return_index=True)[1]
        # The index in `classes_` of each class of the scorer.
        self._class_columns = codes[codes >= 0][first_indices]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Returns the label [texts] of each text of `X`. An empty text gets the most frequent class.

        Rare classes are upweighted, so the result can differ from the argmax of `predict_proba`.
        """
        check_is_fitted(self)
        predictions = self.scorer_.score_texts(to_text_list(X))
        class_indices = np.concatenate([batch.class_indices for batch in predictions])
        majority_class = np.argmax(self.scorer_.calibrator.classes.priors)
        return self.classes_[self._class_columns[np.where(class_indices < 0, majority_class, class_indices)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Returns the probabilities [texts, classes] for the texts `X`, in the order of `classes_`."""
        check_is_fitted(self)
        return self.scorer_.predict_proba(to_text_list(X)) @ np.eye(len(self.classes_))[self._class_columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _build_labels(self, corpus: Corpus, codes: np.ndarray, seeds: Lexicon) -> Labels:
        """Orders the labels if `label_scale` is set or a scale is evident.

        An inferred scale never changes which label a predicted class is returned as.
        """
        try:
            labels = parse_labels(np.array([*self.classes_, None], object)[codes], self.label_scale)
            if len(set(zip(labels.codes, codes, strict=True))) == len(set(labels.codes)):
                check_labels(replace(corpus, labels=labels), seeds)
                return labels
        except InputError:
            if self.label_scale is not None:
                raise
        names = tuple(map(str, self.classes_))
        return Labels(tuple(map(normalize_label, names)), codes.astype(np.int16), False, names)
