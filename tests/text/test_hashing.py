import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.hashing import HashIndex, PhraseHasher, mask_first_occurrences

words = st.text("ab性价5'", min_size=1, max_size=4)


def compute_hashes(*phrases):
    return PhraseHasher(phrases).hash_phrases()


@given(words, words)
def test_concatenated_hashes_equal_the_phrase_hash(first, second):
    joined = compute_hashes(first).concatenate_with(compute_hashes(second))
    assert (
        joined.value == compute_hashes(f"{first} {second}").value == compute_hashes(f"{first}-{second}").value
    )
    assert compute_hashes(first).value[0] in PhraseHasher([f"{first} {second}"]).hash_prefixes()


def test_hash_ignores_word_boundaries_only_in_chinese():
    assert len(set(compute_hashes("性价比高", "性价比 高").value)) == 1
    assert len(set(compute_hashes("notable", "not able").value)) == 2


def test_stored_hash_values_are_stable():
    assert compute_hashes("not good", "很好").value.tolist() == [7831047072766615316, 10313890038268186973]


@given(st.lists(st.integers(0, 2**64 - 2)), st.lists(st.integers(0, 2**64 - 2)))
def test_hash_index_matches_list_index(keys, extra_queries):
    keys = sorted({*keys})
    indices = HashIndex(np.array(keys, np.uint64)).find_indices(np.array(keys + extra_queries, np.uint64))
    assert indices.tolist() == [keys.index(key) if key in keys else -1 for key in keys + extra_queries]


@given(st.lists(st.lists(st.integers(0, 4))))
def test_first_occurrence_of_each_id_is_masked_per_text(texts):
    item_ids = np.array([item_id for text in texts for item_id in text], int)
    text_indices = np.arange(len(texts)).repeat([len(text) for text in texts])
    assert mask_first_occurrences(item_ids, text_indices).tolist() == [
        x not in text[:i] for text in texts for i, x in enumerate(text)
    ]
