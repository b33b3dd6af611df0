"""Each model's terms equal its paper's objective, in value and in gradient."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import digamma
from support import (
    compute_stream_loss,
    create_random_tables,
    create_small_model,
    generate_reviews,
    sample_examples,
)

import sentjax
from sentjax import CBOW, ECBOW, PSWV, Corpus, InputError, Lexicon
from sentjax.objectives.cooccurrence import beswe_loss, beswe_paper_loss, glove_loss
from sentjax.objectives.ecbow import ecbow_objective, text_log_likelihood
from sentjax.objectives.joint import joint_loss
from sentjax.objectives.pswv import pswv_log_likelihood
from sentjax.objectives.word2vec import negative_sampling_log_likelihood, path_log_likelihood
from sentjax.training.plan import run_sampler

LAYERS = ("word", "pos", "sentiment")


@pytest.fixture(autouse=True)
def float64():
    with jax.enable_x64(True):
        yield


def drop_padding(ids):
    return ids[ids >= 0]


def split_examples(batch):
    return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]


def assert_same_value_and_gradients(plan, actual_loss, reference_loss):
    tables = create_random_tables(plan)
    (value, gradients), (expected, references) = (
        jax.jit(jax.value_and_grad(f))(tables) for f in (actual_loss, reference_loss)
    )
    assert float(value) == pytest.approx(float(expected), rel=1e-6)  # a few fields, such as 1/n, are float32
    for name, table in plan.tables.items():
        difference = (gradients[name] - references[name]) * table.get_trainable_mask()
        np.testing.assert_allclose(difference, 0, atol=1e-6 * np.abs(references[name]).max())


def compute_word_log_likelihood(tables, example, context):
    if "word" in example:
        return path_log_likelihood(
            context, tables["outputs"][example["outputs"]], example["codes"], example["outputs"] >= 0
        )
    word, *noise = drop_padding(example["outputs"])
    return negative_sampling_log_likelihood(
        context, tables["outputs"][word], tables["outputs"][np.int32(noise)]
    )


def pswv_reference_loss(tables, example):
    nodes = tuple(tables[f"{layer}_nodes"][drop_padding(example[f"{layer}_path"])] for layer in LAYERS)
    codes = tuple(example[f"{layer}_codes"][example[f"{layer}_path"] >= 0] for layer in LAYERS)
    return -pswv_log_likelihood(tables["words"][example["neighbours"]], nodes, codes)


def cbow_reference_loss(tables, example):
    return -compute_word_log_likelihood(
        tables,
        example,
        tables["words"][drop_padding(example["neighbours"])].sum(0)
        / max(1, len(drop_padding(example["neighbours"]))),
    )


def skipgram_reference_loss(tables, example):
    return -sum(
        compute_word_log_likelihood(tables, example, tables["words"][neighbour])
        for neighbour in drop_padding(example["neighbours"])
    )


def glove_reference_loss(tables, example):
    word, context = tables["words"][example["word"]], tables["contexts"][example["context"]]
    return glove_loss(
        word[:-2], context[:-2], jnp.stack([word[-2], context[-1]]), example["target"], example["weight"]
    )


def beswe_reference_loss(tables, example):
    word, context, direction = (
        tables["words"][example["word"]],
        tables["contexts"][example["context"]],
        tables["direction"][0],
    )
    gamma = create_small_model("beswe").gamma
    return beswe_loss(
        word[:-1], context[:-1], direction[:-1], word[-1], example["target"], example["log_odds"], gamma
    )


def beswe_paper_reference_loss(tables, example):
    contexts, sentiments = jnp.split(tables["contexts"], 2)
    return beswe_paper_loss(
        tables["words"][example["word"]],
        contexts[example["context"]],
        sentiments[example["word"]],
        example["target"],
        1,
    )


def dglove_reference_loss(tables, example):
    word, context = tables["words"][example["word"]], tables["contexts"][example["context"]]
    return beswe_loss(word[:-1], context[:-1], word[:-1], word[-1], example["target"], 0, gamma=0)


def dljt1_reference_loss(tables, example):
    (*w, b, _, s), (*context, _, b_context) = (
        tables["words"][example["word"]],
        tables["contexts"][example["context"]],
    )
    score = (1 + s) * jnp.dot(jnp.array(w), jnp.array(context)) + b + b_context
    return example["weight"] * (score - example["target"] - example["log_share"]) ** 2


def cdnv_reference_loss(tables, example):
    x = tables["words"][example["neighbours"]].ravel()
    return -sum(
        path_log_likelihood(
            x, tables[f"{n}_nodes"][example[f"{n}_path"]], example[f"{n}_codes"], example[f"{n}_path"] >= 0
        )
        for n in ("group", "word")
    )


def compute_hidden_units(tables, example, centre):
    inputs = jnp.append(tables["words"][np.append(example["neighbours"], centre)].ravel(), 1)
    return jnp.clip(tables["hidden"] @ inputs, -1, 1)


def cw_reference_loss(tables, example):
    true, corrupted = (
        tables["score"][0] @ compute_hidden_units(tables, example, centre) for centre in example["centres"]
    )
    return jnp.maximum(0, 1 - true + corrupted)


def sehyrank_reference_loss(tables, example):
    (positive, negative), delta = (
        tables["sentiment_scores"] @ compute_hidden_units(tables, example, example["word"]),
        example["sign"],
    )
    alpha = create_small_model("sehyrank").alpha
    sentiment = jnp.maximum(0, 1 - delta * positive + delta * negative) if delta else 0
    return (1 - alpha) * cw_reference_loss(tables, example) + alpha * sentiment


def joint_reference_loss(tables, example):
    word = (
        example["spelling_weights"][example["spelling"] >= 0]
        @ tables["words"][drop_padding(example["spelling"])]
    )
    model, (neighbours, noise) = (
        create_small_model("joint"),
        (drop_padding(example["outputs"][example["codes"] == code]) for code in (0, 1)),
    )
    decisions = [
        (tables["outputs"][neighbours], 0, 1),
        (tables["outputs"][noise], 1, 2.5 * len(neighbours) / model.negatives),
        (tables["places"][drop_padding(example["places"][:2])], 0, model.adjacent),
        (tables["places"][drop_padding(example["places"][2:])], 1, model.adjacent),
        (tables["seed_axis"], example["negative"], example["seed_weight"] * (example["if_seed"] == 0)),
    ]
    rows, *fields = zip(*decisions, strict=True)
    codes, weights = (np.repeat(field, list(map(len, rows))) for field in fields)
    return joint_loss(word, jnp.vstack(rows), tables["label_axis"][0], codes, weights, example["log_odds"])


REFERENCE_LOSSES = {
    "joint-lexicon": joint_reference_loss,
    "pswv": pswv_reference_loss,
    "pswv-five-senses-adagrad": pswv_reference_loss,
    "pswv-lexicon": pswv_reference_loss,
    "cbow": cbow_reference_loss,
    "cbow-hs-adagrad": cbow_reference_loss,
    "skipgram": skipgram_reference_loss,
    "glove": glove_reference_loss,
    "beswe": beswe_reference_loss,
    "beswe-paper": beswe_paper_reference_loss,
    "dglove": dglove_reference_loss,
    "dljt1": dljt1_reference_loss,
    "cdnv": cdnv_reference_loss,
    "cw": cw_reference_loss,
    "sehyrank": sehyrank_reference_loss,
}


@pytest.mark.parametrize("variant", REFERENCE_LOSSES)
def test_terms_equal_the_papers_function(variant, corpus):
    plan = create_small_model(variant).plan(corpus, 0)
    (stream,) = plan.streams
    batch = sample_examples(stream, 12)
    assert_same_value_and_gradients(
        plan,
        lambda tables: compute_stream_loss(stream, tables, batch),
        lambda tables: sum(REFERENCE_LOSSES[variant](tables, example) for example in split_examples(batch)),
    )


@pytest.mark.parametrize("pooling", ["sum", "sqrt"])
def test_ecbows_streams_add_up_to_equation_10(pooling):
    texts, labels = ["good good film", "bad film", "a film", "so bad a plot"], [1, 0, None, 0]
    corpus = Corpus.from_texts(texts, labels)
    plan = ECBOW(dim=4, min_count=1, subsample=0, alpha=0.3, pooling=pooling).plan(corpus, 0)
    batches = [sample_examples(stream) for stream in plan.streams]

    def actual_loss(tables):
        return sum(
            compute_stream_loss(s, tables, b) for s, b in zip(plan.streams, batches, strict=True)
        ) / len(corpus.ids)

    def reference_loss(tables):
        tokens = [
            compute_word_log_likelihood(
                tables, example, tables["words"][drop_padding(example["neighbours"])].sum(0)
            )
            for example in split_examples(batches[0])
        ]
        labelled = [
            text_log_likelihood(
                tables["words"][ids],
                tables["direction"][0],
                label,
                len(ids) ** -0.5 if pooling == "sqrt" else 1,
            )
            for ids, label in zip(np.split(corpus.ids, corpus.offsets[1:-1]), labels, strict=True)
            if label is not None
        ]
        return -ecbow_objective(jnp.stack(labelled), jnp.stack(tokens), 0.3)

    assert_same_value_and_gradients(plan, actual_loss, reference_loss)


@pytest.mark.parametrize("engine", ["fused", "xla"])
def test_ecbow_at_alpha_zero_is_the_matching_cbow(engine, corpus):
    shared = {"dim": 10, "window": 2, "epochs": 2, "learning_rate": 0.03}
    models = ECBOW(alpha=0, **shared), CBOW(context="sum", shrink_window=False, **shared)
    with jax.enable_x64(False):
        ecbow, cbow = (sentjax.train(model, corpus, engine=engine) for model in models)
    assert ecbow.vectors.vectors.tobytes() == cbow.vectors.vectors.tobytes()
    assert ecbow.history == cbow.history


EMOTIONS = Lexicon({"good": 1, "bad": -1, "boring": -1}, {"good": "joy", "bad": "anger", "boring": "sadness"})


@pytest.mark.parametrize(
    ("settings", "grades"),
    [
        ({}, 2),
        ({"grades": 5}, 5),
        ({"grades": 7, "share_sentiment": True, "pos_inputs": True}, 7),
        ({"sentiment": "emotions"}, 5),
        ({"sentiment": "emotions", "lexicon": EMOTIONS}, 3),
        ({"lexicon": "vader", "grades": 5}, 5),
    ],
)
def test_pswvs_leaf_probabilities_sum_to_one(settings, grades, corpus):
    plan = PSWV(dim=3, window=1, subsample=0, **settings).plan(corpus, 0)
    (stream,), tables = plan.streams, create_random_tables(plan)
    senses = sorted(
        {pair for pair in zip(corpus.ids, corpus.tags, strict=True) if corpus.counts[pair[0]] >= 5}
    )
    assert len(senses) > len({word for word, _ in senses})
    word, tag, grade = np.array([(*sense, g) for sense, g in itertools.product(senses, range(grades))]).T
    # Each token has an explicit grade, so that every leaf of a lexicon's shared subtree is covered too.
    sample = jax.tree_util.Partial(stream.sample.func, *stream.sample.args[:-1], None)
    batch, _ = run_sampler(
        sample, {"word": word, "tag": tag, "grade": grade, "text": word}, len(word), np.uint32(0)
    )
    batch = {name: np.asarray(column) for name, column in batch.items()}
    batch |= {name: lookup.gather_values(batch) for name, lookup in stream.lookups.items()}
    batch["neighbours"] = np.tile([1, 2], (len(word), 1))
    losses = jax.vmap(
        lambda example: compute_stream_loss(stream, tables, jax.tree.map(lambda x: x[None], example))
    )(batch)
    assert np.exp(-losses).sum() == pytest.approx(1, abs=1e-10)


def test_pswv_grades_match_the_labels_and_unlabelled_texts_have_no_sentiment_path():
    corpus = Corpus.from_texts(["a a", "b b", "c c", "d d"], [5, 1, 3, None])

    def get_root_codes(grades):
        batch = sample_examples(PSWV(min_count=1, subsample=0, grades=grades).plan(corpus, 0).streams[0])
        codes = np.where(batch["sentiment_path"][:, 0] < 0, None, batch["sentiment_codes"][:, 0])
        return [codes[batch["word"] == word][0] for word in range(4)]

    assert get_root_codes(2) == [0, 1, None, None]
    assert get_root_codes(5) == [0, 1, 0, None]


def test_a_word_is_the_count_weighted_mean_of_its_senses(corpus):
    with jax.enable_x64(False):
        vectors = sentjax.train(create_small_model("pswv-five-senses-adagrad"), corpus).vectors
    keys = [key for key in vectors.senses.words if key.startswith("like/")]
    assert {"like/VB", "like/IN"} <= set(keys)
    counts = [vectors.senses.counts[vectors.senses.key_to_index[key]] for key in keys]
    np.testing.assert_allclose(vectors["like"], np.average(vectors[keys], 0, counts), atol=1e-6)


def test_count_model_targets_match_analytic_values():
    corpus = Corpus.from_texts(["a b a", "b c", "c a"], [1, 0, 0])

    def get_cell_a_b(name, **settings):
        batch = sample_examples(create_small_model(name, min_count=1, **settings).plan(corpus, 0).streams[0])
        return next(
            example for example in split_examples(batch) if (example["word"], example["context"]) == (0, 1)
        )

    assert get_cell_a_b("glove")["target"] == pytest.approx(np.log(2))
    assert get_cell_a_b("glove", x_max=8)["weight"] == pytest.approx(0.25**0.75)
    # x_ab = 2 of x_a = 5, b is 2 of the 7 tokens, and a is in one text of each sign.
    c = digamma(2 + 3 * 2 / 7) - digamma(5 + 3)
    exact = {"lambda1": 3, "lambda2": 6, "estimator": "exact"}
    assert get_cell_a_b("beswe", **exact)["target"] == pytest.approx(c)
    assert get_cell_a_b("beswe", **exact)["log_odds"] == pytest.approx(np.log(3 / 5) - np.log(1 / 2))
    assert get_cell_a_b("beswe-paper", **exact)["target"] == pytest.approx(
        c + digamma(1 + 2) - digamma(2 + 6)
    )
    assert get_cell_a_b("dglove", lambda1=3)["target"] == pytest.approx(c)
    # c is in two negative texts and no positive one.
    log_shares = (
        create_small_model("dljt1", min_count=1).plan(corpus, 0).streams[0].lookups["log_share"].values
    )
    np.testing.assert_allclose(np.exp(log_shares), [2 / 4, 2 / 4, 1 / 4], rtol=1e-6)


def test_cdnvs_leaf_probabilities_sum_to_one_and_a_word_has_a_leaf_in_each_of_its_groups(corpus):
    plan = create_small_model("cdnv", subsample=0).plan(corpus, 0)
    (stream,), tables = plan.streams, create_random_tables(plan)
    batch = sample_examples(stream)
    _, first_indices = np.unique(batch["word"], return_index=True)
    assert len(first_indices) > corpus.vocabulary_size(2)
    leaves = {name: column[first_indices] for name, column in batch.items()}
    assert set(leaves["group"]) == {0, 1, 2}
    losses = np.array(
        [
            cdnv_reference_loss(tables, example | {"neighbours": np.arange(4)})
            for example in split_examples(leaves)
        ]
    )
    assert np.exp(-losses).sum() == pytest.approx(1, abs=1e-10)


def test_sehyrank_ranks_the_sign_of_each_windows_text_and_at_alpha_zero_is_cw(corpus):
    labelled = Corpus.from_texts(["a a", "b b", "c c"], [1, 0, None])
    batch = sample_examples(create_small_model("sehyrank", subsample=0).plan(labelled, 0).streams[0])
    assert set(zip(batch["centres"][:, 0], batch["sign"], strict=True)) == {(0, 1), (1, -1), (2, 0)}
    with jax.enable_x64(False):
        baseline, alpha_zero = (
            sentjax.train(m, corpus)
            for m in (create_small_model("cw"), create_small_model("sehyrank", alpha=0))
        )
    assert baseline.vectors.vectors.tobytes() == alpha_zero.vectors.vectors.tobytes()


@pytest.mark.parametrize("name", ["pswv", "ecbow", "beswe", "beswe-paper", "dljt1", "sehyrank"])
def test_sentiment_model_without_labels_raises_an_error_naming_label_column(name):
    with pytest.raises(InputError, match="`label_column`"):
        create_small_model(name).plan(Corpus.from_texts(generate_reviews(20)[0]), 0)


def test_unordered_labels_are_accepted_by_pswv_and_rejected_by_ecbow():
    corpus = Corpus.from_texts(["a b", "b c", "c a"], ["joy", "anger", "fear"])
    assert PSWV(min_count=1).plan(corpus, 0).term_names == list(LAYERS)
    with pytest.raises(InputError, match="PSWV"):
        ECBOW(min_count=1).plan(corpus, 0)


@pytest.mark.parametrize(
    "settings",
    [{"dim": 0}, {"dim": 2.5}, {"alpha": 1.5}, {"alpha": np.nan}, {"pooling": "max"}, {"window": None}],
)
def test_a_setting_out_of_range_names_its_flag(settings):
    with pytest.raises(InputError, match=f"`{next(iter(settings))}` must be"):
        ECBOW(**settings)
