from dataclasses import replace

import numpy as np
import pytest
from support import create_small_model, generate_reviews

import sentjax
from sentjax import Corpus, InputError
from sentjax.corpus.selection import select_texts
from sentjax.polarity.labels import check_labels

TEXTS, STARS = generate_reviews(200)
REVERSED_LABELS = [None if stars in (None, 3) else int(stars < 3) for stars in STARS]


def write_csv(directory, name, values):
    rows = (f"{text},{value}\n" for text, value in zip(TEXTS, values, strict=True))
    (directory / "texts.csv").write_text(f"text,{name}\n{''.join(rows)}")
    return directory / "texts.csv"


@pytest.mark.parametrize("name", ["joint", "pswv", "ecbow", "beswe", "beswe-paper", "dljt1", "sehyrank"])
def test_every_model_rejects_reversed_labels(name):
    with pytest.raises(InputError, match="`label_scale='1,0'`"):
        create_small_model(name).plan(Corpus.from_texts(TEXTS, REVERSED_LABELS), 0)


@pytest.mark.parametrize("method", ["combined", "sopmi"])
def test_lexicon_induction_rejects_reversed_labels_even_without_seeds(method):
    with pytest.raises(InputError, match="`label_scale='1,0'`"):
        sentjax.induce_lexicon(Corpus.from_texts(TEXTS, REVERSED_LABELS), method=method, seeds="none")


def test_embedder_rejects_reversed_labels_and_quotes_the_label_names():
    labels = ["liked" if (stars or 3) > 3 else "rejected" for stars in STARS]
    with pytest.raises(InputError, match="`label_scale='rejected,liked'`"):
        sentjax.TextEmbedder().fit(TEXTS, labels)


def test_reversed_ratings_of_chinese_texts_are_rejected():
    with pytest.raises(InputError, match="`label_scale='5,4,3,2,1'`"):
        check_labels(Corpus.from_texts(["非常滿意", "还不错", "有点失望", "太糟糕了"] * 5, [1, 2, 4, 5] * 5))


@pytest.mark.parametrize(("scale", "sign"), [("1,0", 1), ("0,1", -1)])
def test_explicit_label_scale_is_used_unchecked(scale, sign):
    corpus = Corpus.from_texts(TEXTS, REVERSED_LABELS, label_scale=scale)
    assert sign * create_small_model("joint").compute_log_odds(corpus)[corpus.words.index("good")] > 0


def test_column_uncorrelated_with_the_texts_requires_label_column(tmp_path):
    path = write_csv(tmp_path, "shares", np.arange(len(TEXTS)) % 5 + 1)
    with pytest.raises(InputError, match="`label_column`"):
        check_labels(sentjax.read_corpus(path))
    check_labels(sentjax.read_corpus(path, label_column="shares"))
    check_labels(sentjax.read_corpus(write_csv(tmp_path, "shares", [stars or 3 for stars in STARS])))


def test_inferred_direction_is_accepted_if_texts_contain_no_seeds():
    corpus = Corpus.from_texts(["a b", "c d"] * 9, [0, 1] * 9)
    check_labels(corpus)
    assert corpus.labels.direction == "guessed"


@pytest.mark.parametrize("name", ["sst", "waimai_10k"])
def test_samples_of_300_real_texts_are_rejected_only_if_reversed(data, name):
    corpus = sentjax.read_corpus(name)
    corpus = replace(corpus, labels=replace(corpus.labels, direction="guessed", column="guessed"))
    random = np.random.default_rng(0)
    for _ in range(10):
        sample = select_texts(corpus, random.permutation(len(corpus)) < 300)
        check_labels(sample)
        reversed_labels = replace(sample.labels, codes=len(sample.labels.classes) - 1 - sample.labels.codes)
        with pytest.raises(InputError, match="`label_scale="):
            check_labels(replace(sample, labels=reversed_labels))
