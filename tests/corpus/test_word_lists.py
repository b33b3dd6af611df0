import pytest

from sentjax import Corpus, InputError, Vectors, load, read_corpus
from sentjax.corpus.word_lists import read_words


def decode_tokens(corpus):
    return [corpus.words[id] for id in corpus.ids]


def test_user_words_are_not_segmented_and_do_not_affect_other_corpora():
    texts = ["这家店绝绝子，3d效果不明觉厉"]
    corpus = Corpus.from_texts(texts, user_words=["绝绝子", "3D效果", "不明觉厉"])
    assert decode_tokens(corpus)[-3:] == ["绝绝子", "3d效果", "不明觉厉"]
    assert "不明觉厉" not in Corpus.from_texts(texts).words


def test_stop_list_exempts_polar_negation_and_rating_words():
    stop_words = ["的", "The", "满足", "很好", "不是", "not", "best", "力荐", "严重", "专门"]
    corpus = Corpus.from_texts([stop_words], stop_words=stop_words, keep_words={"严重": -1, "专门": 0})
    assert decode_tokens(corpus) == ["满足", "很好", "不是", "not", "best", "力荐", "严重"]


def test_saved_corpus_and_vectors_do_not_depend_on_word_list_files(tmp_path):
    files = {name: tmp_path / f"{name}.txt" for name in ("user_words", "stop_words", "keep_words")}
    for path, text in zip(files.values(), ["不明觉厉 5 a\n", "的\n严重\n", "严重\t-1\n"], strict=True):
        path.write_text(text, "utf-8")
    corpus = Corpus.from_texts(["不明觉厉的电影"], **files)
    corpus.save(tmp_path / "prepared", tags=False)
    assert read_corpus(tmp_path / "prepared", **files).options == corpus.options
    Vectors(["电影"], [[1.0]], tokenizer=corpus.tokenizer).save(tmp_path / "vectors")
    for path in files.values():
        path.unlink()
    for tokenizer in read_corpus(tmp_path / "prepared").tokenizer, load(tmp_path / "vectors").tokenizer:
        assert tokenizer == corpus.tokenizer
        assert tokenizer(["严重的不明觉厉"]) == [["严重", "不明觉厉"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "line", ["{}\n", " {} 10 n\r\n\r\n", "{}\t10\r", '"{}",10\n', "10;{}\n", "{}，", "{} "]
)
def test_word_lists_are_read_in_common_encodings_and_line_formats(tmp_path, encoding, line):
    words = ("不明觉厉", "值得一看", "我们", "电影", "这个")
    (tmp_path / "words.txt").write_bytes("".join(map(line.format, words)).encode(encoding))
    assert read_words(tmp_path / "words.txt") == words


def test_english_word_list_skips_comments_and_frequencies(tmp_path):
    (tmp_path / "words.txt").write_text("# My list\nthe, a\nof\t120\n7\n")
    assert read_words(tmp_path / "words.txt") == ("7", "a", "of", "the")


def test_invalid_word_lists_raise_input_error(tmp_path):
    (tmp_path / "empty.txt").write_text("\n\n")
    with pytest.raises(InputError, match=r"empty\.txt"):
        Corpus.from_texts(["a"], stop_words=tmp_path / "empty.txt")
    with pytest.raises(InputError, match=r"absent\.txt"):
        Corpus.from_texts(["a"], user_words=tmp_path / "absent.txt")
    with pytest.raises(InputError, match="`user_words` has no effect"):
        Corpus.from_texts(["a"], user_words=["电影"], tokenizer="whitespace")


def test_stop_list_exempts_polar_words_in_either_chinese_script():
    corpus = Corpus.from_texts(
        ["这个 满意 紧凑"], stop_words=["這個", "滿意", "紧凑"], keep_words={"緊湊": 1}
    )
    assert set(corpus.words) == {"满意", "紧凑"}
