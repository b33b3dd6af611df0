import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus, Vectors, read_corpus
from sentjax.corpus.selection import select_texts
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import EXCLAIM, PAUSE, QUESTION, STOP, TokenReader

MARK_SYMBOLS = {PAUSE: ",", STOP: ".", EXCLAIM: "!", QUESTION: "?"}


def format_tokens(tokens):
    marked = [
        tokens.words[word_id] + "".join(symbol for mark, symbol in MARK_SYMBOLS.items() if marks & mark)
        for word_id, marks in zip(tokens.ids, tokens.marks, strict=True)
    ]
    return [
        " ".join(marked[start:end]) for start, end in zip(tokens.offsets, tokens.offsets[1:], strict=False)
    ]


def tokenize_with_marks(texts, symbols=frozenset(), **options):
    return format_tokens(TokenReader(Tokenizer(**options), symbols).read(pl.Series(texts)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good, but slow. Why?! Go; now", "good, but slow. why!? go, now"),
        ("nice (really) - or--not — so…", "nice, really, or, not, so."),
        ('well-made and/or "fine" 3.5', "well made and or fine 3.5"),
        ("one\nTwo\r\n\r\nthree<br />four <b>five</b> six", "one. two. three. four five six"),
        ("not\ngood or\r\nbad", "not good or bad"),
        ("... , late start , .", "late start,."),
        ("see https://example.org/a. Bad", "see. bad"),
        ("不好吃 服务很好、便宜，好！吗？行。", "不 好吃, 服务 很 好, 便宜, 好! 吗? 行."),
        ("不 好吃 服务 很 差", "不 好吃 服务 很 差"),
    ],
)
def test_punctuation_sets_token_marks(text, expected):
    assert tokenize_with_marks([text]) == [expected]


def test_empty_texts_are_preserved_and_marks_do_not_cross_texts():
    assert tokenize_with_marks(["", "a", "!", None, "? b", ""]) == ["", "a", "", "", "b", ""]
    assert format_tokens(TokenReader(Tokenizer()).read(pl.Series([], dtype=pl.String))) == []


def test_decimal_point_of_dropped_numeral_sets_no_mark():
    assert tokenize_with_marks(["not 3.5 good"], drop_numerals=True) == ["not good"]


def test_supplied_tokens_are_not_split():
    assert tokenize_with_marks([["New York", ",", "well-made", "!"], [], None]) == [
        "new york, well-made!",
        "",
        "",
    ]


def test_symbols_are_not_split():
    assert tokenize_with_marks(["A+ (: a+b"], {"a+", "(:"}) == ["a+ (: a b"]


texts = st.lists(st.sampled_from([*"ab A,.!?-\n好看乾", ":)", "<br>", "&amp;"]), max_size=12).map("".join)


@given(st.lists(st.lists(texts, max_size=5), max_size=4))
def test_tokens_are_independent_of_cache_state_and_word_ids_are_stable(batches):
    expected = [[tokenize_with_marks([text])[0] for text in batch] for batch in batches]
    reader = TokenReader(Tokenizer())
    results = [reader.read(pl.Series(batch, dtype=pl.String)) for batch in batches]
    assert list(map(format_tokens, results)) == expected
    assert len(set(reader.words)) == len(reader.words)


def test_large_vocabulary_is_tokenized_correctly():
    words = [f"w{number:x}x" for number in np.random.default_rng(0).integers(0, 60_000, 200_000)]
    assert Tokenizer()([" ".join(words)]) == [words]


def test_corpus_marks_are_preserved_by_save_and_selection(tmp_path):
    corpus = Corpus.from_texts(["Good, really!", "?", "Bad. Why?"])
    corpus.save(tmp_path / "prepared", tags=False)
    assert (
        format_tokens(corpus)
        == format_tokens(read_corpus(tmp_path / "prepared"))
        == ["good, really!", "bad. why?"]
    )
    assert format_tokens(select_texts(corpus, np.array([False, True]))) == ["bad. why?"]
    assert corpus.fingerprint == Corpus.from_texts(["good really", "bad why"]).fingerprint


@pytest.mark.parametrize(
    "lists",
    [
        [["a fine film"], ["poor film"], ["poor"]],
        [["A fine film.", "I liked it."], ["It was poor.", "Sad."]],
        [["房间很干净"], ["服务差"]],
    ],
)
def test_sentences_in_lists_are_read_as_texts(lists):
    strings = ["\n".join(sentences) for sentences in lists]
    corpus = Corpus.from_texts(strings)
    assert format_tokens(Corpus.from_texts(lists)) == tokenize_with_marks(lists) == format_tokens(corpus)
    vectors = Vectors(corpus.words, np.eye(len(corpus.words)), tokenizer=corpus.tokenizer)
    assert vectors.encode(lists).tolist() == vectors.encode(strings).tolist()
