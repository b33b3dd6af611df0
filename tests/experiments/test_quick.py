"""Every experiment runs in its quick mode, on the public data."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sentjax.evaluation import split_texts

EXPERIMENTS_DIRECTORY = Path(__file__).parents[2] / "experiments"


@pytest.fixture(scope="module")
def run_quick(tmp_path_factory):
    """A function that runs an experiment and returns its values by (table index, row, column, metric)."""
    output_directory = tmp_path_factory.mktemp("experiments")

    def run_experiment(name):
        command = [
            sys.executable,
            EXPERIMENTS_DIRECTORY / "papers.py",
            name,
            "--quick",
            f"--out={output_directory}",
        ]
        result = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        assert (output_directory / f"{name}-quick.png").read_bytes().startswith(b"\x89PNG")
        assert (output_directory / f"{name}-quick.md").read_text("utf-8").strip() == result.stdout.strip()
        records = json.loads((output_directory / f"{name}-quick.json").read_bytes())
        titles = list(dict.fromkeys(record["table"] for record in records))
        return {
            (titles.index(record["table"]), record["row"], record["column"], metric): score["value"]
            for record in records
            for metric, score in record["measures"].items()
        }

    return run_experiment


@pytest.fixture
def corpora(data, monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS_DIRECTORY)
    from common import corpora

    return corpora


def test_gradient_errors_depend_on_precision_and_equation(run_quick):
    values = run_quick("gradients")
    assert values[0, "1e-5", "float64", "pswv"] < 1e-8 < 1e-4 < values[0, "1e-5", "float32", "pswv"]
    assert values[2, "3.11, corrected", "", "gradient error"] < 1e-12
    assert values[2, "3.11, printed", "", "gradient error"] > 0.1


def test_beswe_word_polarity_is_above_chance_and_equal_across_tables(run_quick, data):
    values = run_quick("beswe_words")
    assert values[1, "beswe", "5 folds", "MPQA"] == values[3, "beswe", "alone", "MPQA"] > 55


def test_beswe_sentence_accuracy_is_above_chance_and_above_beswe_paper(run_quick, data):
    values = run_quick("beswe_sentences")
    assert values[0, "beswe-paper", "as published", "accuracy"] > 55
    assert values[2, "beswe", "alone", "accuracy"] > values[0, "beswe-paper", "overlap removed", "accuracy"]


def test_beswe_lambda_grid_is_complete_and_favors_small_lambda2(run_quick, data):
    values = run_quick("beswe_lambdas")
    assert len(values) == 2 * 4 * 2
    assert values[0, "0.01", "0.01", "LF5, as published"] > values[0, "0.01", "1", "LF5, as published"]


def test_pswv_vectors_change_ner_f1(run_quick, data):
    pytest.importorskip("pycrfsuite", reason="the `ner` extra is not installed")
    values = run_quick("pswv_ner")
    assert 20 < values[0, "pswv", "", "all"] != values[0, "no vectors", "", "all"]


def test_pswv_sentiment_reports_both_classifiers(run_quick, data):
    assert list(run_quick("pswv_sentiment")) == [(table, "50", "pswv", "accuracy") for table in (0, 1)]


def test_pswv_ablation_reports_the_selected_variant(run_quick, data):
    assert {row for _, row, _, _ in run_quick("pswv_ablation")} == {"order + POS + lexicon"}


def test_pswv_cost_ratio_from_equation_3_22_is_near_one(run_quick, data):
    values = run_quick("pswv_cost")
    assert values[0, "n = 3: order", "eq. 3.22", "ratio"] == 1
    assert 1 < values[0, "n = 3: order + POS + 5 grades", "eq. 3.22", "ratio"] < 1.2


def test_ecbow_sentiment_term_improves_text_accuracy(run_quick, data):
    values = run_quick("ecbow_alpha")
    assert values[0, "0.2", "sqrt", "texts"] > values[0, "0", "sqrt", "texts"]


def test_overlap_removal_excludes_held_out_reviews_from_sst(corpora):
    def collect_prefixes_and_suffixes(corpus, text_indices):
        texts = (corpus.ids[corpus.offsets[index] : corpus.offsets[index + 1]] for index in text_indices)
        spans = (span for text in texts if len(text) >= 10 for span in (text[:10], text[-10:]))
        return {" ".join(corpus.words[word_id] for word_id in span) for span in spans}

    reviews, full_sst, filtered_sst = (
        corpora.load_corpus("mr", None),
        corpora.load_sst(None),
        corpora.load_sst(None, 0),
    )
    held_out = collect_prefixes_and_suffixes(reviews, np.r_[split_texts(reviews, 0)[1:]])
    assert len(held_out & collect_prefixes_and_suffixes(full_sst, range(len(full_sst)))) > 0.9 * len(held_out)
    # Two reviews may share a long title.
    assert len(
        held_out & collect_prefixes_and_suffixes(filtered_sst, range(len(filtered_sst)))
    ) < 0.002 * len(held_out)
    assert len(filtered_sst) / len(full_sst) == pytest.approx(0.6, abs=0.02)


def test_training_split_matches_the_classifier_split(corpora):
    full_corpus, training_corpus = (
        corpora.load_corpus("weibo2018", 2000),
        corpora.load_training_split("weibo2018", 2000, 1),
    )
    train_indices = split_texts(full_corpus, 1).train
    np.testing.assert_array_equal(training_corpus.text_hashes, full_corpus.text_hashes[train_indices])
    np.testing.assert_array_equal(training_corpus.labels.signs, full_corpus.labels.signs[train_indices])
