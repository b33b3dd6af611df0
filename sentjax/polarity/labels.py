"""Validates labels for training: they must be ordered from negative to positive, and agree with the seeds."""

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import draw_sample_mask, select_texts
from sentjax.lexicon import Lexicon
from sentjax.lexicon.languages import NO_SEEDS, load_built_in_seeds
from sentjax.polarity.seeds import match_seeds
from sentjax.utils.errors import InputError

MAX_TEXTS = 5000
# In real reviews the correlation of labels and seeds is from 0.2 to 0.7.
MIN_CORRELATION, MIN_CORRELATION_SMALL_SAMPLE = 0.1, 0.2


def require_text_signs(corpus: Corpus, remedy: str, seeds: Lexicon = NO_SEEDS) -> np.ndarray:
    """[texts] the sign of each label: +1, -1 or 0. Raises InputError unless both signs occur.

    Args:
      corpus: the texts.
      remedy: the alternative to labels that the error message suggests.
      seeds: as in `check_labels`.
    """
    if corpus.labels is None:
        raise InputError(
            f"this model learns from labels and the corpus has none: give `label_column`, or {remedy}"
        )
    if not corpus.labels.ordered:
        raise InputError(
            f"the labels ({', '.join(corpus.labels.classes[:8])}) do not run from negative to positive: "
            "order them with `label_scale`, or use `Joint()` or `PSWV()`"
        )
    signs = corpus.labels.signs
    if not signs.min() < 0 < signs.max():
        missing = "negative" if signs.min() >= 0 else "positive"
        raise InputError(f"no text is {missing} on the scale of the labels: check `label_scale`, or {remedy}")
    check_labels(corpus, seeds)
    return signs


def check_labels(corpus: Corpus, seeds: Lexicon = NO_SEEDS) -> None:
    """Raises InputError if the texts contradict the inferred direction or the inferred column of the labels.

    Args:
      corpus: the texts. A direction or column that the user specified is not checked.
      seeds: the reference lexicon for a language without built-in seeds.
    """
    labels = corpus.labels
    if labels is None or not labels.ordered or labels.direction != "guessed":
        return
    correlation, text_count = _correlate_with_seeds(corpus, load_built_in_seeds(corpus.language) or seeds)
    if not text_count:
        return
    low, high = (labels.spellings[code] for code in np.unique(labels.codes[labels.codes >= 0])[[0, -1]])
    # Fisher's z-test: without a correlation, z < -3 has a probability of 1 in 700.
    if correlation < -MIN_CORRELATION and np.arctanh(max(correlation, -0.999)) * (text_count - 3) ** 0.5 < -3:
        reversed_scale = ",".join(reversed(labels.spellings))
        raise InputError(
            f"the texts labelled {high} have more negative words than those labelled {low}: list the labels "
            f"from most negative to most positive, as in `label_scale={reversed_scale!r}`"
        )
    if labels.column == "guessed" and correlation < np.clip(
        1.5 / text_count**0.5, MIN_CORRELATION, MIN_CORRELATION_SMALL_SAMPLE
    ):
        raise InputError(
            f"the inferred label column ({low} to {high}) does not correlate with the texts' positive and "
            "negative words: name the labels with `label_column`, or pass `label_column='none'`"
        )


def _correlate_with_seeds(corpus: Corpus, seeds: Lexicon) -> tuple[float, int]:
    """The correlation of labels with seed scores, and the number of texts with seeds; zeros if undefined."""
    assert corpus.labels
    is_sampled = draw_sample_mask(corpus.labels.codes >= 0, MAX_TEXTS)
    sample = select_texts(corpus, is_sampled)
    distinct_ids, ids = np.unique(sample.ids, return_inverse=True)
    matched = match_seeds(seeds, [corpus.words[word] for word in distinct_ids])
    sums, seed_counts = (
        np.add.reduceat(x[ids], sample.offsets[:-1]) for x in (matched.scores, abs(matched.signs))
    )
    text_scores, grades = (
        sums[seed_counts > 0] / np.sqrt(seed_counts[seed_counts > 0]),
        corpus.labels.codes[is_sampled][seed_counts > 0],
    )
    if len(text_scores) < 3 or not matched.has_both_signs or not (np.ptp(text_scores) and np.ptp(grades)):
        return 0.0, 0
    return float(np.corrcoef(text_scores, grades)[0, 1]), len(text_scores)
