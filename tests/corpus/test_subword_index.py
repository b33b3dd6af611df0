from itertools import compress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax.corpus.subword_index import SubwordIndex
from sentjax.vectors.subwords import extract_char_ngrams


def test_words_share_the_rows_of_their_common_subwords():
    subword_index = SubwordIndex.from_words(["good", "goof", "a"])
    assert subword_index.subwords == ["<goo"]
    assert subword_index.rows.tolist() == [[0, 3], [1, 3], [2, -1]]
    table = np.float32([[3], [0], [5], [6]])
    np.testing.assert_allclose(subword_index.compose_word_vectors(table), [[8**0.5 + 2], [2], [5]], rtol=1e-6)
    assert SubwordIndex.from_words(["good", "goof"], subwords=False).rows.tolist() == [[0], [1]]


@given(st.lists(st.text("ab好吃", min_size=1, max_size=45), min_size=1, unique=True))
def test_weights_have_unit_norm_and_cover_only_the_words_ngrams(words):
    subword_index = SubwordIndex.from_words(words)
    np.testing.assert_allclose(np.sum(subword_index.weights**2, axis=1), 1, rtol=1e-5)
    assert np.array_equal(subword_index.rows >= 0, subword_index.weights > 0)
    for word, (_, *rows) in zip(words, subword_index.rows, strict=True):
        used = np.isin(len(words) + subword_index.groups, rows)
        assert set(compress(subword_index.subwords, used)) <= set(extract_char_ngrams(word))


def test_subwords_of_the_same_words_share_a_row():
    subword_index = SubwordIndex.from_words(["goody", "goods", "goof"])
    assert subword_index.subwords == ["<goo", "good", "<good"]
    assert subword_index.groups.tolist() == [0, 1, 1]
    assert subword_index.rows.tolist() == [[0, 3, 4], [1, 3, 4], [2, 3, -1]]


@given(st.lists(st.text("ab好", min_size=1, max_size=45), min_size=1, unique=True))
def test_grouping_changes_neither_the_words_nor_their_subwords(words):
    grouped, ungrouped = SubwordIndex.from_words(words), SubwordIndex.from_words(words, grouped=False)
    table = np.random.default_rng(0).normal(size=(grouped.row_count, 2))
    ungrouped_table = np.vstack([table[: len(words)], grouped.ungroup_values(table[len(words) :])])
    np.testing.assert_allclose(
        grouped.compose_word_vectors(table), ungrouped.compose_word_vectors(ungrouped_table), atol=1e-5
    )
    np.testing.assert_allclose(
        grouped.compute_centred_subwords(table),
        ungrouped.compute_centred_subwords(ungrouped_table),
        atol=1e-5,
    )
