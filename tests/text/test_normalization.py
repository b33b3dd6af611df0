"""The sentences here are model-written."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus, Vectors
from sentjax.evaluation import seen_texts
from sentjax.text.normalization import fold_word, to_simplified
from sentjax.text.tokenizer import Tokenizer
from sentjax.vectors import Provenance

SIMPLIFIED = ["房间很干净，我很满意", "这里的面条看着就难吃", "服务员为什么态度这么差"]
TRADITIONAL = ["房間很乾淨，我很滿意", "這裡的麵條看著就難吃", "服務員為什麼態度這麼差"]


def test_folding_normalizes_width_case_apostrophes_and_script():
    assert list(map(fold_word, ["ＧＯＯＤ", "Didn´t", "Cafe\u0301", "乾淨", "裏", "T恤"])) == (
        ["good", "didn't", "café", "干净", "里", "t恤"]
    )
    assert list(map(fold_word, TRADITIONAL)) == list(map(fold_word, SIMPLIFIED))


@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF) | st.sampled_from("aＢ’ 乾著麼")))
def test_folding_is_per_character_and_idempotent(text):
    assert fold_word(text) == "".join(map(fold_word, text)) == fold_word(fold_word(text))
    assert len(to_simplified(text)) == len(text)


def test_opencc_is_imported_only_for_chinese():
    code = "import sys, sentjax.text.normalization as n; n.fold_word('Ｃafé'); print('opencc' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False"]


def test_both_scripts_get_the_same_segmentation_and_keep_their_characters():
    simplified, traditional = Tokenizer()(SIMPLIFIED), Tokenizer()(TRADITIONAL)
    assert traditional[0] == ["房間", "很", "乾淨", "我", "很", "滿意"]
    assert [list(map(fold_word, text)) for text in traditional] == simplified
    assert Corpus.from_texts(TRADITIONAL).tags.tolist() == Corpus.from_texts(SIMPLIFIED).tags.tolist()


def test_user_words_and_stop_words_apply_to_both_scripts():
    tokenizer = Tokenizer(user_words=["不明覺厲"], stop_words=["这个"])
    assert tokenizer(["这个不明觉厉", "這個不明覺厲"]) == [["不明觉厉"], ["不明覺厲"]]


def test_mixed_script_corpus_merges_words_into_the_most_frequent_variant():
    corpus = Corpus.from_texts(["乾淨", "干净 满意", "乾淨", "满意", "滿意", "满意"])
    assert dict(zip(corpus.words, corpus.counts.tolist(), strict=True)) == {"满意": 4, "乾淨": 3}
    assert corpus.ids.tolist() == [1, 1, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("training_texts", "query_texts"), [(SIMPLIFIED, TRADITIONAL), (TRADITIONAL, SIMPLIFIED)]
)
def test_vectors_accept_queries_in_the_other_script(training_texts, query_texts):
    corpus = Corpus.from_texts(training_texts)
    table = np.eye(len(corpus.words))
    vectors = Vectors(
        corpus.words,
        table,
        tokenizer=corpus.tokenizer,
        senses=Vectors([f"{training_texts[0][:2]}/NN"], table[:1] * 2),
        subwords=Vectors([training_texts[0][1]], table[:1] * 3),
        provenance=Provenance(corpus.text_hashes),
    )
    assert vectors.encode(query_texts).tolist() == vectors.encode(training_texts).tolist()
    assert vectors.words[vectors.get_index(query_texts[0][:2])] == training_texts[0][:2]
    assert vectors[f"{query_texts[0][:2]}/nn"][0] == 2
    assert vectors[f"空{query_texts[0][1]}"][0] == vectors[f"空{training_texts[0][1]}"][0] > 0
    assert seen_texts(vectors, Corpus.from_texts([*query_texts, "很好"])).tolist() == [
        True,
        True,
        True,
        False,
    ]
    assert query_texts[0][:2] in Vectors(corpus.words, table)  # as if loaded from another tool's file


def test_exact_match_takes_precedence_over_folded_match():
    vectors = Vectors(["干净", "乾淨", "ｇｏｏｄ", "good"], np.eye(4), tokenizer=Tokenizer(revision=1))
    assert [vectors.get_index(word) for word in (*vectors.words, "ＧＯＯＤ")] == [0, 1, 2, 3, 2]
