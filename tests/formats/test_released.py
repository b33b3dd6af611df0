"""Loads fixtures that past releases wrote from a few model-written reviews. Never regenerate them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sentjax
from sentjax.text.tagging import POS_CLASSES

FIXTURE_DIRECTORY = Path(__file__).parent


def test_corpus_format_1_loads_all_fields():
    corpus = sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_1")
    texts = [" ".join(corpus.words[i] for i in ids) for ids in np.split(corpus.ids, corpus.offsets[1:-1])]
    assert texts == [
        "a good film",
        "a bad film",
        "the plot was good",
        "the plot was bad",
        "they like the film",
        "a café 很 好",
    ]
    assert corpus.counts.tolist() == np.bincount(corpus.ids).tolist()
    assert (corpus.labels.classes, corpus.labels.ordered) == (("1", "2", "3", "4", "5"), True)
    assert corpus.labels.codes.tolist() == [4, 0, 3, 1, 2, -1]
    assert [POS_CLASSES[tag] for tag in corpus.tags[14:18]] == ["PRP", "VB", "other", "NN"]
    assert corpus.options.language == "en"


def test_corpus_format_2_preserves_user_and_stop_words():
    corpus = sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_2")
    assert (corpus.tokenizer.user_words, set(corpus.tokenizer.stop_words)) == (("麻辣香锅",), {"的", "了"})
    assert (corpus.words[0], corpus.counts[0], corpus.labels.signs.tolist()) == ("麻辣香锅", 2, [1, -1])


def test_corpus_stores_marks_since_format_3():
    old, new = (
        sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_2"),
        sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_3"),
    )
    assert (old.marks.tolist(), old.tokenizer.revision) == ([0] * len(old.ids), 1)
    assert [new.words[id] for id in new.ids] == ["good", "really", "房間", "很", "乾淨"]
    assert (new.marks.tolist(), new.tokenizer.revision) == ([1, 4, 0, 0, 2], 2)


def test_checkpoint_format_1_resume_matches_uninterrupted_run(tmp_path, caplog):
    caplog.set_level("INFO")
    result = sentjax.train(
        sentjax.ECBOW(dim=4, window=2, epochs=4, min_count=1, subsample=0, optimizer="adagrad"),
        sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_1"),
        checkpoints=shutil.copytree(FIXTURE_DIRECTORY / "checkpoint_1", tmp_path / "checkpoints"),
        resume=True,
        threads=1,
    )
    assert "Resuming at 50%" in caplog.text
    assert result.history["context"] == pytest.approx([3.5874, 2.7988, 2.5850, 2.3595], abs=1e-3)
    assert result.vectors["good"] == pytest.approx([-0.1922, 0.4561, 0.6658, -0.4814], abs=1e-3)


def test_checkpoint_format_2_with_four_shards_resumes_on_one_thread(tmp_path):
    result = sentjax.train(
        sentjax.ECBOW(dim=4, window=2, epochs=4, min_count=1, subsample=0, optimizer="adagrad"),
        sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_1"),
        checkpoints=shutil.copytree(FIXTURE_DIRECTORY / "checkpoint_2", tmp_path / "checkpoints"),
        resume=True,
        threads=1,
    )
    assert result.history["context"] == pytest.approx([3.8535, 3.0596, 2.5885, 2.3869], abs=1e-3)
    assert result.vectors["good"] == pytest.approx([-0.1944, 0.8350, 0.5886, -0.5883], abs=1e-3)
