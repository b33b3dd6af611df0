"""Classification metrics computed from a confusion matrix."""

from dataclasses import dataclass, field

import numpy as np

from sentjax.evaluation.intervals import compute_wilson_interval
from sentjax.scoring import SENTIMENTS, FittedScorer
from sentjax.utils.formatting import format_text_table

MAX_CONFUSION_COLUMNS = 12  # a wider confusion matrix is not printed


@dataclass(frozen=True, eq=False)
class ClassificationReport:
    """The confusion matrix of a scorer's predictions, and the metrics derived from it.

    Attributes:
      title: a description of the scorer and of the evaluated texts.
      classes: the row names of `confusion`, which are the true classes.
      predicted: the column names of `confusion`: `classes`, and then predictions that always count as
        errors, such as "unknown".
      confusion: [classes, predicted] text counts.
      signs: -1, 0 or 1 for each class if the classes are the grades of a scale, otherwise None.
      notes: sentences that describe the excluded texts.
      cell_indices: [texts] each text's index in the flattened `confusion`, or -1 if it was excluded.
        None if the per-text results were not kept.
    """

    title: str
    classes: tuple[str, ...]
    predicted: tuple[str, ...]
    confusion: np.ndarray
    signs: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()
    cell_indices: np.ndarray | None = field(default=None, repr=False)

    @classmethod
    def from_cross_validation(cls, scorer: FittedScorer, name: str = "the scorer") -> ClassificationReport:
        """Build the report of the out-of-fold predictions of `scorer`. `name` appears in the title."""
        classes = scorer.calibrator.classes
        text_description = f"{scorer.held_out_confusion.sum():,} training texts"
        title = f"Predictions of {name} for {text_description}, each by a fit that had not seen it"
        signs = classes.signs if classes.ordered and classes.is_graded else None
        return cls(title, scorer.classes, scorer.classes, scorer.held_out_confusion, signs)

    @property
    def texts(self) -> int:
        """The number of evaluated texts."""
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.texts)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of the accuracy."""
        return compute_wilson_interval(np.trace(self.confusion), self.texts)

    @property
    def majority_class(self) -> str:
        return self.classes[self.confusion.sum(axis=1).argmax()]

    @property
    def used_columns(self) -> np.ndarray:
        """The indices of the columns of `confusion` that are a true class or have a nonzero count."""
        is_class = np.arange(len(self.predicted)) < len(self.classes)
        return np.flatnonzero(is_class | self.confusion.any(axis=0))

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the majority class."""
        return float(self.confusion.sum(axis=1).max() / self.texts)

    @property
    def recalls(self) -> dict[str, float]:
        rows = zip(
            self.classes, np.diag(self.confusion).tolist(), self.confusion.sum(axis=1).tolist(), strict=True
        )
        return {name: correct_count / support for name, correct_count, support in rows if support}

    @property
    def macro_f1(self) -> float:
        support, predicted_counts = (
            self.confusion.sum(axis=1),
            self.confusion.sum(axis=0)[: len(self.classes)],
        )
        return float(
            np.mean(2 * np.diag(self.confusion)[support > 0] / (support + predicted_counts)[support > 0])
        )

    def merge_by_sign(self) -> ClassificationReport:
        """Return the report with the grades of the scale merged into negative, neutral and positive."""
        assert self.signs is not None
        distinct_signs = sorted(set(self.signs))
        membership = np.equal.outer(distinct_signs, self.signs).astype(int)
        grade_columns, extra_columns = np.split(membership @ self.confusion, [len(self.signs)], axis=1)
        names = tuple(SENTIMENTS[sign + 1] for sign in distinct_signs)
        predicted = names + self.predicted[len(self.signs) :]
        return ClassificationReport(
            self.title, names, predicted, np.hstack([grade_columns @ membership.T, extra_columns])
        )

    def as_dict(self) -> dict[str, object]:
        """Return the metrics as a JSON-serializable dict. Its `confusion` is [classes, predicted]."""
        names = ("texts", "accuracy", "interval", "baseline", "macro_f1", "recalls", "classes", "predicted")
        return {name: getattr(self, name) for name in names} | {"confusion": self.confusion.tolist()}

    def __str__(self) -> str:
        lines = [f"{self.title}:", *self._format_metrics("grade" if self.signs else "class")]
        if self.signs:
            lines += self.merge_by_sign()._format_metrics("sentiment")[:1]
        return "\n  ".join([*lines, *self._format_confusion_matrix(), *self.notes])

    def _format_metrics(self, noun: str) -> list[str]:
        low, high = self.interval
        return [
            f"accuracy of the {noun} {self.accuracy:.1%} (likely {low:.1%} to {high:.1%}); "
            f'always guessing "{self.majority_class}" gets {self.baseline:.1%}',
            f"macro-F1, in which every {noun} counts alike, {self.macro_f1:.1%}",
        ]

    def _format_confusion_matrix(self) -> list[str]:
        visible_columns = self.used_columns.tolist() if len(self.classes) <= MAX_CONFUSION_COLUMNS else []
        rows = [["label", "texts", "recall", *(f"as {self.predicted[column]}" for column in visible_columns)]]
        for name, counts in zip(self.classes, self.confusion, strict=True):
            if counts.any():
                cells = (f"{counts[column]:,}" for column in visible_columns)
                rows.append([name, f"{counts.sum():,}", f"{self.recalls[name]:.1%}", *cells])
        return format_text_table(rows)
