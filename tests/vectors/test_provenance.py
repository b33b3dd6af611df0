from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentjax
from sentjax import Corpus, Vectors
from sentjax.lexicon import Lexicon
from sentjax.vectors import Provenance
from sentjax.vectors.provenance import hash_texts


def hash_token_lists(texts):
    words = [word for text in texts for word in text]
    return hash_texts(words, np.arange(len(words)), np.cumsum([0, *map(len, texts)])).tolist()


def compute_reference_hash(letters):
    inverse = pow(0x9E3779B97F4A7C15, -1, 2**64)
    return sum(ord(c) * pow(inverse, n, 2**64) for n, c in enumerate(reversed(letters))) % 2**64


@given(st.lists(st.lists(st.text("deh好", max_size=5), max_size=6), max_size=5))
def test_hash_is_a_fixed_polynomial_in_the_letters(texts):
    assert hash_token_lists(texts) == [compute_reference_hash("".join(text)) for text in texts]


def test_hash_spans_block_boundaries():
    texts = [["ab"] * 2**14, ["c"], ["de"] * 20_000, ["f"]]
    assert hash_token_lists(texts) == [compute_reference_hash("".join(text)) for text in texts]


@pytest.mark.parametrize("tokenizer", ["auto", "whitespace"])
def test_hash_ignores_case_accents_and_tokenization(tokenizer):
    equivalent_texts = [
        "Amélie (2001) didn’t move/amuse me & you.",
        "amelie -LRB- 2001 -RRB- did n't move\\/amuse me &amp; you .",
        "AME\u0301LIE didn't <br /> move - amuse me, you",
    ]
    different_texts = ["amelie did move amuse me you", "amelie didn't amuse move me you"]
    text_hashes = Corpus.from_texts(equivalent_texts + different_texts, tokenizer=tokenizer).text_hashes
    assert len(set(text_hashes[:3])) == 1
    assert len(set(text_hashes)) == 3


def test_merging_a_missing_record_is_incomplete():
    first, second = (
        Provenance(np.array([5, 3, 0, 3]), frozenset("a")),
        Provenance(np.array([4]), frozenset("b")),
    )
    merged = Provenance.merge_records(first, second)
    assert (merged.text_hashes.tolist(), merged.lexicon, merged.complete) == ([3, 4, 5], {"a", "b"}, True)
    assert not Provenance.merge_records(first, None).complete
    assert Provenance.merge_records(None, None) is None


def test_provenance_round_trips(tmp_path):
    record = Provenance(np.array([2**64 - 1, 7], np.uint64), frozenset(["好", "bad"]), complete=False)
    Vectors(["a"], [[1]], provenance=record).save(tmp_path)
    loaded = sentjax.load(tmp_path).provenance
    assert (loaded.text_hashes.tolist(), loaded.lexicon, loaded.complete) == (
        [7, 2**64 - 1],
        {"好", "bad"},
        False,
    )


def test_directory_without_provenance_loads():
    assert sentjax.load(Path(__file__).parent / "format_1").provenance is None


def test_model_records_its_texts_and_lexicon(corpus):
    words = {corpus.words[0].upper(): 1, corpus.words[1]: -1}
    plan = sentjax.PSWV(dim=4, lexicon=Lexicon(words)).plan(corpus, 0)
    record = plan.vectors(
        {name: table.create_initial_rows(name, 0) for name, table in plan.tables.items()}
    ).provenance
    assert set(record.text_hashes) == set(corpus.text_hashes)
    assert record.lexicon == set(corpus.words[:2])
