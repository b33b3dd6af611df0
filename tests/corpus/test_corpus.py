import dataclasses
import logging
import os
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.corpus import Corpus, CorpusOptions, pieces, read_corpus
from sentjax.text import tagging
from sentjax.text.io import batches
from sentjax.text.tagging import english
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils import storage
from sentjax.utils.errors import InputError

TEXTS = ["They like it.", "It looks like rain, sadly", "They gave up!"]
LABELS = ["pos", None, "neg"]
TAGS = "PRP VB PRP PRP VB IN NN RB PRP VB RP"


def decode_tokens(corpus):
    return [[corpus.words[i] for i in corpus.ids[start:end]] for start, end in pairwise(corpus.offsets)]


def format_tags(corpus):
    return " ".join(tagging.POS_CLASSES[code] for code in corpus.tags)


@pytest.fixture
def corpus():
    return Corpus.from_texts(TEXTS, LABELS)


@pytest.fixture
def csv_path(tmp_path):
    pl.DataFrame({"text": TEXTS, "label": LABELS}).write_csv(tmp_path / "reviews.csv")
    return tmp_path / "reviews.csv"


def test_arrays_have_expected_values_and_dtypes_and_are_read_only(corpus):
    assert corpus.words == ("it", "like", "they", "gave", "looks", "rain", "sadly", "up")
    assert corpus.counts.tolist() == [2, 2, 2, 1, 1, 1, 1, 1]
    assert corpus.ids.tolist() == [2, 1, 0, 0, 4, 1, 5, 6, 2, 3, 7]
    assert corpus.offsets.tolist() == [0, 3, 8, 11]
    assert corpus.labels.signs.tolist() == [1, 0, -1]
    assert format_tags(corpus) == TAGS
    arrays = corpus.counts, corpus.ids, corpus.offsets, corpus.tags, corpus.labels.codes
    assert [array.dtype for array in arrays] == [np.int64, np.int32, np.int64, np.uint8, np.int16]
    assert not any(array.flags.writeable for array in arrays)


@pytest.mark.parametrize("column", [tuple, iter, np.array, pl.Series])
def test_any_column_gives_the_same_corpus(corpus, column):
    assert Corpus.from_texts(column(TEXTS), column(LABELS)).fingerprint == corpus.fingerprint


def test_pandas_columns_with_missing_values():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {"text": ["good", None, "so so", "bad"], "label": [1, 0, None, 0]}, index=[3, 2, 1, 0]
    )
    for csv_path in (frame, frame.convert_dtypes()):
        corpus = Corpus.from_texts(csv_path.text, csv_path.label)
        assert decode_tokens(corpus) == [["good"], ["so", "so"], ["bad"]]
        assert corpus.labels.codes.tolist() == [1, -1, 0]


@pytest.mark.parametrize("column", [list, iter, pl.Series, lambda texts: map(np.array, texts)])
def test_token_lists_are_normalised_but_not_split(column):
    corpus = Corpus.from_texts(column([["New York", ",", "a\xa0b"], [], ["Didn’t", " "]]))
    assert decode_tokens(corpus) == [["new york", "a\xa0b"], ["didn't"]]


def test_whitespace_tokenizer_leaves_token_lists_unchanged():
    assert decode_tokens(Corpus.from_texts([["New York", ","]], tokenizer="whitespace")) == [
        ["New York", ","]
    ]


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ("good film", None, {}, "a single string"),
        (pl.DataFrame({"text": TEXTS}), None, {}, "one of its columns"),
        (set(TEXTS), None, {}, "no order"),
        (["good", 3], None, {}, "text 2 is 3"),
        ([b"good"], None, {}, "text 1 is b'good'"),
        ([("good", 1)], None, {}, "list of strings"),
        (["good", ["bad"]], None, {}, "text 2 mixes"),
        (["good \ud83d"], None, {}, "unpaired surrogate"),
        ([["good", "\ud83d"]], None, {}, "unpaired surrogate"),
        ([], None, {}, "no words"),
        (["", "?!"], None, {}, "no words"),
        (TEXTS, "pos", {}, "labels is a single string"),
        (TEXTS, [0, 1], {}, "3 texts have 2 labels"),
        (["good", "fine", ""], [1, 1, 0], {}, "one class"),
        (["", "a", "b", "c"], [1, 1, 2, 9], {"label_scale": "1-5"}, "text 4"),
        (TEXTS, None, {"min_tokens": 9}, "`min_tokens=9` .* 5"),
        (TEXTS, None, {"language": "fr"}, "`language`"),
        (TEXTS, None, {"tokenizer": "spacy"}, "`tokenizer`"),
        (TEXTS, None, {"text_column": "text"}, "read_corpus"),
    ],
)
def test_invalid_input_raises_a_specific_error(texts, labels, options, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_texts(texts, labels, **options)


def test_empty_and_short_texts_are_skipped_with_their_labels_and_counted(caplog):
    texts = ["", "NA null None", "<br />!", None, "Short", "They like it", float("nan")]
    with caplog.at_level(logging.INFO):
        corpus = Corpus.from_texts(texts, [1, 0, 1, 1, 0, 1, 0], min_tokens=2)
    assert corpus.words == ("it", "like", "na", "none", "null", "they")
    assert corpus.labels.codes.tolist() == [0, 1]
    assert format_tags(corpus).split()[3:] == ["PRP", "VB", "PRP"]
    assert "Empty texts skipped: 4 of 7" in caplog.text
    assert "under 2 tokens skipped: 1 of 7" in caplog.text


def test_labels_are_none_if_all_are_missing():
    assert Corpus.from_texts(TEXTS, [None, "", float("nan")]).labels is None


def test_a_long_text_is_not_truncated():
    corpus = Corpus.from_texts(["filler " * 10_000 + "x y " * 50])
    assert (corpus.words, corpus.counts.tolist()) == (("filler", "x", "y"), [10_000, 50, 50])
    assert len(corpus.tags) == 10_100


@given(
    texts=st.lists(st.text("aAb 1.\t好", max_size=12), max_size=12),
    size=st.integers(1, 20),
    tokenizer=st.sampled_from(["auto", "whitespace"]),
    min_tokens=st.integers(1, 2),
)
def test_corpus_is_independent_of_batch_and_block_size(texts, size, tokenizer, min_tokens):
    texts = [*texts[::2], "two words", *texts[1::2]]
    options = {"tokenizer": tokenizer, "min_tokens": min_tokens, "drop_numerals": True, "language": "zh"}
    unbatched = Corpus.from_texts(texts, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_SIZE", size)
        patch.setattr(pieces, "BLOCK_SIZE", size)
        corpus = Corpus.from_texts(texts, **options)
        tags = format_tags(corpus)
    expected = [text for text in corpus.tokenizer(texts) if len(text) >= min_tokens]
    counts = Counter(token for text in expected for token in text)
    assert decode_tokens(corpus) == expected
    assert list(zip(corpus.words, corpus.counts, strict=True)) == sorted(
        counts.items(), key=lambda item: (-item[1], item[0])
    )
    assert (corpus.fingerprint, tags) == (unbatched.fingerprint, format_tags(unbatched))


def test_english_tags_stay_aligned_across_blocks(monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK_SIZE", 4)
    assert format_tags(Corpus.from_texts([*TEXTS, "", "..."] * 5)) == " ".join([TAGS] * 5)


def test_tagger_runs_once_lazily_and_receives_case_and_punctuation(monkeypatch):
    tagger_inputs, tag = [], english.tag_english
    monkeypatch.setattr(
        english, "tag_english", lambda pieces, *rest: tagger_inputs.append(set(pieces)) or tag(pieces, *rest)
    )
    corpus = Corpus.from_texts(["They like it!"])
    assert tagger_inputs == []
    assert format_tags(corpus) == format_tags(corpus) == "PRP VB PRP"
    assert tagger_inputs == [{"They", "like", "it", "!"}]


def test_the_language_is_that_of_most_tokens():
    chinese = Corpus.from_texts(["OK", "我喜欢漂亮的电影"])
    assert chinese.tokenizer == Tokenizer("zh")
    assert format_tags(chinese) == "other PRP VB JJ RP NN"
    assert Corpus.from_texts(["电影", "a fine film"]).tokenizer == Tokenizer("en")
    assert Corpus.from_texts(["电影"], language="en").tokenizer == Tokenizer("en")


def test_vocabulary_size(corpus):
    assert [corpus.vocabulary_size(count) for count in (1, 2)] == [8, 3]
    with pytest.raises(InputError, match="`min_count=5` drops 2 of the 2 .* to 1"):
        Corpus.from_texts([["a", "b"]]).vocabulary_size(5)
    with pytest.raises(InputError, match="one distinct word"):
        Corpus.from_texts(["a a"]).vocabulary_size(1)


def test_fingerprint_depends_on_words_texts_and_labels():
    cases = [["a b", "a"], ["a c", "a"], ["b a", "a"], ["a", "b a"]]
    corpora = [Corpus.from_texts(texts, labels) for texts in cases for labels in (None, [0, 1], [1, 0])]
    assert len({corpus.fingerprint for corpus in corpora}) == 12


def test_a_file_is_read_once(corpus, csv_path):
    loaded = read_corpus(csv_path)
    csv_path.write_text("changed")
    assert (loaded.fingerprint, format_tags(loaded)) == (corpus.fingerprint, TAGS)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("NOUN ADJ PUNCT DET", "NN JJ other"),
        ("NNS JJR . DT", "NN JJ other"),
        ("_ _ _ _", "PRP VB PRP"),
        ("PN VV PU PN", "PRP VB PRP"),
    ],
)
def test_file_tags_are_used_if_the_tag_set_is_recognised(tmp_path, tags, expected):
    words = zip(["They", "left", "!", "It"], tags.split(), strict=True)
    lines = [f"{n}\t{word}\t_\t_\t{tag}\t_\t0\t_\t_\t_\n" for n, (word, tag) in enumerate(words, 1)]
    (tmp_path / "a.conllu").write_text("".join(lines) + "\n")
    assert format_tags(read_corpus(tmp_path / "a.conllu")) == expected


def test_prepared_corpus_round_trips_and_needs_no_tagger(corpus, tmp_path, monkeypatch):
    corpus.save(tmp_path / "prepared")
    monkeypatch.delattr(english, "tag_english")
    prepared = read_corpus(tmp_path / "prepared")
    assert (prepared.fingerprint, format_tags(prepared)) == (corpus.fingerprint, TAGS)
    assert (prepared.words, prepared.counts.tolist()) == (corpus.words, corpus.counts.tolist())
    assert isinstance(prepared.ids, np.memmap)
    with pytest.raises(InputError, match="`overwrite=True`"):
        corpus.save(tmp_path / "prepared")
    prepared.save(tmp_path / "prepared", overwrite=True)
    assert read_corpus(tmp_path / "prepared").fingerprint == corpus.fingerprint


def test_corpus_prepared_without_tags_raises_on_tag_access(corpus, tmp_path, monkeypatch):
    monkeypatch.delattr(english, "tag_english")
    corpus.save(tmp_path / "prepared", tags=False)
    with pytest.raises(InputError, match="prepared without part-of-speech tags"):
        format_tags(read_corpus(tmp_path / "prepared"))


def test_prepared_corpus_keeps_its_options_and_rejects_conflicting_ones(csv_path, tmp_path):
    read_corpus(csv_path, tokenizer="whitespace").save(tmp_path / "prepared", tags=False)
    for options in ({}, {"tokenizer": "whitespace", "language": "en"}):
        assert read_corpus(tmp_path / "prepared", **options).tokenizer == Tokenizer(whitespace=True)
    with pytest.raises(InputError, match="`min_tokens=4`"):
        read_corpus(tmp_path / "prepared", min_tokens=4)


def test_format_version_1_loads(tmp_path):
    metadata = {
        "words": ["好", "差"],
        "options": {"language": "zh", "tokenizer": "auto", "drop_numerals": True},
        "labels": {"classes": ["0", "1"], "ordered": True},
    }
    arrays = {
        "counts": np.array([2, 1], np.int64),
        "ids": np.array([0, 0, 1], np.int32),
        "offsets": np.array([0, 2, 3], np.int64),
        "labels": np.array([1, 0], np.int16),
        "tags": np.array([3, 7, 9], np.uint8),
    }
    storage.save_bundle(tmp_path / "old", "corpus", 1, metadata, arrays)
    corpus = read_corpus(tmp_path / "old")
    assert (decode_tokens(corpus), format_tags(corpus)) == ([["好", "好"], ["差"]], "JJ RB other")
    assert corpus.labels.signs.tolist() == [1, -1]
    assert corpus.tokenizer == Tokenizer("zh", drop_numerals=True, revision=1)


def test_script_without_main_guard_is_deterministic_across_hash_seeds_and_threads(csv_path, tmp_path):
    script = tmp_path / "prepare.py"
    script.write_text("import sys, sentjax.corpus as c\nc.read_corpus(sys.argv[1]).save(sys.argv[2])\n")
    for n in "12":
        environment = dict.fromkeys(["PYTHONHASHSEED", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT"], n)
        subprocess.run(
            [sys.executable, script, csv_path, tmp_path / n], env=os.environ | environment, check=True
        )
    first, second = ({file.name: file.read_bytes() for file in (tmp_path / n).iterdir()} for n in "12")
    assert first == second
    assert format_tags(read_corpus(tmp_path / "1")) == TAGS


def test_every_option_has_help_for_its_flag():
    assert all(field.metadata["help"] for field in dataclasses.fields(CorpusOptions))


@pytest.mark.parametrize(
    ("name", "texts", "language"),
    [("waimai_10k/waimai_10k.csv", 11_987, "zh"), ("sst/dev.txt", 1_101, "en")],
)
def test_public_datasets_have_expected_size_language_and_tags(data, name, texts, language):
    corpus = read_corpus(data / name)
    assert (len(corpus), len(corpus.labels.codes), corpus.tokenizer.language) == (texts, texts, language)
    assert len(corpus.tags) == len(corpus.ids)
    assert 0.15 < np.mean(corpus.tags == tagging.POS_CLASSES.index("NN")) < 0.4
