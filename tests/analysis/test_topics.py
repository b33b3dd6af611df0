import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus, InputError, Lexicon, Vectors, analyze
from sentjax.analysis import quotations
from sentjax.analysis.phrase_matching import find_phrase_spans
from sentjax.analysis.topics import read_topics
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.polarity.seeds import choose_seeds
from sentjax.scoring import LexiconScorer
from sentjax.text.tokens import Tokens


def get_topic_sentiments(text, topics):
    return dict(analyze([text], topics=topics).mentions.select("topic", "sentiment").rows())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The food was great but the wait was terrible", {"food": "positive", "wait": "negative"}),
        ("Rude waiters and lovely dishes.", {"waiter": "negative", "dish": "positive"}),
        ("The food and the wine list were not good", {"food": "negative", "wine list": "negative"}),
        ("We ordered soup. We left. The view is superb", {"soup": "neutral", "view": "positive"}),
        ("Great food terrible service", {"food": "positive", "service": "negative"}),
        ("food was good service was awful", {"food": "positive", "service": "negative"}),
        ("房间干净早餐难吃", {"房间": "positive", "早餐": "negative"}),
        ("The prices are cheap. The chairs look cheap", {"price": "positive", "chair": "negative"}),
        ("房間很乾淨，但是服务态度太差", {"房间": "positive", "服务": "negative"}),
    ],
)
def test_each_topic_is_scored_by_its_clause(text, expected):
    assert get_topic_sentiments(text, list(expected)) == expected


def test_repeated_mentions_count_once_and_unmentioned_topics_have_a_row():
    analysis = analyze(["", "My bag, my luggage, my bags"], topics=["seat", "bag: luggage"])
    assert analysis.mentions.select("row", "topic").rows() == [(2, "bag")]
    assert analysis.topics.select("topic", "mentions").rows() == [("bag", 1), ("seat", 0)]


def test_topic_file_is_parsed_and_invalid_sources_raise(tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text(
        "Topic\r\nwait\r\n\r\nbag: luggage, case\r\n服务：态度、前台\r\nseat,chair\r\n", "utf-8-sig"
    )
    assert read_topics(path) == {
        "wait": ["wait"],
        "bag": ["bag", "luggage", "case"],
        "服务": ["服务", "态度", "前台"],
        "seat,chair": ["seat,chair", "seat", "chair"],
    }
    for source, message in ("food,wait", "no file"), ([" "], "no topic"):
        with pytest.raises(InputError, match=message):
            read_topics(source)


def test_discovered_topics_are_specific_nouns_and_noun_pairs():
    texts = [
        "The wine list was great this time",
        "A rude waiter, and our waiters were slow",
        "It is a nice thing",
    ]
    assert set(analyze(texts * 4).topics["topic"]) == {"wine list", "waiters"}


def test_vectors_merge_synonyms_but_not_cooccurring_words():
    words = ["bag", "luggage", "burger", "fries", *(f"w{number}" for number in range(100))]
    matrix = np.random.default_rng(0).normal(size=(len(words), 50))
    matrix[[1, 3]] = matrix[[0, 2]] + 0.1 * matrix[[1, 3]]
    vectors = Vectors(words, matrix, scorer=LexiconScorer(Lexicon({"good": 1}).aggregator))
    padding = " and so we all went on to do as we had to, as it is with all of us"
    texts = (
        ["The bag was good"] * 12
        + ["The luggage was good"] * 11
        + ["The burger and the fries were good"] * 12
    )
    topics = analyze([text + padding for text in texts], run=vectors).topics
    assert dict(topics.select("words", "mentions").rows()) == {"bag; luggage": 23, "burger": 12, "fries": 12}


def test_phrases_and_quotations_match_their_sentiment():
    texts = [
        f"Day {day} the soup was {opinion}" for day in range(9) for opinion in ("delicious", "not fresh")
    ]
    analysis = analyze(texts, topics=["soup"])
    row = analysis.topics.row(0, named=True)
    assert (row["praise"], row["complaints"]) == ("soup was delicious", "soup was not fresh")
    for sentiment, word in ("positive", "delicious"), ("negative", "fresh"):
        selected = analysis.quotations["soup"][sentiment]
        assert len(selected) == 3
        assert all(
            word in quotation.clause and str(quotation) == texts[quotation.row - 1] for quotation in selected
        )


def test_text_quoted_by_several_topics_is_cleaned_once(monkeypatch):
    cleaned = []
    monkeypatch.setattr(quotations, "redact_for_display", lambda text: cleaned.append(text) or text)
    text = "The soup was awful. The bread was lovely. " * 50
    quotations_by_topic = analyze([text], topics=["soup", "bread"]).quotations
    assert [str(x) for x in quotations_by_topic["bread"]["positive"]] == ["The bread was lovely."]
    assert len(cleaned) == 1


def test_quotations_omit_personal_data():
    text = "Hi. @ann_lee The soup was awful, call 555-123-4567 or ann@example.com, see http://x.org/a. Bye."
    (quotation,) = analyze([text], topics=["soup"]).quotations["soup"]["negative"]
    assert str(quotation) == "@… The soup was awful, call or , see ."


@pytest.mark.parametrize(
    ("word", "antonym", "positive_template", "negative_template"),
    [("soft", "firm", "It is {}. Love it.", "It is {}. Hate it."), ("软", "硬", "很{}，喜欢", "很{}，失望")],
)
def test_contrasts_find_words_with_group_dependent_sentiment(
    word, antonym, positive_template, negative_template
):
    texts = [
        positive_template.format(word),
        negative_template.format(antonym),
        negative_template.format(word),
        positive_template.format(antonym),
    ]
    contrasts = analyze(texts * 20, ["beds", "beds", "fruit", "fruit"] * 20).contrasts.filter(word=word)
    assert contrasts.select("group", "leaning").rows() == [("beds", "positive"), ("fruit", "negative")]


def test_typical_phrases_and_topic_comparisons_are_per_group():
    texts = {"coats": "The zipper broke", "shoes": "The heel is painful", "hats": "The zipper is lovely"}
    analysis = analyze([*texts.values()] * 30, [*texts] * 30)
    complaints = analysis.phrases.filter(side="negative").select("group", "phrase").rows()
    assert complaints == [("coats", "zipper broke"), ("shoes", "heel is painful")]
    zipper = analysis.topics.filter(topic="zipper").select("group", "stands_out").rows()
    assert zipper == [("all", None), ("coats", "worse"), ("hats", "better")]


WORD_SEQUENCES = st.lists(st.lists(st.sampled_from("abc"), max_size=5), max_size=5)


@given(WORD_SEQUENCES, WORD_SEQUENCES)
def test_phrase_spans_match_a_brute_force_search(texts, phrases):
    flat_words, offsets = [word for text in texts for word in text], np.cumsum([0, *map(len, texts)])
    tokens = Tokens(
        "abc", np.array(list(map("abc".index, flat_words)), int), offsets, np.zeros(len(flat_words))
    )
    expected = [
        (offset + start, offset + start + len(phrase), phrase_id)
        for offset, text in zip(offsets, texts, strict=False)
        for start in range(len(text))
        for phrase_id, phrase in enumerate(phrases)
        if phrase and text[start : start + len(phrase)] == phrase
    ]
    assert list(zip(*find_phrase_spans(tokens, str, list(enumerate(phrases))), strict=True)) == sorted(
        expected
    )


def test_soundproofing_is_the_most_negative_hotel_topic(data):
    topics = analyze(data / "chnsenticorp_hotel/ChnSentiCorp_htl_all.csv.gz").overall_topics
    assert {"房间", "早餐", "服务", "前台"} <= set(topics["topic"].head(10))
    assert topics.sort("negative")["topic"][-1] == "隔音"


def test_positive_class_prior_does_not_bias_topics_of_negative_reviews(data):
    reviews = pl.read_csv(data / "yelp_sample/yelp.csv.gz")
    corpus = Corpus.from_texts(reviews["text"].head(2000), reviews["stars"].head(2000))
    run = Vectors(["food", "table"], np.eye(2), scorer=fit_scorer(corpus, choose_seeds(None, corpus)))
    one_star_texts = reviews.slice(2000).filter(stars=1)["text"].to_list()
    sentiments = analyze(one_star_texts, topics=["food", "table", "menu"], run=run).mentions["sentiment"]
    assert (sentiments == "negative").sum() > 3 * (sentiments == "positive").sum()


@pytest.mark.parametrize(
    ("topic", "text", "count"),
    [
        ("delay", "We were delayed", 1),
        ("wait", "We waited, and are waiting", 1),
        ("cancel", "It was cancelled", 1),
        ("wifi", "The Wi-Fi is slow", 1),
        ("Wi-Fi", "The wifi is slow", 1),
        ("meat", "Meet me at noon", 0),
        ("car", "Nobody cared", 0),
    ],
)
def test_user_topics_match_inflected_and_hyphenated_forms(topic, text, count):
    assert len(analyze([text], topics=[topic]).mentions) == count


def test_mostly_positive_topic_is_not_reported_as_most_criticised():
    texts = ["Good room"] * 45 + ["Bad room"] * 35 + ["Good staff"] * 90 + ["Bad walls"] * 10
    summary = " ".join(str(analyze(texts, topics=["room", "staff", "walls"])).split())
    assert "Most criticised is “walls”" in summary


def test_frequent_handles_and_months_are_neither_topics_nor_polar_words():
    texts = [
        "@united the seat was bad for hours in February #UnitedAirlines #United",
        "@SpiritAirlines the seat was good. Spirit is bad #SpiritAirlines",
    ]
    analysis = analyze(texts * 10)
    assert analysis.topics["topic"].to_list() == ["seat"]
    assert [use[0] for use in analysis.top_words["positive"]["all"]] == ["good"]
