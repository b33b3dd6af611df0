import conllu
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text import tagging
from sentjax.text.io.files import read_text
from sentjax.text.language import LANGUAGES
from sentjax.text.tagging import english


def build_tagger_inputs(sentences):
    pieces = sorted({piece for sentence in sentences for piece in sentence})
    index = {piece: number for number, piece in enumerate(pieces)}
    ids = np.array([index[piece] for sentence in sentences for piece in sentence], np.int32)
    return pieces, [(ids, np.array([len(sentence) for sentence in sentences]))]


def tag_sentences(*sentences, language="en"):
    [tags] = LANGUAGES[language].tagger(*build_tagger_inputs(sentences))
    return " ".join(tagging.POS_CLASSES[code] for code in tags)


@pytest.fixture(scope="module")
def model():
    return english.HantaModel()


def assert_tags_match_hanta(model, sentences):
    names = [*model.tag_names, ""]
    [tags] = english.tag_english(*build_tagger_inputs(sentences), names.index)
    expected = [tag for sentence in sentences for tag in model.hanta.tag_sent(sentence, taglevel=0)]
    assert [names[tag] for tag in tags] == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("They like it", "PRP VB PRP"),
        ("It looks like rain", "PRP VB IN NN"),
        ("We gave up and quickly sold two old cars .", "PRP VB RP CC RB VB CD JJ NN other"),
        ("I didn’t like it", "PRP VB VB PRP"),
        ("It's bad and I can't watch", "PRP JJ CC PRP VB VB"),
        ("i dont like it", "PRP VB VB PRP"),
    ],
)
def test_english_pos_classes(sentence, expected):
    assert tag_sentences(sentence.split()) == expected


def test_chinese_pos_classes():
    text = "我 很 喜欢 这个 漂亮 的 电影 和 3 ！"
    assert tag_sentences(text.split(), language="zh") == "PRP RB VB PRP JJ RP NN CC CD other"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_piece_gets_one_tag_in_edge_cases(language):
    unusual_pieces = ["", "x" * 100_000, "new york", "'s" * 40, "\x00", "好", "'", "İ"]
    assert (
        len(tag_sentences([], unusual_pieces, [], ["word"] * 1000, [], language=language).split())
        == len(unusual_pieces) + 1000
    )
    assert tag_sentences([""], language=language) == "other"


def test_empty_pieces_do_not_affect_adjacent_tags():
    assert tag_sentences(["They", "", "like", "", "", "it"]) == "PRP other VB other other PRP"


def test_a_full_stop_starts_a_new_sentence():
    first, second = ["We", "gave", "up", "."], ["Watch", "it"]
    assert tag_sentences(first + second) == tag_sentences(first, second)


def test_every_hanta_tag_is_mapped_to_a_class(model):
    other_class_tags = "AT0 DT0 EX0 ITJ POS PUL PUN PUQ PUR TO0 UNC !!!"
    assert set(model.tag_names) == {*tagging.CLAWS5_TAGS, *other_class_tags.split()}


morphemes = st.sampled_from(["un", "re", "watch", "happi", "ness", "ed", "ing", "s", "ly", "-", "er", "7"])
words = st.lists(morphemes | st.text("aeklnrstzé", min_size=1, max_size=4), min_size=1, max_size=5).map(
    "".join
)


@given(word=words)
def test_morphology_scores_match_hanta(model, word):
    expected = dict(model.hanta.analyze_forward(word))
    [scores] = model.morphology.analyze_words([word])
    np.testing.assert_allclose(scores, [expected.get(tag, -np.inf) for tag in model.columns], rtol=1e-12)


def test_tags_of_random_sentences_match_hanta(model):
    random = np.random.default_rng(0)
    words = 'I that like Like well , " to back up can Will round as more Zorbly unfilmed grokking 17th'
    sentences = [random.choice(words.split(), random.integers(1, 30)).tolist() for _ in range(150)]
    assert_tags_match_hanta(model, sentences)


def test_treebank_tags_are_accurate_and_match_hanta(model, data):
    treebank = conllu.parse(read_text(data / "ud_english_ewt" / "en_ewt-ud-dev.conllu"))
    words = [[word for word in sentence if isinstance(word["id"], int)] for sentence in treebank]
    sentences = [[word["form"] for word in sentence] for sentence in words]
    [tags] = tagging.tag_english(*build_tagger_inputs(sentences))
    gold = [tagging.FILE_TAGS.get(word["xpos"], tagging.OTHER) for sentence in words for word in sentence]
    assert np.mean(tags == gold) > 0.92

    # HanTa itself splits neither clitics nor sentences.
    unsplit_sentences = [
        sentence
        for sentence in sentences
        if all(english.split_clitics(word) == [word.lower()] for word in sentence)
        and all(word.strip(".!?") for word in sentence[:-1])
    ]
    assert len(unsplit_sentences) > 1800
    assert_tags_match_hanta(model, unsplit_sentences)
