from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus, InputError
from sentjax.corpus.cooccurrence import count_cells

TEXTS = st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=20), max_size=6)


def count_cell_values(corpus, vocabulary_size, window=2, harmonic=False, budget=1 << 20):
    def compute_fields(cells):
        return {"value": cells.value, "total": cells.total}

    return count_cells(
        corpus, vocabulary_size, window, compute_fields, harmonic=harmonic, seed=0, budget=budget
    )


@given(TEXTS, st.integers(1, 4), st.booleans(), st.sampled_from([300, 1 << 20]))
def test_cells_match_a_naive_count_under_any_budget(texts, window, harmonic, budget):
    texts = [list("abcde" * 9), *texts]
    corpus = Corpus.from_texts(texts)
    vocabulary_size, expected = 4, Counter()
    for text in texts:
        ids = [corpus.words.index(word) for word in text if word in corpus.words[:vocabulary_size]]
        for i, a in enumerate(ids):
            for j, b in enumerate(ids):
                if 0 < abs(i - j) <= window:
                    expected[a, b] += 1 / abs(i - j) if harmonic else 1
    cells = count_cell_values(corpus, vocabulary_size, window, harmonic, budget)
    assert len(cells["word"]) == len(expected)
    actual = dict(zip(zip(cells["word"], cells["context"], strict=True), cells["value"], strict=True))
    assert actual == pytest.approx(expected)
    np.testing.assert_allclose(
        cells["total"], np.bincount(cells["word"], cells["value"])[cells["word"]], 1e-5
    )
    assert isinstance(cells["value"], np.memmap)


def test_ids_past_46340_do_not_overflow():
    corpus = Corpus.from_texts([[f"w{i:05}" for i in range(50_000)]])
    cells = count_cell_values(corpus, 50_000, window=1)
    assert (np.abs(cells["word"] - cells["context"]) == 1).all()
    assert len(cells["word"]) == 2 * 49_999
    assert abs(np.corrcoef(cells["word"], np.arange(len(cells["word"])))[0, 1]) < 0.05


def test_one_word_texts_have_no_cells():
    with pytest.raises(InputError, match="no words co-occur"):
        count_cell_values(Corpus.from_texts(["a", "b"]), 2)


def test_clustering_by_word_reorders_cells_without_changing_them(monkeypatch):
    corpus = Corpus.from_texts([[f"w{i}" for i in np.random.default_rng(0).integers(1000, size=5000)]])
    shuffled = count_cell_values(corpus, len(corpus.words))
    monkeypatch.setattr("sentjax.corpus.cooccurrence.CLUSTERING_MIN_CELLS", 0)
    clustered = count_cell_values(corpus, len(corpus.words))
    assert sorted(zip(*clustered.values(), strict=True)) == sorted(zip(*shuffled.values(), strict=True))
    assert len(set(clustered["word"][:200])) < 0.6 * len(set(shuffled["word"][:200]))
