"""Maps the linear model's outputs to class probabilities, and those to predicted classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentjax.scoring.predictions import NEUTRAL, SENTIMENTS

# Each class probability is divided by `prior ** PRIOR_EXPONENT` before the argmax. At 0 a rare class would
# hardly be predicted, and at 1 most of its predictions would be wrong.
PRIOR_EXPONENT = 0.6
# The width of the Gaussian kernel between a grade and the lexicon score, both scaled to [-1, 1].
GRADE_KERNEL_WIDTH = 0.4
MIN_NEUTRAL_PROBABILITY = 0.15  # below this, a graded scale does not predict a neutral class


@dataclass(frozen=True)
class LabelClasses:
    """The classes of the training labels, from the most negative if they are ordered.

    Attributes:
      raw_labels: each class as it is written in the labels.
      signs: the sentiment of each class: -1, 0 or 1.
      priors: the fraction of the labelled texts in each class.
      ordered: whether the classes are ordered by sentiment.
    """

    raw_labels: tuple[str, ...]
    signs: tuple[int, ...]
    priors: tuple[float, ...]
    ordered: bool

    @property
    def is_graded(self) -> bool:
        """Whether the classes carry more information than negative, neutral and positive."""
        return not self.ordered or len(set(self.signs)) < len(self.signs)

    @property
    def has_scalar_output(self) -> bool:
        """Whether the linear model has one scalar output for all classes.

        Negative, neutral and positive get one output each: neutral is the absence of opinion, not a midpoint.
        """
        return len(self.signs) == 2 or (self.ordered and self.is_graded)

    @property
    def names(self) -> tuple[str, ...]:
        return self.raw_labels if self.is_graded else tuple(SENTIMENTS[NEUTRAL + sign] for sign in self.signs)

    @cached_property
    def targets(self) -> np.ndarray:
        """[classes, outputs] the regression target of each class."""
        class_count = len(self.signs)
        targets = (
            np.linspace(-1, 1, class_count)[:, None]
            if self.has_scalar_output
            else 2 * np.eye(class_count) - 1
        )
        return targets.astype(np.float32)

    @cached_property
    def output_signs(self) -> np.ndarray:
        """[outputs] the sign with which each output varies with the polarity of a text."""
        if self.has_scalar_output:
            return np.array([1 if self.ordered else np.sign(self.signs[1] - self.signs[0])], np.float32)
        return np.array(self.signs, np.float32)


@dataclass(frozen=True)
class Calibrator:
    """A softmax over the linear model's outputs, fitted on held-out texts and mixed with the lexicon.

    Attributes:
      slopes, intercepts: [outputs, classes] and [classes], the parameters of the softmax.
      lexicon_weight: the mixture weight of the lexicon in a text whose lexicon confidence is 1.
      thresholds: [classes - 1] the boundaries between adjacent classes, in terms of the expected class
        index. Empty unless the classes are a scale of more than two.
    """

    classes: LabelClasses
    slopes: np.ndarray
    intercepts: np.ndarray
    lexicon_weight: float
    thresholds: np.ndarray

    def compute_probabilities(self, outputs: np.ndarray, lexicon_signals: np.ndarray) -> np.ndarray:
        """Returns the class probabilities [texts, classes].

        Args:
          outputs: [texts, outputs] of the linear model.
          lexicon_signals: [texts, 2] from `LexiconFeatures.compute_signals`.
        """
        logits = outputs @ self.slopes + self.intercepts
        model_probabilities = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-12
        model_probabilities /= model_probabilities.sum(axis=1, keepdims=True)
        lexicon_scores, confidences = np.hsplit(lexicon_signals, 2)
        lexicon_mass = model_probabilities * (np.sign(lexicon_scores) == np.array(self.classes.signs))
        if self.classes.ordered:  # a weak lexicon score favours a moderate grade
            grades = np.linspace(-1, 1, len(self.classes.signs))
            lexicon_mass = lexicon_mass**0.25 * np.exp(
                -(((grades - np.tanh(1.5 * lexicon_scores)) / GRADE_KERNEL_WIDTH) ** 2)
            )
        totals = lexicon_mass.sum(axis=1, keepdims=True)
        mixture_weights = self.lexicon_weight * confidences * (totals > 0)
        return (1 - mixture_weights) * model_probabilities + mixture_weights * lexicon_mass / totals.clip(
            min=1e-30
        )

    def select_classes(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Maps `probabilities` [texts, classes] to each text's class index and polarity in [-1, 1]."""
        signs = np.array(self.classes.signs)
        if not len(self.thresholds):
            reweighted = probabilities / np.array(self.classes.priors) ** PRIOR_EXPONENT
            return reweighted.argmax(axis=1), reweighted @ signs / reweighted.sum(axis=1)
        expected_indices, max_index = probabilities @ np.arange(len(signs)), len(signs) - 1
        edges = np.r_[0, self.thresholds, max_index]
        neutral_point = (edges[np.sum(signs < 0)] + edges[np.sum(signs <= 0)]) / 2
        polarities = np.interp(expected_indices, [-1e-6, neutral_point, max_index + 1e-6], [-1, 0, 1])
        class_indices = self.thresholds.searchsorted(expected_indices)
        nearest_polar = np.where(polarities < 0, np.sum(signs < 0) - 1, np.sum(signs <= 0))
        # A bimodal distribution has its expected class in the middle, although the text is not neutral.
        is_bimodal = (signs[class_indices] == 0) & (
            probabilities[:, signs == 0].sum(axis=1) < MIN_NEUTRAL_PROBABILITY
        )
        return np.where(is_bimodal, nearest_polar.clip(0, max_index), class_indices), polarities
