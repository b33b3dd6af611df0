"""Word co-occurrence counts, computed within a memory budget and spilled to disk."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, NamedTuple

import numpy as np

from sentjax.corpus.corpus import Corpus
from sentjax.utils.cache import cached_njit
from sentjax.utils.errors import InputError
from sentjax.utils.threads import get_cpu_count

# Independent of the core count, so that the order of the cells is the same on every machine.
WORKER_COUNT = 4
BYTES_PER_TOKEN, BYTES_PER_CELL = 8, 20
SLICE_SIZE = 1 << 16
# In a slice, cells are clustered by groups of WORDS_PER_CLUSTER words, so their rows stay in the CPU cache.
# Only above CLUSTERING_MIN_CELLS: with fewer cells, a training round would cover too few words.
WORDS_PER_CLUSTER, CLUSTERING_MIN_CELLS = 32, 1 << 22
CELL_DTYPE = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])


class Cells(NamedTuple):
    """Nonzero cells of the co-occurrence matrix.

    Attributes:
      word: [cells] the row index i.
      context: [cells] the column index k.
      value: [cells] the count x_ik.
      total: [cells] x_i, the sum of row i.
    """

    word: np.ndarray
    context: np.ndarray
    value: np.ndarray
    total: np.ndarray


def count_cells(
    corpus: Corpus,
    vocabulary_size: int,
    window: int,
    compute_fields: Callable[[Cells], dict[str, np.ndarray]],
    *,
    harmonic: bool,
    seed: int,
    budget: int,
) -> dict[str, np.ndarray]:
    """The columns `word`, `context` and `compute_fields(cells)`, shuffled and memory-mapped.

    Args:
      corpus: the texts. Windows skip out-of-vocabulary words, and stop at text boundaries.
      vocabulary_size: the number of words to keep.
      window: the number of context words on each side.
      compute_fields: computes additional columns, such as a target, for a slice of the cells.
      harmonic: whether a pair at distance d counts 1/d, as in GloVe, or 1.
      seed: the seed of the shuffle.
      budget: the working memory in bytes. The words are split into enough groups to stay within it.
    """
    ids, counts = np.asarray(corpus.ids), corpus.counts[:vocabulary_size]
    max_cells = np.minimum(vocabulary_size, 2 * window * counts)
    pass_count = -(-int(BYTES_PER_TOKEN * counts.sum() + BYTES_PER_CELL * max_cells.sum()) // budget)
    weights = 1 / np.arange(1, window + 1) if harmonic else np.ones(window)
    totals = np.zeros(vocabulary_size)
    cluster_keys = np.random.default_rng(seed).integers(1 << 16, size=vocabulary_size, dtype=np.uint16)

    def count_group(group: int) -> np.ndarray:
        words = np.arange(group, vocabulary_size, WORKER_COUNT * pass_count)
        cells = np.empty(max_cells[words].sum(), CELL_DTYPE)
        starts, occurrences = _find_occurrences(ids, corpus.offsets, words, counts, len(corpus.words))
        cells = cells[: _fill_cells(ids, corpus.offsets, words, starts, occurrences, weights, cells, totals)]
        _shuffle_cells(cells, int(np.random.default_rng([seed, group]).integers(2**32)))
        return cells

    def build_columns(cells: np.ndarray) -> dict[str, np.ndarray]:
        if max_cells.sum() > CLUSTERING_MIN_CELLS:
            cells = cells[
                np.argsort(
                    cluster_keys[cells["word"] // (WORDS_PER_CLUSTER * WORKER_COUNT * pass_count)],
                    kind="stable",
                )
            ]
        word, context = cells["word"].copy(), cells["context"].copy()
        extra = compute_fields(Cells(word, context, cells["count"], totals[word]))
        return {"word": word, "context": context} | {name: x.astype(np.float32) for name, x in extra.items()}

    def iterate_slices() -> Iterator[dict[str, np.ndarray]]:
        with ThreadPoolExecutor(min(WORKER_COUNT, get_cpu_count())) as pool:
            for pass_index in range(pass_count):
                for cells in pool.map(
                    count_group, range(pass_index * WORKER_COUNT, (pass_index + 1) * WORKER_COUNT)
                ):
                    yield from pool.map(
                        build_columns, (cells[i : i + SLICE_SIZE] for i in range(0, len(cells), SLICE_SIZE))
                    )

    if columns := _spill_to_disk(iterate_slices()):
        return columns
    raise InputError("no text has two words that reach `min_count`, so no words co-occur")


def _spill_to_disk(slices: Iterator[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    files: dict[str, IO[bytes]] = defaultdict(tempfile.TemporaryFile)
    columns: dict[str, np.ndarray] = {}
    try:
        for columns in slices:
            for name, column in columns.items():
                files[name].write(column.data)
                files[name].flush()
        return {name: np.memmap(files[name], column.dtype, "r") for name, column in columns.items()}
    except OSError as error:
        raise InputError(
            f"cannot write the co-occurrence counts to {tempfile.gettempdir()} ({error.strerror}): "
            "set TMPDIR to another directory"
        ) from error
    finally:
        for file in files.values():
            file.close()


@cached_njit(nogil=True)
def _find_occurrences(
    ids: np.ndarray, offsets: np.ndarray, words: np.ndarray, counts: np.ndarray, word_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The (text index, position) of each occurrence of `words[i]`: `occurrences[starts[i]:starts[i + 1]]`."""
    starts, cursors = np.zeros(len(words) + 1, np.int64), np.full(word_count, -1, np.int64)
    for index, word in enumerate(words):
        cursors[word] = starts[index]
        starts[index + 1] = starts[index] + counts[word]
    occurrences = np.empty((starts[-1], 2), np.int32)
    for text in range(len(offsets) - 1):
        for position in range(offsets[text], offsets[text + 1]):
            cursor = cursors[ids[position]]
            if cursor >= 0:
                occurrences[cursor, 0], occurrences[cursor, 1] = text, position - offsets[text]
                cursors[ids[position]] += 1
    return starts, occurrences


@cached_njit(nogil=True)
def _fill_cells(
    ids: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    occurrences: np.ndarray,
    weights: np.ndarray,
    cells: np.ndarray,
    totals: np.ndarray,
) -> int:
    """Fills `cells` row by row, accumulating each row in a dense array. Returns the number of cells."""
    row, contexts, cell_count = np.zeros(len(totals)), np.empty(len(totals) + 1, np.int32), 0
    for index, word in enumerate(words):
        context_count = 0
        for occurrence in range(starts[index], starts[index + 1]):
            start, end = offsets[occurrences[occurrence, 0]], offsets[occurrences[occurrence, 0] + 1]
            for direction in (-1, 1):
                position, distance = start + occurrences[occurrence, 1] + direction, 0
                while start <= position < end and distance < len(weights):
                    context = ids[position]
                    if context < len(row):
                        contexts[context_count] = context
                        context_count += row[context] == 0
                        row[context] += weights[distance]
                        distance += 1
                    position += direction
        for context in contexts[:context_count]:
            cell = cells[cell_count]
            cell.word, cell.context, cell.count = word, context, row[context]
            totals[word] += row[context]
            row[context] = 0
            cell_count += 1
    return cell_count


@cached_njit(nogil=True)
def _shuffle_cells(cells: np.ndarray, seed: int) -> None:
    """Fisher-Yates shuffle. NumPy's shuffle would hold the GIL."""
    np.random.seed(seed)  # numba's generator, which is thread-local
    for index in range(len(cells) - 1, 0, -1):
        a, b = cells[index], cells[int(np.random.random() * (index + 1))]
        a.word, a.context, a.count, b.word, b.context, b.count = (
            b.word, b.context, b.count, a.word, a.context, a.count
        )  # fmt: skip
