"""Parses raw labels into classes on an ordinal scale, or into unordered classes such as emotions."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sentjax.text.io.label_words import BOOLEAN_WORDS, EMOTION_SIGNS, EMOTIONS, GRADE_NAMES, GRADES, MISSING
from sentjax.text.io.ratings import RANGE_PATTERN, infer_rating_scale, parse_explicit_scale, parse_rating
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MAX_CLASSES = 1000

Direction = Literal["stated", "worded", "guessed"]
LabelColumnSource = Literal["named", "usual", "guessed"]

_SCALE_REMEDY = (
    "pass `label_scale` with the classes from most negative to most positive (bad,fair,good), "
    "a range (1-5) or 'unordered'"
)


class InvalidLabelError(InputError):
    """A label is inconsistent with the scale or with the other labels.

    Attributes:
      text_index: the 0-based index of the text. `add_label_error_location` converts it to a line number.
    """

    def __init__(self, problem: str, text_index: int = 0) -> None:
        super().__init__(problem)
        self.text_index = text_index

    def __str__(self) -> str:
        return f"text {self.text_index + 1}: {self.args[0]}"


@dataclass(frozen=True)
class Labels:
    """The class of each text.

    Attributes:
      classes: the full scale, most negative first, if `ordered`; otherwise the class names.
      codes: int16 [texts], an index into `classes`, or -1 for an unlabelled text.
      ordered: whether the classes form an ordinal scale.
      spellings: the most frequent raw label of each class.
      direction: how the positive end was determined: "stated" by `label_scale`, "worded" by labels such as
        "pos" or "4 stars", or "guessed" for bare numbers, true/false and yes/no.
      column: how the label column was selected: "named" by the user, "usual" for a conventional location
        such as a column named "rating", or "guessed" from the column's values.
    """

    classes: tuple[str, ...]
    codes: np.ndarray
    ordered: bool
    spellings: tuple[str, ...] = ()
    direction: Direction = "stated"
    column: LabelColumnSource = "named"

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", tuple(self.classes))
        object.__setattr__(self, "spellings", tuple(self.spellings or self.classes))

    @property
    def class_signs(self) -> tuple[int, ...]:
        """-1, 0 or 1 for each class: from its position on the scale if `ordered`, otherwise from its name."""
        if self.ordered:
            return tuple(np.sign(2 * np.arange(len(self.classes)) - (len(self.classes) - 1)).tolist())
        return tuple(EMOTION_SIGNS.get(name) or int(np.sign(GRADES.get(name, 0))) for name in self.classes)

    @property
    def signs(self) -> np.ndarray:
        """int8 [texts]: +1, -1, or 0 for a neutral, unlabelled or unordered text."""
        label_signs = np.sign(2 * self.codes - (len(self.classes) - 1))
        return np.where((self.codes >= 0) & self.ordered, label_signs, 0).astype(np.int8)


def normalize_label(value: object) -> str:
    """Returns `value` as an NFKC-normalised, case-folded and trimmed string, or "" for a missing label."""
    text = unicodedata.normalize("NFKC", str(value)).casefold().replace("−", "-").replace("_", " ")
    text = " ".join(text.split()).strip("'\"").rstrip(".")
    return "" if text in MISSING else text


def parse_labels(values: Iterable[object], scale: str | Sequence[object] | None = None) -> Labels:
    """Parses one label per text, and logs the class mapping. None, NaN and "" mark an unlabelled text.

    Args:
      values: [texts] strings, numbers or booleans.
      scale: the classes from most negative to most positive, as a sequence or as "bad,fair,good";
        an integer range such as "1-5"; or "unordered". Required only if it cannot be inferred from `values`.
    """
    raw_label_index: dict[str, int] = {}
    raw_ids = np.array(
        [raw_label_index.setdefault(str(value), len(raw_label_index)) for value in values], np.intp
    )
    labels = list(map(normalize_label, raw_label_index))
    raw_counts = np.bincount(raw_ids).tolist()
    counts: Counter[str] = Counter()
    for label, raw_count in zip(labels, raw_counts, strict=True):
        counts[label] += raw_count
    del counts[""]
    distinct_labels = sorted(counts)
    if not distinct_labels:
        return Labels((), np.full(len(raw_ids), -1, np.int16), ordered=True)

    def make_label_error(raw_id: int, problem: str) -> InvalidLabelError:
        label, text_index = list(raw_label_index)[raw_id], int(np.argmax(raw_ids == raw_id))
        return InvalidLabelError(f"the label {label!r:.60} {problem}.", text_index)

    _check_multiple_classes(set(map(_canonicalize_label, distinct_labels)))
    is_unordered = scale == "unordered" if scale else _are_emotions(distinct_labels)
    if is_unordered:
        classes = sorted(set(map(_canonicalize_label, distinct_labels)))
    elif scale:
        classes = _parse_scale(scale)
    else:
        classes, outlier = _infer_scale(counts)
        if outlier is not None:
            frequent_labels = [
                label for label, count in counts.items() if label != outlier and count >= counts[outlier]
            ]
            other_labels = _format_names(classes or _sort_labels(frequent_labels))
            problem = (
                f"is inconsistent with the other labels ({other_labels}); "
                f"fix it, leave it empty or {_SCALE_REMEDY}"
            )
            raise make_label_error(labels.index(outlier), problem)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"The labels have over {MAX_CLASSES} classes; check `label_column`.")

    raw_codes = [_encode_label(label, classes) for label in labels]
    if None in raw_codes:
        raise make_label_error(
            raw_codes.index(None),
            f"is not on the scale {_format_names(classes)}; fix it, leave it empty or change `label_scale`",
        )
    _check_multiple_classes({classes[code] for code in raw_codes if code is not None and code >= 0})
    by_count = sorted(zip(raw_counts, raw_label_index, labels, strict=True), key=lambda item: item[0])
    display_names = {
        _canonicalize_label(label): raw.strip().removesuffix(" (0-4)") for _, raw, label in by_count
    }
    result = Labels(
        tuple(classes),
        np.array(raw_codes, np.int16)[raw_ids],
        not is_unordered,
        tuple(display_names.get(name, name) for name in classes),
        "stated"
        if scale
        else "worded"
        if is_unordered or _has_explicit_direction(distinct_labels)
        else "guessed",
    )
    log.info("Labels: %s", _format_summary(result))
    return result


def _check_multiple_classes(classes: Collection[str]) -> None:
    if len(classes) < 2:
        raise InputError(
            f"The labels have only one class ({_format_names(classes)}); add texts of another class, "
            "or pass `label_column='none'` to ignore the labels."
        )


def get_class_name(value: object) -> str:
    """Returns the canonical class name of the raw label `value`: "4.0" and "4 stars" both give "4"."""
    return _canonicalize_label(normalize_label(value))


def _canonicalize_label(label: str) -> str:
    number = parse_rating(label)
    return label if number is None else f"{number + 0.0:g}"


def _are_emotions(labels: list[str]) -> bool:
    emotions = EMOTIONS.intersection(labels)
    return len(emotions) > len([label for label in labels if GRADES.get(label) != 0]) / 2


def _has_explicit_direction(labels: list[str]) -> bool:
    return any(
        parse_explicit_scale(label) or (GRADES.get(label) and label not in BOOLEAN_WORDS) for label in labels
    )


def _parse_scale(scale: str | Sequence[object]) -> list[str]:
    if isinstance(scale, str) and (bounds := re.fullmatch(RANGE_PATTERN, scale.strip())):
        first, last = map(int, bounds.groups())
        step = 1 if first < last else -1
        scale = range(first, last + step, step)[: MAX_CLASSES + 1]
    names = re.split("[,，]", scale) if isinstance(scale, str) else scale
    classes = list(map(get_class_name, names))
    if len(classes) < 2 or "" in classes or len(set(classes)) < len(classes):
        raise InputError(
            f"The scale {_format_names(classes)} needs two or more distinct classes; {_SCALE_REMEDY}."
        )
    return classes


def _infer_scale(counts: Counter[str]) -> tuple[list[str], str | None]:
    """Returns the classes implied by most labels, and the first label inconsistent with them, or None."""
    grade_labels = [label for label in counts if label in GRADES]
    numeric_labels = [label for label in counts if parse_rating(label) is not None]
    for group in map(set, (grade_labels, numeric_labels)):
        if counts.total() / 2 < sum(map(counts.__getitem__, group)) < counts.total():
            return _sort_labels(group), next(label for label in counts if label not in group)
    if len(grade_labels) == len(counts):
        return _build_grade_scale(sorted(grade_labels)), None
    bounds, outlier = infer_rating_scale(counts) if len(numeric_labels) == len(counts) else (None, None)
    if bounds == (-1, 1) and all(map(parse_rating, counts)):
        return ["-1", "1"], outlier
    if bounds or outlier:
        return _parse_scale(f"{bounds[0]}..{bounds[1]}") if bounds else [], outlier
    raise InputError(
        f"The scale of the labels {_format_names(_sort_labels(counts))} is ambiguous;  {_SCALE_REMEDY}."
    )


def _sort_labels(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=lambda label: (parse_rating(label) or 0, label))


def _build_grade_scale(labels: list[str]) -> list[str]:
    """Returns a scale of two, three or five classes, using the names in `labels` where present."""
    names = {GRADES[label]: label for label in labels}
    grades = (-2, -1, 0, 1, 2) if {-2, 2} & names.keys() else (-1, 0, 1) if 0 in names else (-1, 1)
    return [names.get(grade, GRADE_NAMES[grade]) for grade in grades]


def _encode_label(label: str, classes: list[str]) -> int | None:
    """Returns the index of `label` in `classes`, -1 for no label, or None if it is not on the scale."""
    if not label:
        return -1
    if (name := _canonicalize_label(label)) in classes:
        return classes.index(name)
    if label in GRADES:
        return next((code for code, name in enumerate(classes) if GRADES.get(name) == GRADES[label]), None)
    number = parse_rating(label)
    class_values = [value for name in classes if (value := parse_rating(name)) is not None]
    if number is None or len(class_values) < len(classes):
        return None
    # Half a star and "0/5" belong to the lowest class.
    if min(class_values) == 1 and (number == 0.5 or (number == 0 and parse_explicit_scale(label))):
        return class_values.index(1)
    if number % 1 == 0 or not min(class_values) < number < max(class_values):
        return None
    # Round to the nearest class, with ties away from the midpoint, so that 3.5 out of 5 stays positive.
    midpoint = (class_values[0] + class_values[-1]) / 2
    if number == midpoint:
        return -1
    return class_values.index(
        min(class_values, key=lambda value: (abs(value - number), -abs(value - midpoint)))
    )


def _format_names(names: Collection[str], limit: int = 12) -> str:
    return ", ".join(name[:30] for name in list(names)[:limit]) + (", ..." if len(names) > limit else "")


def _format_summary(labels: Labels) -> str:
    unlabelled_count, *counts = np.bincount(labels.codes + 1, minlength=len(labels.classes) + 1)
    signs = Labels(labels.classes, np.arange(len(labels.classes)), labels.ordered).signs
    suffixes = [f" -> {GRADE_NAMES[sign]}" if labels.ordered else "" for sign in signs]
    parts = [
        f"{name}{suffix} ({count:,})"
        for name, suffix, count in zip(labels.classes, suffixes, counts, strict=True)
        if count
    ]
    if unlabelled_count:
        parts.append(f"unlabelled ({unlabelled_count:,})")
    if labels.direction == "guessed":
        parts[-1] += f"; guessed to run from {labels.classes[0]} up to {labels.classes[-1]} (`label_scale`)"
    return ("" if labels.ordered else "unordered classes ") + ", ".join(parts)
