import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax.induction.dynamic.batches import SEQUENCE_LENGTH, gather_batch, pack_sentences
from sentjax.induction.dynamic.trees import (
    LEAF,
    LEFT,
    MAX_CENTRE_DISTANCE,
    NO_LINK,
    RIGHT,
    UNKNOWN,
    build_binary_tree,
    build_forest,
    encode_link,
)
from sentjax.text.io.parses import ROOT, Parse

WORDS = ["they", "really", "like", "the", "film"]
SENTENCE = Parse(WORDS, [2, 2, ROOT, 4, 2], ["nsubj", "advmod", "root", "det", "obj"])
RELATION_CODES = {"nsubj": 1, "advmod": 2, "det": 3, "obj": 4}


def get_word_row(word):
    return WORDS.index(word) + 1


def build_nested_tree(parse):
    parents, child_directions = build_binary_tree(parse)

    def build_subtree(node):
        children = sorted(
            (child_directions[child], child) for child, parent in enumerate(parents) if parent == node
        )
        assert [side for side, _ in children] == ([] if node < len(parse.words) else [LEFT, RIGHT])
        return tuple(build_subtree(child) for _, child in children) or parse.words[node]

    root_node = 0
    while parents[root_node] != ROOT:
        root_node = parents[root_node]
    return build_subtree(root_node)


def list_leaves(tree):
    return [leaf for branch in tree for leaf in list_leaves(branch)] if isinstance(tree, tuple) else [tree]


def test_head_merges_the_smallest_dependent_first_and_the_nearest_on_ties():
    assert build_nested_tree(SENTENCE) == (("they", ("really", "like")), ("the", "film"))
    assert build_nested_tree(Parse(list("abcd"), [ROOT, 2, 0, 0], [""] * 4)) == (("a", "d"), ("b", "c"))


@given(st.data(), st.integers(1, 15))
def test_any_parse_gives_one_binary_tree_of_all_its_words(data, word_count):
    order, heads = data.draw(st.permutations(range(word_count))), [ROOT] * word_count
    for attached_count, word in enumerate(order[1:], 1):
        heads[word] = data.draw(st.sampled_from(order[:attached_count]))
    assert sorted(list_leaves(build_nested_tree(Parse(range(word_count), heads, [""] * word_count)))) == list(
        range(word_count)
    )


def test_a_path_runs_from_the_word_to_the_centre_word():
    forest = build_forest([Parse(["film"], [ROOT], ["root"]), SENTENCE], get_word_row, RELATION_CODES)
    words, links = forest.gather_paths(np.array([0, 4, 2, -1]), 5)
    assert [[WORDS[word_row - 1] for word_row in path if word_row != UNKNOWN] for path in words] == [
        ["film"],
        ["the", "film", "like"],
        ["really", "like", "like", "like"],
        [],
    ]
    assert links.tolist() == [
        [LEAF, *[NO_LINK] * 4],
        [LEAF, encode_link(3, LEFT), encode_link(4, RIGHT), NO_LINK, NO_LINK],
        [LEAF, encode_link(2, LEFT), encode_link(1, RIGHT), encode_link(4, LEFT), NO_LINK],
        [NO_LINK] * 5,
    ]
    assert forest.centres.tolist() == [get_word_row("film"), *[get_word_row("like")] * 5]
    assert (forest.positions - MAX_CENTRE_DISTANCE).tolist() == [0, -2, -1, 0, 1, 2]


def test_masked_word_is_removed_from_all_features():
    forest = build_forest([SENTENCE], get_word_row, RELATION_CODES)
    batch = gather_batch(forest, pack_sentences(forest.offsets))
    masked_batch = batch.mask_words(np.arange(6) == get_word_row("like"))
    for name in ("words", "centres", "path_words"):
        assert set(getattr(batch, name).flat) - set(getattr(masked_batch, name).flat) == {
            get_word_row("like")
        }


@given(st.lists(st.integers(1, 3 * SEQUENCE_LENGTH), max_size=30))
def test_packing_includes_each_word_once_and_keeps_sentences_contiguous(lengths):
    offsets = np.cumsum([0, *lengths])
    packed_indices = pack_sentences(offsets).ravel()
    assert sorted(packed_indices[packed_indices >= 0]) == list(range(offsets[-1]))
    for start, length in zip(offsets, lengths, strict=False):
        packed_start, segment_length = np.argmax(packed_indices == start), min(length, SEQUENCE_LENGTH)
        assert packed_indices[packed_start : packed_start + segment_length].tolist() == list(
            range(start, start + segment_length)
        )
        assert packed_start % SEQUENCE_LENGTH + segment_length <= SEQUENCE_LENGTH
