import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.corpus import trees


def compute_leaf_probabilities(tree):
    left = np.append(np.random.default_rng(0).random(tree.node_count), 0)[tree.nodes]
    return np.prod(np.where(tree.codes, 1 - left, left), axis=1, where=tree.nodes >= 0)


def test_frequent_words_get_short_paths():
    tree = trees.build_huffman_tree(np.array([8, 4, 2, 1, 1]))
    assert (tree.nodes >= 0).sum(1).tolist() == [1, 2, 3, 4, 4]
    assert tree.node_count == 4
    assert len(set(tree.nodes[:, 0])) == 1


@given(st.lists(st.lists(st.integers(0, 50), min_size=1, max_size=9), min_size=1, max_size=5))
def test_the_leaves_of_each_tree_in_a_forest_sum_to_one(groups):
    lengths = list(map(len, groups))
    forest = trees.build_huffman_tree(np.concatenate(groups), lengths)
    assert forest.node_count == sum(lengths) - len(groups)
    for leaves in np.split(compute_leaf_probabilities(forest), np.cumsum(lengths)[:-1]):
        assert leaves.sum() == pytest.approx(1)


@given(st.integers(2, 40))
def test_a_scale_splits_into_its_negative_and_its_positive_half(grade_count):
    tree = trees.build_scale_tree(grade_count)
    assert compute_leaf_probabilities(tree).sum() == pytest.approx(1)
    assert tree.codes[:, 0].tolist() == [1] * (grade_count // 2) + [0] * (grade_count - grade_count // 2)
