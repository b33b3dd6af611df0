"""Compares a scorer's predictions with the labels of the texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.scoring import SENTIMENTS, FittedScorer, LexiconScorer, PredictionBatch, Scorer
from sentjax.scoring.predictions import NEUTRAL, UNKNOWN
from sentjax.text.hashing import mask_first_occurrences
from sentjax.text.io.label_words import GRADES
from sentjax.text.io.labels import get_class_name, parse_labels
from sentjax.text.normalization import simplify_words
from sentjax.text.tokens import Tokens
from sentjax.utils.errors import InputError
from sentjax.vectors.provenance import Provenance, hash_texts

MAX_TEXT_COUNT = 1_000_000  # later texts are not evaluated, which bounds memory use
MAX_PROBE_WORD_COUNT = 200


class PredictionRecords(NamedTuple):
    """What the metrics need from one batch of predictions.

    Attributes:
      choices: [texts] indices into the scorer's classes, or -1.
      sentiments: [texts] indices into `SENTIMENTS`.
      hashes: [texts] content hashes, for deduplication.
      is_seen: [texts] whether the scorer was trained on the text.
      is_empty: [texts] whether the text has no tokens.
      probe_text_counts: [1, probe words] the number of texts in the batch that contain each probe word.
    """

    choices: np.ndarray
    sentiments: np.ndarray
    hashes: np.ndarray
    is_seen: np.ndarray
    is_empty: np.ndarray
    probe_text_counts: np.ndarray


class MetricAccumulator:
    """Accumulates predictions and labels by batch. Duplicate texts and training texts are excluded.

    Args:
      scorer: the source of the predictions.
      provenance: the record of its training texts, or None if it has none.
    """

    def __init__(self, scorer: Scorer, provenance: Provenance | None) -> None:
        self.scorer, self.provenance = scorer, provenance
        self._labels: list[str] = []
        self._distinct_labels: dict[str, str] = {}
        self._records: list[PredictionRecords] = []
        # A lexicon has no provenance. Its training corpus is recognized by probe words, whose document
        # frequencies in that corpus equal the counts that the lexicon stores.
        counts = scorer.counts if isinstance(scorer, LexiconScorer) else {}
        frequent_words = [word for word, count in counts.items() if count >= 5 and " " not in word]
        self._probe_counts = {
            word: counts[word] for word in frequent_words[:: 1 + len(frequent_words) // MAX_PROBE_WORD_COUNT]
        }

    @property
    def has_labels(self) -> bool:
        return any(self._distinct_labels)

    @property
    def is_full(self) -> bool:
        return len(self._labels) >= MAX_TEXT_COUNT

    def build_records(self, predictions: PredictionBatch) -> PredictionRecords:
        """Convert one batch of `predictions` to the input of `add_records`. Thread-safe."""
        tokens = predictions.tokens.drop_unused_words()
        words = simplify_words(tokens.words)
        hashes = hash_texts(words, tokens.ids, tokens.offsets)
        is_seen = np.zeros(len(tokens), bool)
        if self.provenance is not None:
            is_seen = self.provenance.contains_texts(tokens.words, tokens.ids, tokens.offsets, hashes)
        # `hashes` covers only letters, but "1 star" must not be a duplicate of "5 star".
        non_letter_hashes = np.array([0 if word.isalpha() else hash(word) for word in words], np.int64).view(
            np.uint64
        )
        hashes = hashes + np.diff(
            np.r_[np.uint64(0), non_letter_hashes.take(tokens.ids).cumsum()][tokens.offsets]
        )
        choices, sentiments = (
            values.astype(np.int16) for values in (predictions.class_indices, predictions.sentiments)
        )
        return PredictionRecords(
            choices,
            sentiments,
            hashes,
            is_seen,
            np.diff(tokens.offsets) == 0,
            self._count_probe_texts(tokens),
        )

    def _count_probe_texts(self, tokens: Tokens) -> np.ndarray:
        """Return [1, probe words]: the number of texts that contain each probe word."""
        word_to_probe = {word: index for index, word in enumerate(self._probe_counts)}
        probe_ids = (
            np.array([word_to_probe.get(word, -1) for word in tokens.words], int).take(tokens.ids)
            if word_to_probe
            else np.zeros(0, int)
        )
        (positions,) = (probe_ids >= 0).nonzero()
        is_first = mask_first_occurrences(probe_ids[positions], tokens.get_text_indices(positions))
        return np.bincount(probe_ids[positions][is_first], minlength=len(word_to_probe))[None]

    def add_records(self, records: PredictionRecords, labels: Sequence[str]) -> None:
        """Store the `records` of one batch, and one label per text ("" if it is unlabelled)."""
        self._records.append(records)
        # Interning keeps one string object per distinct label.
        self._labels += map(self._distinct_labels.setdefault, labels, labels, strict=True)

    def build_report(
        self, name: str, scale: str | None = None, keep_seen: bool = False
    ) -> ClassificationReport:
        """Build the classification report of all accumulated batches.

        Args:
          name: the scorer's name, for the title and error messages.
          scale: as `label_scale`. By default the labels are matched to the scorer's training classes.
          keep_seen: include the texts that the scorer was trained on.

        Raises:
          InputError: if the labels cannot be parsed, or if every text is excluded.
        """
        records = PredictionRecords(*map(np.concatenate, zip(*self._records, strict=True)))
        classes, codes, signs = self._encode_labels(scale)
        is_included = (codes >= 0) & ~records.is_empty
        excluded_counts = {}

        def exclude_texts(reason: str, is_excluded: np.ndarray) -> None:
            excluded_counts[reason] = np.count_nonzero(is_included & is_excluded)
            is_included[is_excluded] = False

        is_training_corpus = (
            len(self._probe_counts) > 5
            and np.mean(records.probe_text_counts.sum(axis=0) == list(self._probe_counts.values())) > 0.7
        )
        exclude_texts("already trained on", (records.is_seen | is_training_corpus) & (not keep_seen))
        is_duplicate = np.ones(len(codes), bool)
        # The class code goes in the high bits, because a text's last letter changes the low bits.
        text_label_keys = records.hashes + (codes.astype(np.uint64) << np.uint64(48))
        is_duplicate[np.unique(text_label_keys, return_index=True)[1]] = False
        exclude_texts("repeated", is_duplicate)
        if classes is None:
            true_classes, predicted_classes, names = NEUTRAL + signs[codes], records.sentiments, SENTIMENTS
            if not (isinstance(self.scorer, FittedScorer) and 0 in self.scorer.calibrator.classes.signs):
                exclude_texts("labelled neutral, a class that it has not learnt", true_classes == NEUTRAL)
            rows = np.unique(true_classes[is_included]).tolist()
        else:
            true_classes, predicted_classes, names = codes, records.choices, (*classes, SENTIMENTS[UNKNOWN])
            rows = list(range(len(classes)))
        reasons = ", and ".join(f"{count:,} {reason}" for reason, count in excluded_counts.items() if count)
        if not is_included.any():
            raise InputError(
                f"no labelled text is left to evaluate {name}"
                + f", after excluding {reasons}" * bool(reasons)
            )
        cells = true_classes[is_included].astype(np.intp) * len(names) + predicted_classes[is_included] % len(
            names
        )
        confusion = np.bincount(cells, minlength=len(names) ** 2).reshape(len(names), -1)
        columns = rows + [column for column in range(len(names)) if column not in rows]
        column_positions = np.argsort(columns)  # `columns` starts with `rows`, so this maps both
        cell_indices = np.full(len(codes), -1)
        cell_indices[is_included] = (
            column_positions[cells // len(names)] * len(names) + column_positions[cells % len(names)]
        )
        is_scale = (
            classes is not None
            and isinstance(self.scorer, FittedScorer)
            and self.scorer.calibrator.classes.ordered
        )
        return ClassificationReport(
            f"Predictions of {name} for {is_included.sum():,} labelled texts"
            + ", the first of the file" * self.is_full,
            tuple(names[row] for row in rows),
            tuple(names[column] for column in columns),
            confusion[np.ix_(rows, columns)],
            tuple(signs.tolist()) if is_scale else None,
            (f"Left out: {reasons}.",) if reasons else (),
            cell_indices,
        )

    def _encode_labels(self, scale: str | None) -> tuple[tuple[str, ...] | None, np.ndarray, np.ndarray]:
        """Return the scorer's grades (None unless the labels match), [texts] codes or -1, [classes] signs."""
        if scale is None and isinstance(self.scorer, FittedScorer):
            scorer_classes = self.scorer.calibrator.classes
            name_to_code = {
                get_class_name(label_text): code for code, label_text in enumerate(scorer_classes.raw_labels)
            } | {"": -1}
            label_to_code = {
                label_text: name_to_code.get(get_class_name(label_text))
                for label_text in self._distinct_labels
            }
            if None not in label_to_code.values():
                codes = np.fromiter(map(label_to_code.__getitem__, self._labels), np.int16)
                return (
                    scorer_classes.names if scorer_classes.is_graded else None,
                    codes,
                    np.array(scorer_classes.signs),
                )
        grades = {
            GRADES.get(get_class_name(label_text)) for label_text in self._distinct_labels if label_text
        }
        if scale is None and len(grades) == 1 and (grade := grades.pop()) is not None:  # e.g. all positive
            return None, np.array([0 if label else -1 for label in self._labels]), np.sign([grade])
        labels = parse_labels(self._labels, scale)
        if not labels.classes:
            raise InputError("the texts have no labels")
        return None, labels.codes, np.array(labels.class_signs)
