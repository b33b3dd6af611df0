"""All the sentences here are model-written."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest

import sentjax
from sentjax import Corpus, Vectors
from sentjax.text.language import CHINESE, ENGLISH, OTHER, detect_language
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError

GERMAN = ["Das Essen war sehr gut und der Service auch.", "Ich bin nicht zufrieden, die Suppe war kalt."]


def detect_text_language(texts):
    counts = Counter(chain.from_iterable(Tokenizer()(texts)))
    return detect_language(list(counts), counts.values())


@pytest.mark.parametrize(
    "texts",
    [
        GERMAN,
        ["Schnelle Lieferung, gute Qualität", "Schlechte Ware", "Gerne wieder"],
        ["La comida estaba muy rica y el servicio fue rápido."],
        ["Le repas était très bon, mais le service est lent."],
        ["Il cibo era molto buono ma il servizio è lento."],
        ["Makanannya sangat enak dan saya suka tempat ini"],
        ["Еда была очень вкусной", "Ужасный сервис"],
        ["料理はとても美味しかったです", "接客態度が最悪でした"],
        ["음식이 정말 맛있어요", "서비스 최악"],
        ["الطعام لذيذ جدا"],
    ],
)
def test_other_languages_are_not_detected_as_english_or_chinese(texts):
    assert detect_text_language(texts) is OTHER


@pytest.mark.parametrize(
    "texts",
    [
        ["good film", "bad film"],
        ["a b c", "x y"],
        ["w1 w2 w3"],
        ["naïve café"],
        ["lol omg sooo gud 😍 #blessed", "smh 10/10 ¯\\_(ツ)_/¯"],
        ["The crème brûlée at Café de la Paix is very good, and the staff were great"],
        ["Great tacos in Los Angeles", "Las Vegas was bad", "fast shipping"],
        ["👍", "42"],
        [],
    ],
)
def test_english_is_detected_without_function_words(texts):
    assert detect_text_language(texts) is ENGLISH


@pytest.mark.parametrize(
    "texts", [["房间很干净"], ["房間很乾淨"], ["iPhone 15 很好用", "5 5 5 鲜の每日好喝"]]
)
def test_chinese_is_detected(texts):
    assert detect_text_language(texts) is CHINESE


@pytest.mark.parametrize("name", ["german", "spanish"])
def test_german_and_spanish_tweets_are_detected_as_other(data, name):
    texts = (data / "multilingual_tweets" / name / "val_text.txt").read_text("utf-8").splitlines()
    assert detect_text_language(texts[:30]) is OTHER


def test_is_native_checks_the_script():
    words = ["good", "好", "t恤", ":)", "42"]
    assert list(filter(ENGLISH.is_native, words)) == ["good", "t恤"]
    assert list(filter(CHINESE.is_native, words)) == ["好", "t恤"]


def test_other_language_is_logged_and_has_no_tagger_or_lexicon(caplog):
    corpus = Corpus.from_texts(GERMAN)
    assert corpus.language is OTHER
    assert caplog.text.count("neither English nor Chinese") == 1
    with pytest.raises(InputError, match="no tagger"):
        _ = corpus.tags
    with pytest.raises(InputError, match="pass a `lexicon`"):
        sentjax.analyze(GERMAN)
    assert len(Corpus.from_texts(GERMAN, language="en").tags) == len(corpus.ids)


def test_a_corpus_without_a_tagger_is_saved_without_tags(tmp_path):
    Corpus.from_texts(GERMAN).save(tmp_path / "prepared")
    assert sentjax.read_corpus(tmp_path / "prepared").language is OTHER


def test_vectors_language_comes_from_tokenizer_or_words():
    def get_language(words, tokenizer=None):
        return Vectors(words, np.eye(len(words)), tokenizer=tokenizer).language

    assert get_language(["的", "好", "ok"]) is CHINESE
    assert get_language(["的", "好", "ok"], Tokenizer("en")) is ENGLISH
    assert get_language(["der", "und", "nicht", "gut"], Tokenizer("en", revision=1)) is OTHER
