"""The texts are model-written and model-labelled, except those from the `data` directory."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import NEUTRAL_NOUNS, generate_reviews

import sentjax
import sentjax.evaluation
from sentjax import Corpus, InputError, Lexicon
from sentjax.corpus.selection import select_texts
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.models.scorer.pretrained_features import Meanings
from sentjax.models.scorer.solver import solve
from sentjax.polarity.seeds import choose_seeds
from sentjax.scoring.explanations import build_evidence, format_phrase_column
from sentjax.scoring.text_encoder import TextEncoder

SHORT_REVIEWS = {
    "en": {
        "positive": [
            "Good",
            "Really nice",
            "Couldn't be happier",
            "slow at first, but I love it",
            "soooo goood",
            "😍",
        ],
        "negative": [
            "Not good",
            "Not very comfortable",
            "Far from great",
            "It looks fine but it is useless",
            "👎",
        ],
    },
    "zh": {
        "positive": ["不错", "非常滿意", "有点贵，但是很好吃", "好得不得了"],
        "negative": ["不太满意", "一点也不喜欢", "太差了", "房间不干净"],
    },
}


def fit_scorer_on_texts(texts, labels, **options):
    corpus = Corpus.from_texts(texts, labels, **options)
    return fit_scorer(corpus, choose_seeds(None, corpus))


def generate_synthetic_texts(classes, texts_per_class=40):
    """Returns texts and labels in which each class has a unique word, given by `classes`."""
    rng = np.random.default_rng(0)
    rows = [
        (f"the {' '.join(rng.choice(NEUTRAL_NOUNS, 3))} was {word}", label)
        for label, word in classes.items()
        for _ in range(texts_per_class)
    ]
    return zip(*rows, strict=True)


@pytest.fixture(scope="module")
def star_scorer():
    return fit_scorer_on_texts(*generate_reviews(300))


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        ({"neg": "blick", "pos": "dorm"}, ["negative", "positive"]),
        ({"neg": "blick", "neutral": "wug", "pos": "dorm"}, ["negative", "neutral", "positive"]),
        ({1: "blick", 2: "fep", 3: "wug", 4: "toma", 5: "dorm"}, ["1", "2", "3", "4", "5"]),
        ({"Anger": "blick", "Joy": "dorm", "Surprise": "wug"}, ["Anger", "Joy", "Surprise"]),
    ],
)
def test_predicts_the_classes_of_the_labels(classes, names):
    scorer, texts = (
        fit_scorer_on_texts(*generate_synthetic_texts(classes)),
        [f"the show cast plot was {word}" for word in classes.values()],
    )
    assert list(scorer.classes) == list(scorer.predict(texts)) == names
    np.testing.assert_allclose(scorer.predict_proba(texts).sum(axis=1), 1)
    assert scorer.polarity("the plot was blick") < 0 < scorer.polarity("the plot was dorm")
    assert "blick" in scorer.explain("the plot was blick")[0].entry


def test_good_is_positive_although_it_is_evidence_against_five_stars():
    texts_by_stars = {
        5: ["love it, perfect"] * 14 + ["good, love it"] * 2,
        4: ["good, fits", "fits"],
        3: ["good but thin", "thin"],
        2: ["looked good, fell apart", "fell apart", "thin, fell apart"],
    }
    rows = [
        (f"{text} {NEUTRAL_NOUNS[n % 8]} {NEUTRAL_NOUNS[n // 8]}", rating)
        for rating in texts_by_stars
        for text in texts_by_stars[rating]
        for n in range(20)
    ]
    scorer = fit_scorer_on_texts(*zip(*rows, strict=True))
    assert scorer.polarity("Good") > 0 > scorer.polarity("Not comfortable")
    assert scorer.predict("Very good quality") in ("4", "5")


def test_explicit_label_scale_overrides_the_lexicon():
    scorer = fit_scorer_on_texts(
        *generate_synthetic_texts({"a": "wonderful", "b": "awful"}), label_scale="a,b"
    )
    assert list(scorer.predict(["wonderful", "awful"])) == ["negative", "positive"]


def test_held_out_labels_do_not_leak():
    """The labels are random, and each text has unique words and occurs twice."""
    rng = np.random.default_rng(0)
    texts = [" ".join("".join(rng.choice(list("bcdfghjklm"), 6)) for _ in range(4)) for _ in range(400)]
    labels = rng.choice(["neg", "pos"], 400).tolist()
    scorer = fit_scorer_on_texts(texts * 2, labels * 2, language="en")
    held_out = ClassificationReport.from_cross_validation(scorer)
    assert held_out.texts == 400
    assert held_out.accuracy < 0.58
    assert scorer.predict_proba(texts).max() < 0.9


def test_explanations_contain_phrases_and_no_fillers(star_scorer):
    evidence = star_scorer.explain("I think the plot was not very good, and the cast was superb. Superb!")
    assert {"not very good", "superb"} <= {item.entry for item in evidence}
    assert not {"i", "the", "was", "and"} & {item.entry for item in evidence}


def test_weak_lexicon_score_gives_a_moderate_grade(star_scorer):
    assert list(star_scorer.predict(["slightly disappointing", "dreadful", "decent", "magnificent"])) == list(
        "2145"
    )


def test_text_with_no_known_word_is_unknown(star_scorer):
    assert list(star_scorer.predict(["", None, "qqq", "...", "the"])) == ["unknown"] * 5
    np.testing.assert_allclose(star_scorer.predict_proba(""), star_scorer.calibrator.classes.priors)
    assert star_scorer.predict([]).shape == (0,)


token_strategy = st.sampled_from(
    ["good", "not", "very", "awful", "but", "film", "n't", ",", ".", "不", "好", "👍", "zzq", "\n"]
)


@given(st.lists(st.lists(token_strategy).map(" ".join) | st.text(max_size=20), max_size=5))
def test_prediction_is_independent_of_the_batch(star_scorer, texts):
    np.testing.assert_allclose(
        star_scorer.polarity(texts), [star_scorer.polarity(text) for text in texts], atol=1e-4
    )
    (predictions,) = star_scorer.score_texts(texts, with_phrases=True, check_language=False)
    expected = [
        "; ".join(map(str, row)).replace("-0.00", "+0.00")
        for row in build_evidence(predictions.tokens, predictions.phrases)
    ]
    assert format_phrase_column(predictions.tokens, predictions.phrases).to_list() == expected


@pytest.mark.parametrize("text_count", [2, 3, 9, 12])
def test_lexicon_dominates_with_few_labels(text_count):
    texts = [
        f"{adjective} {NEUTRAL_NOUNS[n % 8]} {NEUTRAL_NOUNS[n // 8]}"
        for n, adjective in enumerate(["great", "awful"] * 6)
    ]
    scorer = fit_scorer_on_texts(texts[:text_count], (["pos", "neg"] * 6)[:text_count])
    assert list(scorer.predict(["a dreadful mess", "a delightful evening"])) == ["negative", "positive"]


def test_scorer_without_labels_is_the_general_lexicon():
    scorer = fit_scorer_on_texts(generate_reviews(50)[0], None)
    assert scorer.polarity("not flimsy") == sentjax.load_scorer("vader").polarity("not flimsy") > 0
    with pytest.raises(InputError, match="no labels"):
        scorer.predict_proba(["good"])
    assert fit_scorer(Corpus.from_texts(generate_reviews(50)[0]), Lexicon({})) is None


@pytest.mark.parametrize("labelled", [True, False])
def test_run_stores_its_scorer_and_polarity_uses_it(labelled, tmp_path):
    texts, labels = generate_reviews(200)
    run = sentjax.train(
        sentjax.Joint(dim=4, epochs=1), Corpus.from_texts(texts, labels if labelled else None)
    )
    run.vectors.save(tmp_path / "run")
    vectors, queries = sentjax.load(tmp_path / "run"), ["not good", "a superb cast", "dreadful"]
    expected = run.scorer.polarity(queries)
    for source in (vectors, sentjax.load_scorer(tmp_path / "run"), pickle.loads(pickle.dumps(run.scorer))):
        np.testing.assert_allclose(source.polarity(queries), expected, atol=1e-6)
    assert vectors.polarity("good") == vectors.polarities[vectors.key_to_index["good"]]


def test_other_models_fit_a_scorer_only_on_request(corpus):
    model = sentjax.ECBOW(dim=4, epochs=1)
    without_scorer, with_scorer = sentjax.train(model, corpus), sentjax.train(model, corpus, scorer=True)
    assert without_scorer.vectors.scorer is None
    assert without_scorer.scorer.predict("a superb film") in ("negative", "positive")
    assert with_scorer.scorer.predict("a superb film") in ("4", "5")


def test_format_3_scorer_predictions_are_unchanged():
    vectors = sentjax.load(Path(__file__).parent.parent / "vectors" / "format_3")
    assert vectors.scorer.classes == ("negative", "positive")
    assert vectors.polarity(["the cast was blick", "not dorm at all"]) == pytest.approx(
        [-0.9307, -0.5666], abs=1e-3
    )


def test_pretrained_vectors_generalize_weights_to_oov_words():
    corpus = Corpus.from_texts(*generate_synthetic_texts({"neg": "blick", "pos": "dorm"}))
    vectors = np.array([[1, 0], [-1, 0], [1, 0.1], [-1, 0.1]], np.float32)
    scorer = fit_scorer(corpus, Lexicon({}), meanings=Meanings(["blick", "dorm", "zuv", "yaxo"], vectors, {}))
    assert scorer.polarity("the plot was zuv") < 0 < scorer.polarity("the plot was yaxo")


def test_contextual_without_its_encoder_is_rejected(corpus, tmp_path):
    with pytest.raises(InputError, match="`contextual` needs a model"):
        sentjax.train(sentjax.Joint(), corpus, contextual=True)
    with pytest.raises(InputError, match="needs the encoder .*absent at revision abc"):
        TextEncoder(str(tmp_path / "absent"), "abc").embed_texts(corpus.tokens)


def test_contextual_scores_oov_words(tmp_path):
    pytest.importorskip("sentence_transformers")
    from sentjax.polarity.pretrained import open_encoder

    encoder, corpus = (
        open_encoder("auto"),
        Corpus.from_texts(*generate_synthetic_texts({"neg": "dreadful", "pos": "wonderful"}, 15)),
    )
    scorer = fit_scorer(corpus, Lexicon({}), context=TextEncoder(encoder.name, encoder.revision))
    sentjax.Vectors(["a"], [[1]], scorer=scorer).save(tmp_path / "run")
    stored = sentjax.load_scorer(tmp_path / "run")
    assert stored.text_encoder == TextEncoder(encoder.name, encoder.revision)
    assert stored.polarity("the plot was schrecklich") < 0 < stored.polarity("the plot was magnifique")


def test_solver_matches_ridge_regression():
    rng = np.random.default_rng(0)
    sparse, dense = (rng.normal(size=(60, width)).astype(np.float32) / 4 for width in (30, 3))
    targets, start = rng.uniform(-0.9, 0.9, (2, 60)).astype(np.float32)
    solution = solve(lambda x: sparse @ (x @ sparse), dense, targets, start, np.ones(60, np.float32), 2.0)
    features = np.hstack([sparse, dense])
    weights = np.linalg.solve(features.T @ features + 2 * np.eye(33), features.T @ (targets - start))
    np.testing.assert_allclose(solution.outputs, start + features @ weights, atol=0.06)


@pytest.mark.parametrize(
    ("name", "accuracy"), [("sst/train.txt.gz", 0.4), ("waimai_10k/waimai_10k.csv", 0.86)]
)
def test_accuracy_and_calibration_on_real_reviews(data, name, accuracy):
    corpus = sentjax.read_corpus(data / name)
    order = np.random.default_rng(0).permutation(len(corpus))
    train, test = (select_texts(corpus, mask) for mask in (order < 2000, order >= len(corpus) - 2000))
    scorer = fit_scorer(train, choose_seeds(None, corpus))
    (predictions,) = scorer.score_texts(test.tokens.to_texts())
    assert np.mean(predictions.class_indices == test.labels.codes) > accuracy
    assert ClassificationReport.from_cross_validation(scorer).accuracy == pytest.approx(
        np.mean(predictions.class_indices == test.labels.codes), abs=0.04
    )
    assert predictions.confidences[predictions.class_indices >= 0].mean() == pytest.approx(
        np.mean(predictions.sentiments == test.labels.signs + 1), abs=0.04
    )
    for sentiment, texts in SHORT_REVIEWS[corpus.language.code].items():
        for source in (scorer, corpus.language.lexicon_name):
            assert [x.label for x in sentjax.evaluation.predict(source, texts)] == [sentiment] * len(texts)
