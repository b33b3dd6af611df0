import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from support import NEGATIVE_WORDS, POSITIVE_WORDS, create_small_model, generate_reviews

from sentjax import BESWE, Corpus, InputError, TextEmbedder, Vectors
from sentjax.api import embedder
from sentjax.models import DEFAULT_MODEL, MODELS
from sentjax.vectors import Provenance

TABLE = pd.DataFrame([row for row in zip(*generate_reviews(300), strict=True) if row[1] not in (None, 3)])
TEXTS, POSITIVE = TABLE[0], TABLE[1] > 3
VECTORS = Vectors(POSITIVE_WORDS + NEGATIVE_WORDS, [[1, 0]] * 4 + [[0, 2]] * 4)


def make_classifier(*arguments, **options):
    return make_pipeline(TextEmbedder(*arguments, **options), LogisticRegression())


def test_grid_search_over_default_model_settings():
    settings = {"dim": [6, 10], "epochs": [3], "subsample": [0]}
    grid = {f"textembedder__model__{name}": values for name, values in settings.items()}
    search = GridSearchCV(make_classifier(threads=1), grid, cv=2, error_score="raise").fit(TEXTS, POSITIVE)
    best = search.best_estimator_
    assert search.best_score_ > 0.75
    assert best[0].model == MODELS[DEFAULT_MODEL](dim=best[0].vectors_.vector_size, epochs=3, subsample=0)
    assert np.array_equal(pickle.loads(pickle.dumps(best)).predict_proba(TEXTS), best.predict_proba(TEXTS))


def test_labels_do_not_leak_between_folds():
    """Each text has a unique word, so vectors that are trained on all texts memorise every random label."""
    texts, labels = [f"the word{'x' * i} is word{'x' * i}" for i in range(120)], np.arange(120) % 2
    np.random.default_rng(0).shuffle(labels)
    model = BESWE(dim=10, epochs=30)
    assert cross_val_score(make_classifier(model, threads=1), texts, labels, cv=2).mean() < 0.65
    leaky_vectors = TextEmbedder(model, threads=1).fit(texts, labels).vectors_
    assert (
        cross_val_score(make_classifier(vectors=leaky_vectors, keep_seen=True), texts, labels, cv=2).mean()
        > 0.8
    )
    new_texts = [f"the other{'x' * i} is wordx" for i in range(120)]
    for leaking_call in (
        lambda embedder: embedder.fit_transform(texts),
        lambda embedder: embedder.fit(new_texts + texts[:60]),
        lambda embedder: embedder.fit(new_texts).transform(texts),
    ):
        with pytest.raises(InputError, match="trained on .* of these texts.*`keep_seen=True`"):
            leaking_call(TextEmbedder(vectors=leaky_vectors))


def test_leakage_check_accepts_new_texts_small_overlaps_and_unsupervised_vectors():
    vectors = VECTORS.replace(provenance=Provenance(Corpus.from_texts(TEXTS).text_hashes))
    embedder = TextEmbedder(vectors=vectors).fit([*(TEXTS + " indeed"), *[TEXTS[0]] * 300])
    assert len(embedder.transform(TEXTS[:5])) == 5
    unsupervised = vectors.replace(metadata={"model": "CBOW"})
    assert len(TextEmbedder(vectors=unsupervised).fit_transform(TEXTS)) == len(TEXTS)


def test_pretrained_vectors_work_in_worker_processes(tmp_path):
    VECTORS.save(tmp_path)
    grid = {"textembedder__vectors": [VECTORS, tmp_path]}
    search = GridSearchCV(make_classifier(), grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, POSITIVE)
    in_memory, from_disk = search.cv_results_["mean_test_score"]
    assert in_memory == from_disk > 0.9


def test_settings_replace_the_model_and_survive_cloning_and_pickling():
    model = create_small_model("pswv-lexicon")
    embedder = TextEmbedder(model).set_params(model__window=7, seed=3)
    for copy in (clone(embedder), pickle.loads(pickle.dumps(embedder))):
        assert (copy.get_params()["model__window"], copy.seed, copy.model.lexicon) == (7, 3, model.lexicon)
    assert model.window == 2
    assert embedder.set_params(model__gamma=2, model="beswe").model == BESWE(gamma=2)
    assert "BESWE" in embedder._repr_html_()


@pytest.mark.parametrize(
    "wrap",
    [list, iter, pd.Series, pd.DataFrame, lambda x: pd.Series(x, dtype="string"), lambda x: np.c_[x]],
)
def test_every_column_type_gives_a_row_per_text(wrap):
    embedder = TextEmbedder(vectors=VECTORS, standardize=False)
    assert embedder.fit_transform(wrap(["Good, bad", None, "zzz"])).tolist() == [[0.5, 0.5], [0, 0], [0, 0]]


def test_column_transformer_gets_named_standardized_features():
    table = pd.DataFrame({"text": ["good", "bad"]}, index=[7, 3])
    columns = ColumnTransformer([("a", TextEmbedder(vectors=VECTORS), "text")]).set_output(transform="pandas")
    expected = {"a__textembedder0": {7: 1, 3: -1}, "a__textembedder1": {7: -1, 3: 1}}
    assert columns.fit_transform(table).to_dict() == expected


@pytest.mark.parametrize(
    ("labels", "signs"),
    [
        (["pos", "neg", "neg"], [1, -1, -1]),
        (["spam", "ham", "ham"], [1, -1, -1]),
        ([2, 1, 1], [1, -1, -1]),
        ([2, 1, 0], [1, 0, -1]),
        ([0.9, np.nan, 0.2], [1, 0, -1]),
        (["sport", "news", "art"], [0, 0, 0]),
    ],
)
def test_any_classifier_labels_are_accepted(labels, signs):
    values, scale, _ = embedder._infer_label_order(np.array(labels), None)
    assert Corpus.from_texts(["a", "b", "c"], values, label_scale=scale).labels.signs.tolist() == signs


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TextEmbedder().set_params(model__size=3), "model__size is not a setting"),
        (lambda: TextEmbedder(vectors=VECTORS).set_params(model__dim=3), "of given vectors"),
        (lambda: TextEmbedder(VECTORS).fit(TEXTS, POSITIVE), "as `vectors`"),
        (lambda: TextEmbedder("cbow", vectors=VECTORS).fit(TEXTS), "not both"),
        (lambda: TextEmbedder(vectors=VECTORS).fit(TABLE), "2 columns"),
        (lambda: TextEmbedder(vectors=VECTORS).fit("good"), "a single string"),
        (lambda: TextEmbedder(vectors=VECTORS).fit(["好吃"]), "language"),
    ],
)
def test_invalid_arguments_are_rejected(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_transform_before_fit_raises():
    with pytest.raises(NotFittedError):
        TextEmbedder().transform(["good"])
