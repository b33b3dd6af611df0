"""A scikit-learn transformer from texts to feature vectors."""

import dataclasses
import zlib
from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, column_or_1d

from sentjax.corpus import Corpus
from sentjax.text.io.batches import batch_texts
from sentjax.text.io.labels import parse_labels
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, as_vectors
from sentjax.vectors.vocabulary import Text
lazy from sentjax.models import DEFAULT_MODEL, MODELS, Model
lazy from sentjax.training import train

_MODEL_PREFIX = "model__"
_UNSUPERVISED_MODELS = ("CBOW", "CDNV", "CW", "DGloVe", "GloVe", "SkipGram")
_MAX_SAMPLE_SIZE = 1000  # texts that are sampled to detect leakage from training
# Unrelated sets of short reviews overlap by chance, because they share stock phrases.
_MAX_CHANCE_OVERLAP = 0.2


class TextEmbedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Maps each text to the mean of its word vectors, which `fit` trains on the texts and labels.

    Args:
      model: a model such as `sentjax.BESWE(dim=50)`, or its name; by default, that of `sentjax train`.
        Its settings are parameters too: `model__dim`, `model__window` and so on.
      vectors: `Vectors`, or their path, to use instead of training.
      keep_seen: accept texts that `vectors` were trained on, although their features may leak their labels.
      standardize: scale each feature to mean 0 and variance 1 over the texts passed to `fit`.
      label_scale: the labels from most negative to most positive, such as "bad,fair,good".
      tokenizer: "auto", or "whitespace" for texts that are already tokenised.
      seed, threads: as for `sentjax.train`.

    Attributes:
      vectors_: the word vectors, after `fit`.
    """

    def __init__(
        self,
        model: Model | str | None = None,
        *,
        vectors: Vectors | PathLike | None = None,
        keep_seen: bool = False,
        standardize: bool = True,
        label_scale: str | None = None,
        tokenizer: str = "auto",
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.model = model
        self.vectors = vectors
        self.keep_seen = keep_seen
        self.standardize = standardize
        self.label_scale = label_scale
        self.tokenizer = tokenizer
        self.seed = seed
        self.threads = threads

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep=False)
        if deep and self.vectors is None:
            model = _resolve_model(self.model)
            params |= {
                _MODEL_PREFIX + field.name: getattr(model, field.name)
                for field in dataclasses.fields(model)
                if field.init
            }
        return params

    def set_params(self, **params: Any) -> Self:
        """Models are immutable, so a `model__` setting replaces the model with a changed copy."""
        settings = {name: params.pop(name) for name in list(params) if name.startswith(_MODEL_PREFIX)}
        super().set_params(**params)
        if settings:
            if unknown_names := settings.keys() - self.get_params().keys():
                owner = (
                    "given vectors" if self.vectors is not None else type(_resolve_model(self.model)).__name__
                )
                raise InputError(f"{min(unknown_names)} is not a setting of {owner}: see get_params()")
            changes = {name.removeprefix(_MODEL_PREFIX): value for name, value in settings.items()}
            self.model = dataclasses.replace(_resolve_model(self.model), **changes)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """Trains the vectors, unless `vectors` is set, and fits the scaler.

        Args:
          X: [texts] strings or token lists, in a list, an array, a series or a one-column table.
          y: [texts] labels, or None.
        """
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        texts = to_text_list(X)
        if self.vectors is None:
            self.vectors_ = self._train_vectors(texts, y)
        elif self.model is not None:
            raise InputError("pass either a `model` to train or `vectors`, not both")
        else:
            self.vectors_ = as_vectors(self.vectors)
        checks_leakage = self.vectors is not None and not self.keep_seen
        if checks_leakage:
            _check_label_leakage(self.vectors_, texts, min_count=1)
        features = self.vectors_.encode(texts)
        if not features.any():
            raise InputError("no word of these texts has a vector: check their language")
        self.scaler_ = StandardScaler(with_mean=self.standardize, with_std=self.standardize)
        self.scaler_.set_output(transform="default").fit(features)
        self._n_features_out = self.vectors_.vector_size
        self._fit_checksums = frozenset(map(_compute_checksum, texts)) if checks_leakage else None
        return self.scaler_.transform(features)

    def transform(self, X: Any) -> np.ndarray:
        """Returns float32 [texts, dimensions]. A text with no known word is zeros before standardisation."""
        check_is_fitted(self)
        texts = to_text_list(X)
        if self._fit_checksums is not None:
            new_texts = (text for text in texts if _compute_checksum(text) not in self._fit_checksums)
            # An overlap of fewer than 20 texts indicates prediction, not evaluation on a test set.
            _check_label_leakage(self.vectors_, new_texts, min_count=20)
        return self.scaler_.transform(self.vectors_.encode(texts))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _train_vectors(self, texts: list[Text], y: Any) -> Vectors:
        labels, scale, class_names = (
            (None, None, ()) if y is None else _infer_label_order(column_or_1d(y), self.label_scale)
        )
        corpus = Corpus.from_texts(texts, labels, label_scale=scale, tokenizer=self.tokenizer)
        if class_names and corpus.labels:
            inferred_labels = dataclasses.replace(corpus.labels, spellings=class_names, direction="guessed")
            corpus = dataclasses.replace(corpus, labels=inferred_labels)
        return train(
            _resolve_model(self.model), corpus, seed=self.seed, threads=self.threads, progress=False
        ).vectors


def _resolve_model(model: Model | str | None) -> Model:
    if dataclasses.is_dataclass(model) and not isinstance(model, type):
        return model
    name = DEFAULT_MODEL if model is None else model
    if not isinstance(name, str) or name not in MODELS:
        raise InputError(
            f"`model` must be one of {', '.join(MODELS)}, or a model such as sentjax.BESWE(), not {model!r}: "
            "pass trained vectors as `vectors`"
        )
    return MODELS[name]()


def to_text_list(column: Any) -> list[Text]:
    """Converts a sequence of texts or a one-column table to a list, with "" for a missing text."""
    if hasattr(column, "columns") or getattr(column, "ndim", 1) == 2:
        if column.shape[1] != 1:
            raise InputError(f"the texts are a table of {column.shape[1]} columns: pass the column of texts")
        column = np.asarray(column)[:, 0]
    return [text or "" for batch in batch_texts(column) for text in batch.texts.to_list()]


def _infer_label_order(
    labels: np.ndarray, scale: str | None
) -> tuple[np.ndarray, str | None, tuple[str, ...]]:
    """Returns the labels, their scale and, if the order is only inferred by sorting, the class names."""
    try:
        parse_labels(labels, scale)
    except InputError:
        if scale is not None or len(classes := sorted(set(map(str, labels)))) < 2:
            raise
        if labels.dtype.kind in "iuf":
            low, high = np.nanmin(labels), np.nanmax(labels)
            return (
                np.sign(labels - (low + high) / 2),
                "-1..1",
                tuple(f"{x:g}" for x in (low, (low + high) / 2, high)),
            )
        if len(classes) == 2:
            return labels.astype(str) == classes[1], None, tuple(classes)
        return labels, "unordered", ()
    return labels, scale, ()


def _compute_checksum(text: Text) -> int:
    return zlib.crc32("".join(text).encode())


def _check_label_leakage(vectors: Vectors, texts: Iterable[Text], min_count: int) -> None:
    """Raises `InputError` if `vectors` may have been trained on the labels of `texts`.

    The features of such texts leak their labels. An overlap of fewer than `min_count` texts is tolerated.
    """
    metadata = vectors.metadata
    if not vectors.provenance or (
        metadata.get("model") in _UNSUPERVISED_MODELS and not metadata.get("start_from")
    ):
        return
    distinct = list({_compute_checksum(text): text for text in texts}.values())
    sample = distinct[:: 1 + len(distinct) // _MAX_SAMPLE_SIZE]
    tokenized = iter((vectors.tokenizer or Tokenizer())([text for text in sample if isinstance(text, str)]))
    tokens = [next(tokenized) if isinstance(text, str) else text for text in sample]
    offsets = np.cumsum([0, *map(len, tokens)])
    is_seen = vectors.provenance.contains_texts(
        list(chain.from_iterable(tokens)), np.arange(offsets[-1]), offsets
    )
    if is_seen.sum() >= min_count and is_seen.mean() > _MAX_CHANCE_OVERLAP:
        raise InputError(
            f"`vectors` were trained on {is_seen.mean():.0%} of these texts, so scores would be inflated: "
            "omit `vectors` to train on each fold, or pass `keep_seen=True` if you test on other texts"
        )
