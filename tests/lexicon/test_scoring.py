import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.lexicon import Evidence, Lexicon, read_lexicon
from sentjax.utils.errors import InputError

ENGLISH = Lexicon(
    {"good": 1, "bad": -1, "no": -0.25, "well": 0.25, "well-made": 0.75, "fed up": -0.5, "no good": -0.9}
    | {"can't stand": -0.8, ":D": 0.6, "8)": 0.4, "happ*": 0.7, "happen*": 0, "let down*": -0.3, "Nice": 0.3}
)
CHINESE = Lexicon({"好": 0.5, "好吃": 1, "不错": 0.75, "贵": -0.5, "过": -0.1, "等了很久": -0.8, "难*": -0.3})


def format_matched_entries(lexicon, text):
    evidence = lexicon.score_text(text).evidence
    return ", ".join(sorted(f"{item.negation} {item.entry}".strip() for item in evidence))


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("GOOD, <br />nice!", "Nice, good"),
        ("goodness", ""),
        ("well made and well-made, as well", "well, well-made, well-made"),
        ("well, made", "well"),
        ("Fed\tup", "fed up"),
        ("I can’t stand bad films", "bad, can't stand"),
        ("happy it happened", "happ*"),
        ("so many let downs, let do", "let down*"),
        ("fun :D (see 8) Answer: D", ":D"),
        ("not good", "not good"),
        ("isn't really that good", "isn't good"),
        ("is n't good", "n't good"),
        ('not "good"', "not good"),
        ("not that my old car looks good", "good"),
        ("not now. Good", "good"),
        ("not long but good", "good"),
        ("not only good", "good"),
        ("neither good nor bad", "neither good, nor bad"),
        ("no bad parts", "no bad"),
        ("no!", "no"),
        ("no good", "no good"),
        ("never fed up", "never fed up"),
    ],
)
def test_english_entry_matching(text, entries):
    assert format_matched_entries(ENGLISH, text) == entries


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("菜很好吃", "好吃"),
        ("很好", "好"),
        ("太贵了", "贵"),
        ("不贵", "不 贵"),
        ("菜不好吃", "不 好吃"),
        ("不是很好吃", "不是 好吃"),
        ("没有想象中的好", "没有 好"),
        ("不是一般的贵", "贵"),
        ("没有汤，好吃", "好吃"),
        ("不错，好吃", "不错, 好吃"),
        ("不过好像还行", ""),
        ("我等了很久", "等了很久"),
        ("我 等 了 很久", "等了很久"),
        ("难吃", "难*"),
    ],
)
def test_chinese_entry_matching(text, entries):
    assert format_matched_entries(CHINESE, text) == entries


def test_evidence_sums_to_the_score_and_is_sorted_by_magnitude():
    result = ENGLISH.score_text("Well, not bad. Good, good.")
    assert result.evidence == (("good", 1, ""), ("good", 1, ""), ("bad", 0.74, "not"), ("well", 0.25, ""))
    assert float(result) == pytest.approx(2.99)
    assert repr(result) == "<TextScore +2.99: good +1.00, good +1.00, not bad +0.74, well +0.25>"
    assert ENGLISH.score_text("not bad", negation=False).score == -1


def test_weights_count_once_and_follow_the_rules():
    lexicon = Lexicon({"good": 1, "not": 0}, weights={"good": 2, "not": -3})
    assert lexicon.score_text("not good, good, good").evidence == (
        Evidence("good", 2),
        ("good", -1.48, "not"),
    )
    assert lexicon.score_text("good, not").score == -1
    assert lexicon.score_text("not good, good", weights=False).score == pytest.approx(0.26)


def test_strong_score_overrides_a_weight_of_opposite_sign():
    lexicon = Lexicon({"hot": -0.9, "cold": -0.2}, weights={"hot": 2, "cold": 1})
    assert (lexicon.score_text("hot").score, lexicon.score_text("cold").score) == (-0.9, 1)


def test_word_without_a_weight_contributes_its_score():
    lexicon = Lexicon({"cold": -0.5}, weights={"cold": -2}).merge(Lexicon({"soggy": -0.75}))
    assert lexicon.score_text("cold and soggy").score == -2.75


def test_weights_equal_to_the_scores_are_negated():
    assert Lexicon({"good": 1}, weights={"good": 1}).score_text("not good").score == -0.74


def test_negator_inside_an_unlisted_token_negates_the_stem_weight():
    assert Lexicon({"好": 0.5}, weights={"好": 2}).score_text("不好").evidence == (("好", -1.48, "不"),)


def test_html_repr_highlights_evidence_and_escapes_the_text():
    page = Lexicon({"fed up": -1, "<3": 1}).score_text("I'm not fed up, 1 < 2 <3")._repr_html_()
    assert "I&#39;m not <span" in page
    assert "fed up<sub> not +0.74</sub></span>, 1 &lt; 2 <span" in page
    assert "<3" not in page


def test_invalid_texts_are_rejected():
    with pytest.raises(InputError, match="put it in a list"):
        ENGLISH.score_texts("good")
    with pytest.raises(InputError, match="not None"):
        ENGLISH.score_texts(["good", None])


def test_built_in_lexicons_score_texts_and_are_picklable():
    vader, chinese = read_lexicon("vader"), read_lexicon("chinese")
    assert vader.score_text("not terrible").score > 0 > vader.score_text("It wasn't fun :(").score
    assert chinese.score_text("味道不错").score > 0 > chinese.score_text("送得太慢，不新鲜").score
    assert pickle.loads(pickle.dumps(chinese)) == chinese


texts = st.lists(st.sampled_from([*ENGLISH, *CHINESE, "not", "不", "-", ",", " ", "\0", "<", "é"])).map(
    "".join
)


@given(st.lists(texts | st.text(), max_size=4))
def test_score_is_independent_of_the_batch(batch):
    lexicon = Lexicon({**ENGLISH, **CHINESE, "-": 0.1, "*": 0.1, " ": 0.1})
    results = lexicon.score_texts(batch)
    assert results == [lexicon.score_text(text) for text in batch]
    for result in results:
        assert result._repr_html_().count("</span>") == len(result.evidence)
