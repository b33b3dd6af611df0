"""Word-level benchmarks: similarity, analogies and polarity."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
lazy from sklearn.model_selection import StratifiedKFold, cross_val_predict
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.svm import LinearSVC

from sentjax.evaluation.benchmarks import (
    AnalogyQuestion,
    RatedPair,
    as_lexicon,
    load_analogy_questions,
    load_word_pairs,
)
from sentjax.evaluation.coverage import find_rows, get_word_counts, mask_duplicates, seen_words
from sentjax.evaluation.outcomes import BenchmarkOutcomes, compute_majority_baseline
from sentjax.evaluation.scores import Score, compute_proportion, compute_spearman
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, as_vectors
from sentjax.vectors.cosine import l2_normalize

_COSINES_PER_BLOCK = 2**22
_MAX_BAND_COUNT, _MIN_BAND_SIZE = 6, 25


def similarity(vectors: Vectors, pairs: str | Sequence[RatedPair] = "ws353") -> Score:
    """Return Spearman's correlation of cosines with human ratings, over the pairs that have both vectors.

    Args:
      vectors: the word vectors to evaluate.
      pairs: "ws353", "ws353-sim", "scws" (without its contexts), or (word, word, rating) triples.
    """
    vectors = as_vectors(vectors)
    # Published benchmarks keep their duplicates, so that scores are comparable with the literature.
    is_published = isinstance(pairs, str)
    pairs = load_word_pairs(pairs) if isinstance(pairs, str) else list(pairs)
    is_duplicate = mask_duplicates(map(tuple, pairs)) & (not is_published)
    rows = find_rows(vectors, (word for pair in pairs for word in pair[:2])).reshape(-1, 2)
    is_usable = (rows >= 0).all(axis=1) & ~is_duplicate
    left, right = l2_normalize(vectors.vectors[rows[is_usable].T])
    # Rounding gives equal ranks to pairs of identical words, whose cosines differ in the last bit.
    cosines = np.einsum("ij,ij->i", left, right, dtype=np.float64).round(6)
    ratings = np.array([pair[2] for pair in pairs])
    return compute_spearman(cosines, ratings[is_usable]).with_coverage(
        is_usable.sum(), len(pairs), repeats=is_duplicate.sum()
    )


def analogies(
    vectors: Vectors, questions: Sequence[AnalogyQuestion] | None = None, restrict_vocab: int = 30_000
) -> Score:
    """Return the proportion of questions (a, b, c, d) where d is nearest to b - a + c, excluding a, b and c.

    Args:
      vectors: the word vectors to evaluate.
      questions: tuples of four words; by default Google's analogy questions.
      restrict_vocab: use only this number of the most frequent words, as word2vec's evaluation does.
    """
    vectors, is_published = as_vectors(vectors), questions is None
    questions = load_analogy_questions() if questions is None else list(questions)
    is_duplicate = mask_duplicates(map(tuple, questions)) & (not is_published)
    rows = find_rows(vectors, (word for question in questions for word in question)).reshape(-1, 4)
    rows = rows[((rows >= 0) & (rows < restrict_vocab)).all(axis=1) & ~is_duplicate]
    unit_vectors = l2_normalize(vectors.vectors[:restrict_vocab])
    a, b, c, d = rows.T
    blocks = _iterate_cosine_blocks(
        unit_vectors[b] - unit_vectors[a] + unit_vectors[c], unit_vectors, excluded_rows=rows[:, :3]
    )
    correct_count = sum(np.sum(cosines.argmax(axis=1) == d[block]) for block, cosines in blocks)
    return compute_proportion(correct_count, len(rows)).with_coverage(
        len(rows), len(questions), repeats=is_duplicate.sum()
    )


def word_polarity(
    vectors: Vectors,
    lexicon: PathLike | Mapping[str, float] = "mpqa",
    *,
    folds: int = 5,
    under: int | None = None,
    keep_seen: bool = False,
    seed: int = 0,
) -> Score:
    """Return the cross-validated accuracy of a linear SVM on positive and negative words (BESWE, task 2).

    Args:
      vectors: the word vectors to evaluate.
      lexicon: a name such as "mpqa", a file, or a mapping from word to score. Neutral words are excluded.
      folds: the number of cross-validation folds.
      under: use only the words whose training count is less than this.
      keep_seen: include the words of a lexicon that `vectors` were trained with.
      seed: the random seed of the folds.
    """
    return compute_polarity_outcomes(as_vectors(vectors), lexicon, folds, under, keep_seen, seed).score


def compute_polarity_outcomes(
    vectors: Vectors,
    lexicon: PathLike | Mapping[str, float],
    folds: int = 5,
    under: int | None = None,
    keep_seen: bool = False,
    seed: int = 0,
) -> BenchmarkOutcomes:
    """Return the per-word outcomes of `word_polarity`, which documents the arguments."""
    rows, is_positive, coverage = _select_polar_words(vectors, lexicon, keep_seen, under)
    is_correct = _cross_validate_svm(vectors, rows, is_positive, folds, seed)
    return BenchmarkOutcomes(
        compute_proportion(is_correct.sum(), len(is_correct)).with_coverage(*coverage),
        compute_majority_baseline(is_positive),
        is_correct,
    )


def polarity_by_frequency(
    vectors: Vectors, lexicon: PathLike | Mapping[str, float] = "mpqa", *, folds: int = 5, seed: int = 0
) -> dict[str, Score]:
    """Return `word_polarity` in up to six frequency bands of about equal size, the rarest first.

    The arguments are those of `word_polarity`. A band's key is its range of counts, or of ranks if `vectors`
    have no counts. With fewer than 25 usable words the result is empty.
    """
    bands = compute_outcomes_by_frequency(as_vectors(vectors), lexicon, folds, seed)
    return {band: outcomes.score for band, outcomes in bands.items()}


def compute_outcomes_by_frequency(
    vectors: Vectors, lexicon: PathLike | Mapping[str, float], folds: int = 5, seed: int = 0
) -> dict[str, BenchmarkOutcomes]:
    """Return the per-word outcomes of each band of `polarity_by_frequency`, which takes these arguments."""
    rows, is_positive, _ = _select_polar_words(vectors, lexicon, keep_seen=False)
    is_correct = _cross_validate_svm(vectors, rows, is_positive, folds, seed)
    if not (band_count := min(_MAX_BAND_COUNT, len(is_correct) // _MIN_BAND_SIZE)):
        return {}
    frequencies = -(rows + 1) if vectors.counts is None else vectors.counts[rows]
    band_indices = np.searchsorted(
        np.quantile(frequencies, np.arange(1, band_count) / band_count), frequencies
    )
    outcomes_by_band = {}
    for is_in_band in band_indices == np.unique(band_indices)[:, None]:
        bounds = np.unique(np.abs([frequencies[is_in_band].min(), frequencies[is_in_band].max()]))
        score = compute_proportion(is_correct[is_in_band].sum(), is_in_band.sum()).with_coverage(
            is_in_band.sum(), is_in_band.sum()
        )
        outcomes_by_band["–".join(f"{bound:,}" for bound in bounds)] = BenchmarkOutcomes(
            score, compute_majority_baseline(is_positive[is_in_band]), is_correct[is_in_band]
        )
    return outcomes_by_band


def _cross_validate_svm(
    vectors: Vectors, rows: np.ndarray, is_positive: np.ndarray, folds: int, seed: int
) -> np.ndarray:
    """Return a [words] mask of correct out-of-fold predictions; empty if a class has < `folds` words."""
    if np.bincount(is_positive, minlength=2).min() < folds:
        return np.zeros(0, bool)
    svm = make_pipeline(StandardScaler(), LinearSVC(dual=False))
    splits = StratifiedKFold(folds, shuffle=True, random_state=seed)
    return cross_val_predict(svm, vectors.vectors[rows], is_positive, cv=splits) == is_positive


def opposite_neighbors(
    vectors: Vectors,
    lexicon: PathLike | Mapping[str, float] = "mpqa",
    *,
    topn: int = 10,
    keep_seen: bool = False,
) -> Score:
    """Return the proportion of a polar word's nearest polar words with the opposite sign. Lower is better.

    Args:
      vectors: the word vectors to evaluate.
      lexicon: a name such as "mpqa", a file, or a mapping from word to score. Neutral words are excluded.
      topn: the number of neighbours per word.
      keep_seen: include the words of a lexicon that `vectors` were trained with.
    """
    return compute_opposite_neighbor_outcomes(as_vectors(vectors), lexicon, topn, keep_seen).score


def compute_opposite_neighbor_outcomes(
    vectors: Vectors, lexicon: PathLike | Mapping[str, float], topn: int = 10, keep_seen: bool = False
) -> BenchmarkOutcomes:
    """Return the per-word outcomes of `opposite_neighbors`. The baseline is that of random neighbours."""
    rows, is_positive, coverage = _select_polar_words(vectors, lexicon, keep_seen)
    if len(rows) <= topn:
        return BenchmarkOutcomes(Score().with_coverage(*coverage), np.nan)
    unit_vectors, opposite_counts = l2_normalize(vectors.vectors[rows]), np.zeros(len(rows), int)
    for block, cosines in _iterate_cosine_blocks(
        unit_vectors, unit_vectors, excluded_rows=np.arange(len(rows))[:, None]
    ):
        nearest = np.argpartition(cosines, -topn, axis=1)[:, -topn:]
        opposite_counts[block] = np.count_nonzero(is_positive[nearest] != is_positive[block, None], axis=1)
    # A word's neighbours are not independent, so the interval counts them as one trial.
    score = compute_proportion(opposite_counts.sum() / topn, len(rows)).with_coverage(*coverage)
    return BenchmarkOutcomes(
        score, 2 * is_positive.mean() * np.sum(~is_positive) / (len(rows) - 1), opposite_counts / topn
    )


def _select_polar_words(
    vectors: Vectors, lexicon: PathLike | Mapping[str, float], keep_seen: bool, under: int | None = None
) -> tuple[np.ndarray, np.ndarray, tuple[int, int, int]]:
    """Return the test words' rows, a mask of the positive ones, and the counts (used, total, left_out)."""
    lexicon = as_lexicon(lexicon)
    words = sorted(word for word, score in lexicon.items() if score)
    rows = find_rows(vectors, words)
    is_usable = np.zeros(len(words), bool)
    is_usable[np.unique(rows, return_index=True)[1]] = True  # "Good" and "good" may share a row
    is_usable &= rows >= 0
    if under is not None:
        is_usable &= get_word_counts(vectors, rows) < under
    is_used = is_usable if keep_seen else is_usable & ~seen_words(vectors, words)
    is_positive = np.array([lexicon[word] > 0 for word in words], bool)
    return rows[is_used], is_positive[is_used], (is_used.sum(), len(words), is_usable.sum() - is_used.sum())


def _iterate_cosine_blocks(
    queries: np.ndarray, unit_vectors: np.ndarray, excluded_rows: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of `queries @ unit_vectors.T` with their slices; -inf at each query's `excluded_rows`."""
    block_size = max(32, _COSINES_PER_BLOCK // len(unit_vectors))
    for start in range(0, len(queries), block_size):
        block = slice(start, start + block_size)
        cosines = queries[block] @ unit_vectors.T
        np.put_along_axis(cosines, excluded_rows[block], -np.inf, axis=1)
        yield block, cosines
